"""The bins of a block with one free cell, as runs of equal weight, however many bins there are.

Bin 0 holds a table and the penalty is convex, so E_v never falls as v grows.
"""

from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.exact.enclosure import Enclosure, Value

_DEEPEST = 256  # bins lighter than 2^(−_DEEPEST) are bounded together


class Run(NamedTuple):
    start: int
    stop: int
    exponent: int


class Layers:
    def __init__(self, bins: Bins) -> None:
        self.bins = bins
        at_zero, denominators = bins.strain(bins.origin)
        rises = bins.strain(bins.origin + bins.slopes[0])[0] - at_zero
        rising = [(a, r, d) for a, r, d in zip(at_zero, rises, denominators, strict=True) if r > 0]
        starts = [0] + [
            int(min([bins.side, *(-((a - level * d) // r) for a, r, d in rising)]))
            for level in range(1, _DEEPEST + 2)
        ]
        self.runs = [
            Run(starts[k], starts[k + 1], k)
            for k in np.flatnonzero(np.diff(np.array(starts, object))).tolist()
        ]
        self.unlisted = bins.side - starts[-1]
        # No layer past the first is longer than this.
        self._longest = max([0, *(-(-d // r) for _, r, d in rising)])

    def _weight_range(self) -> tuple[mpq, mpq]:
        listed = mpq(sum(mpq(stop - start, 1 << exponent) for start, stop, exponent in self.runs))
        return listed, listed + mpq(min(self.unlisted, 2 * self._longest), 2 << _DEEPEST)

    def total_weight(self) -> Value:
        """Z_B: exact, unless some bins are too light to list."""
        low, high = self._weight_range()
        return low if low == high else Enclosure.between(low, high)

    def least_cut_ratio(self) -> Value:
        """The least min(W, W′)/(weight of the lighter side) over all cuts.

        On a path, the least is at a cut between a prefix and the rest.
        """
        low, high = map(self._worst_prefix_cut, self._weight_range())
        if not self.unlisted:
            return 1 / low
        return Enclosure.between(1 / max(high, mpq(2 * self._longest)), 1 / low)

    def _worst_prefix_cut(self, total: mpq) -> mpq:
        worst = before = mpq(0)
        for start, stop, exponent in self.runs:
            weight = mpq(1, 1 << exponent)
            halfway = start + int((total / 2 - before) / weight)
            for near in (halfway, halfway + 1):
                prefix = before + (min(max(near, start), stop - 1) - start) * weight
                worst = max(worst, min(prefix, total - prefix) / weight)
            before += (stop - start) * weight
        return worst
