"""A statistic's terms in two forms: exact values, and machine integers ("keys") that add.

Keys order tables as the statistic does, except within a known `blur` of one another. Tables that
close to the observed one are compared by their exact values.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import gcd, lcm
from typing import cast

import numpy as np
from flint import arb
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.exact.enclosure import floor_of_middle, precise
from tablelaw.exact.numbers import Rational
from tablelaw.truth.statistics.cells import Cells
from tablelaw.truth.statistics.definitions import Additive, ProductOfFactors

Exacts = NDArray[np.int64 | np.object_]
Excesses = list[tuple[int, int]]  # a kind and an excess, for each cell

_KEY_BITS = 56  # of the terms' whole variation, which leaves room for tilts and sums
_LOG_BITS = 96
_MOST_SIGNED_FACTORS = 40  # beyond these, ties are too few to need a quick proof
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61)


@dataclass(frozen=True)
class Keys:
    """For each kind, the key of each excess. A table's key is the sum over its cells."""

    by_kind: list[Indices]
    blur: int  # two keys that differ by more are in the order of their values
    shows_ties: bool  # whether a key within `blur` of the observed one is surely a tie
    observed: int
    coarser: int  # bits, than the finest keys

    @property
    def lowest_tie(self) -> int:
        return self.observed - self.blur

    @property
    def highest_tie(self) -> int:
        return self.observed + self.blur


class Scale(ABC):
    """The terms of one statistic on one space, with one table singled out as observed."""

    combine: np.ufunc  # makes the exact value of a table from those of its cells
    in_words = False  # whether exact values fit int64
    bits: int  # of an exact value, about

    def __init__(self, cells: Cells, observed: Excesses) -> None:
        self.cells, self._observed = cells, observed

    @abstractmethod
    def _rounded(self, coarser: int) -> tuple[list[Indices], int, bool]: ...

    @abstractmethod
    def _exact(self, kind: int, excesses: list[int]) -> list[int]:
        """Exact values, for rising excesses."""

    @abstractmethod
    def values(self, exacts: list[int], observed_value: Rational) -> list[Rational]:
        """The statistic's own values, from tables' exact values on this scale."""

    def keys(self, coarser: int = 0) -> Keys:
        """The finest keys that fit, or ones with `coarser` fewer bits."""
        by_kind, blur, shows_ties = self._rounded(coarser)
        _tilt(self.cells, by_kind)
        return Keys(by_kind, blur, shows_ties, self._summed(by_kind), coarser)

    def exact(self, kind: int, excesses: Indices) -> Exacts:
        present = np.flatnonzero(np.bincount(excesses))
        table = np.zeros(present[-1] + 1, np.int64 if self.in_words else object)
        table[present] = self._exact(kind, present.tolist())
        return table[excesses]

    @cached_property
    def signatures(self) -> list[Keys]:
        """Sums that are all the same for two tables just if they tie. There may be none."""
        return []

    def _summed(self, by_kind: list[Indices]) -> int:
        return sum(int(by_kind[kind][excess]) for kind, excess in self._observed)

    def observed_exact(self) -> int:
        exacts = (self._exact(kind, [excess])[0] for kind, excess in self._observed)
        return cast(int, self.combine.reduce(np.fromiter(exacts, object)))


def scale_for(statistic: Additive, cells: Cells, observed: Excesses) -> Scale:
    if isinstance(statistic, ProductOfFactors):
        return _LogScale(cells, observed, statistic)
    return _RationalScale(cells, observed)


