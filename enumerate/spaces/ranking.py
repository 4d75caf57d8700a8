"""A table's place in the lexicographic order, and back, by counting and not by listing.

Tables whose cell holds at least k are tables with k taken from that cell's margins. Cells already
fixed in the current row must get nothing more, which inclusion and exclusion arranges.
"""

from collections import Counter
from collections.abc import Callable
from itertools import accumulate, pairwise
from math import comb
from typing import Any

from tablelaw.enumerate.spaces.counting.choice import count_checked, plan_count
from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.enumerate.spaces.margins import Margins, Table, as_count, as_margins, as_table
from tablelaw.exact.numbers import brief, counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import seconds_for
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track

_CALL_NS = 8000  # what the simplest count costs

AtLeast = Callable[[int], int]  # the completions in which the open cell holds at least so much


def rank_table(table: Any) -> int:
    """How many tables with the same margins come before this one.

    >>> rank_table([[1, 0], [1, 1]])
    1
    """
    given = as_table(table)
    margins = Margins.of(given)
    require("ranking this table", seconds=seconds_for(walk_cost(margins, bisect=False), 10**9))
    rank = 0

    def follow(i: int, j: int, low: int, _high: int, at_least: AtLeast) -> int:
        nonlocal rank
        if given[i][j] > low:
            rank += at_least(low) - at_least(given[i][j])
        return given[i][j]

    _walk(margins, follow)
    return rank


def unrank_table(rank: int, rows: Any, cols: Any = None) -> Table:
    """The table at place `rank`, from 0, in the order of `iter_tables`.

    >>> unrank_table(1, [1, 2], [2, 1])
    ((1, 0), (1, 1))
    """
    margins, rank = as_margins(rows, cols), as_count(rank, "the rank")
    require("finding a table by its rank", seconds=seconds_for(walk_cost(margins), 10**9))
    size = count_checked(margins.rows, margins.cols)
    if rank >= size:
        raise InputError(
            f"the rank is {brief(rank)}, but ranks start at 0 "
            f"and these margins have {counted(size, 'table')}"
        )
    return table_at(margins, rank, size)


def table_at(margins: Margins, rank: int, size: int) -> Table:
    """Unrank among the `size` tables, by bisection on each cell."""
    from_end = size - rank

    def bisect(_i: int, _j: int, low: int, high: int, at_least: AtLeast) -> int:
        nonlocal from_end
        beyond = 0
        while low < high:
            middle = (low + high + 1) // 2
            if (tail := at_least(middle)) >= from_end:
                low = middle
            else:
                high, beyond = middle - 1, tail
        from_end -= beyond
        return low

    return _walk(margins, bisect)


def _walk(margins: Margins, choose: Callable[[int, int, int, int, AtLeast], int]) -> Table:
    """Fill in a table, with `choose` picking each entry between its tight bounds."""
    if margins.is_trivial:
        return margins.greedy_table()
    cols, table = list(margins.cols), []
    for i in track(range(len(margins.rows) - 1), "fixing rows", len(margins.rows) - 1):
        row, entries = _OpenRow(margins.rows[i], margins.rows[i + 1 :], cols), []
        for j in range(len(cols)):
            entries.append(choose(i, j, *row.bounds(), row.at_least))
            row.fix(entries[-1])
        cols = [col - entry for col, entry in zip(cols, entries, strict=True)]
        table.append(tuple(entries))
    return (*table, tuple(cols))


class _OpenRow:
    """A row being filled from the left, above rows that are still empty."""

    def __init__(self, need: int, below: tuple[int, ...], cols: list[int]) -> None:
        self.need, self.below, self.open_cols = need, below, cols
        # Signed terms: the closed columns' margins, and how many units were forced into them.
        self.terms: dict[tuple[Side, int], int] = {((), 0): 1}

    def bounds(self) -> tuple[int, int]:
        return max(0, self.need - sum(self.open_cols[1:])), min(self.need, self.open_cols[0])

    def at_least(self, entry: int) -> int:
        need, cols = self.need - entry, (self.open_cols[0] - entry, *self.open_cols[1:])
        return sum(
            weight * count_checked((need - forced, *self.below), closed + cols)
            for (closed, forced), weight in self.terms.items()
            if forced <= need
        )

    def fix(self, entry: int) -> None:
        left = self.open_cols[0] - entry
        self.need, self.open_cols = self.need - entry, self.open_cols[1:]
        if len(self.below) == 1:  # the rest of the column has only one place to go
            self.below = (self.below[0] - left,)
        elif left:
            terms: Counter[tuple[Side, int]] = Counter()
            for (closed, forced), weight in self.terms.items():
                terms[tuple(sorted((*closed, left))), forced] += weight
                if forced < self.need:
                    terms[tuple(sorted((*closed, left - 1))), forced + 1] -= weight
            self.terms = terms


def walk_cost(margins: Margins, bisect: bool = True) -> int:
    """Nanoseconds to rank or unrank one table, if its rows share out the columns evenly."""
    if margins.is_trivial:
        return 0
    m, nanoseconds = len(margins.rows), 0
    stride = m // 16 + 1  # long tables are estimated from some of their rows
    for i in range(0, m - 1, stride):
        rows = margins.rows[i:]
        ends = (end * sum(rows) // margins.total for end in accumulate(margins.cols, initial=0))
        cols = [b - a for a, b in pairwise(ends)]
        counts, largest = 0, max(cols)
        for j, col in enumerate(cols[:-1]):
            kinds = min(j, largest, 100)
            terms = 1 if len(rows) == 2 else min(2**j, comb(kinds + min(rows[0], j), kinds))
            counts += terms * (min(rows[0], col).bit_length() if bisect else 2)
        nanoseconds += stride * counts * (_CALL_NS + plan_count(rows, cols).nanoseconds)
    return nanoseconds
