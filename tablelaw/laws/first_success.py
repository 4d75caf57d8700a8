"""The law of the first success in J trials, with a fallback: (6.6) and (6.8), kept factored."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from flint import arb
from gmpy2 import divexact, mpq, mpz

from tablelaw.exact.enclosure import Ball, Enclosure, Value, ball, precise
from tablelaw.exact.numbers import Rational, cancel_twos
from tablelaw.laws.law import EnclosedLaw, Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.budget import fits, require, roughly
from tablelaw.runtime.costs import Cost, product_seconds
from tablelaw.runtime.progress import track

_PRECISIONS = (0, 2**11, 2**14, 2**17, 2**20)
_FEW_BITS = 2**16  # in all the numerators together: cheaper than balls


def log_failure(success: Rational, denominator: int = 1) -> Ball:
    """ln(1 − success/denominator), accurate at both ends of (0, 1)."""
    if 2 * success < denominator:
        return (-ball(success, denominator)).log1p()
    return ball(denominator - success, denominator).log()


class FirstSuccessLaw(Law):
    """p(z) = g(z)·Σ_{j<J} fʲ + [z is the fallback]·f^J, where g is `trial` and f what it leaves.

    The numerators are J times longer than the trial's, and are written out only when asked for.
    """

    def __init__(self, trial: Law, trials: int, fallback: Any, origin: Origin) -> None:
        self.outcomes, self.origin = trial.outcomes, origin
        self.trial, self.trials, self.fallback = trial, trials, fallback
        self._success = sum(trial.numerators)
        certain = self._success in (0, trial.denominator)
        self._trials = min(trials, 1) if certain else trials  # further ones change nothing
        self.bits = self._trials * (trial.denominator - 1).bit_length()

    @property
    def cost(self) -> Cost:
        """Of writing the numerators out."""
        seconds = product_seconds(4, self.bits, self.bits)
        seconds += product_seconds(len(self), self.bits, self.trial.denominator.bit_length())
        return Cost((2 * len(self) + 10) * self.bits // 8, seconds)

    @cached_property
    def _digits(self) -> tuple[tuple[int, ...], int]:  # type: ignore[override]
        require(f"writing out numerators of {roughly(self.bits)} bits", *self.cost)
        denominator = mpz(self.trial.denominator) ** self._trials
        all_fail = mpz(self.trial.denominator - self._success) ** self._trials
        series = divexact(denominator - all_fail, self._success) if self._success else 0
        masses = [g * series for g in track(self.trial.numerators, "writing digits", len(self))]
        masses[self.positions[self.fallback]] += all_fail
        masses, denominator = cancel_twos(masses, denominator)
        return tuple(masses), denominator

    def balls(self) -> list[Ball]:
        """Every mass, at the current precision."""
        whole = self.trial.denominator
        if self._success in (0, whole) or not self._trials:
            return [ball(numerator, self.denominator) for numerator in self.numerators]
        log_all_fail = self._trials * log_failure(self._success, whole)
        scale = -log_all_fail.expm1() / ball(self._success)
        masses = [ball(g) * scale for g in self.trial.numerators]
        masses[self.positions[self.fallback]] += log_all_fail.exp()
        return masses

    @property
    def is_short(self) -> bool:
        return len(self) * self.bits <= _FEW_BITS

    def approximations(self) -> list[float]:
        with precise():
            return [float(mass) for mass in self.balls()]

    @property
    def missing(self) -> mpq:
        return mpq(0)

    def heading(self) -> str:
        return f"{super().heading()}, numerators of at most {roughly(self.bits)} bits"

    def probability_texts(self) -> Iterator[str]:
        if self.is_short:
            return super().probability_texts()
        with precise():
            masses = self.balls()
        # A float would print a mass below its range as 0.
        return iter(
            [
                f"≈{x:.12g}" if (x := float(m)) > 1e-300 else repr(Enclosure.around(m))
                for m in masses
            ]
        )

    @cached_property
    def enclosed(self) -> EnclosedLaw:
        """Each mass against uniform, with the precision raised until the distance is sharp."""
        for extra in _PRECISIONS:
            with precise(extra):
                uniform = 1 / arb(len(self))
                gaps = [mass - uniform for mass in self.balls()]
                distance = sum(map(abs, gaps), arb(0)) / 2
                if distance.rel_accuracy_bits() > 64 or extra > self.bits:
                    break
        ends = [Enclosure.around(gap) for gap in gaps]
        hull = Enclosure.between(min(end.low for end in ends), max(end.high for end in ends))
        bounds = Enclosure.around(distance).nonnegative()
        each = tuple(zip(self.outcomes, ends, strict=True))
        return EnclosedLaw(len(self), "uniform", bounds, hull, each, self.origin)

    def distance_against(self, bound: Value) -> Value:
        """The distance from uniform: enclosed if that settles how it compares with `bound`."""
        if self.is_short:
            return self.distance_from_uniform()
        distance = self.enclosed.distance
        tie = distance.overlaps(Enclosure.around(bound))
        return self.distance_from_uniform() if tie and fits(*self.cost) else distance
