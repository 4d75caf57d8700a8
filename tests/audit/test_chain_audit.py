import itertools
from functools import partial

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

import tablelaw
from tablelaw import iter_tables, testing
from tablelaw.exact.distribution import excess
from tablelaw.markov.long_run import LongRun

audit_chain = partial(tablelaw.audit_chain, runs=200)
assert_chain = partial(testing.assert_chain, runs=200)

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
    assert audit.tv == (sum(abs(p - mpq(1, 21)) for p in law) / 2,) * 2
    assert audit.acceptance == (mpq(min(degrees), 18), mpq(max(degrees), 18))


def test_a_correct_chain_with_a_loop_is_consistent():
    def redraw(table, rng):
        while (k := rng.randrange(4)) == 3:
            pass
        return corner(k)

    audit = audit_chain(redraw, [2, 2], [2, 2])
    assert (audit.verdict, audit.mixing_time, audit.reversible) == ("consistent", 1, None)
    assert 1 in audit.gap


def inexact(step):
    def blurred(table, rng):
        rng.gauss(0, 1)
        return step(table, rng)

    return blurred


def test_an_inexact_chain_is_judged_by_real_walks(chains):
    right = audit_chain(inexact(chains.swap), *TWOS, runs=1000)
    assert (right.verdict, right.method, right.kernel) == ("consistent", "draws", None)
    wrong = audit_chain(inexact(chains.swap_until_moved), [2, 2], [2, 1, 1], runs=4000)
    assert (wrong.verdict, wrong.method) == ("fails", "draws")


@pytest.mark.parametrize(
    ("step", "doubt"),
    [
        (lambda table, rng: table, "disconnected"),
        (lambda table, rng: table[::-1], "disconnected"),
        (lambda table, rng: corner((table[0][0] + 1) % 3), "cycle of 3"),
        (lambda table, rng: None, "returned None"),
    ],
)
def test_an_inexact_chain_that_keeps_the_law_without_converging_does_not_pass(step, doubt):
    audit = audit_chain(inexact(step), [2, 2], [2, 2])
    assert audit.verdict == "undecided"
    assert doubt in audit.summary


def test_a_chain_on_too_many_tables_is_judged_by_its_cells(chains):
    galton = [50, 104, 51], [46, 99, 60]
    assert audit_chain(chains.heat_bath, *galton).verdict == "consistent"
    assert audit_chain(lambda table, rng: table, *galton).verdict == "undecided"


def test_real_steps_overrule_the_paths():
    calls = itertools.count()

    def warms_up(table, rng):
        return corner(rng.randrange(3) if next(calls) > 4000 else 0)

    audit = audit_chain(warms_up, [2, 2], [2, 2], runs=2000)
    assert (audit.verdict, audit.obstacle.kind) == ("fails", "real runs disagree")


def test_the_classic_chains_on_binary_matrices(binary_chains):
    margins = [2, 2, 1], [2, 1, 1, 1]
    for step in (binary_chains.trial_swap, binary_chains.curveball):
        assert assert_chain(step, *margins, bounds=1, exact=True).reversible
    tables = np.array([t for t in iter_tables(*margins) if np.max(t) == 1])
    degrees = (abs(tables[:, None] - tables).sum((2, 3)) == 4).sum(1).tolist()
    biased = audit_chain(binary_chains.swap_until_it_moves, *margins, bounds=1)
    assert biased.verdict == "fails"
    assert list(biased.found.values()) == [mpq(degree, sum(degrees)) for degree in degrees]


def test_swaps_cannot_reverse_a_directed_triangle(binary_chains):
    digraphs = partial(audit_chain, binary_chains.digraph_swap, bounds=1, zero_diagonal=True)
    triangle = digraphs([1] * 3, [1] * 3)
    assert (triangle.verdict, triangle.connected, len(triangle.target)) == ("fails", False, 2)
    assert digraphs([1] * 4, [1] * 4).verdict == "holds"


@pytest.mark.parametrize(
    ("name", "margins", "options", "verdict"),
    [
        ("curveball", [2, 2, 1], "--max-cell 1.", "holds"),
        ("swap_until_it_moves", [2, 2, 1], "--max-cell 1.", "fails"),
        ("digraph_swap", [2, 1, 1, 1], "--max-cell 1 --zero-diagonal.", "holds"),
        ("digraph_swap", [1, 1, 1], "pass --zero-diagonal.", "fails"),
    ],
)
def test_an_unbounded_audit_gives_a_second_verdict(binary_chains, name, margins, options, verdict):
    audit = audit_chain(getattr(binary_chains, name), margins, margins)
    assert (audit.verdict, audit.narrower.findings.verdict) == ("fails", verdict)
    assert options in repr(audit)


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


def test_too_few_paths_prove_nothing(chains):
    audit = audit_chain(chains.swap, *TWOS, max_paths=42)
    assert (audit.verdict, audit.method, audit.connected) == ("consistent", "draws", None)


def test_the_sweep(chains):
    assert audit_chain(chains.heat_bath, up_to=1).verdict == "holds"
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
    known, true = LongRun(rows, slack, thirds), LongRun(moved, mpq(0), thirds)
    assert true.step(true.stationary) == true.stationary
    assert excess(true.stationary, known.stationary) <= known.stationary_error
    low, high = known.distance_from_guess()
    assert low <= true.distance_from_guess()[0] <= high
    if scale == 1000:
        low, high = known.mixing_time()
        assert low <= true.mixing_time()[0] <= high
        assert known.gap().overlaps(true.gap())
