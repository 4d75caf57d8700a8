"""Tails estimated from exact draws. Each draw is still compared with the observed table exactly."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.spaces.listing import Tables
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.arrays import Indices
from tablelaw.exact.enclosure import Enclosure, floor_of_middle, precise
from tablelaw.exact.numbers import counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import ARRAY_ENTRY, PYTHON_STEP
from tablelaw.truth.laws import as_tuples
from tablelaw.truth.sampling import Seed, iter_samples
from tablelaw.truth.statistics.chances import Chances
from tablelaw.truth.statistics.definitions import (
    Additive,
    Cell,
    ProductOfFactors,
    Statistic,
    cells_of,
)

CONFIDENCE = mpq(99, 100)

_FRACTION_BITS = 32
_CELL_PASSES, _CALL_STEPS = 20, 40
_REMEMBERED = 1 << 16
_WIDENING = mpq(1, 10**9)  # far more than the error of SciPy's quantiles


@dataclass(frozen=True)
class Draws:
    """How many exact draws had a smaller, an equal and a greater value than the observed one."""

    less: int
    equal: int
    greater: int

    @property
    def size(self) -> int:
        return self.less + self.equal + self.greater

    def hits(self) -> tuple[int, int, int, int]:
        return self.less, self.equal, self.greater, self.equal + self.greater

    def intervals(self) -> Chances:
        return Chances(*(_clopper_pearson(hits, self.size) for hits in self.hits()))


def draw_tails(
    statistic: Statistic, space: Space, law: str, observed: Table, size: int, seed: Seed
) -> Draws:
    cells, work = space.cells, f"comparing {counted(size, 'draw')}"
    counts = np.zeros(3, np.int64)
    if isinstance(statistic, Additive):
        require(work, seconds=ARRAY_ENTRY.seconds(size * cells * _CELL_PASSES))
        signs = _RoundedSums(statistic, space, observed).signs
    else:
        require(work, seconds=PYTHON_STEP.seconds(size * (_CALL_STEPS + cells)))
        value = statistic.value(observed)

        def signs(batch: Tables) -> Indices:
            return np.array([(v > value) - (v < value) for v in statistic.values(as_tuples(batch))])

    for batch in iter_samples(space, size, seed, law):
        counts += np.bincount(signs(batch) + 1, minlength=3)
    return Draws(*counts.tolist())


class _RoundedSums:
    """Terms in fixed point, each within 2 of the truth, settle all but the closest draws."""

    def __init__(self, statistic: Additive, space: Space, observed: Table) -> None:
        self._statistic, self._observed = statistic, observed
        self._cells = cells_of(space.margins)
        self._term = lru_cache(_REMEMBERED)(self._rounded_term)

    def _rounded_term(self, cell: Cell | None, count: int) -> int:
        if isinstance(self._statistic, ProductOfFactors):
            with precise(count.bit_length()):
                return floor_of_middle(self._statistic.log(count) * 2**_FRACTION_BITS)
        assert cell is not None
        (term,) = self._statistic.terms(cell, [count])
        return int((term.numerator << _FRACTION_BITS) // term.denominator)

    def signs(self, batch: Tables) -> Indices:
        gaps, is_product = (
            np.zeros(len(batch), np.int64),
            isinstance(self._statistic, ProductOfFactors),
        )
        for cell in self._cells:
            counts, which = np.unique(batch[:, cell.row, cell.column], return_inverse=True)
            place = None if is_product else cell  # a product has the same term in every cell
            own = self._term(place, self._observed[cell.row][cell.column])
            terms = [self._term(place, count) - own for count in counts.tolist()]
            in_words = max(map(abs, terms)) * len(self._cells) < 2**62
            gaps = gaps + np.array(terms, np.int64 if in_words else object)[which]
        signs: Indices = np.sign(gaps).astype(np.int64)
        close = np.flatnonzero(abs(gaps) <= 4 * len(self._cells))
        tables = batch[close]
        if is_product:  # nor does it matter which cell has which count
            tables = np.sort(tables.reshape(len(close), 1, len(self._cells)))
        listed = as_tuples(tables)
        exact = {table: self._statistic.compare(table, self._observed) for table in set(listed)}
        signs[close] = [exact[table] for table in listed]
        return signs


def _clopper_pearson(hits: int, size: int) -> Enclosure:
    from scipy.special import betainccinv, betaincinv

    tail = float((1 - CONFIDENCE) / 2)
    low = mpq(float(betaincinv(hits, size - hits + 1, tail))) if hits else mpq(0)
    high = mpq(float(betainccinv(hits + 1, size - hits, tail))) if hits < size else mpq(1)
    return Enclosure.between(low * (1 - _WIDENING), min(high * (1 + _WIDENING), mpq(1)))
