"""The masses of tables under a law, found by replaying a history in some kind of number.

A table's hypergeometric weight is Π h!/x! over its cells, where h is the most that an edge puts in
that cell. Weights are positive, and are only added and multiplied. So if each operation is off by a
factor within 1 ± u, a result that is k operations deep is off by one within (1 ± u)^k.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import gmpy2
import numpy as np
from flint import arb
from gmpy2 import mpfr, mpq, mpz
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.exact.enclosure import Ball, ball
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.cells import Cells
from tablelaw.truth.statistics.partial_sums import Merger
from tablelaw.truth.statistics.step import Step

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
            return np.fromiter(whole, self.dtype, len(whole))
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
        self._one = numbers.array(range(1, 2))
        self._edge_weights: dict[Step, Masses] = {}

    def replay(self, history: list[Merger]) -> Masses:
        """The weight of each entry of the last layer."""
        return deque(self.layers(history), maxlen=1)[0]

    def layers(self, history: list[Merger]) -> Iterator[Masses]:
        yield (masses := self._one)
        for merger in history:
            step, starts, parts = merger.step, merger.starts, []
            longest = int((starts[1:] - starts[:-1]).max())
            weights = None if self._uniform and step.bundles is None else self.of_edges(step)
            for first, end in ragged.blocks(starts):
                links = slice(starts[first], starts[end])
                terms = masses.take(merger.source[links])
                if weights is not None:
                    terms *= weights.take(merger.edge[links])
                parts.append(_sum_runs(terms, starts[first:end] - starts[first], longest))
            self.deepen(_sum_depth(longest) + 1)
            yield (masses := np.concatenate(parts))

    def of_edges(self, step: Step) -> Masses:
        if step not in self._edge_weights:
            self._edge_weights[step] = self._weigh_edges(step)
        return self._edge_weights[step]

    def _weigh_edges(self, step: Step) -> Masses:
        if self._uniform:
            return self._one * step.widths.astype(self.numbers.dtype)
        by_cell = [
            self._by_excess(k, *span) for k, span in zip(step.kinds, step.spans, strict=True)
        ]

        def product(excesses: Iterable[Indices]) -> Masses:
            cells = zip(by_cell, excesses, step.spans, strict=True)
            return reduce(np.multiply, (each.take(most - x) for each, x, (_, most) in cells))

        if step.bundles is not None:
            starts, parts, longest = ragged.offsets(step.bundles), [], int(step.bundles.max())
            for first, end in ragged.blocks(starts):
                terms = product(step.unbundled(slice(first, end)))
                parts.append(_sum_runs(terms, starts[first:end] - starts[first], longest))
            self.deepen(_sum_depth(longest))
            return np.concatenate(parts)
        if self.numbers.dtype is object and len(by_cell) > 1:  # worth doing once for equal edges
            which, firsts = ragged.numbered(ragged.codes(step.excesses))
            return product(each[firsts] for each in step.excesses).take(which)
        return product(step.excesses)

    def _by_excess(self, kind: int, least: int, most: int) -> Masses:
        """A cell's weight at the excesses most, most − 1, …, least."""
        column, low, _, _ = self._cells.kinds[kind]
        ratios = self.numbers.array(range(low + most + 1, low + least, -1))
        if self.numbers.bits:
            ratios /= self._tilts[column]
        ratios[0] = self._one[0]
        self.deepen(2 * len(ratios))
        return ratios.cumprod()

    def deepen(self, operations: int) -> None:
        self._depth += operations

    @cached_property
    def _tilts(self) -> list[int]:
        """A power of two near the counts in each column, which keeps floats in range."""
        typical = (max(1, col // len(self._cells.rows)) for col in self._cells.cols)
        return [1 << (count.bit_length() - 1) for count in typical]

    def running_sums(self, masses: Masses, begins: NDArray[np.bool_]) -> Masses:
        self.deepen(2 * len(masses).bit_length())
        return ragged.running_sums(masses, begins)

    def sums(self, terms: Masses, firsts: Indices) -> Masses:
        """Of the runs that begin at these places. Each term may be a few operations deep."""
        longest = int(np.diff(firsts, append=len(terms)).max())
        self.deepen(_sum_depth(longest) + 4)
        return _sum_runs(terms, firsts, longest)

    def dot(self, left: Masses, right: Masses) -> mpq:
        """Σ left·right, as computed."""
        if not len(left):
            return mpq(0)
        total = self.sums(left * right, np.zeros(1, np.int64))[0]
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


def _sum_runs(terms: Masses, firsts: Indices, longest: int) -> Masses:
    """The sum of each run. Long runs are added in stages, to keep the sums shallow."""
    while longest > _STAGED:
        is_cut = np.zeros(len(terms), bool)
        is_cut[:: _STAGED // 2] = is_cut[firsts] = True
        cuts, longest = np.flatnonzero(is_cut), _after_a_stage(longest)
        terms, firsts = np.add.reduceat(terms, cuts), np.searchsorted(cuts, firsts)
    return terms if len(terms) == len(firsts) else np.add.reduceat(terms, firsts)


def _after_a_stage(terms: int) -> int:
    return 2 * terms // _STAGED + 2


def _sum_depth(terms: int) -> int:
    return terms if terms <= _STAGED else _STAGED // 2 + _sum_depth(_after_a_stage(terms))
