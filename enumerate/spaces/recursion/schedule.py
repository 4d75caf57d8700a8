"""The order in which a recursion fills the cells, and which rows it may exchange meanwhile.

Two rows can be exchanged once their bounds agree in all the columns that are left. If each row and
each column has at most one exceptional bound, as with a zero diagonal, more is true: two rows can
be exchanged together with their partner columns, provided that those have equal margins.

Rows sit at *positions*, arranged so that each such group is always contiguous. Columns are *steps*.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tablelaw.enumerate.spaces.space import Space
from tablelaw.enumerate.spaces.words import WordArray
from tablelaw.exact.arrays import Integers

_MOST_BINOMIALS = 400_000  # in the table of ways to choose among rows that take a turn together
_MOST_NEEDS_PER_ROW = 5  # beyond this, a turn for each need is slower than a turn for each row
MOST_TOTAL = 2**30  # needs are half words
ANY_NEED = -1
WAY_BITS = 31  # of a limb, so that a product of two, with carries, fits in a word
WAY_MASK = 2**WAY_BITS - 1


class Turn(NamedTuple):
    """Some rows get their entries: those from `start` up to `stop` that have this `need`.

    Either the entries are 0 or 1, or there is one row, with `ANY_NEED`.
    """

    step: int
    start: int
    stop: int
    need: int
    ends_column: bool = False


class Schedule:
    """For positive margins. `order` lists the columns; without `symmetric`, no rows are exchanged.

    `bounds[t, p]` is the bound at step t and position p, and `leaders[t, p]` is the first position
    of p's group. `pivots[t]` is the position whose partner column is filled at step t, or −1.
    """

    def __init__(self, space: Space, order: Sequence[int], symmetric: bool = True) -> None:
        m, n = space.shape
        self.order, self.cols = np.array(order), np.array(space.cols)[list(order)]
        rows = np.array(space.rows)
        bounds, partner_steps = _plainest_bounds(
            np.array(space.caps)[:, self.order], rows, self.cols
        )
        by_partner = symmetric and partner_steps.max() >= 0
        owners = np.argsort(partner_steps) if by_partner else np.lexsort(bounds.T)
        self.bounds = np.ascontiguousarray(bounds[owners].T)

        steps = np.arange(n + 1)[:, None]
        differ = self.bounds[:, 1:] != self.bounds[:, :-1]
        parted = steps <= np.where(differ, steps[:-1], -1).max(axis=0)
        self.pivots, self.partners = np.full(n, -1), self.order[partner_steps]
        if by_partner:
            due = partner_steps[owners]
            self.pivots[due[due >= 0]] = np.flatnonzero(due >= 0)
            margins, exceptions = self.cols[due], self.bounds[due, np.arange(m)]
            twins = (due[:-1] >= 0) & (np.diff(margins) == 0) & (np.diff(exceptions) == 0)
            parted &= ~twins | (steps >= due[:-1])
        starts = np.where(parted | (not symmetric), np.arange(1, m), 0)
        self.leaders = np.maximum.accumulate(np.column_stack([0 * steps, starts]), axis=1)

        self.owners = owners[np.lexsort((rows[owners], self.leaders[0]))]
        self.rows = rows[self.owners]

    @cached_property
    def totals(self) -> WordArray:
        """What is left before each step, and at the end."""
        return _from_each_on(self.cols)

    @cached_property
    def future(self) -> WordArray:
        """At [t, p], the most that position p can take from step t on."""
        return _from_each_on(self.bounds)

    @cached_property
    def room(self) -> WordArray:
        """At [t, p], the most that the positions from p on can take from step t on."""
        together = _from_each_on(self.bounds.T).T
        return _from_each_on(np.minimum(together, self.cols[:, None]))

    @cached_property
    def need_ranges(self) -> tuple[WordArray, WordArray]:
        """At [t, p], about the least and the most that position p needs before step t."""
        least = np.maximum(self.rows - (self.future[0] - self.future), 0)
        most = np.minimum(np.minimum(self.rows, self.future), self.totals[:, None])
        return self.sorted_in_groups(least), self.sorted_in_groups(most)

    def sorted_in_groups(self, needs: WordArray) -> WordArray:
        shift = self.leaders * (2 * MOST_TOTAL)
        return np.asarray(np.sort(needs + shift, axis=1) - shift, np.int64)

    @cached_property
    def by_need(self) -> bool:
        """Whether these are plain 0-1 matrices, in which all rows with one need take one turn."""
        plain = not self.leaders[0].any() and (self.bounds == 1).all()
        few_needs = self.rows[-1] <= _MOST_NEEDS_PER_ROW * len(self.rows)
        return bool(plain and few_needs and self._longest_run > 1)

    @cached_property
    def _longest_run(self) -> int:
        m = len(self.rows)
        return m if (self.bounds == 1).any() and m * self.cols.max() <= _MOST_BINOMIALS else 1

    @cached_property
    def ways(self) -> WordArray:
        """`binomials` along a further axis: how many limbs each has, then those from the lowest."""
        numbers, limbs = self.binomials, []
        lengths = np.zeros(numbers.shape, np.int64)
        while (left := numbers > 0).any():
            limbs.append((numbers & WAY_MASK).astype(np.int64))
            lengths, numbers = lengths + left, numbers >> WAY_BITS
        return np.stack([lengths, *limbs], axis=-1)

    @cached_property
    def binomials(self) -> Integers:
        """At [a, k], the ways to choose k rows of a, wherever a turn can ask for that."""
        longest = self._longest_run
        table: Integers = np.zeros((longest + 1, min(longest, self.cols.max()) + 1), object)
        table[:, 0] = 1
        for k in range(1, table.shape[1]):
            table[1:, k] = table[:-1, k - 1].cumsum()
        return table

    @cached_property
    def turns(self) -> list[Turn]:
        # Exchanging partners moves needs between positions, but never out of their first group.
        last_of = np.searchsorted(self.leaders[0], self.leaders[0], "right") - 1
        most = self.rows[last_of] if self.pivots.max() >= 0 else self.rows
        ceilings = self.sorted_in_groups(np.minimum(most, self.future)).tolist()
        turns: list[Turn] = []
        for step in range(len(self.cols)):
            turns += self._column_turns(step, ceilings[step])
            turns[-1] = turns[-1]._replace(ends_column=True)
        return turns

    def _column_turns(self, step: int, most: list[int]) -> Iterator[Turn]:
        if self.by_need:
            yield from (Turn(step, 0, len(most), v) for v in range(1, most[-1] + 1))
            return
        leaders, bounds = self.leaders[step].tolist(), self.bounds[step].tolist()
        start = 0
        while start < len(leaders):
            stop = bisect_right(leaders, start)
            if bounds[start] == 1 and most[stop - 1] < min(stop - start, self._longest_run):
                yield from (Turn(step, start, stop, v) for v in range(1, most[stop - 1] + 1))
            elif bounds[start]:
                yield from (Turn(step, p, p + 1, ANY_NEED) for p in range(start, stop))
            start = stop


def _from_each_on(values: WordArray) -> WordArray:
    """Sums along the first axis, from each place to the end, with zeros after the last."""
    sums = np.zeros((len(values) + 1, *values.shape[1:]), np.int64)
    sums[:-1] = np.cumsum(values[::-1], axis=0)[::-1]
    return sums


def _plainest_bounds(
    caps: WordArray, rows: WordArray, cols: WordArray
) -> tuple[WordArray, WordArray]:
    """Bounds for the same tables, as alike as can be, and each row's partner column or −1."""
    top = caps.max()
    exceptional = caps < np.minimum(np.minimum(rows[:, None], cols), top)
    if max(exceptional.sum(axis=0).max(), exceptional.sum(axis=1).max()) <= 1:
        partners = np.where(exceptional.any(axis=1), exceptional.argmax(axis=1), -1)
        return np.where(exceptional, caps, np.minimum(cols, top)), partners
    tops = caps.max(axis=0)
    return np.where(caps < np.minimum(rows[:, None], tops), caps, tops), np.full(len(rows), -1)


def column_orders(space: Space) -> list[tuple[int, ...]]:
    """The orders worth estimating: by margin either way, and as given, which suits bands."""
    given = tuple(range(len(space.cols)))
    columns = list(zip(*space.caps, strict=True))
    keys = [(col, min(caps)) for col, caps in zip(space.cols, columns, strict=True)]
    orders = [tuple(sorted(given, key=keys.__getitem__, reverse=way)) for way in (True, False)]
    if space.is_bounded and space.common_cap is None:
        orders.append(given)
    return list(dict.fromkeys(orders))
