"""The masses of tables under a law, found by replaying a history in some kind of number.

A table's hypergeometric weight is Π h!/x! over its cells, where h is the most that an edge puts in
that cell. Weights are positive, and are only added and multiplied. So if each operation is off by a
factor within 1 ± u, a result that is k operations deep is off by one within (1 ± u)^k.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import gmpy2
import numpy as np
from flint import arb
from gmpy2 import mpfr, mpq, mpz
from numpy.typing import NDArray

from tablelaw.exact.enclosure import Ball, ball
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.cells import Cells
from tablelaw.truth.statistics.network import Step
from tablelaw.truth.statistics.partial_sums import Merger

Masses = NDArray[Any]  # of the one dtype that a `Numbers` names

HARDWARE_BITS = int(np.finfo(np.longdouble).nmant) + 1
_STAGED = 256  # the most terms that are added in one run


@dataclass(frozen=True)
class Numbers:
    """A kind of number: NumPy's `dtype`, and its precision in bits, or 0 if it is exact."""

    dtype: type
    bits: int = 0

    def array(self, whole: range) -> Masses:
        """These integers, each rounded once at most."""
        if self.dtype is not object:
            return np.array(whole, object).astype(self.dtype)
        return np.fromiter(map(mpfr if self.bits else mpz, whole), object, len(whole))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """A hardware float that leaves its range raises `FloatingPointError`."""
        with np.errstate(all="raise"), gmpy2.context(precision=self.bits or 53):
            yield


WORDS, LONG_INTEGERS = Numbers(np.int64), Numbers(object)
HARDWARE_FLOATS = Numbers(np.longdouble, HARDWARE_BITS)


class Weigher:
    """Weights on the edges of one network, and a count of how deep their sums have become."""

    def __init__(self, cells: Cells, steps: list[Step], uniform: bool, numbers: Numbers) -> None:
        self._cells, self._steps, self._uniform, self.numbers = cells, steps, uniform, numbers
        self._depth = 0

    def replay(self, history: list[Merger]) -> Masses:
        """The weight of each entry of the last layer."""
        masses = self.numbers.array(range(1, 2))
        for merger in history:
            parts, starts = [], merger.starts
            edge_weights = None if self._uniform else self._edge_weights(merger)
            for first, end in ragged.blocks(starts):
                links = slice(starts[first], starts[end])
                terms = masses.take(merger.source[links])
                if edge_weights is not None:
                    terms *= edge_weights[0].take(edge_weights[1][links])
                is_merging = len(terms) > end - first
                groups = starts[first:end] - starts[first]
                parts.append(sum_runs(terms, groups) if is_merging else terms)
            masses = np.concatenate(parts)
            self._depth += sum_depth(int(np.diff(starts).max())) + 1
        return masses

    def _edge_weights(self, merger: Merger) -> tuple[Masses, NDArray[Any]]:
        """The distinct weights of the step's edges, and which of them each link has."""
        step = merger.step
        filled = (
            [excesses.take(merger.edge) for excesses in step.excesses]
            if len(merger.edge) < len(step.source)
            else None
        )
        which, firsts = ragged.numbered(ragged.codes(filled or step.excesses))
        weights = self.numbers.array(range(1, 2))
        for k, excesses in enumerate(filled or step.excesses):
            least, most = step.spans[k]
            low = self._cells.kinds[step.kinds[k]].low
            ratios = self.numbers.array(range(low + most, low + least, -1))
            if self.numbers.bits:
                ratios = ratios / self._tilt(step.kinds[k])
            falling = np.cumprod(np.concatenate([self.numbers.array(range(1, 2)), ratios]))
            weights = weights * falling.take(most - excesses[firsts])
            self._depth += 3 * len(falling)
        return weights, which if filled else which.take(merger.edge)

    def _tilt(self, kind: int) -> int:
        """A power of two near the counts in the cell's column, which keeps floats in range."""
        return self._tilts[self._cells.kinds[kind].column]

    @cached_property
    def _tilts(self) -> list[int]:
        cells = self._cells
        return [1 << min(60, (col // len(cells.rows)).bit_length()) >> 1 or 1 for col in cells.cols]

    def running_sums(self, masses: Masses, begins: NDArray[np.bool_]) -> Masses:
        self._depth += 2 * len(masses).bit_length()
        return ragged.running_sums(masses, begins)

    def dot(self, left: Masses, right: Masses) -> mpq:
        """Σ left·right, as computed."""
        if not len(left):
            return mpq(0)
        self._depth += sum_depth(len(left)) + 1
        total = sum_runs(left * right, np.zeros(1, np.int64))[0]
        return mpq(*total.as_integer_ratio()) if self.numbers.bits else mpq(int(total))

    def error(self) -> Ball:
        """A ball that holds the true value of any result so far, divided by the computed one."""
        # (1 ± u)^±k is within 1 ± 2ku, for ku < 1/2; and u is 2^−bits.
        return arb(1, (self._depth, 1 - self.numbers.bits))

    def tilt(self) -> Ball:
        """By how much the weights of floats are below those of whole numbers."""
        factor = ball(1)
        if self.numbers.bits and not self._uniform:
            spare = [-col for col in self._cells.cols]
            for step in self._steps:
                for kind, (_, most) in zip(step.kinds, step.spans, strict=True):
                    spare[self._cells.kinds[kind].column] += most
            for tilt, power in zip(self._tilts, spare, strict=True):
                factor *= arb(tilt) ** power
        return factor


def sum_runs(terms: Masses, firsts: NDArray[np.int64]) -> Masses:
    """The sum of each run. Long runs are added in stages, to keep the sums shallow."""
    while np.diff(firsts, append=len(terms)).max() > _STAGED:
        is_cut = np.zeros(len(terms), bool)
        is_cut[:: _STAGED // 2] = is_cut[firsts] = True
        cuts = np.flatnonzero(is_cut)
        terms, firsts = np.add.reduceat(terms, cuts), np.searchsorted(cuts, firsts)
    return np.add.reduceat(terms, firsts)


def sum_depth(terms: int) -> int:
    return terms if terms <= _STAGED else _STAGED // 2 + sum_depth(2 * terms // _STAGED + 2)
