import copy
import functools
import itertools
import math
import os
import random
import secrets
from random import randrange

import numpy as np
import pytest
from gmpy2 import mpq
from numpy.random import default_rng
from scipy import stats

from tablelaw import InputError, OverBudget, audit_sampler, budget, iter_tables
from tablelaw.testing import assert_sampler

PAIR = [[1, 0], [0, 1]], [[0, 1], [1, 0]]
ONES = [1, 1], [1, 1]
OWN_NUMPY, OWN_PYTHON = np.random.default_rng(1), random.Random(1)


def by_coin(coin):
    return lambda rows, cols, rng: PAIR[int(coin(rng))]


@pytest.mark.parametrize(
    ("name", "rows", "cols", "tv"),
    [
        ("cell_by_cell", [3, 4], [5, 2], 0),
        ("cell_by_cell", [2, 2], [1, 2, 1], 0),
        ("cell_by_cell", [2, 2], [2, 1, 1], mpq(1, 6)),
        ("cell_by_cell", [2, 2, 2], [2, 2, 2], mpq(4, 21)),
        ("cell_by_cell", [1, 2, 3, 4], [1, 2, 3, 4], mpq(455, 1044)),
        ("shuffle_labels", [2, 2], [2, 2], mpq(1, 3)),
        ("shuffle_labels", [2, 2, 2], [2, 2, 2], mpq(26, 105)),
    ],
)
def test_known_distances(samplers, name, rows, cols, tv):
    audit = audit_sampler(getattr(samplers, name), rows, cols)
    assert audit.tv == (tv, tv)
    assert audit.verdict == ("fails" if tv else "holds")
    assert audit.matches == ("hypergeometric" if name == "shuffle_labels" else None)


def test_the_report_shows_worst_tables_and_marginals(samplers):
    audit = audit_sampler(samplers.shuffle_labels, [2, 2], [2, 2])
    assert audit.overweighted() == [(((1, 1), (1, 1)), mpq(2, 3), mpq(1, 3))]
    assert [each.found for each in audit.underweighted()] == [mpq(1, 6)] * 2
    assert audit.cell_marginal(0, 0)[1] == (1, mpq(2, 3), mpq(1, 3))
    assert "1,1 / 1,1  has 2/3, not 1/3" in audit._repr_html_()


def test_a_rejection_sampler_is_consistent_and_never_exact(samplers):
    audit = audit_sampler(samplers.rejection, [2, 3, 2], [3, 2, 2])
    assert audit.verdict == "consistent"
    assert 0 == audit.tv[0] < audit.tv[1] < 1e-30
    assert (
        audit_sampler(samplers.rejection, [2, 3, 2], [3, 2, 2], max_paths=20).verdict == "undecided"
    )


def test_a_numpy_rejection_sampler_is_consistent():
    def sampler(rows, cols, rng):
        while True:
            table = rng.integers(0, 3, size=(len(rows), len(cols)))
            if np.array_equal(table.sum(1), rows) and np.all(table.sum(0) == cols):
                return table

    assert audit_sampler(sampler, [2, 2], [2, 2]).verdict == "consistent"


def test_a_biased_rejection_sampler_is_enclosed():
    def sampler(rows, cols, rng):
        while (k := rng.randrange(8)) > 2:
            pass
        return PAIR[k % 2]

    audit = audit_sampler(sampler, *ONES)
    assert audit.verdict == "fails"
    assert audit.tv[0] < mpq(1, 6) < audit.tv[1]


def test_a_float_third_is_no_fault():
    def sampler(rows, cols, rng):
        k = 0 if rng.random() < 1 / 3 else rng.randint(1, 2)
        return [[k, 2 - k], [2 - k, k]]

    assert audit_sampler(sampler, [2, 2], [2, 2]).verdict == "consistent"
    assert audit_sampler(sampler, [2, 2], [2, 2], tolerance=0).verdict == "fails"


def test_faults_are_reported_with_their_chances():
    def sampler(rows, cols, rng):
        return [PAIR[0], [[1, 1], [0, 0]], None, [[2, -1], [-1, 2]]][rng.randrange(5)]

    audit = audit_sampler(sampler, *ONES)
    assert audit.tv == (mpq(4, 5),) * 2
    kinds = sorted(fault.kind for fault in audit.faults)
    assert kinds == ["exception", "not a table", "not a table", "wrong margins"]
    assert audit.never_reached == (((0, 1), (1, 0)),)
    assert "IndexError" in repr(audit)


def test_nan_is_a_fault():
    audit = audit_sampler(lambda rows, cols, rng: np.full((1, 1), np.nan), [0], [0])
    assert [fault.kind for fault in audit.faults] == ["not a table"]


def test_the_sweep_finds_the_smallest_failure(samplers):
    audit = audit_sampler(samplers.cell_by_cell)
    assert (audit.verdict, str(audit.margins)) == ("fails", "(1,2);(1,1,1)")


