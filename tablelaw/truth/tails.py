"""A cell's law under the uniform law on tables, from counts alone.

The tables with a_ij ≥ k are as many as those with k taken from row i and column j. That count is a
polynomial in k, of degree (m−1)(n−1) at most, between the walls where some rows and some columns
have equal totals. So a long stretch needs only a few counts.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, repeat
from math import comb, prod

from gmpy2 import mpq

from tablelaw.enumerate.spaces.counting import sorted_margins
from tablelaw.enumerate.spaces.counting.choice import count_checked, plan_count
from tablelaw.enumerate.spaces.counting.sides import Side, positive_side
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import Rational
from tablelaw.runtime.budget import fits, require
from tablelaw.runtime.costs import seconds_for
from tablelaw.runtime.progress import track

_CALL_NS = 20_000  # what the simplest count costs, with its planning
_MOST_WALLS = 1 << 16

Cell = tuple[int, int]  # a cell's row margin and column margin, which decide its law


@dataclass(frozen=True)
class _Stretch:
    """A polynomial on the integers from `start` up to `stop`, known by its first values."""

    start: int
    stop: int
    first: list[int]

    def _differences(self) -> Iterator[int]:
        values = self.first
        while values:
            yield values[0]
            values = [b - a for a, b in pairwise(values)]

    def values(self) -> list[int]:
        if len(self.first) == self.stop - self.start:
            return self.first
        values: Iterator[int] = repeat(0)
        for difference in reversed(list(self._differences())):
            values = accumulate(values, initial=difference)
        return list(islice(values, self.stop - self.start))

    def sums(self) -> tuple[int, int]:
        """Σ f(k) and Σ k f(k)."""
        length = self.stop - self.start
        if len(self.first) == length:
            return sum(self.first), sum(k * f for k, f in enumerate(self.first, self.start))
        plain = weighted = 0
        for d, difference in enumerate(self._differences()):
            plain += difference * comb(length, d + 1)
            weighted += difference * (d * comb(length, d + 1) + (d + 1) * comb(length, d + 2))
        return plain, weighted + self.start * plain


class UniformCell:
    """One cell's law: the number of tables, and of those with at least k in the cell."""

    def __init__(self, support: range, tables: int, tails: list[_Stretch]) -> None:
        self.support, self._tables, self._tails = support, tables, tails
        self.bits = tables.bit_length()
        sums = [stretch.sums() for stretch in tails]
        plain, weighted = sum(s for s, _ in sums), sum(s for _, s in sums)
        self.mean: Rational = support.start + mpq(plain, tables)
        square = support.start**2 + mpq(2 * weighted - plain, tables)
        self.variance: Rational = square - self.mean**2

    def masses(self) -> tuple[list[int], int]:
        tails = [self._tables, *(f for stretch in self._tails for f in stretch.values()), 0]
        return [a - b for a, b in pairwise(tails)], self._tables


def support(cell: Cell, total: int) -> range:
    """The values that a cell can hold."""
    return range(max(0, sum(cell) - total), min(cell) + 1)


def uniform_cells(margins: Margins) -> dict[Cell, UniformCell]:
    """The law of each distinct cell."""
    rows, cols = positive_side(margins.rows), positive_side(margins.cols)
    points = max(0, len(rows) - 1) * max(0, len(cols) - 1) + 1
    cells = [(r, c) for r in sorted(set(margins.rows)) for c in sorted(set(margins.cols))]
    stretches = {cell: _stretches(rows, cols, cell, points) for cell in cells}
    counts = sum(needed for cell in cells for _, _, needed in stretches[cell])
    tail, by_rows = _tail_counter(rows, cols, counts)
    tables, laws = count_checked(rows, cols), {}
    for cell in track(sorted(cells, key=lambda cell: cell[not by_rows]), "cells", len(cells)):
        tails = [
            _Stretch(start, stop, [tail(cell, start + t) for t in range(needed)])
            for start, stop, needed in stretches[cell]
        ]
        laws[cell] = UniformCell(support(cell, margins.total), tables, tails)
    return laws


def _stretches(rows: Side, cols: Side, cell: Cell, points: int) -> list[tuple[int, int, int]]:
    """Each stretch of k above the least value: its start, its stop, and the counts it needs."""
    values = support(cell, sum(rows))
    start, stop = values.start + 1, values.stop
    if stop - start <= points or _subsets(rows) * _subsets(cols) > _MOST_WALLS:
        return [(start, stop, stop - start)]
    walls = {cell[0]}
    for step in (*_without(rows, cell[0]), *(-col for col in _without(cols, cell[1]))):
        walls |= {wall + step for wall in walls}
    ends = [start, *sorted(wall for wall in walls if start < wall < stop), stop]
    return [(a, b, min(b - a, points)) for a, b in pairwise(ends)]


def _subsets(side: Side) -> int:
    return prod(repeats + 1 for repeats in Counter(side).values())


def _without(side: Side, margin: int) -> Side:
    at = side.index(margin)
    return side[:at] + side[at + 1 :]


def _tail_counter(rows: Side, cols: Side, counts: int) -> tuple[Callable[[Cell, int], int], bool]:
    """The cheaper way to `counts` tail counts, and whether it wants the cells row by row.

    One recursion over sorted margins, begun at some column, holds every tail in that column.
    """
    plan = plan_count(rows, cols)
    options = [((counts + 1) * (plan.nanoseconds + _CALL_NS), plan.memory, 0)]
    if counts:
        for way, (r, c) in ((1, (rows, cols)), (-1, (cols, rows))):
            nanoseconds, memory = sorted_margins.cost(r, c)
            options.append((plan.nanoseconds + nanoseconds * len(set(c)), memory, way))
    nanoseconds, memory, way = min(
        options, key=lambda option: (not fits(option[1], seconds_for(option[0], 10**9)), option)
    )
    require("finding every cell's law", memory, seconds_for(nanoseconds, 10**9))

    def by_counting(cell: Cell, k: int) -> int:
        r, c = cell
        return count_checked((r - k, *_without(rows, r)), (c - k, *_without(cols, c)))

    if not way:
        return by_counting, True

    from tablelaw.enumerate.spaces.counting.completions import Completions

    needs, lines = (rows, cols)[::way]
    latest: dict[int, Completions] = {}

    def by_recursion(cell: Cell, k: int) -> int:
        need, line = cell[::way]
        if line not in latest:
            latest.clear()
            latest[line] = Completions(needs, (line, *_without(lines, line)))
        return latest[line].count((need - k, *_without(needs, need)))

    return by_recursion, way < 0
