"""Tails on a 2×2 table of any size, for a statistic whose terms are strictly convex.

One cell fixes the table. The statistic falls and then rises with it, so the smaller tables are one
interval, which bisection finds. Masses are summed outward from the mode until they vanish.
"""

from collections.abc import Callable
from math import isqrt

from flint import arb
from gmpy2 import comb

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.enclosure import Ball, precise
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP, product_seconds
from tablelaw.truth.statistics.chances import Chances
from tablelaw.truth.statistics.definitions import FISHER, Statistic

_GUARD_BITS = 64
_STEPS_A_TERM = 5
_TERMS_A_DEVIATION = 80  # summed, for each standard deviation of the cell


def is_two_by_two(space: Space) -> bool:
    return all(sum(map(bool, side)) == 2 for side in (space.rows, space.cols))


class TwoByTwo:
    """Tables are numbered by k, the count in the smaller row and the smaller column."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._i, self._j = (
            sorted((at for at, size in enumerate(side) if size), key=side.__getitem__)
            for side in (space.rows, space.cols)
        )
        self._r, self._c = space.rows[self._i[0]], space.cols[self._j[0]]
        self._spare = space.total - self._r - self._c  # the opposite cell holds this plus k
        (near, across), (below, far) = ([space.caps[i][j] for j in self._j] for i in self._i)
        self._first = max(0, self._r - across, self._c - below)
        self._end = min(near, far - self._spare) + 1

    def chances(
        self, statistic: Statistic, observed: Table, uniform: bool, exact_within: float
    ) -> Chances:
        def against(k: int, other: Table) -> int:
            return statistic.compare(self._table(k), other)

        first, end = self._first, self._end
        bottom = _least(first, end - 1, lambda k: against(k + 1, self._table(k)) >= 0)
        left = _least(first, bottom, lambda k: against(k, observed) <= 0)
        right = _least(bottom, end, lambda k: against(k, observed) > 0)
        tied = {k for k in (left, right - 1) if against(k, observed) == 0}
        less = left + (left in tied), right - (right - 1 in tied)
        parts = [less], [(k, k + 1) for k in tied], [(first, left), (right, end)]
        if uniform:
            return Chances.exact(max(0, less[1] - less[0]), len(tied), end - first)

        bits = min(self._space.total, min(self._r, self._c) * self._space.total.bit_length())
        seconds = product_seconds(_STEPS_A_TERM * (end - first), bits, 64)
        if seconds <= exact_within:
            require("summing the tails exactly", bits, seconds)
            below, equal, above = (sum(self._exact(*run) for run in part) for part in parts)
            return Chances.exact(below, equal, below + equal + above)
        terms = min(end - first, _TERMS_A_DEVIATION * (isqrt(self._mode()) + 1))
        require("summing the tails", seconds=PYTHON_STEP.seconds(terms * _STEPS_A_TERM))
        with precise(self._space.total.bit_length()):
            masses = [sum((self._enclosed(*run) for run in part), arb(0)) for part in parts]
            total = sum(masses, arb(0))
            return Chances.enclosed(*(mass / total for mass in masses))

    def _counts(self, k: int) -> tuple[int, int, int, int]:
        return k, self._r - k, self._c - k, self._spare + k

    def _table(self, k: int) -> Table:
        table, counts = [[0] * len(self._space.cols) for _ in self._space.rows], self._counts(k)
        for place, count in enumerate(counts):
            table[self._i[place // 2]][self._j[place % 2]] = count
        return tuple(map(tuple, table))

    def _mode(self) -> int:
        return (self._r + 1) * (self._c + 1) // (self._space.total + 2)

    def _exact(self, first: int, end: int) -> int:
        """The weight of first ≤ k < end, in ways to choose the smallest line's members."""
        if first >= end:
            return 0
        k, (few, many) = self._peak(first, end), sorted((self._r, self._c))
        weight = comb(many, k) * comb(self._space.total - many, few - k)
        return self._outward(k, first, end, weight)

    def _enclosed(self, first: int, end: int) -> Ball:
        """The sum of 1/Π x! over first ≤ k < end."""
        if first >= end:
            return arb(0)
        # Away from the mode each ratio is at most 1, so a term loses under 1 at each step.
        k, loss = self._peak(first, end), (end - first) ** 2
        one = loss << _GUARD_BITS
        scaled = arb(self._outward(k, first, end, one), loss) / one
        return scaled * (-sum(map(FISHER.log, self._counts(k)), arb(0))).exp()

    def _peak(self, first: int, end: int) -> int:
        return min(max(self._mode(), first), end - 1)

    def _outward(self, peak: int, first: int, end: int, weight: int) -> int:
        """The sum of the weights, if `peak` has this one. Each is rounded down."""
        r, c, spare = self._r, self._c, self._spare
        total, term, k = weight, weight, peak
        while term and k + 1 < end:
            term = term * ((r - k) * (c - k)) // ((k + 1) * (spare + k + 1))
            total, k = total + term, k + 1
        term, k = weight, peak
        while term and k > first:
            term = term * (k * (spare + k)) // ((r - k + 1) * (c - k + 1))
            total, k = total + term, k - 1
        return total


def _least(first: int, end: int, holds: Callable[[int], bool]) -> int:
    """The least k in [first, end) from which on it holds, or `end`. They may be very long."""
    while first < end:
        middle = (first + end) // 2
        first, end = (first, middle) if holds(middle) else (middle + 1, end)
    return end
