"""The tables of a space as the paths through a layered network.

Cells are filled down each column in turn. A node is what the rows and the column still need, with
interchangeable rows sorted, so that equal partial margins merge. An edge fills one free cell, and
any that it forces. Edges that lie on no path as low as the observed table need not be built.
"""

from collections.abc import Callable
from functools import cache
from itertools import pairwise

import numpy as np

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost
from tablelaw.runtime.progress import track
from tablelaw.truth.statistics import convex, ragged
from tablelaw.truth.statistics.cells import Cells
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.scales import Keys
from tablelaw.truth.statistics.step import Step

FAR = 1 << 61  # the key of no path

_EDGE_BYTES, _EDGE_SCRATCH, _EDGE_PASSES = 64, 100, 50
_WORTH_BISECTING = 24  # edges for each node


def build_network(cells: Cells, keys: Keys, meter: Meter, prune: bool) -> list[Step]:
    """The steps from the one first node to the one last. Some paths may still be dead ends."""
    return _Builder(cells, keys, meter, prune).steps()


class _Builder:
    def __init__(self, cells: Cells, keys: Keys, meter: Meter, prune: bool) -> None:
        self._cells, self._keys, self._meter, self._prune = cells, keys, meter, prune
        self._least = cache(self._least_keys)
        self._m, self._n = len(cells.rows), len(cells.cols)
        # For each node: what each row needs, what the column needs, and the extreme keys so far.
        self._needs = [np.array([row]) for row in cells.rows]
        self._wanted = self._best = self._worst = np.zeros(1, np.int64)

    def steps(self) -> list[Step]:
        places = [(i, j) for j in range(self._n - 1) for i in range(self._m - 1)]
        steps: list[Step] = []
        for i, j in track(places, "partial margins", len(places)):
            if i == 0:
                self._wanted = np.full(len(self._best), self._cells.cols[j])
                for rows in self._classes(j, self._m):
                    self._sort(rows, len(rows) if j == 0 else 0)
            steps.append(self._step(i, j, like_it=1 + (len(places) - len(steps)) // 4))
        return steps

    def _least_keys(self, kinds: tuple[int, ...]) -> Indices:
        """A convex lower bound on the key of these cells, for each sum that they can hold.

        Whatever k units they hold, those cost at least the k smallest of all their slopes.
        """
        slopes = np.concatenate([np.diff(self._keys.by_kind[kind]) for kind in kinds])
        return ragged.offsets(np.sort(slopes)[: max(self._cells.rows)])

    def _rest(self, i: int, j: int) -> Indices:
        """That bound for row i, from column j on."""
        return self._least(tuple(self._cells.kind_at[i][j:]))

    def _classes(self, j: int, rows: int) -> list[list[int]]:
        """Among the first so many rows, those that are alike from column j on."""
        classes: dict[tuple[int, ...], list[int]] = {}
        for i in range(rows):
            classes.setdefault(tuple(self._cells.kind_at[i][j:]), []).append(i)
        return list(classes.values())

    def _sort(self, rows: list[int], unsorted: int) -> None:
        """Put the needs of these rows in rising order, if only the last few are out of it."""
        needs = self._needs
        for end in range(len(rows) - unsorted, len(rows)):
            for high, low in pairwise(rows[end::-1]):
                pair = needs[low], needs[high]
                needs[low], needs[high] = np.minimum(*pair), np.maximum(*pair)

    def _step(self, i: int, j: int, like_it: int) -> Step:
        m, kind_at = self._m, self._cells.kind_at
        moved = [i, i + 1] if i == m - 2 else [i]  # the last cell of a column is forced
        closing = j == self._n - 2  # and so is the last of a row
        source, chosen, bundles = self._choices(moved, j, like_it)
        wanted, urns = self._wanted[source] - chosen, self._urns(i, j)
        kinds, excesses = [kind_at[row][j] for row in moved], [chosen, wanted][: len(moved)]
        self._needs = [need[source] for need in self._needs]
        for row, excess in zip(moved, list(excesses), strict=True):
            self._needs[row] = self._needs[row] - excess
            if closing:
                kinds.append(kind_at[row][-1])
                excesses.append(self._needs[row])
                self._needs[row] = np.zeros_like(excess)
        if not closing:
            for rows in self._classes(j + 1, moved[-1] + 1):
                self._sort(rows, len(set(rows).intersection(moved)))

        if closing and len(moved) == 2:
            target, firsts = np.zeros_like(source), np.zeros(1, np.int64)
        else:
            target, firsts = ragged.numbered(
                ragged.codes([*self._needs, wanted] if closing else self._needs)
            )
        low = self._cells.kinds[kinds[0]].low
        step = Step(tuple(kinds), excesses, source, target, len(firsts), low, urns, bundles)
        best, worst = np.full(len(firsts), FAR), np.full(len(firsts), -FAR)
        keys = step.keys(self._keys)
        np.minimum.at(best, target, self._best[source] + keys)
        np.maximum.at(worst, target, self._worst[source] + keys)
        self._needs = [need[firsts] for need in self._needs]
        self._wanted, self._best, self._worst = wanted[firsts], best, worst
        return step

    def _urns(self, i: int, j: int) -> tuple[Indices, ...]:
        """Nothing if the counts are too long for their products to be machine words."""
        cells = self._cells
        if cells.origins[0][0].total >= 2**31:
            return ()
        lows = [[cells.kinds[kind].low for kind in row[j:]] for row in cells.kind_at[i:]]
        own, *below = (need + sum(row) for need, row in zip(self._needs[i:], lows, strict=True))
        return own, sum(below[1:], below[0]), self._wanted + sum(row[0] for row in lows)

    def _choices(
        self, moved: list[int], j: int, like_it: int
    ) -> tuple[Indices, Indices, Indices | None]:
        """Each node, with each excess in the first moved cell that is worth trying, and bundles."""
        low, high = self._feasible(moved, j)
        nodes = np.flatnonzero(low <= high)
        low, high = low[nodes], high[nodes]
        if not self._prune:
            return *self._every(nodes, low, high, like_it), None
        overshoot = self._overshoot(moved, j)
        if (high - low).sum() <= _WORTH_BISECTING * len(nodes):
            source, chosen = self._every(nodes, low, high, like_it)
        else:
            low, bottom, high = convex.sublevel(lambda x: overshoot(nodes, x), low, high)
            if len(moved) == 2 and j == self._n - 2 and self._is_convex(moved):
                # Here the bound is the key itself, on the best path. The worst is `spread` above.
                spread = (self._worst - self._best)[nodes] + 2 * self._keys.blur + 1
                inner = convex.around(lambda x: overshoot(nodes, x) + spread, low, bottom, high)
                return self._bundled(nodes, low, high, *inner)
            source, chosen = self._every(nodes, low, high, like_it)
        kept = np.flatnonzero(overshoot(source, chosen) <= 0)
        return source[kept], chosen[kept], None

    def _every(
        self, nodes: Indices, low: Indices, high: Indices, like_it: int
    ) -> tuple[Indices, Indices]:
        lengths = high - low + 1
        edges = int(lengths.sum())
        cost = Cost(edges * _EDGE_BYTES, ARRAY_ENTRY.seconds(edges * _EDGE_PASSES))
        self._meter.add(cost, edges * (_EDGE_SCRATCH + 8 * self._m), like_it)
        return np.repeat(nodes, lengths), ragged.ranges(low, lengths)

    def _is_convex(self, rows: list[int]) -> bool:
        kinds = (kind for row in rows for kind in self._cells.kind_at[row][-2:])
        return all((np.diff(self._keys.by_kind[kind], 2) >= 0).all() for kind in kinds)

    def _bundled(
        self, nodes: Indices, low: Indices, high: Indices, first: Indices, last: Indices
    ) -> tuple[Indices, Indices, Indices]:
        """Edges from `low` to `high`, of which those between `first` and `last` become one."""
        saved = np.maximum(last - first - 2, 0)
        source, chosen = self._every(nodes, low, high - saved, 1)
        first, saved = (np.repeat(each, high - saved - low + 1) for each in (first, saved))
        widths = np.where(chosen == first + 1, saved + 1, 1)
        return source, np.where(chosen > first + 1, chosen + saved, chosen), widths

    def _feasible(self, moved: list[int], j: int) -> tuple[Indices, Indices]:
        def limits(row: int) -> tuple[Indices, Indices]:
            need, top = self._needs[row], self._cells.kinds[self._cells.kind_at[row][j]].top
            return np.maximum(need - (len(self._rest(row, j + 1)) - 1), 0), np.minimum(need, top)

        low, high = limits(moved[0])
        lows, highs = zip(*map(limits, range(moved[0] + 1, self._m)), strict=True)
        return np.maximum(low, self._wanted - sum(highs)), np.minimum(
            high, self._wanted - sum(lows)
        )

    def _overshoot(self, moved: list[int], j: int) -> Callable[[Indices, Indices], Indices]:
        """How far above the observed key all paths through an edge are, at least. It is convex."""
        base = self._best - self._keys.highest_tie
        for row, need in enumerate(self._needs):
            if row not in moved:
                base = base + self._rest(row, j + (row < moved[0])).take(need, mode="clip")

        def overshoot(nodes: Indices, chosen: Indices) -> Indices:
            total = base[nodes]
            for row in moved:
                excess = chosen if row == moved[0] else self._wanted[nodes] - chosen
                total += self._least((self._cells.kind_at[row][j],))[excess]
                total += self._rest(row, j + 1)[self._needs[row][nodes] - excess]
            return total

        return overshoot
