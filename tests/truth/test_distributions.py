from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import factorial, prod

import numpy as np
import pytest
from gmpy2 import mpq

from tablelaw import (
    InputError,
    Margins,
    OverBudget,
    as_space,
    budget,
    cell_marginals,
    count_tables,
    iter_tables,
    statistic_law,
    table_law,
)
from tablelaw.enumerate.spaces.counting import sorted_margins
from tablelaw.runtime.costs import Cost
from tablelaw.runtime.progress import showing_progress
from tablelaw.truth import marginals, tails

CASES = [
    Margins((2, 2), (2, 2)),
    Margins((3, 0, 2), (1, 4, 0)),
    Margins((4,), (1, 3)),
    Margins((0, 0), (0, 0)),
    Margins((2, 3, 2, 1), (4, 1, 3)),
    Margins((31, 20), (9, 25, 17)),
    Margins((14, 3, 17), (16, 16, 2)),
    Margins((1, 40), (38, 3)),
]
each_case = pytest.mark.parametrize("margins", CASES, ids=repr)
each_law = pytest.mark.parametrize("law", ["uniform", "hypergeometric"])


def slow_law(margins, law, value=lambda table: table):
    masses = Counter()
    for table in iter_tables(margins):
        weight = Fraction(1, 1 if law == "uniform" else prod(map(factorial, sum(table, ()))))
        masses[value(table)] += weight
    total = masses.total()
    return {outcome: mass / total for outcome, mass in masses.items()}


def slow_chi2(table):
    margins = Margins.of(table)
    return sum(
        (table[i][j] - Fraction(r * c, margins.total)) ** 2 / Fraction(r * c, margins.total)
        for i, r in enumerate(margins.rows)
        for j, c in enumerate(margins.cols)
        if r * c
    )


@each_case
@each_law
def test_table_law(margins, law):
    found = table_law(margins, law=law)
    assert list(found.items()) == list(slow_law(margins, law).items())
    assert found.origin.name == law


@each_case
@each_law
def test_marginals(margins, law):
    cells = cell_marginals(margins, law=law)
    for i, j in np.ndindex(margins.shape):
        found = cells[i, j]
        assert dict(found) == slow_law(margins, law, lambda table, i=i, j=j: table[i][j])
        assert (cells.means[i][j], cells.variances[i][j]) == (found.mean(), found.variance())
    assert law in repr(cells)
    assert law in cells._repr_html_()


@pytest.mark.parametrize("side", [3, 4])
def test_marginals_by_recursion(side, monkeypatch):
    monkeypatch.setattr(
        sorted_margins, "cost", lambda r, c: Cost(0, -1 if len(r) == side else 10**3)
    )
    margins = CASES[4]
    cells = cell_marginals(margins)
    for i, j in np.ndindex(margins.shape):
        assert dict(cells[i, j]) == slow_law(margins, "uniform", lambda t, i=i, j=j: t[i][j])


@pytest.mark.parametrize(
    "margins",
    [
        Margins((61, 97, 0, 45), (80, 52, 71)),
        Margins((60, 60, 90), (30, 60, 60, 60)),  # walls coincide
        Margins((70, 115), (25, 38, 51, 71)),
    ],
    ids=repr,
)
def test_values_borrowed_across_walls_are_the_counts(margins):
    space, borrowed = as_space(margins), 0
    cells = next(tails.methods(space)).run()
    for i, j in np.ndindex(margins.shape):
        borrowed += sum(len(span.borrowed) for span in tails._spans(space, i, j))
        counts = [count_tables(space.lowered(i, j, k).margins) for k in cells(i, j).support]
        assert cells(i, j).masses()[0] == [a - b for a, b in pairwise([*counts, 0])]
    assert borrowed > 20


@pytest.mark.parametrize(
    "sides", [((3, 0, 9), (1, 0, 2, 2, 7)), ((1, 4, 2, 1), (4, 4)), ((6, 5), (9, 1, 1))], ids=str
)
def test_two_rows_or_columns_by_one_series(sides):
    cells = marginals._by_series(as_space(*sides)).run()
    for i, j in np.ndindex(Margins(*sides).shape):
        numerators, whole = cells(i, j).masses()
        found = dict(zip(cells(i, j).support, (mpq(x, whole) for x in numerators), strict=True))
        assert found == slow_law(Margins(*sides), "uniform", lambda t, i=i, j=j: t[i][j])


def test_a_refused_volume_test_names_the_limit_that_would_do():
    table = [[68, 119, 26, 7], [20, 84, 17, 94], [15, 54, 14, 10], [5, 29, 14, 16]]
    with (
        budget(seconds=1),
        pytest.raises(OverBudget, match=r"^finding the tails needs about \d+ s"),
    ):
        statistic_law("chi2", table)


def test_enormous_margins_have_moments_but_no_written_law():
    t = 10**30
    assert cell_marginals([t, t], [t, t]).variances[0][0] == Fraction(t * (t + 2), 12)
    cells = cell_marginals([t, 2 * t, 4 * t + 1], [3 * t, t + 1, 3 * t])
    assert [sum(row) for row in cells.means] == [t, 2 * t, 4 * t + 1]
    with pytest.raises(OverBudget, match="probabilities"):
        cells[0, 0]


@each_case
@each_law
def test_chi_square(margins, law):
    observed, expected = margins.greedy_table(), slow_law(margins, law, slow_chi2)
    for found in (statistic_law(each, observed, law=law) for each in ("chi2", slow_chi2)):
        assert list(found.distribution.items()) == sorted(expected.items())
        assert found.observed == slow_chi2(observed)
        assert found.p_equal == expected[slow_chi2(observed)]
        assert found.p_less == sum(p for value, p in expected.items() if value < found.observed)
        assert law in repr(found)


def test_galton():
    found = statistic_law("chi2", [[12, 20, 18], [25, 51, 28], [9, 28, 14]])
    assert (found.p_less * 1268792, found.p_equal * 1268792) == (1707, 1)


def test_huge_entries_with_few_tables():
    big = 10**25
    table = ((1, 0), (big - 1, big + 1))
    for margins in (Margins.of(table), Margins((big, big + 1), (1, 2 * big))):
        assert table_law(margins, law="hypergeometric").numerators == (big + 1, big)
    assert statistic_law("chi2", table).observed == slow_chi2(table)


def test_bad_statistics():
    with pytest.raises(InputError, match="ties"):
        statistic_law(lambda table: table[0][0] / 3, [2, 2], [2, 2])
    with pytest.raises(InputError, match="chi2"):
        statistic_law("h", [2, 2], [2, 2])
    with pytest.raises(OverBudget):
        statistic_law("chi2", [220, 215, 93, 64], [108, 286, 71, 127])


def test_progress_on_marginals_only_goes_forwards():
    reports = []
    with showing_progress(lambda label, done, total: reports.append((label, done))):
        cell_marginals([700, 399, 502], [610, 802, 189])
    steps = [done for label, done in reports if "tails" in label]
    assert len(steps) > max(50, len(reports) - 20)
    assert steps == sorted(steps)
