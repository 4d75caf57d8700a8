from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from flint import fmpz_mat
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from networks import network, random_network

import tablelaw
from tablelaw import budget
from tablelaw.exact.inertia import is_semidefinite
from tablelaw.markov import clusters, core_gap, dense_gap
from tablelaw.markov.cluster_gap import gap_through_clusters
from tablelaw.markov.core_gap import gap_through_core
from tablelaw.markov.definite import (
    exact_gram,
    exceeds_identity,
    shifted_product,
    square_sum_ceiling,
)
from tablelaw.markov.pencil import Pencil
from tablelaw.markov.spectral import certified_gap, tree_gap


def negative_eigenvalues(net, level):
    """Of Laplacian − level·masses, by the signs of its characteristic polynomial."""
    top, bottom = int(level.numerator), int(level.denominator)
    matrix = fmpz_mat(net.size, net.size)
    for x in range(net.size):
        matrix[x, x] = top * int(net.masses[x]) - bottom * int(net.degrees[x])
    for x, y, c in zip(net.heads.tolist(), net.tails.tolist(), net.conductances, strict=True):
        matrix[x, y] = matrix[y, x] = bottom * int(c)
    signs = [c > 0 for c in matrix.charpoly().coeffs() if c]
    return sum(a != b for a, b in pairwise(signs))


def assert_encloses(net, gap):
    low, high = gap.rationals()
    assert negative_eigenvalues(net, low) <= 1 < negative_eigenvalues(net, high * mpq(1001, 1000))


@given(st.integers(0, 10**6), st.integers(2, 14), st.sampled_from([1, 10**400]))
def test_the_gap_is_enclosed_within_a_percent(seed, size, scale):
    net = random_network(seed, size, scale)
    gap = certified_gap(net)
    assert_encloses(net, gap)
    low, high = gap.rationals()
    assert high <= low * mpq(101, 100)
    assert_encloses(net, tree_gap(net))


def comb(teeth):
    edges = {(x, x + 1): 1 for x in range(teeth - 1)}
    edges |= {(x % teeth, teeth + x): 1 + x % 3 for x in range(9 * teeth)}
    edges |= {(teeth + x, teeth + x + 1): 1 for x in range(0, 9 * teeth - 1, 2)}
    return network([1] * 10 * teeth, edges, np.arange(teeth))


def test_a_core_gives_the_same_gap():
    net = comb(30)
    through_core = gap_through_core(net, net.core)
    low, high = through_core.rationals()
    assert high <= low * mpq(101, 100)
    assert through_core.overlaps(certified_gap(replace(net, core=None)))


def test_a_guess_above_the_gap_is_never_certified(monkeypatch):
    for module in (core_gap, dense_gap):
        monkeypatch.setattr(module, "SHORTFALLS", (-0.002, -0.05, -1))
    assert gap_through_core(comb(30), np.arange(30)) is None
    assert dense_gap.dense_gap(comb(30)) is None
    assert dense_gap.dense_gap(comb(5)) is None


def test_weights_of_very_different_sizes():
    masses = [2 ** (300 - 20 * x) for x in range(12)]
    net = network(masses, {(x, x + 1): masses[x + 1] for x in range(11)})
    gap = certified_gap(net)
    assert_encloses(net, gap)
    assert gap.high < gap.low * 1.01


def test_a_mode_of_one_sign_gives_up_the_clusters(monkeypatch):
    monkeypatch.setattr(clusters, "_slowest", lambda _, masses: (1e-20, -masses))
    assert gap_through_clusters(comb(30), certified_gap) is None


def test_a_tight_budget_widens_the_enclosure_but_keeps_it_true():
    with budget(memory=10**5):
        crude = certified_gap(comb(30))
    sharp = certified_gap(comb(30))
    assert crude.low < sharp.low
    assert sharp.low < crude.high


def test_a_disconnected_network_has_no_gap():
    assert certified_gap(network([1, 1, 1], {(0, 1): 1, (1, 2): 0})).rationals() == (0, 0)


@given(st.integers(0, 10**6), st.sampled_from([1, 22, 45, 56]), st.sampled_from([1, 23, 45, 56]))
def test_the_limb_product_is_within_its_stated_error(seed, left_bits, right_bits):
    rng = np.random.default_rng(seed)
    left = rng.integers(-(2**left_bits), 2**left_bits, (3, 70))
    right = rng.integers(-(2**right_bits), 2**right_bits, (70, 4))
    shift = max(0, left_bits + right_bits - 45)
    product, error = shifted_product(left, right, shift)
    exact = left.astype(object) @ right.astype(object)
    assert (abs(exact - product.astype(object) * 2**shift) <= error * 2**shift).all()


