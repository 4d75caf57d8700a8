"""The exact law of a chain after many steps, by whichever method is estimated to be cheaper."""

from functools import cached_property, partial

from gmpy2 import mpz

from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.numbers import cancel_twos
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.krylov import krylov_cost, likely_degree, power_by_krylov
from tablelaw.markov.lumping import Operator, lump
from tablelaw.markov.stepping import limb_cost, power_by_limbs, repeated, shared_products
from tablelaw.runtime.budget import cheapest, fits, require, roughly
from tablelaw.runtime.costs import NEVER, Cost, product_seconds
from tablelaw.runtime.garbage import keep_freed_memory
from tablelaw.runtime.methods import Method, best_method

_MOST_KRYLOV_STATES = 4000
_BRIEF_SECONDS = 0.003  # such a walk is over before any planning would pay
_LONG_STEP = 256  # bits; from here on, products outweigh additions


def stepping_cost(size: int, entries: int, step_bits: int, steps: int) -> Cost:
    bits = steps * step_bits
    # With short entries most are 1, and the work is mainly additions.
    products = steps * (entries // 2 if step_bits < 64 else entries)
    return Cost((entries + 2 * size) * bits // 8, product_seconds(products, bits // 2, step_bits))


def likely_cost(size: int, entries: int, step_bits: int, steps: int) -> Cost:
    """The cost for a kernel that has not been built, with `size` classes of states."""
    costs = [
        stepping_cost(size, entries, step_bits, steps),
        limb_cost(size, step_bits, steps),
        krylov_cost(size, entries, size, step_bits, steps * step_bits),
    ]
    return cheapest(costs, lambda cost: cost)


_Power = Method[Integers | None]  # it gives None if it turns out not to apply


class Propagation:
    """A planned computation of the law after `steps` steps from the state `start`."""

    def __init__(self, kernel: Kernel, start: int, steps: int) -> None:
        self._kernel, self._steps = kernel, int(steps) if kernel.numerators.any() else 0
        self._denominator = mpz(kernel.denominator)
        self._step_bits = (self._denominator - 1).bit_length()
        entries = kernel.size + len(kernel.sources)
        cost = likely_cost(kernel.size, entries, self._step_bits, self._steps)
        self._brief = cost.seconds < _BRIEF_SECONDS
        rounds = 0 if self._brief else min(self._steps // 4, 2000)
        self._classes, self._step = lump(kernel, start, rounds)
        self._start = int(self._classes[start])
        self.bits = self._steps * self._step_bits

    @cached_property
    def _stepping(self) -> _Power:
        size, steps = self._step.size, self._steps
        cost = stepping_cost(size, len(self._step.entries), self._step_bits, steps)
        operators: tuple[Operator, ...] = (self._step,)
        if self._step_bits >= _LONG_STEP and not self._brief:
            operators = shared_products(self._kernel, self._classes)
            each = sum(operator.seconds(self.bits // 2) for operator in operators)
            cost = Cost(cost.memory, min(steps, NEVER) * each)
        return Method(cost, partial(repeated, operators, size, self._start, steps))

    @cached_property
    def _generator(self) -> Operator:
        """A step is centre·I plus this. With its spectrum centred, its powers grow least."""
        return self._step.minus(self._centre)

    @cached_property
    def _centre(self) -> int:
        return self._denominator - int(self._kernel.leaving.max()) // 2

    @cached_property
    def _degree(self) -> int:
        return likely_degree(self._generator, self._start)

    def _by_recurrence(self, degree: int) -> _Power:
        growth_bits = int(abs(self._generator.entries).max()).bit_length()
        cost = krylov_cost(self._step.size, len(self._step.entries), degree, growth_bits, self.bits)
        power = partial(power_by_krylov, self._generator, self._start, degree, self._centre)
        return Method(cost, partial(power, self._steps))

    @property
    def _plan(self) -> _Power:
        size, steps = self._step.size, self._steps
        by_limbs = partial(power_by_limbs, self._step, self._start, steps)
        best = best_method(
            [self._stepping, Method(limb_cost(size, self._step_bits, steps), by_limbs)]
        )
        if self._brief or steps < size or size > _MOST_KRYLOV_STATES:
            return best
        hopeful = self._by_recurrence(size // 4 + 1)
        if best_method([best, hopeful]) is best:
            return best
        # Finding the degree takes a while, which a refusal should not.
        degree = self._degree if fits(*hopeful.cost) else size
        return best_method([best, self._by_recurrence(degree)])

    @property
    def cost(self) -> Cost:
        return self._plan.cost

    def run(self) -> tuple[Integers, int]:
        """Numerators, and their denominator, with no power of two in common."""
        if not self._brief:
            keep_freed_memory()
        for cost, power in (self._plan, self._stepping):
            require(f"propagating numerators of {roughly(self.bits)} bits", *cost)
            if (values := power()) is not None:
                break
        assert values is not None
        numerators, denominator = cancel_twos(values, self._denominator**self._steps)
        return integers(numerators)[self._classes], denominator


def propagate(kernel: Kernel, start: int, steps: int) -> tuple[Integers, int]:
    """The exact law after `steps` steps from `start`, as numerators and their denominator."""
    return Propagation(kernel, start, steps).run()