class _RationalScale(Scale):
    """Exact values are numerators over one denominator, and keys are their leading bits."""

    combine = np.add

    def __init__(self, cells: Cells, observed: Excesses) -> None:
        super().__init__(cells, observed)
        terms = [cast(list[Rational], kind.terms) for kind in cells.kinds]
        denominator = lcm(*{term.denominator for term in chain(*terms)})
        whole = [[int(term * denominator) for term in each] for each in terms]
        common = gcd(*chain(*whole)) or 1
        self._unit = mpq(common, denominator)
        self._numerators = [np.array(each, object) // common for each in whole]
        self.bits = _variation(cells, self._numerators).bit_length()
        self.in_words = self.bits < 63

    def _rounded(self, coarser: int) -> tuple[list[Indices], int, bool]:
        dropped = max(0, self.bits - _KEY_BITS) + coarser
        keys = [(each >> dropped).astype(np.int64) for each in self._numerators]
        return keys, len(self._observed) if dropped else 0, not dropped

    def _exact(self, kind: int, excesses: list[int]) -> list[int]:
        return list(self._numerators[kind][excesses])

    def values(self, exacts: list[int], observed_value: Rational) -> list[Rational]:
        constant = observed_value - self.observed_exact() * self._unit
        return [constant + exact * self._unit for exact in exacts]


class _LogScale(Scale):
    """Exact values are products, and keys are their logarithms in fixed point.

    Only the logarithms of primes are rounded, so that equal products get equal keys, and merge.
    """

    combine = np.multiply

    def __init__(self, cells: Cells, observed: Excesses, statistic: ProductOfFactors) -> None:
        super().__init__(cells, observed)
        self._statistic = statistic
        self._tops: dict[int, int] = {}
        for _, low, top, _ in cells.kinds:
            self._tops[low] = max(top, self._tops.get(low, 0))
        counts = {x for low, top in self._tops.items() for x in range(low, low + top + 1)}
        self._factors = {count: _factors(count) for count in counts}
        self._point = _LOG_BITS + max(counts).bit_length()  # bits after it, in fine logarithms
        with precise(self._point):
            self._logs = {
                factor: floor_of_middle(arb(factor).log() * 2**self._point)
                for factor in set(chain(*self._factors.values()))
            }
        self._fine = self._tables(self._logs)
        self._dropped = _variation(cells, self._fine).bit_length() - _KEY_BITS
        self._observed_exact = self.observed_exact()
        self.bits = self._observed_exact.bit_length()

    @cached_property
    def signatures(self) -> list[Keys]:
        """The exponents of the factors, as digits in a few words."""
        all_prime = max(self._logs, default=0) < _SMALL_PRIMES[-1] ** 2
        if not all_prime or len(self._logs) > _MOST_SIGNED_FACTORS:
            return []
        words: list[dict[int, int]] = [{}]
        span, total = 1, sum(self.cells.rows)
        for factor in self._logs:
            # No table's exponent is further from 0 than its total times the steepest chord.
            exponents = self._by_low(dict.fromkeys(self._logs, 0) | {factor: 1}).values()
            chords = (abs(e) * total // x for each in exponents for x, e in enumerate(each) if x)
            digits = 2 * max(chords, default=0) + 1
            if span * digits >= 2**62:
                words.append({})
                span = 1
            words[-1][factor], span = span, span * digits
        tables = (self._tables(dict.fromkeys(self._logs, 0) | places) for places in words)
        signed = ([table.astype(np.int64) for table in word] for word in tables)
        return [Keys(word, 0, True, self._summed(word), 0) for word in signed]

    def _by_low(self, logs: dict[int, int]) -> dict[int, list[int]]:
        of = {count: sum(map(logs.__getitem__, each)) for count, each in self._factors.items()}
        return {
            low: self._statistic.logs_from([of[x] for x in range(low, low + top + 1)], low)
            for low, top in self._tops.items()
        }

    def _tables(self, logs: dict[int, int]) -> list[NDArray[np.object_]]:
        by_low = {low: np.array(each, object) for low, each in self._by_low(logs).items()}
        return [by_low[low][: top + 1] for _, low, top, _ in self.cells.kinds]

    def _rounded(self, coarser: int) -> tuple[list[Indices], int, bool]:
        dropped = max(1, self._dropped + coarser)
        half = 1 << (dropped - 1)
        keys = self._tables({f: (log + half) >> dropped for f, log in self._logs.items()})
        # Each fine logarithm is off by under 2, and f(x) has under x log₂ x prime factors.
        largest = max(self._factors)
        fine_error = 8 * largest * largest.bit_length()
        errors = ((key << dropped) - fine for key, fine in zip(keys, self._fine, strict=True))
        spreads = [((max(error) - min(error) + fine_error) >> dropped) + 1 for error in errors]
        blur = sum(spreads[kind] for kind, _ in self._observed)
        # The logarithms of an integer A and of any other are over 1/(2A) apart.
        shows_ties = (4 * blur * self._observed_exact) << dropped < 2**self._point
        return [key.astype(np.int64) for key in keys], blur, shows_ties

    def _exact(self, kind: int, excesses: list[int]) -> list[int]:
        low = self.cells.kinds[kind].low
        return self._statistic.factors(low, [low + excess for excess in excesses])

    def values(self, exacts: list[int], observed_value: Rational) -> list[Rational]:
        constant = mpq(observed_value, self._observed_exact)
        return [constant * exact for exact in exacts]


def _factors(count: int) -> list[int]:
    """Its small prime factors, and what is left."""
    factors = []
    for prime in _SMALL_PRIMES:
        if prime * prime > count:
            break
        while count % prime == 0:
            factors.append(prime)
            count //= prime
    return [*factors, count] if count > 1 else factors


def _variation(cells: Cells, tables: list[NDArray[np.object_]]) -> int:
    """How far all the cells' terms rise and fall, together."""
    each = [int(np.abs(np.diff(table)).sum()) for table in tables]
    return sum(each[kind] for kind in chain(*cells.kind_at))


def _tilt(cells: Cells, keys: list[Indices]) -> None:
    """Take from each column's keys their slope at the expected counts.

    That moves all tables' keys alike. Afterwards a row that is filled with no regard to the columns
    does little better than one that respects them, so bounds that ignore the columns are close.
    """
    total = sum(cells.rows)
    for col, kinds in zip(cells.cols, zip(*cells.kind_at, strict=True), strict=True):
        slopes = {kind: np.diff(keys[kind]) for kind in set(kinds)}
        slope = (
            sum(
                row * _slope_at(slopes[kind], row * col / total)
                for row, kind in zip(cells.rows, kinds, strict=True)
            )
            / total
        )
        variation = sum(int(np.abs(slopes[kind]).sum()) for kind in kinds)
        steepest = 16 * variation // sum(len(keys[kind]) for kind in kinds)  # lest keys overflow
        tilt = max(-steepest, min(steepest, round(slope)))
        for kind in slopes:
            keys[kind] = keys[kind] - tilt * np.arange(len(keys[kind]))


def _slope_at(slopes: Indices, excess: float) -> float:
    if not len(slopes):
        return 0
    before, share = divmod(min(max(excess - 0.5, 0), len(slopes) - 1), 1)
    return float((1 - share) * slopes[int(before)] + share * slopes[int(before) + (share > 0)])
