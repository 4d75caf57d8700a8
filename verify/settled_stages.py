"""Enclosed stages for a variant whose chain may settle on another law than π."""

from functools import cached_property

from flint import arb
from gmpy2 import mpq

from tablelaw.exact.enclosure import Ball, Enclosure, Value, ball, precise, two_to
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.laws.law import EnclosedLaw
from tablelaw.runtime.errors import OverBudget
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.enclosed_stages import EnclosedStages
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.settling import Settling


class SettledStages(EnclosedStages):
    """Each law is the exact one of the limit, widened by how far the walk can be from there."""

    def __init__(
        self, exact: ExactStages, settling: Settling, chains: list[BinChain] | None
    ) -> None:
        super().__init__(exact, chains)
        self._settling = settling

    @property
    def _draw_error(self) -> Ball:
        """How far a completion can be from those that the limit was worked out for."""
        return arb(0) if self._settling.draws else self.dense_distance.high

    @cached_property
    def _walk_error(self) -> Ball:
        halving, steps = self._settling.limit.halving_time, self.parameters.T
        if halving is None:
            raise OverBudget(
                "this variant's chain is periodic, or can end in several places, so only its exact "
                "law will do; set a smaller T"
            )
        with precise():
            error = two_to(-(steps // halving)) + self._draw_error * min(steps, 2 * halving)
            return min(arb(1), error.upper())

    @cached_property
    def chain(self) -> EnclosedLaw:
        distance = _widened(self._settling.chain_distance, self._walk_error).nonnegative()
        each = Enclosure.between(-distance.high, distance.high)
        return EnclosedLaw(
            len(self.graph.states), "π", distance, each, (), self._exact.origin("chain")
        )

    @cached_property
    def trial(self) -> EnclosedLaw:
        gaps = [mass - mpq(1, self.graph.total_mass) for mass in self._settling.trial.values()]
        # Failure is an outcome too, and makes up the difference between these two sums.
        above, below = sum(g for g in gaps if g > 0), -sum(g for g in gaps if g < 0)
        settled = max(mpq(above), mpq(below))
        with precise():
            distance = _widened(settled, self._walk_error + self._draw_error).nonnegative()
        each = Enclosure.between(-distance.high, distance.high)
        origin = self._exact.origin("trial")
        return EnclosedLaw(len(gaps), self.trial_target, distance, each, (), origin)

    @cached_property
    def final(self) -> EnclosedLaw:
        settling, trials, origin = self._settling, self.parameters.J_o, self._exact.origin("final")
        fallback = self.graph.margins.greedy_table()
        settled = FirstSuccessLaw(settling.trial, trials, fallback, origin).enclosed
        # Coupled runs can part only in a trial that the settled one reaches.
        reached = min(mpq(trials), 1 / settling.success) if settling.success else trials
        with precise():
            error = (self._walk_error + self._draw_error) * ball(reached)
        distance, hull = _widened(settled.distance, error), _widened(settled.difference, error)
        each = tuple((table, _widened(gap, error)) for table, gap in settled.exceptions)
        return EnclosedLaw(settled.size, "uniform", distance.nonnegative(), hull, each, origin)


@precise()
def _widened(value: Value, error: Ball) -> Enclosure:
    """For a distance or a difference of masses, which is at most 1 in size."""
    ends = Enclosure.around(value)
    low, high = (ends.low - error).lower(), (ends.high + error).upper()
    return Enclosure.between(max(arb(-1), low), min(arb(1), high))
