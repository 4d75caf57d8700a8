"""Rigorous bounds that stand in for digits: from a spectral gap, and through a first success."""

from dataclasses import dataclass

from flint import arb

from tablelaw.exact.enclosure import Ball, Enclosure, ball, precise, surely_below, two_to
from tablelaw.exact.numbers import Rational


@dataclass(frozen=True)
class Mixing:
    """A reversible chain that proposes with chance 2^(−q). All fields are on the safe side.

    `gap` and `leaving` are 2^q times its spectral gap and its greatest chance of moving.
    """

    q: int
    gap: Ball
    leaving: Rational
    start_mass: Ball

    @precise()
    def rate(self) -> Ball:
        """Every eigenvalue but the first is at most exp(−rate) in size."""
        holding = 1 - ball(self.leaving) * two_to(-self.q)
        return max(arb(0), (self.gap * two_to(-self.q)).min(2 * holding).lower())

    @precise()
    def _spread(self) -> Ball:
        return ((1 / self.start_mass.lower() - 1).nonnegative_part().sqrt() / 2).upper()

    @precise()
    def distance(self, steps: int) -> Ball:
        """A bound on the distance from stationarity after `steps` steps from the start."""
        return min(arb(1), (self._spread() * _decay(self.rate() * steps)).upper())

    @precise()
    def steps_for(self, distance: Ball) -> int:
        """Enough steps for `distance`. For a chain that may not converge, merely a fair number."""
        rate = self.rate() if surely_below(0, self.rate()) else self.gap * two_to(-self.q)
        if not surely_below(0, rate):
            return 64
        return ceiling((self._spread().max(distance) / distance).log() / rate)

    @precise()
    def memory(self, least_mass: Ball) -> Ball:
        """A bound on Σ_t max_{x,y} TV(Pᵗ(x,·), Pᵗ(y,·)): how many steps an error lingers."""
        if not surely_below(0, self.rate()):
            return arb.pos_inf()
        return ((1 - least_mass.log() / 2) / self.rate() + 2).upper()


def _decay(exponent: Ball) -> Ball:
    """An upper bound on exp(−exponent), which stays sharp however large the exponent is."""
    halvings = (exponent / arb.const_log2()).lower()
    if surely_below(halvings, 2**64):
        return (-exponent).exp().upper()
    mantissa, power = halvings.man_exp()
    return two_to(-(int(mantissa) << int(power) if power >= 0 else int(mantissa) >> int(-power)))


def ceiling(value: Ball) -> int:
    mantissa, power = map(int, value.upper().man_exp())
    return max(0, mantissa << power if power >= 0 else -(-mantissa >> -power))


@precise()
def all_fail(success: Ball, trials: int) -> Ball:
    """(1 − success)^trials."""
    if not trials:
        return arb(1)
    if not surely_below(success, 1):
        return arb(0).union(max(arb(0), (1 - success).upper()) ** min(trials, 2**20))
    with precise(trials.bit_length()):
        return ((-success).log1p() * trials).exp()


@precise()
def trials_for(success: Ball, chance: Ball) -> int:
    """Enough trials that all fail with at most this chance."""
    if not surely_below(success, 1):
        return 1
    return max(1, ceiling(chance.log() / (-success).log1p()))


@dataclass(frozen=True)
class FirstSuccessBounds:
    """The first success of trials that are each within `trial_error` of an ideal one.

    An ideal trial succeeds with chance `success`, uniformly on `size` outcomes. Couple the two
    runs: they can part only in a trial that the ideal one reaches, and it averages 1/success.
    """

    size: int
    success: Ball
    trials: int
    trial_error: Ball

    @precise()
    def _around(self, share: Ball) -> Enclosure:
        reached = min(arb(self.trials), (1 / self.success.lower()).upper())
        centre, error = all_fail(self.success, self.trials) * share, self.trial_error * reached
        low, high = centre.lower() - error.upper(), centre.upper() + error.upper()
        return Enclosure.between(max(arb(-1), low.lower()), min(arb(1), high.upper()))

    @precise()
    def fallback_difference(self) -> Enclosure:
        """The fallback's mass minus 1/size."""
        return self._around(arb(self.size - 1) / self.size)

    @precise()
    def other_difference(self) -> Enclosure:
        return self._around(arb(-1) / self.size)

    def distance(self) -> Enclosure:
        return self.fallback_difference().nonnegative()
