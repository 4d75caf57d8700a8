"""The tests that draws are put to. Each gives a p-value that allows for all that it looked at.

Floats pick the most suspicious events; only the rigorous bound on those decides anything.
"""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from tablelaw.audit.pvalues import corrected, either_tail, mixture_test, overlap_tail
from tablelaw.audit.target import CellPlace, TableMasses
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.arrays import Floats, Indices
from tablelaw.exact.distribution import Distribution
from tablelaw.exact.numbers import approximate

CellCounts = Mapping[CellPlace, Mapping[int, int]]

_CANDIDATES = 3
_TINY = 1e-300


class CellEvent(NamedTuple):
    cell: CellPlace
    relation: str  # "=" or "≤"
    value: int


class Surprise(NamedTuple):
    """An event that came `times` times in `size` draws, and has this `chance`."""

    event: CellEvent | Table
    times: int
    size: int
    chance: mpq


class PairedDraws(NamedTuple):
    """Draws `lag` apart are too alike in a cell, or too unlike."""

    cell: CellPlace
    lag: int
    alike: bool


class Evidence(NamedTuple):
    """An upper bound on a p-value, and the most suspicious thing that was seen."""

    p: mpq
    seen: Surprise | PairedDraws | None = None


def most_suspicious(counts: Sequence[int], n: int, low: Floats, high: Floats) -> list[int]:
    """The few events whose frequencies are furthest, by relative entropy, from their chances."""
    share = np.array(counts) / n
    nearest = np.clip(share, low, high)
    found, wanted = (np.maximum([x, 1 - x], _TINY) for x in (share, nearest))
    entropy = (found * np.log(found / wanted)).sum(axis=0)
    return [int(k) for k in np.argsort(-entropy.round(12), kind="stable")[:_CANDIDATES]]


def _least_likely(
    counts: list[int], numerators: Sequence[int], denominator: int, n: int, slack: mpq
) -> tuple[mpq, int, mpq]:
    """The least one-sided binomial p-value, with the position and the chance of its event."""
    chances = np.array([approximate(numerator, denominator) for numerator in numerators])
    found = []
    for k in most_suspicious(counts, n, chances - float(slack), chances + float(slack)):
        chance = mpq(numerators[k], denominator)
        found.append((either_tail(counts[k], n, chance - slack, chance + slack), k, chance))
    return min(found)


def single_tables(counts: Mapping[Table, int], law: Distribution, n: int, slack: mpq) -> Evidence:
    """Is any one table drawn too often or too seldom, by more than `slack`?"""
    seen = [counts.get(table, 0) for table in law.outcomes]
    p, k, chance = _least_likely(seen, law.numerators, law.denominator, n, slack)
    return Evidence(corrected(p, 2 * len(law)), Surprise(law.outcomes[k], seen[k], n, chance))


def tables_together(counts: Mapping[Table, int], target: TableMasses, n: int) -> Evidence:
    """Are the counts of all tables together too uneven?"""
    observed = ((count, target[table]) for table, count in counts.items())
    return Evidence(mixture_test(observed, n, len(target)))


def cell_values(
    counts: CellCounts, laws: Mapping[CellPlace, Distribution], n: int, slack: mpq
) -> Evidence:
    """Does any cell equal, or stay at or below, some value too often or too seldom?"""
    found = []
    for cell, law in laws.items():
        equal = [counts[cell].get(value, 0) for value in law.outcomes], list(law.numerators)
        at_most = list(accumulate(equal[0])), list(accumulate(equal[1]))
        for relation, (seen, numerators) in (("≤", at_most), ("=", equal)):
            p, k, chance = _least_likely(seen, numerators, law.denominator, n, slack)
            event = CellEvent(cell, relation, law.outcomes[k])
            found.append(Evidence(p, Surprise(event, seen[k], n, chance)))
    return _strongest(found, 4 * sum(map(len, laws.values())))


def largest_cdf_gap(counts: Mapping[int, int], law: Distribution, n: int) -> mpq:
    """The Kolmogorov distance between a cell's observed and true laws."""
    pairs = zip(law.outcomes, law.numerators, strict=True)
    gaps = accumulate(counts.get(v, 0) * law.denominator - mass * n for v, mass in pairs)
    return mpq(max(abs(gap) for gap in gaps), n * law.denominator)


def dependence(values: Mapping[CellPlace, Indices], counts: CellCounts, n: int) -> Evidence:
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
            found.append(Evidence(min(alike, unlike), PairedDraws(cell, lag, alike < unlike)))
    return _strongest(found, 2 * len(found))


def _strongest(found: list[Evidence], looks: int) -> Evidence:
    if not found:
        return Evidence(mpq(1))
    strongest = min(found, key=lambda each: each.p)
    return Evidence(corrected(strongest.p, looks), strongest.seen)
