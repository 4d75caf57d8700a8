"""The statistics: what each is worth on a table, and how two tables are compared, exactly."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest
from math import prod
from typing import NamedTuple

import numpy as np
from flint import arb
from gmpy2 import comb, fac, mpq, mpz

from tablelaw.enumerate.spaces.margins import Margins, Table, as_table
from tablelaw.exact.enclosure import Ball, precise, surely_below
from tablelaw.exact.numbers import Rational, exact_number, outcome_text
from tablelaw.runtime.arguments import expect_one_of
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import product_seconds
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import blaming


class Cell(NamedTuple):
    """A cell's place, from 0, and its margins."""

    row: int
    column: int
    row_sum: int
    column_sum: int
    total: int

    @property
    def expected(self) -> mpq:
        """Its mean count under independence."""
        return mpq(self.row_sum * self.column_sum, self.total or 1)


def cells_of(margins: Margins) -> list[Cell]:
    total = margins.total
    return [
        Cell(i, j, r, c, total)
        for i, r in enumerate(margins.rows)
        for j, c in enumerate(margins.cols)
    ]


class Statistic(ABC):
    name: str

    @abstractmethod
    def value(self, table: Table) -> Rational: ...

    def values(self, tables: Iterable[Table]) -> list[Rational]:
        return list(map(self.value, tables))

    def compare(self, table: Table, other: Table) -> int:
        """−1, 0 or 1 as `table` has the smaller, the same or the greater value."""
        return _sign(self.value(table) - self.value(other))


@dataclass(frozen=True)
class TableFunction(Statistic):
    """A user's function of a whole table."""

    function: Callable[[Table], object]
    name: str

    def value(self, table: Table) -> Rational:
        return self.values([table])[0]

    def values(self, tables: Iterable[Table]) -> list[Rational]:
        found = []
        for table in tables:
            try:
                found.append(_exact(self.function(table), self.name))
            except (Exception, SystemExit):
                with blaming(f"{self.name} failed on {outcome_text(table)}"):
                    raise
        return found


class SumOfTerms(Statistic):
    """A statistic that is a constant plus a rational term for each cell."""

    @abstractmethod
    def terms(self, cell: Cell, counts: Iterable[int]) -> list[Rational]: ...

    def constant(self, margins: Margins) -> Rational:
        return 0

    def value(self, table: Table) -> Rational:
        margins = Margins.of(table)
        pairs = zip(cells_of(margins), chain.from_iterable(table), strict=True)
        terms = (self.terms(cell, [count])[0] for cell, count in pairs)
        return sum(terms, mpq(self.constant(margins)))


class ChiSquare(SumOfTerms):
    """Pearson's statistic, Σ N x²/(r c) − N. Cells with a zero margin count for nothing."""

    name = "chi2"

    def terms(self, cell: Cell, counts: Iterable[int]) -> list[Rational]:
        factor = 1 / cell.expected if cell.expected else 0
        return [factor * (count * count) for count in counts]

    def constant(self, margins: Margins) -> Rational:
        return -margins.total


@dataclass(frozen=True)
class AdditiveFunction(SumOfTerms):
    """A user's term for one cell, summed over the cells. Call it on a table for that sum."""

    term: Callable[[int, Cell], object]
    name: str

    def terms(self, cell: Cell, counts: Iterable[int]) -> list[Rational]:
        with blaming(f"{self.name} failed on the cell [{cell.row}, {cell.column}]"):
            return [_exact(self.term(count, cell), self.name) for count in counts]

    def __call__(self, table: object) -> Rational:
        return self.value(as_table(table))


def additive(term: Callable[[int, Cell], object]) -> AdditiveFunction:
    """The statistic Σ term(count, cell), whose tails are found without listing the tables.

    `cell` has `row`, `column`, `row_sum`, `column_sum`, `total` and `expected`. The term is an
    integer or a fraction.

    >>> trace = additive(lambda count, cell: count if cell.row == cell.column else 0)
    >>> trace([[3, 1], [1, 4]])
    mpq(7,1)
    """
    if not callable(term):
        raise InputError(f"additive takes a function of a count and a cell, not {term!r}")
    return AdditiveFunction(term, getattr(term, "__name__", "statistic"))


