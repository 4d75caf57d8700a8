import json
import pickle
from math import factorial, inf
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from spaces import KINDS, random_space, slow_tables

from tablelaw import (
    Bounds,
    InputError,
    Margins,
    OverBudget,
    as_space,
    count_tables,
    iter_tables,
    list_tables,
    rank_table,
    unrank_table,
)
from tablelaw.enumerate.spaces.counting import bounded_residues, power_sums, roots_of_unity
from tablelaw.enumerate.spaces.counting.sides import positive_side
from tablelaw.enumerate.spaces.parts import split_space
from tablelaw.enumerate.spaces.recursion import hashed, paths
from tablelaw.enumerate.spaces.recursion.graph import recursions

KNOWN = json.loads(Path(__file__).with_name("known_bounded_counts.json").read_text())["cases"]
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize(
    "case", [case for case in KNOWN if len(case["rows"]) < 100], ids=lambda case: case["name"]
)
def test_known_counts(case):
    bounds, diagonal = case.get("bounds", case.get("max_cell")), case.get("zero_diagonal", False)
    found = count_tables(case["rows"], case["cols"], bounds=bounds, zero_diagonal=diagonal)
    assert found == int(case["count"])


@each_kind
def test_counting_listing_and_ranking_match_the_slow_list(kind):
    sizes = []
    for seed in range(40 if kind in ("digraph", "mask", "matrix") else 20):
        space = random_space(kind, seed)
        tables = slow_tables(space)
        sizes.append(len(tables))
        assert (count_tables(space), space.is_empty) == (len(tables), not tables), space
        if tables:
            assert list(iter_tables(space)) == tables
            assert np.array_equal(list_tables(space), tables)
            rank = seed * 7 % len(tables)
            assert unrank_table(rank, space) == tables[rank]
            assert rank_table(tables[rank], bounds=space.bounds) == rank
    assert sum(size > 1 for size in sizes) >= 3


@each_kind
def test_each_method_matches_the_slow_count(kind):
    spaces = (
        random_space(kind, seed, 5 if kind in ("binary", "digraph", "mask") else 4)
        for seed in range(60)
    )
    parts = [
        part.space
        for s in spaces
        if s.is_bounded and not s.is_empty
        for part in split_space(s).parts
    ]
    bounded = [space for space in parts if space.is_bounded]
    assert len(bounded) >= 5
    for space in bounded:
        found = {paths.count_paths(recursion) for recursion in recursions(space)}
        found |= {bounded_residues.count(s) for s in (space, space.transposed()) if len(s.rows) < 5}
        if space.common_cap:
            given = positive_side(space.rows), positive_side(space.cols), space.common_cap
            found |= {power_sums.count(*given), roots_of_unity.count(*given)}
        assert found == {len(slow_tables(space))}, space


@each_kind
def test_exactly_the_constant_cells_are_forced(kind):
    checked = 0
    for space in (random_space(kind, seed) for seed in range(60)):
        if space.is_bounded and not space.is_empty:
            tables = np.array(slow_tables(space))
            free = np.zeros(space.shape, bool)
            for part in split_space(space).parts:
                free[np.ix_(part.rows, part.cols)] = True
                if part.space.is_bounded:
                    free[np.ix_(part.rows, part.cols)] = np.array(part.space.caps) > 0
            assert np.array_equal(free, tables.min(axis=0) < tables.max(axis=0)), space
            checked += 1
    assert checked >= 8


def test_independent_parts_may_share_a_line():
    bounds = [[1, 1, 0, 0], [1, 1, 1, 1], [0, 0, 1, 1]]
    parts = split_space(as_space([1, 2, 1], [1] * 4, bounds)).parts
    assert sorted((part.rows, part.cols) for part in parts) == [((0, 1), (0, 1)), ((1, 2), (2, 3))]


