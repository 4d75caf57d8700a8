"""The exact correction (6.9), and the tests of it that `verify` and Theorem 6.4 share."""

from dataclasses import dataclass
from functools import cached_property

from gmpy2 import mpq, mpz

from tablelaw.exact.enclosure import (
    Enclosure,
    Value,
    greatest,
    halvings,
    is_at_most,
    precise,
    two_to,
)
from tablelaw.exact.numbers import lg
from tablelaw.laws.law import Law
from tablelaw.runtime.budget import fits, require, roughly
from tablelaw.runtime.errors import OverBudget
from tablelaw.verify.plan import Found, Plan, settle
from tablelaw.verify.starting import quickly

_WORTH_WRITING_OUT = 2  # seconds


def _weights_memory(tables: int, bits: int) -> int:
    """Of p's numerators, the weights and their running sums."""
    return (5 * tables + 10) * bits // 8


def correction_weights(final: Law, D: int) -> Law:
    """The weights n_z, over the M·2^R that they should add up to."""
    size, whole = len(final), mpz(final.denominator)
    weights = ((whole << D) - size * ((a << D) - a) for a in map(mpz, final.numerators))
    return Law(final.outcomes, weights, size * whole, final.origin)


def mixture(final: Law, weights: Law, D: int) -> tuple[list[int], int]:
    """The exact sampler's law: the weights with chance 2^(−D), else the bounded sampler."""
    scale = weights.denominator // final.denominator
    pairs = zip(weights.numerators, map(mpz, final.numerators), strict=True)
    return [n + scale * ((a << D) - a) for n, a in pairs], weights.denominator << D


@dataclass
class Correction:
    plan: Plan

    @property
    def D(self) -> int:
        return self.plan.parameters.D

    def require_weights(self) -> None:
        """Refuse now, before anything is propagated, if the weights would be over budget."""
        p, stages = self.plan.parameters, self.plan.exact
        bits = p.J_o * (stages.propagation.bits + stages.step_bits) + self.D
        work = f"writing out weights of {roughly(bits)} bits"
        require(work, _weights_memory(stages.graph.tables, bits))
        require(work, *stages.final.cost)

    @cached_property
    def weights(self) -> Law:
        self.require_weights()
        return correction_weights(self.plan.exact.final, self.D)

    @property
    def cheap_weights(self) -> Law | None:
        """The weights, if their digits are cheap."""
        try:
            with quickly():
                final = self.plan.exact.final
        except OverBudget:
            return None
        cheap = final.cost.seconds <= _WORTH_WRITING_OUT and self.D <= 2**20
        affordable = cheap and fits(_weights_memory(len(final), final.bits + self.D))
        return self.weights if affordable else None

    @cached_property
    def room(self) -> Value:
        """n_z ≥ 0 exactly when p(z) − 1/M is at most this: 1/(M(2^D − 1))."""
        tables = self.plan.graph.tables
        if self.D <= 4000:
            return mpq(1, tables * ((1 << self.D) - 1)) if self.D else 1
        with precise():
            return Enclosure.around(1 / (tables * (two_to(self.D) - 1)))

    @cached_property
    def excess(self) -> Found:
        """The greatest p(z) − 1/M."""

        def exact() -> Value:
            final = self.plan.exact.final
            if not final.is_short:
                value = greatest([gap for _, gap in final.enclosed.exceptions])
                if is_at_most(value, self.room) is not None or not fits(*final.cost):
                    return value
            return mpq(max(final.numerators), final.denominator) - mpq(1, len(final))

        def enclosed() -> Value:
            law = self.plan.enclosed.final
            return greatest([law.difference, *(gap for _, gap in law.exceptions)])

        return settle(exact, enclosed, self.room)

    def unmet(self) -> list[str]:
        """Which of Theorem 6.4's conditions are missed. Not knowing is no excuse, so it raises."""
        if lg(self.plan.graph.tables) > self.D:
            return ["M ≤ 2^D"]
        bound, name = halvings(2 * self.D), "TV(p, uniform) ≤ 2^(−2D)"
        found = self.plan.final_distance(bound)
        met = is_at_most(found.value, bound)
        if met is None:
            raise OverBudget(f"cannot tell whether {name}: {found.advice}")
        return [] if met else [name]

    def is_uniform(self, weights: Law) -> bool:
        numerators, denominator = mixture(self.plan.exact.final, weights, self.D)
        return all(len(numerators) * numerator == denominator for numerator in numerators)
