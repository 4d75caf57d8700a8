"""The forms that one cell's law takes. Each knows its moments before it is written out."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise, repeat
from typing import Protocol

from gmpy2 import comb, mpq

from tablelaw.exact.numbers import Rational

Masses = tuple[list[int], int]  # numerators on the support, and their denominator


class CellLaw(Hashable, Protocol):
    support: range  # each of its values can occur
    bits: int  # about the length of the denominator
    mean: Rational
    variance: Rational

    def masses(self) -> Masses: ...


CellLaws = Callable[[int, int], CellLaw]  # by row and column


def plain_support(r: int, c: int, total: int) -> range:
    """The values that a cell with these margins can hold, without bounds."""
    return range(max(0, r + c - total), min(r, c) + 1)


class HypergeometricCell:
    """The overlap of random sets of r and of c things among N."""

    def __init__(self, r: int, c: int, total: int) -> None:
        self._sizes, self.support = (r, c, total), plain_support(r, c, total)
        self._drawn = min(r, c, total - r, total - c)
        self.bits = self._drawn * (1 + (total // max(1, self._drawn)).bit_length())
        self.mean: Rational = mpq(r * c, total or 1)
        self.variance: Rational = mpq(
            r * c * (total - r) * (total - c), total**2 * (total - 1) or 1
        )

    def masses(self) -> Masses:
        r, c, total = self._sizes
        masses: list[int] = [comb(total - max(r, c) if r + c <= total else min(r, c), self._drawn)]
        for k in self.support[:-1]:
            masses.append(masses[-1] * ((r - k) * (c - k)) // ((k + 1) * (total - r - c + k + 1)))
        return masses, comb(total, self._drawn)


@dataclass(frozen=True)
class Stretch:
    """A polynomial on the integers from `start` up to `stop`, known by its first values."""

    start: int
    stop: int
    first: list[int]

    def _differences(self) -> Iterator[int]:
        values = self.first
        while values:
            yield values[0]
            values = [b - a for a, b in pairwise(values)]

    def continued(self, places: range) -> list[int]:
        """The polynomial's values anywhere, by Newton's series."""
        terms = list(enumerate(self._differences()))
        return [sum(each * comb(k - self.start, d) for d, each in terms) for k in places]

    def values(self) -> list[int]:
        if len(self.first) == self.stop - self.start:
            return self.first
        values: Iterator[int] = repeat(0)
        for difference in reversed(list(self._differences())):
            values = accumulate(values, initial=difference)
        return list(islice(values, self.stop - self.start))

    def sums(self) -> tuple[int, int]:
        """Σ f(k) and Σ k f(k)."""
        length = self.stop - self.start
        if len(self.first) == length:
            return sum(self.first), sum(k * f for k, f in enumerate(self.first, self.start))
        plain = weighted = 0
        for d, difference in enumerate(self._differences()):
            plain += difference * comb(length, d + 1)
            weighted += difference * (d * comb(length, d + 1) + (d + 1) * comb(length, d + 2))
        return plain, weighted + self.start * plain


class TailCell:
    """From the whole mass, and the mass with at least k in the cell for each k above the least."""

    def __init__(self, least: int, whole: int, tails: list[Stretch]) -> None:
        self.support = range(least, tails[-1].stop if tails else least + 1)
        self._whole, self._tails, self.bits = whole, tails, whole.bit_length()
        sums = [stretch.sums() for stretch in tails]
        plain, weighted = sum(s for s, _ in sums), sum(s for _, s in sums)
        self.mean: Rational = least + mpq(plain, whole)
        square = least**2 + mpq(2 * weighted - plain, whole)
        self.variance: Rational = square - self.mean**2

    @classmethod
    def of_masses(cls, masses: dict[int, int]) -> "TailCell":
        values = [value for value, mass in masses.items() if mass]
        least, most = min(values), max(values)
        *tails, whole = accumulate(masses[value] for value in range(most, least - 1, -1))
        return cls(least, whole, [Stretch(least + 1, most + 1, tails[::-1])])

    def masses(self) -> Masses:
        tails = [self._whole, *(f for stretch in self._tails for f in stretch.values()), 0]
        return [a - b for a, b in pairwise(tails)], self._whole


class MovedCell:
    """The law of `base` plus `sign` times another cell."""

    def __init__(self, law: CellLaw, base: int, sign: int) -> None:
        self._law, self._sign, self.bits = law, sign, law.bits
        low, high = sorted(base + sign * end for end in (law.support[0], law.support[-1]))
        self.support = range(low, high + 1)
        self.mean: Rational = base + sign * law.mean
        self.variance: Rational = law.variance

    def masses(self) -> Masses:
        numerators, denominator = self._law.masses()
        return numerators[:: self._sign], denominator
