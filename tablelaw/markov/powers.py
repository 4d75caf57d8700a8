"""The exact law of a chain after many steps, by whichever method is estimated to be cheaper."""

from functools import cached_property

import numpy as np
from gmpy2 import mpz

from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.numbers import cancel_twos
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.krylov import krylov_cost, likely_degree, power_by_krylov
from tablelaw.markov.lumping import Operator, lump
from tablelaw.runtime.budget import cheapest, fits, require, roughly
from tablelaw.runtime.costs import Cost, product_seconds
from tablelaw.runtime.progress import track

_MOST_KRYLOV_STATES = 4000
# Walks shorter than either of these are over before any planning would pay.
_FEW_STEPS, _FEW_BITS = 64, 60_000


def stepping_cost(size: int, entries: int, step_bits: int, steps: int) -> Cost:
    bits = steps * step_bits
    # With short entries most are 1, and the work is mainly additions.
    products = steps * (entries // 2 if step_bits < 64 else entries)
    return Cost((entries + 2 * size) * bits // 8, product_seconds(products, bits // 2, step_bits))


def likely_cost(size: int, entries: int, step_bits: int, steps: int) -> Cost:
    """The cost for a kernel that has not been built, with `size` classes of states."""
    krylov = krylov_cost(size, entries, size, step_bits, steps * step_bits)
    return cheapest([stepping_cost(size, entries, step_bits, steps), krylov], lambda cost: cost)


class Propagation:
    """A planned computation of the law after `steps` steps from the state `start`."""

    def __init__(self, kernel: Kernel, start: int, steps: int) -> None:
        self._steps = int(steps) if kernel.numerators.any() else 0
        self._denominator = mpz(kernel.denominator)
        self._step_bits = (self._denominator - 1).bit_length()
        entries = kernel.size + len(kernel.sources)
        self._brief = (
            self._steps < _FEW_STEPS or self._steps * entries * self._step_bits < _FEW_BITS
        )
        rounds = 0 if self._brief else min(self._steps // 4, 2000)
        self._classes, self._step = lump(kernel, start, rounds)
        self._start = int(self._classes[start])
        self._centre = self._denominator - kernel.leaving.max() // 2
        self.bits = self._steps * self._step_bits

    @cached_property
    def _generator(self) -> Operator:
        """A step is centre·I plus this. With its spectrum centred, its powers grow least."""
        return self._step.minus(self._centre)

    @cached_property
    def _growth_bits(self) -> int:
        return int(abs(self._generator.entries).max()).bit_length()

    @property
    def _plan(self) -> tuple[Cost, int]:
        """The cost, and the degree of the recurrence to use, or 0 to take every step."""
        shape = self._step.size, len(self._step.entries)
        stepping = stepping_cost(*shape, self._step_bits, self._steps)
        if self._brief or self._steps < shape[0]:
            return stepping, 0
        hopeful = krylov_cost(*shape, shape[0] // 4 + 1, self._growth_bits, self.bits)
        if shape[0] > _MOST_KRYLOV_STATES or cheapest([stepping, hopeful], lambda c: c) is stepping:
            return stepping, 0
        if not fits(*hopeful):
            return krylov_cost(*shape, shape[0], self._growth_bits, self.bits), shape[0]
        krylov = krylov_cost(*shape, self._degree, self._growth_bits, self.bits)
        return cheapest([(stepping, 0), (krylov, self._degree)], lambda plan: plan[0])

    @cached_property
    def _degree(self) -> int:
        return likely_degree(self._generator, self._start)

    @property
    def cost(self) -> Cost:
        return self._plan[0]

    def run(self) -> tuple[Integers, int]:
        """Numerators, and their denominator, with no power of two in common."""
        cost, degree = self._plan
        require(f"propagating numerators of {roughly(self.bits)} bits", *cost)
        values = None
        if degree:
            values = power_by_krylov(
                self._generator, self._start, degree, self._centre, self._steps
            )
        if values is None:
            values = integers(np.arange(self._step.size) == self._start)
            for _ in track(range(self._steps), "propagating", self._steps):
                values = self._step(values)
        numerators, denominator = cancel_twos(values, self._denominator**self._steps)
        return integers(numerators)[self._classes], denominator


def propagate(kernel: Kernel, start: int, steps: int) -> tuple[Integers, int]:
    """The exact law after `steps` steps from `start`, as numerators and their denominator."""
    return Propagation(kernel, start, steps).run()
