import json
import subprocess
import sys
from functools import cache
from itertools import product
from math import comb, factorial
from pathlib import Path

import gmpy2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import Margins, OverBudget, budget, count_tables, list_tables
from tablelaw.enumerate.spaces.counting import (
    completions,
    in_place,
    power_sums,
    residues,
    roots_kernel,
    roots_of_unity,
    sorted_margins,
    two_row_series,
    two_rows,
)
from tablelaw.enumerate.spaces.counting.choice import count_cost
from tablelaw.enumerate.spaces.counting.sides import count_bound, count_floor, positive_side
from tablelaw.enumerate.spaces.margins import all_margins
from tablelaw.runtime.budget import fits
from tablelaw.runtime.costs import NEVER, Cost
from tablelaw.runtime.errors import OutOfReach
from tablelaw.runtime.methods import Method, best_method, carry_out

KNOWN = json.loads(Path(__file__).with_name("known_counts.json").read_text())["cases"]


@cache
def slow_count(rows, cols):
    if not rows:
        return 1
    firsts = (row for row in product(*(range(c + 1) for c in cols)) if sum(row) == rows[0])
    return sum(
        slow_count(rows[1:], tuple(sorted(c - a for c, a in zip(cols, row, strict=True))))
        for row in firsts
    )


@st.composite
def sides(draw, heights, widths, largest):
    """Positive ascending margins."""
    m, n = draw(st.integers(*heights)), draw(st.integers(*widths))
    table = [[draw(st.integers(0, largest)) for _ in range(n)] for _ in range(m)]
    for k in range(max(m, n)):
        table[k % m][k % n] += 1
    margins = Margins.of(table)
    return positive_side(margins.rows), positive_side(margins.cols)


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["name"])
def test_known_counts(case):
    assert count_tables(case["rows"], case["cols"]) == int(case["count"])


def test_every_small_instance():
    shapes = [(1, 3), (2, 2), (2, 3), (3, 3), (4, 2)]
    cases = [each for shape in shapes for total in range(7) for each in all_margins(shape, total)]
    assert len(cases) > 3000
    for margins in cases:
        assert count_tables(margins) == slow_count(margins.rows, margins.cols), margins


@given(sides((2, 5), (2, 5), 1))
def test_each_method_matches_the_slow_count(margins):
    methods = (two_rows, residues, power_sums, roots_of_unity, sorted_margins)
    applicable = [method for method in methods if method.cost(*margins).seconds < NEVER]
    assert len(applicable) == 4
    assert {method.count(*margins) for method in applicable} == {slow_count(*margins)}
    assert sorted_margins.count_in_place(*margins) == slow_count(*margins)
    assert count_bound(*margins) >= slow_count(*margins) >= count_floor(*margins)


@given(sides((3, 4), (3, 6), 12))
def test_residues_match_roots_of_unity(margins):
    assert residues.count(*margins) == roots_of_unity.count(*margins)


@given(sides((2, 2), (2, 25), 30))
def test_two_rows_match_roots_of_unity(margins):
    assert (
        two_rows.count(*margins) == two_row_series.count(*margins) == roots_of_unity.count(*margins)
    )


@given(sides((5, 8), (5, 8), 1))
def test_methods_for_small_margins_agree(margins):
    assert len({m.count(*margins) for m in (power_sums, roots_of_unity, sorted_margins)}) == 1


def test_long_counts_survive_pauses_in_the_compiled_loops(monkeypatch):
    monkeypatch.setattr(roots_kernel, "_PRODUCTS_PER_CALL", 100)
    monkeypatch.setattr(completions, "_ADDITIONS_PER_CALL", 1000)
    monkeypatch.setattr(in_place, "VECTORS_PER_CALL", 100)
    margins = (2,) * 12 + (3,) * 12, (1,) * 12 + (4,) * 12
    expected = power_sums.count(*margins)
    assert in_place.count(*margins) == expected > 2**130
    assert roots_of_unity.count(*margins) == sorted_margins.count(*margins) == expected


def test_a_recursion_too_large_for_memory_runs_in_place():
    sparse = (1, 1, 1, 1, 1, 2, 2, 3, 3, 3, 4, 6, 7, 9, 9, 11, 13, 16, 20)
    assert fits(*count_cost(sparse, (1, *sparse[:-1], 19)))
    assert not fits(*sorted_margins.cost(sparse, (1, *sparse[:-1], 19)))


def test_closed_forms():
    t = 10**45
    assert count_tables([t] * 3, [t] * 3) == sum(comb(t + k, 4) for k in (2, 3, 4))  # MacMahon
    assert count_tables([1] * 100, [1] * 100) == factorial(100)
    assert count_tables([t, t + 1], [7, 2 * t - 6]) == 8
    assert count_tables([50000] * 2, [1] * 100000) == gmpy2.comb(100000, 50000)
    assert count_tables([50001] * 2, [1] * 100000 + [2]) == sum(
        gmpy2.comb(100000, 50001 - k) for k in range(3)
    )
    assert count_tables([2] * 40, [1] * 80) == factorial(80) // 2**40
    assert count_tables([], []) == count_tables([0, 0], []) == 1


def test_lopsided_margins_count_like_modest_ones():
    big = 10**40
    assert count_tables([2, 3, 4, big], [1, 2, 5, big + 1]) == slow_count(
        (2, 3, 4, 9), (1, 2, 5, 10)
    )


def test_arrays_and_frames_do_not_overflow():
    table = np.full((2, 2), 2**62)
    assert count_tables(table) == count_tables(pd.DataFrame(table)) == 2**63 + 1


def test_refusals_carry_an_estimate():
    with pytest.raises(OverBudget, match=r"counting 30×30 .*\d"):
        count_tables([10**6] * 30, [10**6] * 30)
    with budget(seconds=1e-4), pytest.raises(OverBudget, match="needs about"):
        count_tables([20] * 6, [20] * 6)


def test_only_what_no_limit_admits_is_out_of_reach():
    too_wide, slow = Method(Cost(2**60, 700), int), Method(Cost(1, 7000), int)
    with pytest.raises(OverBudget, match=r"7,000 s.*--max-seconds"):
        carry_out("counting", best_method([too_wide, slow]))
    cols = list(range(1, 101)) * 1000
    with budget(seconds=5), pytest.raises(OverBudget, match=r"needs about .*--max-seconds"):
        count_tables([sum(cols) // 2] * 2, cols)
    with pytest.raises(OutOfReach, match="listing over 1e30 tables"):
        list_tables([sum(cols) // 2] * 2, cols)


def test_small_counts_load_no_heavy_library():
    script = (
        "import sys, tablelaw.cli, tablelaw.cli.inputs\n"
        "tablelaw.count_tables([220, 215, 93, 64], [108, 286, 71, 127])\n"
        "print({'numpy', 'numba', 'flint', 'scipy', 'networkx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
