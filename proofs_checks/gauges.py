"""Section 3's penalty, as a sum of one term for each *gauge*: the x's of a row, the q's of a
column, and the small-cell part of each.

A sum over cells only needs the gauges' running totals, which are packed into one integer. A term
is *paid* as early as it can be: all of it once no cell is left in the gauge, and before that
whatever lies on its final, straight stretch. That leaves few distinct totals, however large C is.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from math import prod
from operator import add
from typing import NamedTuple

from tablelaw.enumerate.paper.layout import Cell, Layout
from tablelaw.runtime.remembering import Remembered


class Gauge(NamedTuple):
    axis: int  # 0 adds up the x's of a row, and 1 the q's of a column
    cells: frozenset[Cell]
    margin: int
    one_sided: bool  # only an excess counts


class Settlement(NamedTuple):
    """For each value of one running total: the penalty to pay now, and the total to carry on."""

    place: int  # of the total, in the packed integer
    paid: list[int]
    carried: list[int]  # already in its place


class RunningTotal:
    """Of the gauges that share their cells, whose terms add up to `penalties`."""

    def __init__(self, axis: int, cells: frozenset[Cell], place: int, penalties: list[int]) -> None:
        self.axis, self.cells, self.place = axis, cells, place
        bend = max(0, len(penalties) - 2)
        while bend and penalties[bend] - penalties[bend - 1] == penalties[-1] - penalties[-2]:
            bend -= 1
        self.bend = bend
        kept = [min(total, bend) for total in range(len(penalties))]
        early = [penalty - penalties[total] for penalty, total in zip(penalties, kept, strict=True)]
        self.open = Settlement(place, early, [total << place for total in kept])
        self.closed = Settlement(place, penalties, [0] * len(penalties))

    def before(self, cells: Iterable[Cell]) -> Settlement:
        """When these cells are still to be summed."""
        return self.closed if self.cells.isdisjoint(cells) else self.open


class Step(NamedTuple):
    """Summing one cell. `moves` takes the totals under `mask`, and gives for each change of the
    totals the penalties of the cell's values that make it. All lie between `least` and `most`."""

    mask: int
    moves: Callable[[int], dict[int, list[int]]]
    least: int
    most: int


class Gauges:
    """Of a layout whose large cells have capacity C."""

    def __init__(self, layout: Layout, C: int) -> None:
        self.layout, self.C = layout, C
        self.capacity = dict.fromkeys(layout.small_cells, layout.U)
        self.capacity |= dict.fromkeys(layout.large_cells, C)
        self.cells = tuple(self.capacity)
        self.all: list[Gauge] = []
        for axis, margins in enumerate((layout.margins.rows, layout.margins.cols)):
            for line, margin in enumerate(margins):
                whole = frozenset(cell for cell in self.cells if cell[axis] == line)
                small = whole.intersection(layout.small_cells)
                enlarged = margin + len(whole - small) * layout.L
                self.all += [Gauge(axis, whole, enlarged, False), Gauge(axis, small, margin, True)]
        self.field = (1 << self.room(self.cells).bit_length()) - 1
        self._step = cache(self._new_step)

    def room(self, cells: Iterable[Cell]) -> int:
        return sum(self.capacity[cell] for cell in cells)

    def penalty(self, gauge: Gauge, view: int) -> int:
        """This gauge's term of pen, when its x's or its q's add up to `view`."""
        return max(0, view - gauge.margin) if gauge.one_sided else abs(view - gauge.margin)

    @cached_property
    def totals(self) -> list[RunningTotal]:
        terms: dict[tuple[int, frozenset[Cell]], list[int]] = {}
        for gauge in self.all:
            own = [self.penalty(gauge, view) for view in range(self.room(gauge.cells) + 1)]
            others = terms.get(key := (gauge.axis, gauge.cells))
            terms[key] = list(map(add, own, others)) if others else own
        return [
            RunningTotal(axis, cells, k * self.field.bit_length(), penalties)
            for k, ((axis, cells), penalties) in enumerate(terms.items())
        ]

    @cached_property
    def _totals_of(self) -> dict[Cell, list[RunningTotal]]:
        return {cell: [t for t in self.totals if cell in t.cells] for cell in self.cells}

    @cached_property
    def units(self) -> dict[Cell, tuple[int, int]]:
        """What one unit of a cell's x, and one of its q, adds to the packed totals."""
        return {
            cell: (
                sum(1 << total.place for total in totals if total.axis == 0),
                sum(1 << total.place for total in totals if total.axis == 1),
            )
            for cell, totals in self._totals_of.items()
        }

    def step(self, cell: Cell, later: tuple[Cell, ...]) -> Step:
        return self._step(cell, tuple([t.cells.isdisjoint(later) for t in self._totals_of[cell]]))

    def _new_step(self, cell: Cell, closing: tuple[bool, ...]) -> Step:
        totals, values, field = self._totals_of[cell], self.capacity[cell] + 1, self.field
        settlements = [
            t.closed if ends else t.open for t, ends in zip(totals, closing, strict=True)
        ]

        def moves(packed: int) -> dict[int, list[int]]:
            penalties, changes = [0] * values, [-packed] * values
            for place, paid, carried in settlements:
                total = packed >> place & field
                penalties = list(map(add, penalties, paid[total : total + values]))
                changes = list(map(add, changes, carried[total : total + values]))
            grouped = defaultdict(list)
            for change, penalty in zip(changes, penalties, strict=True):
                grouped[change].append(penalty)
            return grouped

        reached = [s.paid[: t.bend + values] for s, t in zip(settlements, totals, strict=True)]
        mask = sum(field << total.place for total in totals)
        return Step(
            mask, Remembered(moves).__getitem__, sum(map(min, reached)), sum(map(max, reached))
        )

    def summation_terms(self) -> int:
        """About how many terms it takes to sum out every cell."""
        terms = 0
        for k, cell in enumerate(self.cells):
            done, later = set(self.cells[:k]), self.cells[k:]
            lines = [g for g in self.all if not g.one_sided and not g.cells.isdisjoint(later)]
            spans = [1 + min(self.room(gauge.cells & done), gauge.margin) for gauge in lines]
            states = min(prod(spans), prod(self.capacity[c] + 1 for c in done))
            terms += states * (self.capacity[cell] + 1)
        return terms
