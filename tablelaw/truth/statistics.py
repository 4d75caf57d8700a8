"""The exact distribution of a statistic over all tables, and an observed table's tails."""

from collections.abc import Callable, Iterable
from functools import cached_property
from math import lcm
from numbers import Rational as RationalNumber
from typing import Any

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.listing import Tables, batch_size, iter_batches, require_listing
from tablelaw.enumerate.spaces.margins import Margins, Table, as_margins, as_table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.numbers import Rational, approximate, brief, counted
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import Cost
from tablelaw.runtime.display import html_table, text_table
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import UNIFORM, Weights, as_tuples, law_name

WORD_KEY_NS, LONG_KEY_NS = 120, 4000  # finding and sorting one table's value
_WORD_KEY_BYTES, _LONG_KEY_BYTES, _OUTCOME_BYTES = 64, 200, 250
_HEADER = ("", "probability", "exactly")

Tally = tuple[NDArray[Any], NDArray[Any]]  # keys, and the weight on each


class _ChiSquare:
    """Pearson's statistic, N (Σ a²/(r c) − 1), ordered by that sum over a common denominator."""

    name = "chi2"

    def __init__(self, margins: Margins) -> None:
        rows, cols = (lcm(*filter(None, side)) for side in (margins.rows, margins.cols))
        self._total, self._scale = margins.total, rows * cols
        self.most_keys = self._scale * min(margins.shape) + 1
        self.in_words = max(self.most_keys, margins.total**2) < 2**63
        factors = [r and c and self._scale // (r * c) for r in margins.rows for c in margins.cols]
        self._factors = np.array(factors, np.int64 if self.in_words else object)

    def keys(self, batch: Tables) -> Any:
        cells = batch.reshape(len(batch), len(self._factors)).astype(self._factors.dtype)
        return (cells * cells) @ self._factors

    def value(self, key: Any) -> Rational:
        return mpq(self._total * (key - self._scale), self._scale)


class _Function:
    """A user's function of a table, which is its own key."""

    most_keys, in_words = None, False

    def __init__(self, function: Callable[[Table], Any]) -> None:
        self._function, self.name = function, getattr(function, "__name__", "statistic")

    def keys(self, batch: Tables) -> Any:
        values = map(self._function, as_tuples(batch))
        return np.array([v if type(v) is int else self._exact(v) for v in values], object)

    def _exact(self, value: Any) -> Rational:
        if isinstance(value, np.bool_):
            return int(value)
        if not isinstance(value, RationalNumber):
            raise InputError(
                f"{self.name} returned {value!r}, but ties can be decided only between integers "
                "or fractions; return a fractions.Fraction, or any such value in the same order"
            )
        return mpq(int(value.numerator), int(value.denominator))

    def value(self, key: Any) -> Rational:
        return mpq(key)


class StatisticLaw:
    """A statistic's `distribution`, a `Law` on rationals in ascending order.

    With an observed table, `observed` is its value, and `p_less`, `p_equal` and `p_greater` are
    the probabilities of a smaller, an equal and a greater one. Otherwise all four are None.
    """

    def __init__(
        self,
        statistic: _ChiSquare | _Function,
        margins: Margins,
        law: str,
        weights: Weights,
        tally: Tally,
        observed_key: Any,
    ) -> None:
        self.name, self.margins, self.law = statistic.name, margins, law
        self._value, self._tally = statistic.value, tally
        self.tables, self.values = weights.tables, len(tally[0])
        self._denominator = weights.denominator()
        self.observed: Rational = None
        self.p_less: Rational = None
        self.p_equal: Rational = None
        self.p_greater: Rational = None
        if observed_key is not None:
            keys, masses = tally
            at = int(np.searchsorted(keys, observed_key))
            self.observed = statistic.value(observed_key)
            self.p_less = mpq(int(masses[:at].sum()), self._denominator)
            self.p_equal = mpq(int(masses[at]), self._denominator)
            self.p_greater = 1 - self.p_less - self.p_equal

    @cached_property
    def distribution(self) -> Law:
        require(f"writing out {counted(self.values, 'value')}", self.values * _OUTCOME_BYTES)
        keys, masses = (array.tolist() for array in self._tally)
        origin = Origin(f"{self.name} under the {self.law}", self.margins.rows, self.margins.cols)
        return Law(map(self._value, keys), masses, self._denominator, origin)

    def heading(self) -> str:
        origin = Origin(self.law, self.margins.rows, self.margins.cols)
        sizes = f"{counted(self.tables, 'table')}, {counted(self.values, 'value')}"
        return f"{self.name} under the {origin}: {sizes}, observed {brief(self.observed)}"

    def _rows(self) -> list[tuple[str, str, str]]:
        tails = {
            "less": self.p_less,
            "equal": self.p_equal,
            "greater": self.p_greater,
            "greater or equal": self.p_equal + self.p_greater,
        }
        return [
            (
                name,
                f"{approximate(p.numerator, p.denominator):.6g}",
                str(p) if p.denominator.bit_length() <= 100 else "(long)",
            )
            for name, p in tails.items()
        ]

    def __repr__(self) -> str:
        if self.observed is None:
            return repr(self.distribution)
        return f"{self.heading()}\n{text_table(_HEADER, self._rows())}"

    def _repr_html_(self) -> str:
        if self.observed is None:
            return self.distribution._repr_html_()
        return html_table(self.heading(), _HEADER, self._rows())


def statistic_law(
    statistic: str | Callable[[Table], Any], rows: Any, cols: Any = None, law: str = UNIFORM
) -> StatisticLaw:
    """The exact distribution of "chi2", or of a function, by going through every table.

    The function is given a tuple of rows, and returns an integer or a fraction. Pass an observed
    table in place of the margins to get its tail probabilities too.

    >>> statistic_law("chi2", [[2, 0], [0, 2]], law="hypergeometric").p_equal
    mpq(1,3)
    """
    observed = as_table(rows) if cols is None and not isinstance(rows, Margins) else None
    margins = as_margins(rows, cols) if observed is None else Margins.of(observed)
    law = law_name(law)
    if not callable(statistic) and str(statistic).lower() != _ChiSquare.name:
        raise InputError(f"the statistic must be chi2 or a function, not {statistic!r}")
    measure = _Function(statistic) if callable(statistic) else _ChiSquare(margins)
    weights = Weights(Space(margins), law)
    _require_tally(measure, margins, weights)

    key = None
    if observed is not None:
        key = measure.keys(np.array([observed], object).reshape(1, *margins.shape)).tolist()[0]
    batches = track(
        iter_batches(Space(margins)), "tables", weights.tables // batch_size(Space(margins)) + 2
    )
    tally = _tally((measure.keys(batch), weights.of(batch)) for batch in batches)
    if key is not None and key not in tally[0]:
        raise InputError(f"{measure.name} gave two different values for the observed table")
    return StatisticLaw(measure, margins, law, weights, tally, key)


def _require_tally(measure: _ChiSquare | _Function, margins: Margins, weights: Weights) -> None:
    nanoseconds = weights.each.seconds * 1e9 + WORD_KEY_NS
    if not measure.in_words:
        nanoseconds += LONG_KEY_NS + 60 * len(margins.rows) * len(margins.cols)
    require_listing(Space(margins), weights.tables, Cost(0, nanoseconds / 1e9))
    keys = min(weights.tables, measure.most_keys or weights.tables)
    each = (_WORD_KEY_BYTES if measure.in_words else _LONG_KEY_BYTES) + weights.each.memory
    require(f"tallying up to {counted(keys, 'value')}", memory=keys * each)


def _tally(parts: Iterable[Tally]) -> Tally:
    """The total weight on each distinct key, in order. Memory follows the distinct keys."""
    held: list[Tally] = []
    for part in parts:
        held.append(_merged([part]))
        if sum(len(keys) for keys, _ in held) > 3 * len(held[0][0]):
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: list[Tally]) -> Tally:
    keys, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable" if keys.dtype.hasobject else None)
    keys = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    return keys[starts], np.add.reduceat(weights[order], starts)
