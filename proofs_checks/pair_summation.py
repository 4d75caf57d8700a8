"""Section 3's pair summation: one fresh cell, shown beside an old display."""

from functools import cached_property

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.paper.layout import Cell
from tablelaw.exact.arrays import Rationals
from tablelaw.exact.inertia import NullBasis
from tablelaw.exact.numbers import Rational
from tablelaw.proofs_checks.softened import Slice, Values
from tablelaw.runtime.remembering import Remembered


class Pair:
    """The fresh cell is shown as (j, total − j); `total` is D′. Coordinates before `fixed` stay."""

    def __init__(
        self, old: Slice, display: Values, fresh: Cell, total: int, fixed: int = 0
    ) -> None:
        self.phi = old.weights.shown((*old.cells, fresh))
        self.display, self.total = tuple(display), total
        self.active = range(fixed, len(display))
        spill = total - old.weights.capacity[fresh]
        self.shown_values = range(spill, total + 1 - spill)
        self.V, self.S, self.u = Remembered(self._V), Remembered(self._S), Remembered(self._u)

    def at(self, x: int, y: int) -> tuple[int, ...]:
        return (*self.display, x, y)

    def _V(self, j: int) -> Rationals:
        return self.phi.two_removals(self.at(j, self.total - j), self.active)

    def _S(self, l: int) -> Rationals:
        return self.phi.one_removal(self.at(l, self.total - 1 - l), self.active)

    def _u(self, j: int) -> Rational:
        return self.phi(self.at(j - 1, self.total - 1 - j))

    @cached_property
    def all_S(self) -> Rationals:
        return np.array([self.S[l] for l in range(self.total)], object)

    @cached_property
    def weighted_V(self) -> Rationals:
        """Σ j(D′ − j)·V_j."""
        terms = [self.V[j] * (j * (self.total - j)) for j in self.shown_values]
        return np.array(sum(terms), object)

    def g(self, h: Rationals | NullBasis) -> list[Rationals]:
        """(3.7) for j = 0..D′+1, and 0 at index −1. For a basis h, a row for its columns."""
        sums = np.cumsum(self.all_S @ h, axis=0)
        zero = sums[0] * mpq(0)
        return [zero, *(sums[j - 1] / self.u[j] for j in range(1, self.total)), zero, zero]
