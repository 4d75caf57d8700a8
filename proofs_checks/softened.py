"""Section 3's softened weights, with whole cells summed out by convolution.

The penalty is a sum of one term for each *gauge*: the x's of a row, the y's of a column, and the
small-cell part of each. So a sum over cells only needs the gauges' running totals, which are
packed into one integer, and a gauge's factor is taken out as soon as no cell is left in it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from itertools import product
from math import prod
from operator import le, mul
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.paper.layout import Cell, Layout, distinct_layouts
from tablelaw.exact.arrays import Rationals
from tablelaw.exact.numbers import Rational, brief
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import ran_at
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import PYTHON_STEP

ETAS = (mpq(1, 2), mpq(1, 7), mpq(9, 10))

Values = Sequence[int]  # x and then y, for each shown cell in turn


class Gauge(NamedTuple):
    axis: int  # 0 adds up the x's of a row, and 1 the y's of a column
    cells: frozenset[Cell]
    margin: int  # for the sum of the x's, or of the q's
    one_sided: bool  # only an excess counts


class Softened:
    """F_η on a layout whose large cells have capacity C. At η = 0 it gives constant terms."""

    def __init__(self, layout: Layout, C: int, eta: Rational) -> None:
        self.layout, self.C, self.eta = layout, C, eta
        self.capacity = dict.fromkeys(layout.small_cells, layout.U)
        self.capacity |= dict.fromkeys(layout.large_cells, C)
        self.cells = tuple(self.capacity)
        self.gauges = []
        for axis, margins in enumerate((layout.margins.rows, layout.margins.cols)):
            for line, margin in enumerate(margins):
                whole = frozenset(cell for cell in self.cells if cell[axis] == line)
                small = whole.intersection(layout.small_cells)
                enlarged = margin + len(whole - small) * layout.L
                self.gauges += [
                    Gauge(axis, whole, enlarged, False),
                    Gauge(axis, small, margin, True),
                ]
        self._width = sum(self.capacity.values()).bit_length()
        self._power: Callable[[int], Rational] = cache(lambda exponent: eta**exponent)
        self._summed = cache(self._sum_over)
        self.shown = cache(lambda cells: Slice(self, cells))

    def penalty(self, gauge: Gauge, total: int) -> int:
        """This gauge's term of pen, when its coordinates add up to `total`."""
        view = sum(self.capacity[cell] for cell in gauge.cells) - total if gauge.axis else total
        return max(0, view - gauge.margin) if gauge.one_sided else abs(view - gauge.margin)

    @cached_property
    def _penalties(self) -> list[list[int]]:
        """Each gauge's term at every total that it can have."""
        most = (sum(self.capacity[cell] for cell in gauge.cells) for gauge in self.gauges)
        pairs = zip(self.gauges, most, strict=True)
        return [[self.penalty(gauge, total) for total in range(top + 1)] for gauge, top in pairs]

    def unit(self, cell: Cell, axis: int) -> int:
        """What one unit of a coordinate adds to the packed totals."""
        return sum(
            1 << self._width * k
            for k, gauge in enumerate(self.gauges)
            if gauge.axis == axis and cell in gauge.cells
        )

    def _touched(self, cells: Iterable[Cell]) -> set[int]:
        return {k for k, gauge in enumerate(self.gauges) if not gauge.cells.isdisjoint(cells)}

    def closing(self, gauges: set[int], cells: tuple[Cell, ...]) -> Callable[[int], Rational]:
        """From the packed totals of `gauges`: their factors, summed over `cells` balanced."""
        field, closed = (1 << self._width) - 1, gauges - self._touched(cells)
        mask = sum(field << self._width * k for k in closed)
        rest = self._summed(cells)
        if cells and cells[0] not in self.layout.number:
            rest = self._clamped(cells, rest)

        penalties, power = [(self._width * k, self._penalties[k]) for k in closed], self._power

        def mass(totals: int) -> Rational:
            penalty = 0
            for place, penalty_at in penalties:
                penalty += penalty_at[totals >> place & field]
            return power(penalty) * rest(totals & ~mask)

        return mass

    def _clamped(
        self, cells: tuple[Cell, ...], rest: Callable[[int], Rational]
    ) -> Callable[[int], Rational]:
        """A line that is already past its margin pays one η for each unit more, whatever `cells`
        add. Taking that out leaves few distinct totals, however large C is."""
        field, limits = (1 << self._width) - 1, []
        for k in self._touched(cells):
            gauge = self.gauges[k]
            done = sum(self.capacity[cell] for cell in gauge.cells.difference(cells))
            limit, sign = (done - gauge.margin, -1) if gauge.axis else (gauge.margin, 1)
            limits.append((self._width * k, limit, sign))

        def clamped(totals: int) -> Rational:
            excess = 0
            for place, limit, sign in limits:
                if (over := sign * ((totals >> place & field) - limit)) > 0:
                    excess += over
                    totals -= sign * over << place
            return self._power(excess) * rest(totals) if excess else rest(totals)

        return clamped

    def _sum_over(self, cells: tuple[Cell, ...]) -> Callable[[int], Rational]:
        if not cells:
            return lambda _: 1
        rest, capacity = self.closing(self._touched(cells), cells[1:]), self.capacity[cells[0]]
        x, y = self.unit(cells[0], 0), self.unit(cells[0], 1)
        steps = [value * x + (capacity - value) * y for value in range(capacity + 1)]
        return cache(lambda totals: sum([rest(totals + step) for step in steps]))

    def summation_terms(self) -> int:
        """About how many terms it takes to sum out every cell."""
        terms = 0
        for k, cell in enumerate(self.cells):
            done, lines = set(self.cells[:k]), self._touched(self.cells[k:])
            gauges = [self.gauges[line] for line in lines if not self.gauges[line].one_sided]
            spans = [1 + sum(self.capacity[c] for c in gauge.cells & done) for gauge in gauges]
            if cell not in self.layout.number:
                spans = [min(span, g.margin + 1) for span, g in zip(spans, gauges, strict=True)]
            states = min(prod(spans), prod(self.capacity[c] + 1 for c in done))
            terms += states * (self.capacity[cell] + 1)
        return terms