def test_the_sweep_has_zeros_and_single_rows(samplers):
    def divides(rows, cols, rng):
        return [[x * row // row for x in cols] for row in rows]

    assert str(audit_sampler(divides).margins) == "(0);(0)"
    audit = audit_sampler(samplers.shuffle_labels, law="hypergeometric", up_to=2)
    assert (audit.verdict, audit.swept) == ("holds", 3**2 + 6**2 + 10**2)
    assert audit_sampler(samplers.rejection, max_paths=30).verdict == "undecided"


@pytest.mark.parametrize(
    ("coin", "named"),
    [
        (lambda rng: random.random() < 0.5, "random.random is"),
        (lambda rng: randrange(2), "random.randrange is"),
        (lambda rng: random.Random(3).randrange(2), "random.Random"),
        (lambda rng: np.random.randint(2), "numpy.random.randint"),
        (lambda rng: np.random.default_rng().integers(2), "system entropy"),
        (lambda rng: default_rng(0).integers(2), "a new NumPy generator"),
        (lambda rng: os.urandom(1)[0] % 2, "os.urandom"),
        (lambda rng: secrets.randbelow(2), "secrets"),
        (lambda rng: OWN_NUMPY.integers(2), "OWN_NUMPY"),
        (lambda rng: OWN_PYTHON.random() < 1e-9, "OWN_PYTHON"),
        (lambda rng: stats.bernoulli.rvs(1e-9), "numpy.random"),
        (lambda rng: stats.norm.rvs(random_state=rng) < 0, "rng.standard_normal"),
        (lambda rng: rng.gauss(0, 1) < 0, "rng.gauss"),
        (lambda rng: rng.poisson(1) % 2, "rng.poisson"),
        (lambda rng: rng.seed(1), "rng.seed"),
        (lambda rng: rng.randint(2), "rng.integers"),
        (lambda rng: copy.deepcopy(rng).randrange(2), "copying rng"),
        (lambda rng: math.log(rng.random()) < -1, "math.log"),
        (lambda rng: np.log(rng.random(1))[0] < -1, "numpy.log"),
        (lambda rng: np.isnan(rng.random()), "ideal real"),
        (lambda rng: rng.random() ** 2 < 0.25, "a power"),
        (lambda rng: rng.random() + rng.random() < 1, "adding two"),
        (lambda rng: rng.random() < 2 * rng.random(), "different scales"),
    ],
)
def test_what_cannot_be_exact_is_refused_by_name(coin, named):
    with pytest.raises(InputError, match="--draws") as refusal:
        audit_sampler(by_coin(coin), *ONES)
    assert named in str(refusal.value).partition(" (test_")[0]


def test_scipys_compiled_sampler_is_refused():
    def sampler(rows, cols, rng):
        return stats.random_table(rows, cols).rvs(random_state=rng)

    with pytest.raises(InputError, match="bit_generator"):
        audit_sampler(sampler, *ONES)


def test_a_refusal_survives_the_samplers_own_handler():
    def coin(rng):
        try:
            return rng.gauss(0, 1) < 0
        except:  # noqa: E722
            return 0

    with pytest.raises(InputError, match=r"rng\.gauss"):
        audit_sampler(by_coin(coin), *ONES)
    assert random.randrange is randrange


def test_scipys_discrete_laws_draw_from_rng():
    coin = by_coin(lambda rng: stats.randint.rvs(0, 2, random_state=rng))
    assert audit_sampler(coin, *ONES).verdict == "holds"


def test_state_between_calls_is_refused():
    turns, last = itertools.cycle([0, 1]), [0]

    def walk(rng):
        last[0] ^= rng.random() < 0.5
        return last[0]

    for coin in (lambda rng: next(turns), walk):
        with pytest.raises(InputError, match="keeps state"):
            audit_sampler(by_coin(coin), *ONES)


def test_state_that_has_not_shown_yet_is_not_proved_harmless():
    calls = []

    def coin(rng):
        calls.append(0)
        return rng.randrange(2) and len(calls) < 10**6

    assert audit_sampler(by_coin(coin), *ONES).verdict == "consistent"


def test_caches_and_mutated_arguments_do_no_harm():
    listed = functools.cache(lambda rows, cols: list(iter_tables(rows, cols)))

    def sampler(rows, cols, size=None, rng=None):
        tables = listed(tuple(rows), tuple(cols))
        rows.clear()
        return np.array(rng.choice(tables), float)

    assert audit_sampler(sampler, [2, 2], [2, 1, 1]).verdict == "holds"


def test_a_sampler_that_needs_arrays_gets_them():
    audit = audit_sampler(lambda rows, cols, rng: rng.permutation(np.diag(rows.copy() + 0)), *ONES)
    assert audit.verdict == "holds"
    assert "NumPy arrays" in audit.notes[0]


def test_a_wide_choice_is_undecided_at_once():
    audit = audit_sampler(by_coin(lambda rng: rng.getrandbits(64) % 2), *ONES)
    assert (audit.verdict, audit.cases, audit.tv) == ("undecided", 1, (0, 1))


def test_a_hang_is_refused():
    def sampler(rows, cols, rng):
        while rows:
            cols = [*cols]

    with budget(seconds=3), pytest.raises(OverBudget, match="has not returned"):
        audit_sampler(sampler, *ONES)


def test_the_assertion_shows_the_witness(samplers):
    assert_sampler(samplers.rejection, [2, 2], [2, 1, 1])
    with pytest.raises(AssertionError, match="2,0,0 / 0,1,1  has 1/3, not 1/4"):
        assert_sampler(samplers.cell_by_cell, [2, 2], [2, 1, 1])
    for options in ({"exact": True}, {"max_paths": 2}):
        with pytest.raises(AssertionError):
            assert_sampler(samplers.rejection, [2, 2], [2, 1, 1], **options)