def test_definiteness_is_only_claimed_when_true(monkeypatch):
    matrix = np.array([[2, 1], [1, 2]]) << 44
    assert exceeds_identity(matrix, 2**44 - 10**4)
    assert not exceeds_identity(matrix, 2**44)
    assert not exceeds_identity(np.tril(matrix), 0)
    monkeypatch.setattr(np.linalg, "cholesky", lambda m: np.eye(2) / 4)
    assert not exceeds_identity(matrix, 2**44)
    assert not exceeds_identity(np.tril(matrix), 0)


@pytest.mark.parametrize("error", [0.999, 0.99, 0.9, 1.01, 1.1])
def test_a_poor_extension_cannot_certify_more_than_the_gap(error):
    net = comb(30)
    pencil = Pencil(net, np.arange(net.size), 40)
    level = float(certified_gap(net).rationals()[1] * pencil.mass_scale)
    guess = core_gap._refine(pencil, level, np.zeros((270, 30)), 1e-9)
    assert core_gap._one_negative_at_most(pencil.below(0.99 * level), guess)
    guess.extension *= error
    assert not core_gap._one_negative_at_most(pencil.below(1.001 * level), guess)
    guess.extension[::2] *= 2 - error**2
    assert not core_gap._one_negative_at_most(pencil.below(1.001 * level), guess)


@given(st.integers(0, 10**6), st.integers(1, 60))
def test_the_sum_of_squares_is_rounded_up(seed, bits):
    matrix = np.random.default_rng(seed).integers(-(2**bits), 2**bits, (40, 3))
    assert square_sum_ceiling(matrix) >= (matrix.astype(object) ** 2).sum()


def test_the_pencil_is_rounded_down():
    net = random_network(3, 9, 3**40)
    pencil = Pencil(net, np.arange(net.size), 40)
    exact = np.diag(net.degrees - pencil.gap(0.3) * net.masses)
    exact[net.heads, net.tails] = exact[net.tails, net.heads] = -net.conductances
    scale = np.array([mpq(2) ** (20 - half) for half in pencil.halves.tolist()])
    assert is_semidefinite(
        exact * np.outer(scale, scale) - pencil.below(0.3).toarray().astype(object)
    )
    assert np.array_equal(pencil.dense_below(0.3), pencil.below(0.3).toarray())


@pytest.mark.parametrize("only_the_core_has_mass", [False, True])
@pytest.mark.parametrize("settings", [{}, {"U": 5, "L": 1}])
def test_the_gap_through_clusters_agrees_with_the_core_s(settings, only_the_core_has_mass):
    graph = tablelaw.exchange_graph([4, 9, 9], [4, 9, 9] if settings else [13, 9], settings)
    network = graph.network
    if only_the_core_has_mass:
        in_core = np.arange(network.size) < graph.states.transversals
        network = replace(network, masses=network.masses * in_core.astype(object))
    gap = gap_through_clusters(network, certified_gap)
    assert gap.overlaps(gap_through_core(network, network.core))
    assert 100 * gap.high < 101 * gap.low


def test_clusters_prove_no_level_above_the_gap(monkeypatch):
    network = tablelaw.exchange_graph([30, 30], [30, 30]).network
    assert gap_through_clusters(network, certified_gap) is not None
    monkeypatch.setattr("tablelaw.markov.cluster_gap._SHORTFALL", -1 / 150)
    assert gap_through_clusters(network, certified_gap) is None


def test_a_loose_enclosure_says_so_and_gives_its_guess(monkeypatch):
    monkeypatch.setattr("tablelaw.markov.spectral.fits", lambda *_: False)
    (result,) = tablelaw.check_claims("theorem-4.3/poincare", [4, 3], [2, 3, 2])
    assert "loose: 4.694 is the best guess" in result.summary


def test_a_gram_matrix_of_long_words_is_exact():
    left, right = np.random.default_rng(0).integers(-(2**62), 2**62, (2, 40_000, 2))
    assert (exact_gram(left, right) == left.astype(object).T @ right.astype(object)).all()