class ProductOfFactors(Statistic):
    """A statistic Π f(x), with one f for all cells. Its logarithm is a sum of convex terms."""

    @abstractmethod
    def log(self, count: int) -> Ball:
        """log f(count)."""

    @abstractmethod
    def ratio(self, tops: Iterable[int], bottoms: Iterable[int]) -> mpq:
        """Π f over `tops`, divided by Π f over `bottoms`."""

    @abstractmethod
    def factors(self, low: int, counts: Sequence[int]) -> list[int]:
        """Integers proportional to f at these rising counts, which are `low` or more."""

    @abstractmethod
    def logs_from(self, logs: Sequence[int], low: int) -> list[int]:
        """log f(x) − log f(low) for x = low, low + 1, …, given log x for the same x."""

    def value(self, table: Table) -> Rational:
        return self.ratio(chain.from_iterable(table), ())

    def compare(self, table: Table, other: Table) -> int:
        ours, theirs = (Counter(chain.from_iterable(each)) for each in (table, other))
        tops, bottoms = list((ours - theirs).elements()), list((theirs - ours).elements())
        with precise(2 * max(tops, default=0).bit_length()):
            gap = sum(map(self.log, tops), arb(0)) - sum(map(self.log, bottoms), arb(0))
        if surely_below(gap, 0) or surely_below(0, gap):
            return -1 if surely_below(gap, 0) else 1
        return _sign(self.ratio(tops, bottoms) - 1)


class Fisher(ProductOfFactors):
    """Π x!, which is inversely proportional to the table's hypergeometric probability."""

    name = "fisher"

    def log(self, count: int) -> Ball:
        return arb(count + 1).lgamma()

    def ratio(self, tops: Iterable[int], bottoms: Iterable[int]) -> mpq:
        # Factorials of like size cancel best.
        pairs = list(zip_longest(*(sorted(s, reverse=True) for s in (tops, bottoms)), fillvalue=0))
        require_long_product(sum(abs(a - b) * max(a, b).bit_length() for a, b in pairs))
        above = prod(_falling(a, b) for a, b in pairs if a > b)
        return mpq(above, prod(_falling(b, a) for a, b in pairs if a < b))

    def factors(self, low: int, counts: Sequence[int]) -> list[int]:
        found, factor = [], mpz(1)
        for before, count in zip([low, *counts], counts, strict=False):
            found.append(factor := mpz(factor * _falling(count, before)))
        return list(found)

    def logs_from(self, logs: Sequence[int], low: int) -> list[int]:
        return list(accumulate(logs[1:], initial=0))


class LikelihoodRatio(ProductOfFactors):
    """Π x^x, which orders tables as G² = 2 Σ x log(x/e) does."""

    name = "g"

    def log(self, count: int) -> Ball:
        return count * arb(count or 1).log()

    def ratio(self, tops: Iterable[int], bottoms: Iterable[int]) -> mpq:
        return mpq(prod(self.factors(0, list(tops))), prod(self.factors(0, list(bottoms))))

    def factors(self, low: int, counts: Sequence[int]) -> list[int]:
        require_long_product(sum(count * count.bit_length() for count in counts))
        return [mpz(count) ** count for count in counts]

    def logs_from(self, logs: Sequence[int], low: int) -> list[int]:
        return [count * log - low * logs[0] for count, log in enumerate(logs, low)]


CHI_SQUARE, FISHER, LIKELIHOOD_RATIO = ChiSquare(), Fisher(), LikelihoodRatio()
BUILT_IN: dict[str, Statistic] = {
    each.name: each for each in (CHI_SQUARE, FISHER, LIKELIHOOD_RATIO)
}

Additive = SumOfTerms | ProductOfFactors
StatisticLike = str | Statistic | Callable[[Table], object]


def as_statistic(statistic: StatisticLike) -> Statistic:
    if isinstance(statistic, Statistic):
        return statistic
    if callable(statistic):
        return TableFunction(statistic, getattr(statistic, "__name__", "statistic"))
    name = statistic.lower() if isinstance(statistic, str) else statistic
    expect_one_of(name, BUILT_IN, "statistic")
    return BUILT_IN[name]


def require_long_product(bits: int) -> None:
    """Refuse to multiply out an exact value of so many bits, if that is over budget."""
    seconds = product_seconds(bits.bit_length(), bits, bits)
    require("writing out the statistic's exact value", memory=bits, seconds=seconds)


def _falling(top: int, bottom: int) -> int:
    """top! / bottom!"""
    return comb(top, top - bottom) * fac(top - bottom)


def _sign(difference: Rational) -> int:
    return (difference > 0) - (difference < 0)


def _exact(value: object, name: str) -> Rational:
    try:
        return exact_number(bool(value) if isinstance(value, np.bool_) else value)
    except TypeError:
        raise InputError(
            f"{name} returned {value!r}, but ties can be decided only between integers "
            "or fractions; return a fractions.Fraction, or any such value in the same order"
        ) from None
