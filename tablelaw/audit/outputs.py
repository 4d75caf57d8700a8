"""What one call of an audited function comes to: a table, a defect, or None for a rejected try."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from math import inf
from typing import NamedTuple, cast

import numpy as np
from gmpy2 import mpq

from tablelaw.audit.plan import LARGEST_LOG, Weighing
from tablelaw.audit.target import TargetLaw
from tablelaw.enumerate.spaces.margins import Margins, Table, as_table
from tablelaw.exact.numbers import outcome_text
from tablelaw.explore.discrete import exact_value
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import describe_error

_Rows = tuple[tuple[Hashable, ...], ...]


class DefectKind(StrEnum):
    EXCEPTION = "exception"
    WRONG_MARGINS = "wrong margins"
    OUT_OF_BOUNDS = "out of bounds"
    EXCLUDED = "weight 0"
    NOT_A_TABLE = "not a table"
    ENDLESS = "endless"
    MISUSE = "misuse"  # no verdict on the law, but bad input


@dataclass(frozen=True)
class Defect:
    """An outcome that is no table of the space. Two are the same if they have one `cause`."""

    kind: DefectKind
    cause: Hashable
    detail: str = field(compare=False)
    # A TypeError or AttributeError: perhaps the function was handed the wrong kind of thing.
    is_mismatch: bool = field(default=False, compare=False)

    @classmethod
    def of(cls, kind: DefectKind, detail: str) -> "Defect":
        return cls(kind, detail, detail)

    @classmethod
    def raised(cls, error: BaseException) -> "Defect":
        """For an error caught just outside the function. Its message may hold random numbers."""
        if isinstance(error, SystemExit):
            return cls.of(DefectKind.MISUSE, f"the function exits, with {describe_error(error)}")
        inner = error.__traceback__ and error.__traceback__.tb_next
        cause = type(error).__name__, inner and inner.tb_lineno
        is_mismatch = isinstance(error, TypeError | AttributeError)
        return cls(DefectKind.EXCEPTION, cause, describe_error(error), is_mismatch)

    def starting_from(self, table: Table) -> "Defect":
        """The same defect, as that of a chain's step from `table`."""
        detail = f"from {outcome_text(table)}: {self.detail}"
        return Defect(self.kind, (table, self.cause), detail, self.is_mismatch)

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}"


class Returned(NamedTuple):
    """A table of the space, with its importance weight (or the logarithm) if it has one."""

    table: Table
    weight: mpq | None = None


CallOutcome = Returned | Defect | None

NEVER_ACCEPTS = Defect.of(DefectKind.ENDLESS, "every try returns None")


def raise_misuse(outcomes: Iterable[CallOutcome]) -> None:
    for outcome in outcomes:
        if isinstance(outcome, Defect) and outcome.kind is DefectKind.MISUSE:
            raise InputError(outcome.detail)


class OutputReader:
    """Sorts out outputs. With `takes_pairs`, one may be a table and its weight."""

    def __init__(
        self, target: TargetLaw, takes_pairs: bool = False, weighing: Weighing | None = None
    ) -> None:
        self._target, self._takes_pairs, self._weighing = target, takes_pairs, weighing
        self._known: dict[_Rows, Returned | Defect] = {}

    def read(self, output: object) -> CallOutcome:
        if output is None:
            return None
        if self._takes_pairs and (pair := _as_pair(output)):
            return self._weighted(*pair)
        if self._weighing:
            return Defect.of(DefectKind.MISUSE, "the sampler must return a table and its weight")
        return self._table(output)

    def _weighted(self, table: object, given: object) -> CallOutcome:
        in_logs = self._weighing is Weighing.LOGS
        if table is None or given == (-inf if in_logs else 0):
            return None  # a dead end, whose table need not be one
        hash(given)  # an ideal real leaves the path here
        try:
            weight = exact_value(given)
        except (TypeError, ValueError, OverflowError):
            return Defect.of(DefectKind.MISUSE, f"the sampler gives the weight {given}")
        if in_logs and weight > LARGEST_LOG:
            return Defect.of(DefectKind.MISUSE, "a weight is too large to be a logarithm")
        if in_logs and weight < -LARGEST_LOG:
            return None
        if weight < 0 and not in_logs:
            detail = "the sampler gives a negative weight; for logarithms, pass --log-weights"
            return Defect.of(DefectKind.MISUSE, detail)
        read = self._table(table)
        return Returned(read.table, weight) if isinstance(read, Returned) else read

    def _table(self, output: object) -> Returned | Defect:
        try:
            rows = _as_rows(output)
            known = self._known.get(rows)
        except TypeError:
            detail = f"the {type(output).__name__} that the function returned is no list of rows"
            return Defect.of(DefectKind.NOT_A_TABLE, detail)
        if known is None:
            known = self._known[rows] = self._checked(rows)
        return known

    def _checked(self, rows: _Rows) -> Returned | Defect:
        space = self._target.space
        table = cast(Table, rows)
        if not _is_plainly_right(table, space.margins):
            try:
                table = as_table([[_number(entry) for entry in row] for row in rows])
            except InputError as error:
                return Defect.of(DefectKind.NOT_A_TABLE, f"in {outcome_text(rows)}, {error}")
            if (margins := Margins.of(table)) != space.margins and (table or space.rows):
                return Defect.of(DefectKind.WRONG_MARGINS, f"{outcome_text(table)} has {margins}")
        if broken := space.broken_bound(table):
            return Defect.of(DefectKind.OUT_OF_BOUNDS, f"in {outcome_text(table)}, {broken}")
        if self._target.excludes(table):
            return Defect.of(DefectKind.EXCLUDED, f"the law never gives {outcome_text(table)}")
        return Returned(table)


def _as_pair(output: object) -> tuple[object, object] | None:
    if not isinstance(output, tuple | list) or len(output) != 2 or type(output[1]) is list:
        return None
    table, weight = output
    if isinstance(weight, np.ndarray) and not weight.ndim:
        weight = weight.item()
    is_number = hasattr(weight, "__float__") and not isinstance(weight, Iterable)
    could_be_table = table is None or isinstance(table, Iterable)
    return (table, weight) if is_number and could_be_table else None


def _as_rows(output: object) -> _Rows:
    if type(output) is not list:
        output = output.to_numpy() if hasattr(output, "to_numpy") else output
        output = output.toarray() if hasattr(output, "toarray") else output
        output = output.tolist() if hasattr(output, "tolist") else output
        if isinstance(output, dict | set | str):
            raise TypeError
    return tuple(map(tuple, cast(Iterable[Iterable[Hashable]], output)))


def _number(entry: object) -> object:
    return int(entry) if isinstance(entry, bool | np.bool_) else entry


def _is_plainly_right(table: Table, margins: Margins) -> bool:
    """A quick check for the usual output: Python integers, with the right sums."""
    cells = [entry for row in table for entry in row]
    if set(map(type, cells)) != {int} or len(cells) != len(margins.rows) * len(margins.cols):
        return False
    sums = tuple(map(sum, table)), tuple(map(sum, zip(*table, strict=False)))
    return min(cells) >= 0 and sums == (margins.rows, margins.cols)
