"""The exact sampler of Theorem 6.4: the bounded one, and a rare correction."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.laws.law import Law
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.bounded import BoundedSampler


class ExactSampler:
    """`correction` gives the weights n_z over M·2^R. It is called only if the branch is taken."""

    def __init__(self, bounded: BoundedSampler, correction: Callable[[], Law]) -> None:
        self._bounded, self._correction = bounded, correction

    @cached_property
    def _cumulative(self) -> tuple[tuple[Table, ...], list[int]]:
        weights = self._correction()
        return weights.outcomes, list(accumulate(weights.numerators))

    def draw(self, bits: BitSource) -> Table:
        if self._bounded.layout.margins.is_trivial or bits.take(self._bounded.parameters.D):
            return self._bounded.draw(bits)
        tables, totals = self._cumulative
        return tables[bisect_right(totals, bits.below(totals[-1]))]
