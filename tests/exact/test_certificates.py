import random
from itertools import combinations

import numpy as np
import pytest
import sympy
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from networks import network, random_network

from tablelaw.exact.arrays import integers
from tablelaw.exact.inertia import NullBasis, greatest_multiple, positive_eigenvalues
from tablelaw.markov.cuts import conductance, good_cut
from tablelaw.markov.resistance import resistance

seeds = st.integers(0, 10**6)


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=6), seeds)
def test_inertia_survives_a_congruence(diagonal, seed):
    size, rng = len(diagonal), np.random.default_rng(seed)
    change = (np.triu(rng.integers(-4, 5, (size, size)), 1) + np.eye(size, dtype=int)).astype(
        object
    )
    matrix = change @ np.diag([mpq(d, 7) for d in diagonal]) @ change.T
    assert positive_eigenvalues(matrix) == sum(d > 0 for d in diagonal)


def test_an_asymmetric_matrix_has_no_inertia():
    with pytest.raises(ValueError, match="symmetric"):
        positive_eigenvalues(np.array([[0, 1], [2, 0]], object))


@given(st.lists(st.integers(-2, 2), min_size=1, max_size=5))
def test_the_null_basis_spans_the_kernel(functional):
    null = NullBasis(integers(functional))
    basis = np.eye(len(functional), dtype=object) @ null
    assert not np.any(integers(functional) @ basis)
    matrix = integers(range(len(functional) ** 2)).reshape(len(functional), -1)
    matrix = matrix + matrix.T
    assert np.array_equal(null.restricted(matrix), basis.T @ matrix @ basis)
    assert np.linalg.matrix_rank(np.c_[basis.astype(float), np.zeros(len(functional))]) == len(
        functional
    ) - any(functional)


def test_the_greatest_multiple_is_enclosed_within_a_percent():
    best = greatest_multiple(np.diag([mpq(1), mpq(3)]), np.diag([mpq(50), mpq(100)]), 2)
    low, high = best.rationals()
    assert low <= mpq(100, 3) <= high <= low * mpq(101, 100)


def random_demand(seed, size):
    values = [random.Random(seed + k).randint(1, 5) for k in range(size - 1)]
    return integers([*values, -sum(values)])


@given(seeds, st.integers(2, 7))
def test_resistance_matches_an_inverse_matrix(seed, size):
    net, demand = random_network(seed, size), random_demand(seed, size)
    laplacian = sympy.diag(*map(int, net.degrees)) + sympy.ones(size)
    for x, y, c in zip(net.heads, net.tails, net.conductances, strict=True):
        laplacian[x, y] = laplacian[y, x] = 1 - int(c)
    column = sympy.Matrix(list(map(int, demand)))
    assert resistance(net, demand) == mpq(str((column.T * laplacian.inv() * column)[0]))


@pytest.mark.parametrize("scale", [1, 10**400])
def test_an_enclosed_resistance_contains_the_exact_one(scale):
    net, demand = random_network(1, 60, scale), random_demand(1, 60) * scale
    enclosed = resistance(net, demand)
    assert resistance(net, demand, exact=True) in enclosed
    assert enclosed.high < enclosed.low * 1.0001


def test_a_poor_guess_still_encloses_the_resistance(monkeypatch):
    net, demand = random_network(1, 60), random_demand(1, 60)
    monkeypatch.setattr("tablelaw.markov.resistance.cg", lambda _, wanted, rtol: [wanted / 2])
    assert resistance(net, demand, exact=True) in resistance(net, demand)


def test_no_resistance_joins_two_components():
    net = network([1] * 4, {(0, 1): 1, (2, 3): 2})
    assert resistance(net, integers([1, 0, 0, -1])) is None
    assert resistance(net, integers([1, -1, 2, -2])) == 3


@given(seeds, st.integers(2, 8))
def test_conductance_matches_a_loop_over_cuts(seed, size):
    net = random_network(seed, size)
    net.masses[:] += 1
    edges = list(zip(net.heads, net.tails, net.conductances, strict=True))
    ratios = {
        mpq(
            sum(c for x, y, c in edges if (x in side) != (y in side)),
            min(inside := net.masses[list(side)].sum(), net.masses.sum() - inside),
        )
        for count in range(1, size)
        for side in combinations(range(size), count)
    }
    assert conductance(net) == min(ratios)
    assert good_cut(net)[0] in ratios


def test_with_no_guess_the_upper_end_is_the_tree_s_own_resistance(monkeypatch):
    path = network([1] * 50, {(x, x + 1): 1 for x in range(49)})
    demand = integers([1] * 25 + [-1] * 25)
    monkeypatch.setattr("tablelaw.markov.resistance.cg", lambda _, wanted, rtol: [0 * wanted])
    exact = sum(min(x, 50 - x) ** 2 for x in range(50))
    assert exact <= resistance(path, demand).rationals()[1] < exact + 1