def test_long_runs_and_pauses_in_the_loops(monkeypatch):
    monkeypatch.setattr(hashed, "EDGES_PER_CALL", 50)
    monkeypatch.setattr(paths, "EDGES_PER_CALL", 50)
    derangements = sum((-1) ** k * factorial(70) // factorial(k) for k in range(71))
    assert count_tables([1] * 70, [1] * 70, zero_diagonal=True) == derangements
    space = as_space([1] * 20 + [2] * 45, [2] * 25 + [3] * 20, 1)
    expected = power_sums.count(space.rows, space.cols, 1)
    assert {paths.count_paths(recursion) for recursion in recursions(space)} == {expected}


def test_needs_beyond_a_byte_and_keys_beyond_a_word():
    wide = as_space(
        [200, 3, 150, 147], [140, 180, 180], [[90, 99, 80], [2] * 3, [70] * 3, [60] * 3]
    )
    assert paths.count_paths(next(recursions(wide))) == bounded_residues.count(wide)
    long = as_space([18, 19, 20, 21, 22], [2] * 20 + [3] * 20, 1)
    counts = {paths.count_paths(recursion) for recursion in recursions(long)}
    assert counts == {roots_of_unity.count(long.rows, long.cols, 1)}


def test_huge_margins_follow_the_polynomial_of_small_ones():
    table, bounds = (
        np.array([[1, 2, 1], [2, 0, 1], [1, 1, 2]], object),
        [[2, 3, 2], [3, 1, 2], [2, 2, 3]],
    )

    def scaled(t):
        return as_space(table * t, None, np.array(bounds, object) * t)

    values, t, expected, binomial = [len(slow_tables(scaled(k))) for k in range(5)], 10**30, 0, 1
    for k in range(5):  # Newton's series for the Ehrhart polynomial, of degree 4
        expected, binomial = expected + values[0] * binomial, binomial * (t - k) // (k + 1)
        values = np.diff(values).tolist()
    assert count_tables(scaled(t)) == expected
    assert next(iter_tables(scaled(t))) in scaled(t)


def test_the_compiled_lister_matches_the_stream():
    space = as_space([2] * 6, [2] * 6, 1, zero_diagonal=True)
    tables = list_tables(space, dtype=np.uint8)
    assert len(tables) == 7570
    assert np.array_equal(tables, list(iter_tables(space)))


def test_large_shapes_need_no_matrix_of_bounds():
    n = 1000
    assert count_tables([2] * n, [2] * n, bounds=1) < count_tables([2] * n, [2] * n)
    assert count_tables([99] * 100, [99] * 100, bounds=1) == factorial(100)
    with pytest.raises(OverBudget):
        count_tables([30] * 60, [30] * 60, bounds=1)


def test_an_empty_space_names_its_margins():
    space = as_space([3, 3, 0], [3, 2, 1], 1)
    assert count_tables(space) == 0
    for ask in (list_tables, iter_tables, lambda s: unrank_table(0, s)):
        with pytest.raises(InputError, match=r"column 1 needs 3, .* room for 2"):
            ask(space)


def test_an_observed_table_must_keep_to_its_bounds():
    with pytest.raises(InputError, match="row 2, column 1 is 2, above its bound of 1"):
        count_tables([[0, 1], [2, 0]], bounds=1)
    with pytest.raises(InputError, match="row 1, column 1 is 1, above its bound of 0"):
        rank_table([[1, 1], [1, 0]], zero_diagonal=True)


def test_bounds_as_users_hold_them():
    plain = as_space([2, 2], [2, 2], [[None, 1], [2, None]])
    floats = np.array([[inf, 1], [2, inf]])
    for given in (floats, pd.DataFrame(floats), Bounds(cells=((None, 1), (2, None)))):
        assert as_space([2, 2], [2, 2], given) == plain
    assert {pickle.loads(pickle.dumps(plain))} == {plain}
    assert count_tables([1, 1], [1, 1], bounds=np.eye(2, dtype=bool)) == 1
    assert count_tables([2, 2], [2, 2], bounds=np.int8(1)) == 1
    assert count_tables([2, 2], [2, 2], bounds=inf) == 3
    assert [[1, 1], [1, 1]] in plain
    assert [[0, 2], [2, 0]] not in plain
    assert "nonsense" not in plain


@pytest.mark.parametrize(
    "bad",
    [
        {"bounds": -1},
        {"bounds": 1.5},
        {"bounds": "1"},
        {"bounds": True},
        {"bounds": [1, 1]},
        {"bounds": [[1, 1]]},
        {"bounds": [[1, 1], [1, float("nan")]]},
        {"bounds": object()},
        {"zero_diagonal": "no"},
        {"zero_diagonal": np.eye(2)},
    ],
)
def test_bad_bounds(bad):
    with pytest.raises(InputError):
        count_tables([2, 2], [2, 2], **bad)


def test_a_zero_diagonal_needs_a_square():
    with pytest.raises(InputError, match="square"):
        count_tables([2, 1], [1, 1, 1], zero_diagonal=True)


@pytest.mark.parametrize("sides", [((2, 2), (1, 1)), ((1, 2), (5, 5)), ((3, -1), (1, 1)), (2, 2)])
def test_margins_check_their_own_invariants(sides):
    with pytest.raises(InputError):
        Margins(*sides)
