"""The tests that draws are put to. Each gives a p-value that allows for all that it looked at.

Floats pick the most suspicious events; only the rigorous bound on those decides anything.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.audit.pvalues import binomial_tail, mixture_test, overlap_tail
from tablelaw.audit.report import Masses
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.enclosure import Ball
from tablelaw.exact.numbers import Rational, approximate, outcome_text
from tablelaw.laws.law import Law

Cell = tuple[int, int]
_CANDIDATES = 3


class Evidence(NamedTuple):
    """An upper bound on a p-value, and what was seen in the most suspicious of `looks` events."""

    p: Ball
    looks: int
    seen: str
    witness: Any = None


@dataclass(frozen=True)
class _Events:
    """Events with their counts and their chances' numerators. `name` describes the k-th."""

    counts: list[int]
    numerators: list[int]
    denominator: int
    name: Callable[[int], tuple[str, Any]]


def _most_surprising(families: list[_Events], n: int) -> Evidence:
    """Two-sided binomial tests of every event, with Bonferroni's correction."""
    looks = 2 * sum(len(family.counts) for family in families)
    found = []
    for family in families:
        whole = family.denominator
        p = np.array([[approximate(x, whole) for x in (a, whole - a)] for a in family.numerators])
        counts = np.array(family.counts)
        share = np.column_stack([counts, n - counts]) / n
        logs = np.log(np.maximum(share, 1e-300)) - np.log(np.maximum(p, 1e-300))
        for k in np.argsort(-(share * logs).sum(axis=1).round(12), kind="stable")[:_CANDIDATES]:
            count, chance = family.counts[k], mpq(family.numerators[k], whole)
            tail = min(binomial_tail(count, n, chance), binomial_tail(n - count, n, 1 - chance))
            found.append((tail, count, chance, family.name(k)))
    tail, count, chance, (name, witness) = min(found, key=lambda each: each[0])
    seen = f"{name} in {count:,} of {n:,} draws, where {float(n * chance):,.6g} are expected"
    return Evidence(min(arb(1), (tail * looks).upper()), looks, seen, witness)


def single_tables(counts: Mapping[Table, int], law: Law, n: int) -> Evidence:
    """Is any one table drawn too often or too seldom?"""
    tables = law.outcomes
    events = _Events(
        [counts.get(table, 0) for table in tables],
        list(law.numerators),
        law.denominator,
        lambda k: (outcome_text(tables[k]), tables[k]),
    )
    return _most_surprising([events], n)


def all_tables(counts: Mapping[Table, int], target: Masses, n: int) -> Evidence:
    """Are the counts of all tables together too uneven?"""
    p = mixture_test(((count, target[table]) for table, count in counts.items()), n, len(target))
    return Evidence(p, 1, f"{len(counts):,} of the {len(target):,} tables were drawn")


def cell_values(
    counts: Mapping[Cell, Mapping[int, int]], laws: Mapping[Cell, Law], n: int
) -> Evidence:
    """Does any cell equal, or stay at or below, some value too often or too seldom?"""

    def events(cell: Cell, relation: str) -> _Events:
        law = laws[cell]
        seen, chances = [counts[cell].get(v, 0) for v in law.outcomes], list(law.numerators)
        if relation == "≤":
            seen, chances = list(accumulate(seen)), list(accumulate(chances))

        def name(k: int) -> tuple[str, Any]:
            value = law.outcomes[k]
            witness = {"cell": cell, "relation": relation, "value": value}
            return f"{_cell_name(cell)} is {relation} {value}".replace("is = ", "is "), witness

        return _Events(seen, chances, law.denominator, name)

    return _most_surprising([events(cell, relation) for cell in laws for relation in "≤="], n)


def largest_cdf_gap(counts: Mapping[int, int], law: Law, n: int) -> Rational:
    """The Kolmogorov distance between a cell's observed and true laws."""
    pairs = zip(law.outcomes, law.numerators, strict=True)
    gaps = accumulate(counts.get(v, 0) * law.denominator - mass * n for v, mass in pairs)
    return mpq(max(map(abs, gaps)), n * law.denominator)


def dependence(
    values: Mapping[Cell, NDArray[Any]], counts: Mapping[Cell, Mapping[int, int]], n: int
) -> Evidence:
    """Do paired draws fall on the same side of a cell's median too often, or too seldom?

    For independent draws of any one law, every order is equally likely. So, given how many first
    and second members of disjoint pairs are high, the pairs with both high are hypergeometric.
    """
    half = n // 2
    pairings = [(1, slice(start, n - 1, 2), slice(start + 1, n, 2)) for start in (0, 1)]
    pairings.append((half, slice(half), slice(half, 2 * half)))  # a run that was repeated
    found = []
    for cell, column in values.items():
        below = zip(counts[cell], accumulate(counts[cell].values()), strict=True)
        median = min(below, key=lambda each: abs(2 * each[1] - n))[0]
        high = column > median
        for lag, firsts, seconds in pairings:
            x, y = high[firsts], high[seconds]
            pairs, (a, b, both) = len(x), (int(np.count_nonzero(z)) for z in (x, y, x & y))
            alike = overlap_tail(both, pairs, a, b)
            unlike = overlap_tail(a - both, pairs, a, pairs - b)
            found += [(alike, cell, lag, "alike"), (unlike, cell, lag, "unlike")]
    tail, cell, lag, how = min(found, key=lambda each: each[0])
    apart = "successive draws" if lag == 1 else f"draws {lag:,} apart"
    p = min(arb(1), (tail * len(found)).upper())
    seen = f"{apart} are too {how} in {_cell_name(cell)}"
    return Evidence(p, len(found), seen, {"cell": cell, "lag": lag})


def _cell_name(cell: Cell) -> str:
    """Counted from 0, as `marginals --cell` counts."""
    return f"cell [{cell[0]}, {cell[1]}]"
