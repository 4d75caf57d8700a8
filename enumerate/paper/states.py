"""Every feasible state, listed by its definition and never by walking the graph.

A defect with positive cell t and negative cell s has x = y + e_t and q = y + e_s for one *base*
y. It is feasible exactly when y is the small part of a table whose margins are one lower in t's
row and in s's column. (The bounds 0..U never bind: each small cell lies in a line below U.)
So all states come from mn + 1 listings of partial tables, which have no dead ends.
"""

from functools import cached_property
from itertools import product

import numpy as np

from tablelaw.enumerate.paper.layout import Cell, Layout, Views
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import Indices
from tablelaw.runtime.budget import require, roughly

NONE = -1  # a transversal's positive and negative cell
_BYTES_PER_STATE = 600  # with its edges


class States:
    """Transversals come first, in lexicographic order; then the defects.

    State k has the base `bases[base[k]]` and the cells `positive[k]` and `negative[k]`.
    Bases are stored as differences from X₀, which stay small however large the margins are.
    """

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.kinds = _defect_kinds(layout)
        lowered = [layout.margins, *(lowered_margins(layout.margins, c) for c in self.kinds)]
        sizes = np.array([1, *map(len, self.kinds.values())])
        kind, self.bases, self._residuals = _partial_tables(layout, lowered, sizes)
        self.transversals = int(np.count_nonzero(kind == 0))
        order = np.arange(len(kind))
        if layout.small_cells:
            order[: self.transversals] = np.lexsort(self.bases[: self.transversals].T[::-1])
        self.bases, self._residuals = self.bases[order], self._residuals[order]

        pairs = np.array([(NONE, NONE), *(p for pairs in self.kinds.values() for p in pairs)])
        self.base, within = _expand(sizes[kind])
        within += (np.cumsum(sizes) - sizes)[kind][self.base]
        self.negative: Indices = pairs[:, 0][within]
        self.positive: Indices = pairs[:, 1][within]
        self.start = int(np.flatnonzero(~self.bases[: self.transversals].any(axis=1))[0])

    def __len__(self) -> int:
        return len(self.base)

    @cached_property
    def offsets(self) -> tuple[Indices, Indices]:
        """x − X₀ and q − X₀, a row for each state."""
        cells = np.arange(len(self.layout.small_cells))
        common = self.bases[self.base]
        return common + (self.positive[:, None] == cells), common + (
            self.negative[:, None] == cells
        )

    @cached_property
    def views(self) -> list[Views]:
        cells = len(self.layout.small_cells)
        require(f"writing out {roughly(len(self))} states", memory=len(self) * (400 + 48 * cells))
        origin = np.array(self.layout.start.x, object)
        x, q = (map(tuple, (side + origin).tolist()) for side in self.offsets)
        return list(map(Views, x, q))

    @cached_property
    def index(self) -> dict[Views, int]:
        return {state: position for position, state in enumerate(self.views)}

    @cached_property
    def residual_blocks(self) -> tuple[list[Margins], Indices]:
        """The distinct margins that states leave to the block, and which each state has."""
        origin = self.layout.residual_block(self.layout.start)
        if not self.layout.large_cells:
            return [origin], np.zeros(len(self), np.int64)
        offsets, which = np.unique(self._residuals, axis=0, return_inverse=True)
        lines = (offsets + np.array(origin.rows + origin.cols, object)).tolist()
        height = len(origin.rows)
        blocks = [Margins.unchecked(tuple(line[:height]), tuple(line[height:])) for line in lines]
        return blocks, which.ravel()[self.base]

    def __repr__(self) -> str:
        defects = len(self) - self.transversals
        return f"States({self.transversals:,} transversals, {defects:,} defects)"


def _defect_kinds(layout: Layout) -> dict[Cell, list[tuple[int, int]]]:
    """For each row of t and column of s that can be lowered, the pairs (s, t) of small cells."""
    kinds: dict[Cell, list[tuple[int, int]]] = {}
    cells, margins = layout.small_cells, layout.margins
    require(f"pairing {roughly(len(cells))} small cells", memory=len(cells) ** 2 * _BYTES_PER_STATE)
    for (s, (_, col)), (t, (row, _)) in product(enumerate(cells), repeat=2):
        if s != t and margins.rows[row] and margins.cols[col]:
            kinds.setdefault((row, col), []).append((s, t))
    return kinds


def lowered_margins(margins: Margins, cell: Cell, amount: int = 1) -> Margins:
    """The margins of what is left of a table once `amount` is taken from `cell`."""
    rows, cols = list(margins.rows), list(margins.cols)
    rows[cell[0]] -= amount
    cols[cell[1]] -= amount
    return Margins.unchecked(tuple(rows), tuple(cols))


def _expand(counts: Indices) -> tuple[Indices, Indices]:
    """For `counts[k]` children of each k: each child's parent, and its rank among its siblings."""
    parents = np.repeat(np.arange(len(counts)), counts)
    return parents, np.arange(len(parents)) - (np.cumsum(counts) - counts)[parents]


def _partial_tables(
    layout: Layout, instances: list[Margins], states_each: Indices
) -> tuple[Indices, Indices, Indices]:
    """The small part of every table of every instance: its instance, cells and residuals.

    Small rows are filled whole, and then small columns, so each cell has tight bounds.
    """
    height, width = layout.margins.shape
    in_rows, in_cols = layout.block_lines
    # A step fills a cell of one line, which crosses another; `later` lines can take the rest.
    steps = [
        ((i, j), i, height + j, list(range(height + j + 1, height + width)))
        for i, j in product(range(height), range(width))
        if i not in in_rows
    ] + [
        ((i, j), height + j, i, list(in_rows[k + 1 :]))
        for j, (k, i) in product(range(width), enumerate(in_rows))
        if j not in in_cols
    ]
    dtype = np.int64 if layout.margins.total < 2**40 else object
    left = np.array([instance.rows + instance.cols for instance in instances], dtype)
    kind = np.arange(len(instances))
    trail = []
    for cell, line, crossing, later in steps:
        low = np.maximum(0, left[:, line] - left[:, later].sum(axis=1))
        counts = np.minimum(left[:, line], left[:, crossing]) - low + 1
        bases = int(counts.sum())
        states = int(counts @ states_each[kind]) if bases < 2**40 else bases
        require(
            f"listing at least {roughly(states)} states",
            memory=states * _BYTES_PER_STATE + 16 * bases * (len(steps) + height + width),
        )
        parents, ranks = _expand(counts.astype(np.int64))
        values = low[parents] + ranks
        left, kind = left[parents], kind[parents]
        left[:, line] -= values
        left[:, crossing] -= values
        trail.append((layout.number[cell], parents, values))

    cells = np.empty((len(kind), len(steps)), np.int64)
    at = np.arange(len(kind))
    for s, parents, values in reversed(trail):
        cells[:, s] = values[at] - layout.start.x[s]
        at = parents[at]
    origin = layout.residual_block(layout.start)
    residuals = left[:, [*in_rows, *(height + j for j in in_cols)]]
    return kind, cells, (residuals - np.array(origin.rows + origin.cols, dtype)).astype(np.int64)
