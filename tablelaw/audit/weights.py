"""Importance weights: target over proposal, up to a constant.

Keeping each draw with chance weight / largest weight leaves m independent draws of the target,
less the tables whose weights are larger than any that was seen. No test can speak of those: a valid
proposal may hide any part of the target behind a huge weight. If they hold at most a share
δ = 4/(m + 4) of the target, no event is likelier than (1 − δ)^−m < e⁴ < 55 times its chance under
the target. So the usual tests apply, with their p-values multiplied by 55.
"""

from collections.abc import Mapping, Sequence
from math import inf, log
from typing import NamedTuple

import numpy as np
from flint import arb
from gmpy2 import mpq

from tablelaw.audit.outputs import Returned
from tablelaw.audit.plan import LARGEST_LOG, Weighing
from tablelaw.audit.target import TargetLaw
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.arrays import Floats, Indices
from tablelaw.exact.enclosure import Enclosure, Value, ball, precise
from tablelaw.runtime.errors import InputError

P_FACTOR = 55  # the gap from e⁴ also covers the floats' rounding of the chances of being kept
_UNSEEN_DRAWS = 4
_NEGLIGIBLE_LOG = -5000  # a weight this far below the largest is bounded, not worked out


class MeanWeight(NamedTuple):
    """The mean over all tries, which estimates the number of tables under the uniform law.

    `relative_error` is the standard error, over the mean, if the mean is from draws.
    """

    mean: Value
    tables: int | None
    relative_error: float | None = None


def as_logs(weights: Sequence[mpq | None], weighing: Weighing) -> Floats:
    """None stands for the weight 0."""
    if weighing is Weighing.LOGS:
        if any(weight and weight > LARGEST_LOG for weight in weights):
            raise InputError("a weight is too large to be a logarithm; pass --weights")
        return np.array([-inf if w is None or w < -LARGEST_LOG else float(w) for w in weights])
    return np.array([_log(weight) if weight else -inf for weight in weights])


def _log(weight: mpq) -> float:
    return log(int(weight.numerator)) - log(int(weight.denominator))


def resampled(logs: Floats, seed: int) -> Indices:
    """The positions of the draws that are kept."""
    uniforms = np.random.default_rng([seed, len(logs)]).random(len(logs))
    return np.flatnonzero(uniforms < np.exp(logs - logs.max()))


def unseen_share(kept: int) -> mpq:
    return mpq(_UNSEEN_DRAWS, kept + _UNSEEN_DRAWS)


def sample_mean(logs: Floats, tries: int, target: TargetLaw) -> MeanWeight:
    """`logs` are those of the positive weights, and the other tries have weight 0."""
    shares = np.exp(logs - logs.max())
    mean = float(shares.sum()) / tries
    variance = max(0.0, float(shares @ shares) / tries - mean**2)
    with precise():
        scaled = Enclosure.around(arb(mean) * arb(float(logs.max())).exp())
    return MeanWeight(scaled, target.count_to_estimate, (variance / tries) ** 0.5 / mean)


@precise()
def weighted_law(
    masses: Mapping[Returned, mpq], weighing: Weighing | None
) -> tuple[dict[Table, mpq], Value]:
    """Lower bounds on each table's share of the mean weight, and that mean.

    The bounds add up to 1, unless the weights are exponentials that have to be rounded.
    """
    weights = {mpq(each.weight or 0) for each in masses}
    top = max(weights)
    in_logs = weighing is Weighing.LOGS
    ends = {w: _exponential(w - top) if in_logs else (w, w) for w in weights}
    lows: dict[Table, mpq] = {}
    total = mpq(0)
    for (table, weight), mass in masses.items():
        low, high = ends[mpq(weight or 0)]
        lows[table] = lows.get(table, 0) + mass * low
        total += mass * high
    law = {table: low / total for table, low in lows.items()}
    if not in_logs:
        return law, total
    scale = ball(top).exp()
    return law, Enclosure.between(ball(sum(lows.values(), mpq(0))) * scale, ball(total) * scale)


def _exponential(x: mpq) -> tuple[mpq, mpq]:
    if not x:
        return mpq(1), mpq(1)
    low, high = Enclosure.around(ball(max(x, mpq(_NEGLIGIBLE_LOG))).exp()).rationals()
    return mpq(low if x > _NEGLIGIBLE_LOG else 0), mpq(high)
