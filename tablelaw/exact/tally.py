"""Gather the cases of one statement into a result. No cases, no pass."""

from collections.abc import Iterable
from enum import IntEnum
from math import inf, isfinite, isnan
from typing import NamedTuple

import numpy as np
from gmpy2 import log2, mpq

from tablelaw.exact.enclosure import Enclosure, Value, is_at_most, precise, show
from tablelaw.exact.result import Result, Verdict

_LONGEST_VALUE = 4096  # bits; a longer rational is reported by an enclosure, once it has decided


class _Standing(IntEnum):
    """The least is the one reported."""

    FALSE = 0
    UNKNOWN = 1
    TRUE = 2
    SILENT = 3  # true, against a bound that says nothing

    @classmethod
    def of(cls, truth: bool | np.bool_ | None) -> "_Standing":
        if truth is None:
            return cls.UNKNOWN
        if not isinstance(truth, bool | np.bool_):
            raise TypeError(f"{truth!r} is not True, False or None")
        return cls.TRUE if truth else cls.FALSE


# For each standing: the verdict, the words before the relation, and what is said outside.
_WORDING = {
    _Standing.FALSE: (Verdict.FAILS, "is not ", "false"),
    _Standing.UNKNOWN: (Verdict.UNDECIDED, "could not be shown ", "unknown"),
    _Standing.TRUE: (Verdict.HOLDS, "", "true"),
    _Standing.SILENT: (Verdict.VACUOUS, "", "true"),
}


class _Case(NamedTuple):
    standing: _Standing
    # These two only pick which of the cases of one standing to show.
    slack: float  # in doublings
    room: float  # bound − value, for where a ratio means nothing
    witness: object
    comparison: tuple[Value, str, Value] | None = None


class Tally:
    """Counts the cases, and keeps the worst one with its witness. Floats are refused."""

    def __init__(self, id: str) -> None:
        self.id, self.cases = id, 0
        self._worst: _Case | None = None

    def that(self, true: bool | np.bool_ | None, witness: object = None, cases: int = 1) -> None:
        """Record cases of a yes-or-no statement. None means that it could not be decided."""
        if not cases:
            return
        standing = _Standing.of(true)
        if self._worst is None or standing < self._worst.standing:
            self._keep(_Case(standing, inf, inf, witness))
        self.cases += cases

    def at_most(self, value: Value, bound: Value, witness: object = None, cases: int = 1) -> None:
        """Record value ≤ bound. With `cases=0` it is shown, but does not count as a test."""
        self._keep(_Case(*self._compare(value, bound, cases), witness, (value, "≤", bound)))

    def at_least(self, value: Value, bound: Value, witness: object = None, cases: int = 1) -> None:
        self._keep(_Case(*self._compare(bound, value, cases), witness, (value, "≥", bound)))

    def chance_at_most(self, value: Value, bound: Value, witness: object = None) -> None:
        """For a probability or a distance, of which a bound of 1 or more says nothing."""
        self.at_most(value, bound, witness, cases=0 if is_at_most(1, bound) else 1)

    def _compare(self, less: Value, more: Value, cases: int) -> tuple[_Standing, float, float]:
        standing = _Standing.of(is_at_most(less, more))
        self.cases += cases
        if standing is _Standing.TRUE and not cases:
            standing = _Standing.SILENT
        slack = _log2(more, upper=False) - _log2(less, upper=True)
        if standing is not _Standing.FALSE:
            return standing, inf if isnan(slack) else slack, inf
        return standing, -inf if isnan(slack) else slack, -apart(less, more)

    def _keep(self, case: _Case) -> None:
        if self._worst is None or case[:3] < self._worst[:3]:
            self._worst = case

    @property
    def is_true(self) -> bool:
        """Whether every case so far is true."""
        return self._worst is None or self._worst.standing >= _Standing.TRUE

    @property
    def has_failed(self) -> bool:
        return self._worst is not None and self._worst.standing is _Standing.FALSE

    def result(
        self,
        note: str = "",
        unmet: Iterable[str] = (),
        possible: int | None = None,
        idle: str = "no case arose",
    ) -> Result:
        """`unmet` names the conditions that the parameters miss; `idle` explains having no case."""
        worst, missed = self._worst, ", ".join(unmet)
        if possible is not None and possible <= self.cases:
            possible = None
        tried = [] if possible is None else [f"tried {show(self.cases)} of {show(possible)} cases"]
        if worst is None:
            return Result(self.id, Verdict.VACUOUS, 0, "; ".join([idle, *tried]), possible=possible)
        verdict, negation, truth = _WORDING[worst.standing]
        value = bound = None
        parts = []
        if worst.comparison:
            value, bound = _compact(worst.comparison[0]), _compact(worst.comparison[2])
            parts.append(f"{show(value)} {negation}{worst.comparison[1]} {show(bound)}")
        if note:
            parts.append(note)
        if missed:
            verdict = Verdict.OUTSIDE
            parts.append(f"needs {missed} ({truth} here)")
        elif verdict is Verdict.VACUOUS:
            parts.append("the bound says nothing here")
        return Result(
            self.id,
            verdict,
            self.cases,
            "; ".join([*parts, *tried]),
            value,
            bound,
            round(worst.slack, 3) if isfinite(worst.slack) else None,
            worst.witness if worst.comparison or not self.is_true else None,
            possible,
        )


def apart(first: Value, second: Value) -> float:
    """log₂ of the distance between two values, only for picking the worst of some failures."""
    with precise():
        distance = abs(Enclosure.around(first).high - Enclosure.around(second).high)
        return _log2(Enclosure.around(distance), upper=True)


def _log2(value: Value, upper: bool) -> float:
    if isinstance(value, Enclosure):
        return float(value.log2()[upper])
    return float(log2(mpq(value))) if value > 0 else -inf


def _compact(value: Value) -> Value:
    if isinstance(value, Enclosure):
        return value
    value = mpq(value)
    length = value.numerator.bit_length() + value.denominator.bit_length()
    return value if length <= _LONGEST_VALUE else Enclosure.around(value)
