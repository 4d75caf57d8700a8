"""A table's place in the lexicographic order, and back, by counting and not by listing.

Tables whose cell holds at least k are tables with k taken from that cell's margins. Cells already
fixed in the current row must get nothing more, which inclusion and exclusion arranges.
"""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from math import comb

from tablelaw.enumerate.spaces.bounds import Bounds, BoundsLike
from tablelaw.enumerate.spaces.counting.choice import (
    BOUNDED_PLANNING_SECONDS,
    count_checked,
    count_cost,
    count_tables,
    counting,
)
from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.enumerate.spaces.margins import Lines, Margins, Table, as_count, as_table
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.numbers import brief, counted
from tablelaw.runtime.budget import require, some_budget_allows
from tablelaw.runtime.costs import NEVER, PYTHON_STEP, Cost
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.methods import in_turn
from tablelaw.runtime.progress import showing_progress, track

_COUNT_STEPS = 80  # what the simplest count costs, with its planning
_SHARE_STILL_OPEN = 0.75  # of the counts that the caps allow; the entries before settle the rest
_SAMPLED = 16  # long tables are estimated from so many of their rows and columns

AtLeast = Callable[[int], int]  # the completions in which the open cell holds at least so much
Choose = Callable[[int, int, int, int, AtLeast], int]  # the entry at i, j, from low to high


def rank_table(table: Lines, *, bounds: BoundsLike = None, zero_diagonal: bool = False) -> int:
    """How many tables with the same margins, and within the bounds, come before this one.

    >>> rank_table([[1, 0], [1, 1]])
    1
    """
    given = as_table(table)
    space = as_space(given, None, bounds, zero_diagonal)
    require("ranking this table", *walk_cost(space, bisect=False))
    rank = 0

    def follow(i: int, j: int, low: int, _high: int, at_least: AtLeast) -> int:
        nonlocal rank
        if given[i][j] > low:
            rank += at_least(low) - at_least(given[i][j])
        return given[i][j]

    _walk(space, follow)
    return rank


def unrank_table(
    rank: int,
    rows: SpaceLike,
    cols: Lines | None = None,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Table:
    """The table at place `rank`, from 0, in the order of `iter_tables`.

    >>> unrank_table(1, [1, 2], [2, 1])
    ((1, 0), (1, 1))
    """
    space, rank = as_space(rows, cols, bounds, zero_diagonal), as_count(rank, "the rank")
    space.require_tables()
    require("finding a table by its rank", *walk_cost(space))
    size = count_tables(space)
    if rank >= size:
        raise InputError(
            f"the rank is {brief(rank)}, but ranks start at 0 "
            f"and these margins have {counted(size, 'table')}"
        )
    return table_at(space, rank, size)


def table_at(space: Space, rank: int, size: int) -> Table:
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

    return _walk(space, bisect)


def _walk(space: Space, choose: Choose) -> Table:
    """Fill in a table, with `choose` picking each entry between its tight bounds."""
    margins = space.margins
    if margins.is_trivial:
        return margins.greedy_table()
    if space.is_bounded:
        return _walk_within_bounds(space, choose)
    cols, table = list(margins.cols), []
    for i in track(range(len(margins.rows) - 1), "fixing rows", len(margins.rows) - 1):
        row, entries = _OpenRow(margins.rows[i], margins.rows[i + 1 :], cols), []
        for j in range(len(cols)):
            entries.append(choose(i, j, *row.bounds(), row.at_least))
            row.fix(entries[-1])
        cols = [col - entry for col, entry in zip(cols, entries, strict=True)]
        table.append(tuple(entries))
    return (*table, tuple(cols))


def _walk_within_bounds(space: Space, choose: Choose) -> Table:
    """A cell that is fixed is one more bound, of 0, on what is left."""
    (m, n), table = space.shape, []
    left = space
    for i in track(range(m - 1), "fixing rows", m - 1):
        entries = []
        for j in range(n):
            low = max(0, left.rows[0] - sum(left.caps[0][j + 1 :]))
            entries.append(choose(i, j, low, left.caps[0][j], partial(_at_least, left, j)))
            left = left.lowered(0, j, entries[-1], closed=True)
        table.append(tuple(entries))
        left = Space(Margins(left.rows[1:], left.cols), Bounds(cells=left.caps[1:]))
    return (*table, left.cols)


def _at_least(space: Space, j: int, entry: int) -> int:
    with showing_progress(None):
        return count_tables(space.lowered(0, j, entry))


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
        with showing_progress(None):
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


def walk_cost(space: Space, bisect: bool = True) -> Cost:
    """Of ranking or unranking one table, if its rows share out the columns evenly."""
    if space.margins.is_trivial:
        return Cost()
    if space.is_bounded:
        return _bounded_walk_cost(space, bisect)
    (m, n), total, costs = space.shape, space.total, []
    down, across = m // _SAMPLED + 1, n // _SAMPLED + 1
    for i in range(0, m - 1, down):
        rows = space.rows[i:]
        left = sum(rows)
        cols = [
            b - a for a, b in pairwise(e * left // total for e in accumulate(space.cols, initial=0))
        ]
        counts, largest = 0, max(cols)
        for j in range(0, n - 1, across):
            kinds = min(j, largest, 100)
            terms = min(2 ** min(j, 300), comb(kinds + min(rows[0], j), kinds))
            each_cell = min(rows[0], cols[j]).bit_length() if bisect else 2
            counts += each_cell * (1 if len(rows) == 2 else terms)
        memory, seconds = count_cost(rows, cols)
        seconds += PYTHON_STEP.seconds(_COUNT_STEPS + 3 * (m + n))
        costs.append(Cost(memory, min(down * across * counts, NEVER) * seconds))
        if not some_budget_allows(costs[-1]):
            break
    return in_turn(costs)


def _bounded_walk_cost(space: Space, bisect: bool) -> Cost:
    """From the counts at a few cells on the way to one table.

    The whole count is no guide: fixed cells shrink what is left, but also break its symmetry.
    """
    (m, n), whole = space.shape, counting(space).cost
    if not some_budget_allows(whole):
        return whole
    table, costs, first = space.some_table(), [whole], 0
    while first < m - 1:
        stop = min(max(first + 1, 2 * first), m - 1)  # later rows matter less
        i = (first + stop - 1) // 2
        cols = tuple(map(sum, zip(*table[i:], strict=True)))
        left = Space(Margins(space.rows[i:], cols), Bounds(cells=space.caps[i:]))
        steps = (cap.bit_length() if bisect else 2 * bool(cap) for cap in left.caps[0][:-1])
        counts = (stop - first) * sum(steps) * _SHARE_STILL_OPEN
        for j in range(n // 2):
            left = left.lowered(0, j, table[i][j], closed=True)
        memory, seconds = counting(left).cost
        costs.append(Cost(memory, counts * (seconds + BOUNDED_PLANNING_SECONDS)))
        first = stop
    return in_turn(costs)
