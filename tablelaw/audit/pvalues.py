"""Upper bounds on p-values, in ball arithmetic, that are valid at every sample size."""

from collections import Counter
from collections.abc import Iterable

from flint import arb
from gmpy2 import mpq

from tablelaw.exact.enclosure import Ball, ball
from tablelaw.exact.numbers import Rational

_PRIOR_STRENGTHS = 12


def _log_choose(n: int, k: int) -> Ball:
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()


def _tail(log_first: Ball, ratio: Rational) -> Ball:
    """A tail whose terms shrink at least as fast as at its start is below a geometric series."""
    return arb(1) if ratio >= 1 else min(arb(1), (log_first.exp() / ball(1 - ratio)).upper())


def binomial_tail(k: int, n: int, p: Rational) -> Ball:
    """At least P(Binomial(n, p) ≥ k), and close to it far out in the tail."""
    if k == 0 or p == 1:
        return arb(1)
    if p == 0:
        return arb(0)
    log_first = _log_choose(n, k) + k * ball(p).log() + (n - k) * ball(1 - p).log()
    return _tail(log_first, (n - k) * p / ((k + 1) * (1 - p)))


def overlap_tail(k: int, n: int, a: int, b: int) -> Ball:
    """At least the chance that random subsets of sizes a and b of n things share k or more."""
    log_first = _log_choose(a, k) + _log_choose(n - a, b - k) - _log_choose(n, b)
    return _tail(log_first, mpq((a - k) * (b - k), (k + 1) * (n - a - b + k + 1)))


def mixture_test(observed: Iterable[tuple[int, Rational]], n: int, outcomes: int) -> Ball:
    """A p-value for n draws, from each drawn outcome's count and probability.

    The likelihood ratio of a Dirichlet mixture centred on the target has mean 1 under the target,
    so by Markov's inequality its reciprocal is a p-value. Outcomes never drawn count through the
    normaliser. The ratio is averaged over priors from weak to strong, to catch any size of bias.
    """
    groups = [(c, ball(p), times) for (c, p), times in Counter(observed).items()]
    null = sum(times * c * p.log() for c, p, times in groups)
    strongest = 2 * n * (int(outcomes**0.5) + 1)
    total = arb(0)
    for k in range(_PRIOR_STRENGTHS):
        strength = ball(strongest, 3**k)
        log_ratio = strength.lgamma() - (strength + n).lgamma() - null
        for c, p, times in groups:
            prior = strength * p
            log_ratio += times * (prior.log() if c == 1 else (prior + c).lgamma() - prior.lgamma())
        total += log_ratio.exp().lower()
    return min(arb(1), (_PRIOR_STRENGTHS / total).upper()) if total > 0 else arb(1)


def deviation_bound(n: int, chance: Rational) -> Ball:
    """√(ln(1/chance) / 2n), the radius in Hoeffding's, McDiarmid's and Massart's inequalities."""
    return (-ball(chance).log() / (2 * n)).sqrt()
