import math
from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.explore.chooser import NotExact
from tablelaw.explore.explorer import Explorer, Special, exact_outcomes
from tablelaw.explore.ideal import Real

TIGHT = mpq(1, 2**100)


def explore(program, max_paths=2000):
    return Explorer().explore(program, max_paths, replays=4)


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

    def deep_first(chooser):
        return next((k for k in range(100) if chooser.below(2)), 100)

    for program in (run_of_heads, deep_first):
        found = explore(program)
        assert found.unexplored == 0
        assert found.masses == exact_outcomes(program)


def test_a_rejection_loop_is_enclosed_and_tightens():
    def rare(chooser):
        while (x := chooser.below(40)) >= 3:
            pass
        return x

    law = dict.fromkeys(range(3), mpq(1, 3))
    loose, tight = explore(rare, 400), explore(rare, 3000)
    assert_encloses(loose, law, mpq(1, 1000))
    assert_encloses(tight, law, TIGHT)
    assert tight.unexplored < loose.unexplored


def test_first_tries_that_lead_to_one_state_share_its_future():
    def redraw(chooser):
        kept = [chooser.below(2)]
        x = chooser.below(200)
        while x > kept[0]:
            x = chooser.below(200)
        return kept[0], x

    found = explore(redraw, 10**5)
    assert_encloses(found, {(0, 0): mpq(1, 2), (1, 0): mpq(1, 4), (1, 1): mpq(1, 4)}, TIGHT)
    assert found.paths < 1000


def test_a_future_is_not_shared_across_what_a_caller_or_an_alias_remembers():
    def spin(chooser):
        while True:
            if chooser.below(2):
                return 0

    def in_the_caller(chooser):
        return chooser.below(2) + spin(chooser)

    def in_an_alias(chooser):
        a = [0]
        b = a if chooser.below(2) else [0]
        while True:
            if chooser.below(2):
                a[0] = 1
                return b[0]

    def in_an_iterator(chooser):
        for last in (0, chooser.below(2)):  # noqa: B007
            while True:
                if chooser.below(2):
                    break
        return last

    for program in (in_the_caller, in_an_alias, in_an_iterator):
        assert_encloses(explore(program), {0: mpq(1, 2), 1: mpq(1, 2)}, TIGHT)


def test_nested_loops_inside_a_for_are_summed():
    def two_distinct(chooser):
        while True:
            pair = []
            for _ in range(2):
                while True:
                    x = chooser.below(4)
                    if x < 3:
                        break
                pair.append(x)
            if all(pair[k] != pair[k - 1] for k in range(2)):
                return tuple(pair)

    law = dict.fromkeys(permutations(range(3), 2), mpq(1, 6))
    assert_encloses(explore(two_distinct), law, TIGHT)


# Each of these remembers the number of rounds somewhere, so summing one round would be wrong.
def parity_in_a_local(chooser):
    rounds = 0
    while chooser.below(2):
        rounds += 1
    return rounds % 2


def parity_in_the_caller(chooser):
    def spin(log):
        while chooser.below(2):
            log.append(0)

    log = []
    spin(log)
    return len(log) % 2


def parity_in_a_closure(chooser):
    odd = 0

    def flip():
        nonlocal odd
        odd = 1 - odd

    while chooser.below(2):
        flip()
    return odd


def parity_in_an_iterator(chooser):
    counter = iter(range(10**6))
    while chooser.below(2):
        next(counter)
    return next(counter) % 2


class Slotted:
    __slots__ = ("odd",)


def parity_in_an_object(chooser):
    box = Slotted()
    box.odd = 0
    while chooser.below(2):
        box.odd ^= 1
    return box.odd


def parity_read_by_a_handler(chooser):
    odd = 0
    try:
        while True:
            1 // chooser.below(2)
            odd ^= 1
    except ZeroDivisionError:
        return odd


@pytest.mark.parametrize(
    "program",
    [
        parity_in_a_local,
        parity_in_the_caller,
        parity_in_a_closure,
        parity_in_an_iterator,
        parity_in_an_object,
        parity_read_by_a_handler,
    ],
)
def test_a_loop_with_memory_is_not_taken_to_repeat(program):
    assert_encloses(explore(program), {0: mpq(2, 3), 1: mpq(1, 3)}, mpq(1, 2**30))


def test_an_enclosing_for_is_not_mistaken_for_a_repeat():
    def thrice(chooser):
        for _ in range(3):
            while True:
                if chooser.below(2):
                    break
        return "done"

    assert_encloses(explore(thrice), {"done": 1}, TIGHT)


def test_a_loop_that_cannot_end_is_an_outcome():
    def stuck(chooser):
        if chooser.below(4):
            return "done"
        while True:
            chooser.below(2)

    assert explore(stuck).masses == {"done": mpq(3, 4), Special.ENDLESS: mpq(1, 4)}


def test_a_bare_except_cannot_swallow_a_cut():
    def stubborn(chooser):
        while True:
            try:
                return 1 // chooser.below(2)
            except:  # noqa: E722
                continue

    assert_encloses(explore(stubborn), {1: 1}, TIGHT)


def test_the_budget_leaves_the_rest_unexplored():
    found = explore(lambda chooser: (chooser.below(10), chooser.below(10)), 25)
    assert (found.paths, found.unexplored, found.all_outcomes_seen) == (25, mpq(3, 4), False)


def test_a_program_with_state_is_refused():
    sizes = iter(range(2, 100))
    with pytest.raises(NotExact, match="keeps state"):
        explore(lambda chooser: chooser.below(next(sizes)))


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
    law = exact_outcomes(lambda c: answers([Real.uniform(c) for _ in range(3)], questions))
    assert law == {outcome: mpq(count, grid.total()) for outcome, count in grid.items()}
