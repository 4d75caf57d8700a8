import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import audit_chain, iter_tables
from tablelaw.audit.markov import Chain
from tablelaw.audit.report import excess
from tablelaw.testing import assert_chain

TWOS = [2, 2, 2], [2, 2, 2]


def corner(k):
    return [[k, 2 - k], [2 - k, k]]


@pytest.mark.parametrize("name", ["swap", "heat_bath"])
def test_correct_chains_hold_with_the_gap_and_time_of_their_matrix(chains, name):
    audit = assert_chain(getattr(chains, name), *TWOS, exact=True)
    assert (audit.connected, audit.period, audit.reversible, audit.tv) == (True, 1, True, (0, 0))
    matrix = audit.kernel.float_matrix()
    low, high = audit.gap.rationals()
    assert high / 1.01 <= low <= 1 - np.linalg.eigvalsh(matrix)[-2] <= high + 1e-12
    distances = [
        abs(np.linalg.matrix_power(matrix, t) - 1 / 21).sum(1).max() / 2 for t in range(30)
    ]
    assert audit.mixing_time == sum(distance > 0.25 for distance in distances)


def test_retrying_weights_each_table_by_its_neighbours(chains):
    tables = np.array(list(iter_tables(*TWOS)))
    degrees = (abs(tables[:, None] - tables).sum((2, 3)) == 4).sum(1).tolist()
    law = [mpq(degree, sum(degrees)) for degree in degrees]
    audit = audit_chain(chains.swap_until_moved, *TWOS)
    assert audit.verdict == "fails"
    assert list(audit.found.values()) == law
    assert audit.tv[0] < sum(abs(p - mpq(1, 21)) for p in law) / 2 < audit.tv[1]
    assert audit.tv[1] - audit.tv[0] < 1e-30


def test_a_correct_chain_with_a_loop_is_consistent(samplers):
    audit = audit_chain(
        lambda table, rng: samplers.rejection([2, 2], [2, 1, 1], rng), [2, 2], [2, 1, 1]
    )
    assert (audit.verdict, audit.mixing_time, audit.reversible) == ("consistent", 1, None)
    assert 1 in audit.gap


def test_a_chain_that_is_not_reversible():
    def rotate(table, rng):
        k = table[0][0]
        return corner((k + (rng.randrange(k + 2) == 0)) % 3)

    audit = audit_chain(rotate, [2, 2], [2, 2])
    assert list(audit.found.values()) == [mpq(2, 9), mpq(3, 9), mpq(4, 9)]
    assert (audit.verdict, audit.reversible, audit.tv[0]) == ("fails", False, mpq(1, 9))


def test_keeping_the_law_is_not_enough():
    still = audit_chain(lambda table, rng: table, [2, 2], [2, 2])
    assert (still.verdict, still.connected, still.tv) == ("fails", False, (mpq(2, 3),) * 2)
    cycle = audit_chain(lambda table, rng: corner((table[0][0] + 1) % 3), [2, 2], [2, 2])
    assert (cycle.verdict, cycle.period, cycle.tv, cycle.mixing_time) == ("fails", 3, (0, 0), None)


def test_a_step_that_leaves_the_tables_fails():
    with pytest.raises(AssertionError, match="from 2,0 / 0,2: in 3,-1"):
        assert_chain(lambda table, rng: corner(table[0][0] + rng.randrange(2)), [2, 2], [2, 2])


def test_the_hypergeometric_law_is_named(samplers):
    def redeal(table, rng):
        return samplers.shuffle_labels(table.sum(axis=1), table.sum(axis=0), rng)

    assert audit_chain(redeal, [2, 2], [2, 2]).matches == "hypergeometric"
    assert audit_chain(redeal, [2, 2], [2, 2], law="hypergeometric").verdict == "holds"


def test_too_few_paths_decide_nothing(chains):
    audit = audit_chain(chains.swap, *TWOS, max_paths=42)
    assert (audit.verdict, audit.connected) == ("undecided", None)


def test_the_sweep(chains):
    assert audit_chain(chains.heat_bath, up_to=2).verdict == "holds"
    assert str(audit_chain(chains.swap_until_moved).margins) == "(1,1);(1,1)"


WEIGHTS = st.lists(st.lists(st.integers(1, 9), min_size=3, max_size=3), min_size=3, max_size=3)


@given(WEIGHTS, st.lists(st.integers(0, 2), min_size=3, max_size=3), st.sampled_from([50, 1000]))
def test_bounds_with_slack_contain_every_nearby_chain(weights, leaks, scale):
    slack, thirds = mpq(1, scale), [mpq(1, 3)] * 3
    rows = [{y: mpq(w, sum(row)) for y, w in enumerate(row)} for row in weights]
    moved = [
        {y: p * (1 - slack) + slack * (y == leak) for y, p in row.items()}
        for row, leak in zip(rows, leaks, strict=True)
    ]
    known, true = Chain(rows, slack, thirds), Chain(moved, 0, thirds)
    assert true.step(true.stationary) == true.stationary
    assert excess(true.stationary, known.stationary) <= known.stationary_error
    low, high = known.distance_from_guess()
    assert low <= true.distance_from_guess()[0] <= high
    if scale == 1000:
        low, high = known.mixing_time()
        assert low <= true.mixing_time()[0] <= high
        assert known.gap().overlaps(true.gap())
