import math
import random
import sys
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import InputError, OverBudget
from tablelaw.explore.chooser import Chooser
from tablelaw.explore.explorer import PathLimits, exact_outcomes, explore
from tablelaw.explore.ideal import uniform_real
from tablelaw.explore.rng_law import exact_law, seeded_rng


def explored(program, paths=2000):
    chooser = Chooser()
    return explore(lambda: program(chooser), chooser, PathLimits(paths))


def assert_encloses(found, law, width):
    assert 0 < found.unexplored <= width
    assert found.masses.keys() <= law.keys()
    for outcome, p in law.items():
        assert 0 <= p - found.masses.get(outcome, 0) <= found.unexplored


@given(st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=3).filter(any), max_size=4))
def test_weighted_choices_match_a_product_of_lists(rounds):
    urns = [[k for k, weight in enumerate(weights) for _ in range(weight)] for weights in rounds]
    sums = Counter(map(sum, product(*urns)))
    law = exact_outcomes(lambda chooser: sum(map(chooser.weighted, rounds)))
    assert law == {total: mpq(count, sums.total()) for total, count in sums.items()}


def test_a_long_finite_program_is_exact():
    def run_of_heads(chooser):
        return next((k for k in range(150) if chooser.below(2) == 0), 150)

    found = explored(run_of_heads)
    assert (found.unexplored, found.obstacle) == (0, None)
    assert found.masses == exact_outcomes(run_of_heads)


def test_a_loop_is_enclosed_by_the_paths_that_were_run():
    def parity(chooser):
        rounds = 0
        while chooser.below(2):
            rounds += 1
        return rounds % 2

    found = explored(parity)
    assert_encloses(found, {0: mpq(2, 3), 1: mpq(1, 3)}, mpq(1, 2**100))
    assert found.obstacle.kind == "loop"


def test_a_loop_that_cannot_be_exhausted_is_soon_given_up():
    def rare(chooser):
        while (x := chooser.below(40)) >= 3:
            pass
        return x

    found = explored(rare, 10**6)
    assert_encloses(found, dict.fromkeys(range(3), mpq(1, 3)), 1)
    assert found.paths < 5000


def test_too_many_paths_are_foreseen():
    found = explored(lambda chooser: sum(chooser.below(10) for _ in range(8)), 10**6)
    assert (found.obstacle.kind, found.obstacle.size) == ("many paths", 10**8)
    assert found.paths < 10_000


def test_no_handler_sees_a_path_being_left():
    caught = []

    def stubborn(chooser):
        while True:
            try:
                return 1 // chooser.below(2)
            except BaseException as error:
                caught.append(type(error))

    assert_encloses(explored(stubborn), {1: 1}, mpq(1, 2**100))
    assert set(caught) == {ZeroDivisionError}


def test_the_limit_leaves_the_rest_unexplored():
    found = explored(lambda chooser: (chooser.below(10), chooser.below(10)), 25)
    assert (found.paths, found.unexplored) == (25, mpq(3, 4))


def test_a_program_with_state_gets_no_mass():
    sizes, turns = iter(range(2, 100)), iter(range(100))
    for program in (lambda c: c.below(next(sizes)), lambda c: c.below(2) + next(turns)):
        found = explored(program)
        assert (found.masses, found.obstacle.kind) == ({}, "unrepeatable")


def test_the_law_of_a_function_of_rng_is_that_of_its_real_runs():
    def mixed(rng):
        return (rng.randint(0, 1) + int(rng.integers(3))) or None

    law = exact_law(mixed)
    assert law == {1: mpq(2, 5), 2: mpq(2, 5), 3: mpq(1, 5)}
    rng, again = seeded_rng(1), seeded_rng(1)
    runs = [mixed(rng) for _ in range(3000)]
    assert runs[:50] == [mixed(again) for _ in range(50)]
    assert all(abs(runs.count(k) / 2500 - p) < 0.04 for k, p in law.items())


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda rng: None, InputError, "None on every try"),
        (lambda rng: 1 // rng.randrange(2), InputError, "ZeroDivisionError"),
        (lambda rng: sys.exit(1), InputError, "SystemExit"),
        (lambda rng: rng.gauss(0, 1) < 0, InputError, "rng.gauss"),
        (lambda rng: random.random() < 1e-9, InputError, "the module random"),
        (lambda rng: rng.getrandbits(64), OverBudget, "paths"),
    ],
)
def test_a_function_without_an_exact_law_is_named(function, error, message):
    with pytest.raises(error, match=message):
        exact_law(function)


QUESTIONS = st.one_of(
    st.tuples(st.just("below"), st.integers(0, 2), st.integers(1, 5)),
    st.tuples(st.just("order"), st.integers(0, 2), st.integers(0, 2)),
    st.tuples(st.just("floor"), st.integers(0, 2), st.sampled_from([2, 3, -2])),
)


def answers(reals, questions):
    ask = {
        "below": lambda k, c: reals[k] < Fraction(c, 6),
        "order": lambda k, c: reals[k] < reals[c],
        "floor": lambda k, c: math.floor(reals[k] * c),
    }
    return tuple(ask[kind](k, c) for kind, k, c in questions)


@given(st.lists(QUESTIONS, min_size=2, max_size=6))
def test_ideal_reals_match_a_grid_with_every_order_inside_a_cell(questions):
    grid = Counter(
        answers([Fraction(4 * c + r, 24) for c, r in zip(cells, ranks, strict=True)], questions)
        for cells in product(range(6), repeat=3)
        for ranks in permutations((1, 2, 3))
    )
    law = exact_outcomes(lambda c: answers([uniform_real(c) for _ in range(3)], questions))
    assert law == {outcome: mpq(count, grid.total()) for outcome, count in grid.items()}
