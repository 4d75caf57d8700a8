"""Tails under the uniform law on three or four rows, in little memory and on all cores.

The rows are split into two pairs, small with large. For each vector of the upper pair's column
sums, both halves' keys are listed, those that cannot matter are dropped, and a counting sort counts
the pairs. This is for statistics whose values seldom repeat, where a network would merge nothing.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from math import comb, prod

import numpy as np

from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.exact.arrays import Indices
from tablelaw.runtime.budget import current_budget, require
from tablelaw.runtime.compiled import compiled
from tablelaw.runtime.costs import COMPILED_STEP, COMPILER_START_SECONDS, Cost
from tablelaw.runtime.progress import track
from tablelaw.truth.statistics.scales import Exacts, Scale

_STEPS_A_KEY, _STEPS_A_SPLIT = 2.5, 10
_BYTES_A_KEY = 36
_PIECE_SECONDS, _MOST_SPLITS_A_PIECE = 0.05, 1 << 18


class Halves:
    def __init__(self, scale: Scale) -> None:
        self._scale, cells = scale, scale.cells
        # Each pair has its smaller row first. With three rows, one of the four is empty.
        self._order = [0, 3, 1, 2] if len(cells.rows) == 4 else [0, 2, None, 1]
        self._rows = [0 if i is None else cells.rows[i] for i in self._order]
        self._columns = sorted(range(len(cells.cols)), key=cells.cols.__getitem__)
        self._cols = [cells.cols[j] for j in self._columns]
        self._splits = prod(col + 1 for col in self._cols[:-1])
        need, free = max(self._rows[::2]), len(self._cols) - 1
        self._room = min(comb(need + free, free), prod(min(c, need) + 1 for c in self._cols[:-1]))
        a, b, c, d = self._rows
        keys = sum(count_tables(rows, self._cols) for rows in ([a, b, c + d], [a + b, c, d]))
        seconds = COMPILED_STEP.seconds(keys) * _STEPS_A_KEY + COMPILED_STEP.seconds(
            self._splits * _STEPS_A_SPLIT
        )
        self.cost = Cost(self._room * _BYTES_A_KEY, seconds + COMPILER_START_SECONDS)

    def counts(self) -> tuple[int, int]:
        """How many tables are below the observed one, and how many tie with it."""
        from joblib import cpu_count

        from tablelaw.truth.statistics.halves_kernel import count_splits

        require("finding the tails", *self.cost)
        cores = min(cpu_count(), int(current_budget().memory // self.cost.memory))
        keys, loop = self._scale.keys(), compiled(count_splits)
        terms = self._by_cell(keys.by_kind)
        tops = np.array([[len(each) - 1 for each in row] for row in terms])
        padded = np.array([[np.resize(each, tops.max() + 1) for each in row] for row in terms])
        ties = np.array([keys.lowest_tie, keys.highest_tie])
        problem = padded, tops, np.array(self._rows), np.array(self._cols), ties
        size = min(int(self._splits * _PIECE_SECONDS / self.cost.seconds) + 1, _MOST_SPLITS_A_PIECE)

        def piece(first: int) -> Indices:
            out = np.zeros((min(size, self._splits - first), 2), np.int64)
            loop(*problem, first, self._room, out)
            return out

        less = up_to = 0
        firsts = range(0, self._splits, size)
        pool = ThreadPoolExecutor(cores)
        try:
            pieces = zip(firsts, pool.map(piece, firsts), strict=True)
            for first, counts in track(pieces, "pairs of half tables", len(firsts)):
                if not keys.shows_ties:
                    for split in np.flatnonzero(counts[:, 0] != counts[:, 1]):
                        counts[split] = self._exactly(first + int(split))
                less += sum(counts[:, 0].tolist())
                up_to += sum(counts[:, 1].tolist())
        finally:
            pool.shutdown(cancel_futures=True)
        return less, up_to - less

    def _by_cell(self, by_kind: Sequence[Exacts]) -> list[list[Exacts]]:
        kind_at, nothing = self._scale.cells.kind_at, np.zeros(1, np.int64)
        return [
            [nothing if i is None else by_kind[kind_at[i][j]] for j in self._columns]
            for i in self._order
        ]

    def _exactly(self, split: int) -> tuple[int, int]:
        """The same two counts from exact values, for a split in which keys were too close."""
        scale, sums = self._scale, []
        for col in self._cols[:-1]:
            split, digit = divmod(split, col + 1)
            sums.append(digit)
        sums.append(self._rows[0] + self._rows[1] - sum(sums))
        rest = [col - upper for col, upper in zip(self._cols, sums, strict=True)]
        exact = [
            scale.exact(k, np.arange(kind.top + 1)) for k, kind in enumerate(scale.cells.kinds)
        ]
        terms = [[each.tolist() for each in row] for row in self._by_cell(exact)]
        upper = sorted(_half_values(terms[:2], sums, self._rows[0]))
        observed = scale.observed_exact()
        gaps = [observed - v for v in _half_values(terms[2:], rest, self._rows[2])]
        return sum(bisect_left(upper, g) for g in gaps), sum(bisect_right(upper, g) for g in gaps)


def _half_values(terms: list[list[list[int]]], sums: list[int], need: int) -> list[int]:
    """The exact value of each way to fill two rows, of which the first sums to `need`."""
    by_need = {need: [0]}
    for j, (ours, theirs, total) in enumerate(zip(*terms, sums, strict=True)):
        before, by_need, later = by_need, {}, sum(sums[j + 1 :])
        for left, values in before.items():
            low = max(0, total - len(theirs) + 1, left - later)
            for x in range(low, min(left, total, len(ours) - 1) + 1):
                term = ours[x] + theirs[total - x]
                by_need.setdefault(left - x, []).extend(value + term for value in values)
    return by_need.get(0, [])
