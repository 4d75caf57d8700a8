"""Upper bounds on p-values, in ball arithmetic, that are valid at every sample size."""

from collections import Counter
from collections.abc import Iterable
from math import isqrt

from flint import arb
from gmpy2 import mpq

from tablelaw.exact.enclosure import Ball, Enclosure, ball, surely_below

LEAST_P = mpq(1, 10**300)  # a smaller bound on a p-value is raised to this
_PRIOR_STRENGTHS = 12
_ONE = mpq(1)


def _capped(p: Ball) -> mpq:
    """A rational that is at least the probability p."""
    if surely_below(p, ball(LEAST_P)):
        return LEAST_P
    return mpq(Enclosure.around(p).rationals()[1]) if surely_below(p, 1) else _ONE


def corrected(p: mpq, looks: int) -> mpq:
    """Bonferroni's bound, for the least of so many p-values."""
    return min(_ONE, p * looks)


def _log_choose(n: int, k: int) -> Ball:
    return arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()


def _tail(log_first: Ball, ratio: mpq) -> mpq:
    """A tail whose terms shrink at least as fast as at its start is below a geometric series."""
    return _ONE if ratio >= 1 else _capped(log_first.exp() / ball(1 - ratio))


def binomial_tail(k: int, n: int, p: mpq) -> mpq:
    """At least P(Binomial(n, p) ≥ k), and close to it far out in the tail."""
    if k == 0 or p >= 1:
        return _ONE
    if p <= 0:
        return mpq(0)
    log_first = _log_choose(n, k) + k * ball(p).log() + (n - k) * ball(1 - p).log()
    return _tail(log_first, (n - k) * p / ((k + 1) * (1 - p)))


def either_tail(k: int, n: int, low: mpq, high: mpq) -> mpq:
    """The smaller one-sided p-value of k in n, for a chance anywhere from `low` to `high`."""
    return binomial_tail(k, n, high) if k > n * high else binomial_tail(n - k, n, 1 - low)


def overlap_tail(k: int, n: int, a: int, b: int) -> mpq:
    """At least the chance that random subsets of sizes a and b of n things share k or more."""
    if k * n <= a * b:
        return _ONE
    log_first = _log_choose(a, k) + _log_choose(n - a, b - k) - _log_choose(n, b)
    return _tail(log_first, mpq((a - k) * (b - k), (k + 1) * (n - a - b + k + 1)))


def mixture_test(observed: Iterable[tuple[int, mpq]], n: int, outcomes: int) -> mpq:
    """A p-value for n draws, from each drawn outcome's count and probability.

    The likelihood ratio of a Dirichlet mixture centred on the target has mean 1 under the target,
    so by Markov's inequality its reciprocal is a p-value. Outcomes never drawn count through the
    normaliser. The ratio is averaged over priors from weak to strong, to catch any size of bias.
    """
    groups = [(c, ball(p), times) for (c, p), times in Counter(observed).items()]
    null = sum((times * c * p.log() for c, p, times in groups), arb(0))
    strongest = 2 * n * (isqrt(outcomes) + 1)
    total = arb(0)
    for k in range(_PRIOR_STRENGTHS):
        strength = ball(strongest, 3**k)
        log_ratio = strength.lgamma() - (strength + n).lgamma() - null
        for c, p, times in groups:
            prior = strength * p
            log_ratio += times * (prior.log() if c == 1 else (prior + c).lgamma() - prior.lgamma())
        total += log_ratio.exp().lower()
    return _capped(_PRIOR_STRENGTHS / total) if surely_below(0, total) else _ONE


def deviation_bound(n: int, chance: mpq) -> Ball:
    """√(ln(1/chance) / 2n), the radius in Hoeffding's, McDiarmid's and Massart's inequalities."""
    return (-ball(chance).log() / (2 * n)).sqrt()
