"""Section 3's softened weights, with whole cells summed out by convolution."""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import product
from operator import le, mul
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.layout import Cell, distinct_layouts
from tablelaw.exact.arrays import Rationals
from tablelaw.exact.numbers import Rational, brief
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import ran_at
from tablelaw.proofs_checks.gauges import Gauges, Step
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.remembering import Remembered

ETAS = (mpq(1, 2), mpq(1, 7), mpq(9, 10))

Values = Sequence[int]  # x and then y, for each shown cell in turn

_ZERO = mpq(0)
_TERM_STEPS, _TERM_BYTES, _ENTRY_STEPS, _ENTRY_BYTES = 70, 400, 25, 120
_ROOMY = 300  # with capacities that total this, the weights are long enough to take twice the time
_SATURATING_EFFORT = 1000  # small boxes have no more cases, so a greater effort is not charged


class _Sum(NamedTuple):
    """Over some cells' balanced values, it is `scale` times an integer, which spares many gcds."""

    scale: Rational
    by_totals: Remembered[int, int]


class _WeightedStep(NamedTuple):
    scale: Rational
    by_totals: Remembered[int, list[tuple[int, int]]]  # (factor, change of the totals)


class Softened:
    """F_η. At η = 0 it gives constant terms."""

    def __init__(self, gauges: Gauges, eta: Rational) -> None:
        self.gauges, self.eta = gauges, mpq(eta)
        self.layout, self.capacity, self.cells = gauges.layout, gauges.capacity, gauges.cells
        self.power: Remembered[int, mpq] = Remembered(self.eta.__pow__)
        self.summed = Remembered(self._sum_over)
        self._weighted = Remembered(self._weighted_step)
        self.shown = Remembered(partial(Slice, self)).__getitem__

    def _weighted_step(self, step: Step) -> _WeightedStep:
        top, bottom = self.eta.numerator, self.eta.denominator
        factors: Remembered[int, int] = Remembered(
            lambda k: top ** (k - step.least) * bottom ** (step.most - k)
        )

        def moves(totals: int) -> list[tuple[int, int]]:
            return [
                (factor, change)
                for change, penalties in step.moves(totals).items()
                if (factor := sum(map(factors.__getitem__, penalties)))
            ]

        return _WeightedStep(
            self.power[step.least] / bottom ** (step.most - step.least), Remembered(moves)
        )

    def _sum_over(self, cells: tuple[Cell, ...]) -> _Sum:
        if not cells:
            return _Sum(1, Remembered(lambda _: mpz(1)))
        step = self.gauges.step(cells[0], cells[1:])
        first, later = self._weighted[step], self.summed[cells[1:]]
        mask, moves, rest = step.mask, first.by_totals, later.by_totals

        def at(totals: int) -> int:
            found = 0
            for factor, change in moves[totals & mask]:
                found += factor * rest[totals + change]
            return found

        return _Sum(first.scale * later.scale, Remembered(at))


class Slice:
    """Φ as a function of the `cells` shown, with every other cell summed over balanced values."""

    def __init__(self, weights: Softened, cells: tuple[Cell, ...]) -> None:
        self.weights, self.cells = weights, cells
        gauges, capacity = weights.gauges, weights.capacity
        self.coordinates = list(product(cells, (0, 1)))
        self.capacities = [capacity[cell] for cell, _ in self.coordinates]
        self.balance = sum(self.capacities) // 2
        # q is the capacity less y.
        self._origin = sum([capacity[cell] * gauges.units[cell][1] for cell in cells])
        self._units = [(1 - 2 * axis) * gauges.units[cell][axis] for cell, axis in self.coordinates]
        summed = tuple([cell for cell in weights.cells if cell not in cells])
        settlements, field = [total.before(summed) for total in gauges.totals], gauges.field
        (scale, integers), power = weights.summed[summed], weights.power
        rest: Remembered[int, Rational] = Remembered(lambda totals: scale * integers[totals])

        def mass(packed: int) -> Rational:
            penalty = left = 0
            for place, paid, carried in settlements:
                total = packed >> place & field
                penalty += paid[total]
                left += carried[total]
            return power[penalty] * rest[left] if summed else power[penalty]

        self._mass = Remembered(mass)

    def _totals(self, values: Values, excess: int) -> int | None:
        """Packed; or None unless the values are in the box, and exceed balance by `excess`."""
        if sum(values) != self.balance + excess or not all(map(le, values, self.capacities)):
            return None
        if values and min(values) < 0:
            return None
        return sum(map(mul, values, self._units), self._origin)

    def __call__(self, values: Values) -> Rational:
        totals = self._totals(values, 0)
        return _ZERO if totals is None else self._mass[totals]

    def one_removal(self, display: Values, active: Iterable[int]) -> Rationals:
        totals, units, mass = self._totals(display, 1), self._units, self._mass
        if totals is None:  # one removal may still bring it into the box
            return np.fromiter((self(removed(display, i)) for i in active), object)
        return np.fromiter(
            [mass[totals - units[i]] if display[i] else _ZERO for i in active], object
        )

    def two_removals(self, display: Values, active: Sequence[int]) -> Rationals:
        """The matrix of Φ(p − eᵢ − e_h), for a display in the box."""
        size, totals, mass = len(active), self._totals(display, 2), self._mass
        entries: list[Rational] = [_ZERO] * size**2
        if totals is not None:
            live = [(a, self._units[i]) for a, i in enumerate(active) if display[i]]
            for k, (a, unit) in enumerate(live):
                less = totals - unit
                for b, other in live[: k + (display[active[a]] > 1)]:
                    entries[a * size + b] = entries[b * size + a] = mass[less - other]
        return np.fromiter(entries, object, size**2).reshape(size, size)


def removed(values: Values, position: int) -> tuple[int, ...]:
    return (*values[:position], values[position] - 1, *values[position + 1 :])


def softened_cost(gauges: Gauges, effort: int) -> Cost:
    """Of section 3's claims together: the sums, and then a matrix for each value of a cell."""
    terms, room = gauges.summation_terms(), gauges.room(gauges.cells)
    entries = min(effort, _SATURATING_EFFORT) * len(gauges.cells) ** 2 * room
    steps = _TERM_STEPS * terms + _ENTRY_STEPS * entries * (_ROOMY + room) // _ROOMY
    return Cost(_TERM_BYTES * terms + _ENTRY_BYTES * entries, PYTHON_STEP.seconds(steps))


def softened(instance: Instance) -> dict[Rational, Softened]:
    """The weights at η = 0 and at each of `ETAS`, on the smallest box that gives this graph."""
    layout = instance.layout
    if "U" not in instance.settings:
        same = distinct_layouts(layout.margins, layout.L)
        layout = next(other for other in same if other.block_lines == layout.block_lines)
    capacity = instance.constants.C if "C" in instance.settings else layout.least_capacity
    gauges = Gauges(layout, capacity)
    work = f"summing the softened weights ({roughly(gauges.summation_terms())} terms)"
    require(work, *softened_cost(gauges, instance.effort))
    return {eta: Softened(gauges, eta) for eta in (_ZERO, *ETAS)}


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
        notes.append(f"C = {weights.gauges.C}")
        values["C"] = weights.gauges.C
    return ran_at(
        tally.result("; ".join(filter(None, notes)), possible=possible, idle=idle), values
    )