class Slice:
    """Φ as a function of the `cells` shown, with every other cell summed over balanced values."""

    def __init__(self, weights: Softened, cells: tuple[Cell, ...]) -> None:
        self.weights, self.cells = weights, cells
        self.coordinates = list(product(cells, (0, 1)))
        self.capacities = [weights.capacity[cell] for cell, _ in self.coordinates]
        self.balance = sum(self.capacities) // 2
        self._units = [weights.unit(*coordinate) for coordinate in self.coordinates]
        summed = tuple(cell for cell in weights.cells if cell not in cells)
        self._mass = cache(weights.closing(set(range(len(weights.gauges))), summed))

    def __call__(self, values: Values) -> Rational:
        inside = min(values, default=0) >= 0 and all(map(le, values, self.capacities))
        if not inside or sum(values) != self.balance:
            return mpq(0)
        return self._mass(sum(map(mul, values, self._units)))

    def one_removal(self, display: Values, active: Iterable[int]) -> Rationals:
        return np.array([self(removed(display, i)) for i in active], object)

    def two_removals(self, display: Values, active: Sequence[int]) -> Rationals:
        """The matrix of Φ(p − eᵢ − e_h)."""
        matrix = np.full((len(active), len(active)), mpq(0), object)
        if sum(display) == self.balance + 2 and all(map(le, display, self.capacities)):
            totals, units = sum(map(mul, display, self._units)), self._units
            for a, i in enumerate(active):
                for b, h in enumerate(active[: a + 1]):
                    if min(display[i], display[h]) > (i == h):
                        matrix[a, b] = matrix[b, a] = self._mass(totals - units[i] - units[h])
        return matrix


def removed(values: Values, position: int) -> tuple[int, ...]:
    return (*values[:position], values[position] - 1, *values[position + 1 :])


def softened(instance: Instance) -> dict[Rational, Softened]:
    """The weights at η = 0 and at each of `ETAS`, on the smallest box that gives this graph."""
    layout = instance.layout
    if "U" not in instance.settings:
        same = distinct_layouts(layout.margins, layout.L)
        layout = next(other for other in same if other.block_lines == layout.block_lines)
    capacity = instance.constants.C if "C" in instance.settings else layout.least_capacity
    etas: tuple[Rational, ...] = (mpq(0), *ETAS)
    weights = {eta: Softened(layout, capacity, eta) for eta in etas}
    terms = weights[0].summation_terms()
    require(
        f"summing the softened weights ({roughly(terms)} terms)",
        500 * terms,
        PYTHON_STEP.seconds(1000 * terms),
    )
    return weights


def on_the_box(
    instance: Instance, tally: Tally, possible: int, note: str = "", idle: str = "no case arose"
) -> Result:
    """The result of a check on the softened weights, with the values at which it ran."""
    weights = instance.shared(softened)[0]
    layout, notes = weights.layout, [note, f"η = {', '.join(map(brief, ETAS))}"]
    values = {"U": layout.U, "L": layout.L}
    if layout.U != instance.layout.U:
        notes.append(f"at U = {brief(layout.U)}, the least that gives this graph")
    if layout.large_cells:
        notes.append(f"C = {weights.C}")
        values["C"] = weights.C
    return ran_at(
        tally.result("; ".join(filter(None, notes)), possible=possible, idle=idle), values
    )
