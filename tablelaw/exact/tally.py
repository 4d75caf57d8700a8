"""Gather the cases of one statement into a result. No cases, no pass."""

from collections.abc import Iterable
from math import inf, isfinite
from typing import Any, NamedTuple

from gmpy2 import log2, mpq

from tablelaw.exact.enclosure import Enclosure, Value, at_most, show
from tablelaw.exact.result import Result, Verdict

_LONGEST_VALUE = 4096  # bits; a longer rational is reported by an enclosure, once it has decided


class _Case(NamedTuple):
    rank: tuple[int, float]  # the least is reported: false, then unknown, then the tightest true
    witness: Any
    value: Value = None
    relation: str = ""
    bound: Value = None


_RANKS = {False: 0, None: 1, True: 2}
_SILENT = 3


class Tally:
    """Counts the cases, and keeps the worst one with its witness."""

    def __init__(self, id: str) -> None:
        self.id, self.cases = id, 0
        self._worst: _Case | None = None

    def that(self, true: bool | None, witness: Any = None, cases: int = 1) -> None:
        """Record cases of a yes-or-no statement. None means that it could not be decided."""
        if cases:
            self.cases += cases
            self._keep(_Case((_RANKS[true if true is None else bool(true)], inf), witness))

    def at_most(self, value: Value, bound: Value, witness: Any = None, cases: int = 1) -> None:
        """Record value ≤ bound. With `cases=0` it is shown, but does not count as a test."""
        self._compare(value, bound, cases, _Case((0, 0), witness, value, "≤", bound))

    def at_least(self, value: Value, bound: Value, witness: Any = None, cases: int = 1) -> None:
        self._compare(bound, value, cases, _Case((0, 0), witness, value, "≥", bound))

    def chance_at_most(self, value: Value, bound: Value, witness: Any = None) -> None:
        """For a probability or a distance, of which a bound of 1 or more says nothing."""
        self.at_most(value, bound, witness, cases=0 if at_most(1, bound) else 1)

    def _compare(self, less: Value, more: Value, cases: int, case: _Case) -> None:
        self.cases += cases
        rank = _RANKS[at_most(less, more)]
        rank = _SILENT if rank == _RANKS[True] and not cases else rank
        slack = _log2(more, upper=False) - _log2(less, upper=True)
        self._keep(case._replace(rank=(rank, slack if slack == slack else inf)))

    def _keep(self, case: _Case) -> None:
        if self._worst is None or case.rank < self._worst.rank:
            self._worst = case

    @property
    def is_true(self) -> bool:
        """Whether every case so far is true."""
        return self._worst is None or self._worst.rank[0] >= _RANKS[True]

    def result(
        self,
        note: str = "",
        unmet: Iterable[str] = (),
        possible: int | None = None,
        idle: str = "no case arose",
    ) -> Result:
        """`unmet` names the conditions that the parameters miss; `idle` explains having no case."""
        worst, missed = self._worst, ", ".join(unmet)
        if worst is None:
            return Result(self.id, Verdict.VACUOUS, 0, idle)
        rank, slack = worst.rank
        value, bound = _compact(worst.value), _compact(worst.bound)
        words = ("is not ", "could not be shown ", "", "")[rank]
        parts = [f"{show(value)} {words}{worst.relation} {show(bound)}"] if worst.relation else []
        parts += [note] if note else []
        if missed:
            verdict = Verdict.OUTSIDE
            parts.append(f"needs {missed} ({('false', 'unknown', 'true', 'true')[rank]} here)")
        else:
            verdict = (Verdict.FAILS, Verdict.UNDECIDED, Verdict.HOLDS, Verdict.VACUOUS)[rank]
            parts += ["the bound says nothing here"] * (verdict is Verdict.VACUOUS)
        if possible is not None and possible > self.cases:
            parts.append(f"tried {show(self.cases)} of {show(possible)} cases")
        else:
            possible = None
        return Result(
            self.id,
            verdict,
            self.cases,
            "; ".join(parts),
            value,
            bound,
            round(slack, 3) if isfinite(slack) else None,
            worst.witness if worst.relation or rank < _RANKS[True] else None,
            possible,
        )


def _log2(value: Value, upper: bool) -> float:
    """Only to pick which true case to show."""
    if isinstance(value, Enclosure):
        return float(value.log2()[upper])
    return float(log2(mpq(value))) if value > 0 else -inf


def _compact(value: Value) -> Value:
    if value is None or isinstance(value, Enclosure):
        return value
    value = mpq(value)
    length = value.numerator.bit_length() + value.denominator.bit_length()
    return value if length <= _LONGEST_VALUE else Enclosure.around(value)
