"""Row and column sums, checked once, from whatever users hold them in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import SupportsInt, cast

from tablelaw.exact.numbers import json_integer, outcome_text
from tablelaw.runtime.errors import InputError

Table = tuple[tuple[int, ...], ...]
Lines = Iterable[object]  # as users hold margins or a table: lists, arrays, a DataFrame


@dataclass(frozen=True, repr=False)
class Margins:
    """Nonnegative row and column sums with equal totals. Anything else is an `InputError`."""

    rows: tuple[int, ...]
    cols: tuple[int, ...]

    def __post_init__(self) -> None:
        for name, label in (("rows", "row margin"), ("cols", "column margin")):
            if not _is_plain(side := getattr(self, name)):
                object.__setattr__(self, name, _counts(side, label))
        if sum(self.rows) != sum(self.cols):
            raise InputError(
                f"the row margins total {outcome_text(sum(self.rows))} "
                f"but the column margins total {outcome_text(sum(self.cols))}"
            )

    @classmethod
    def unchecked(cls, rows: tuple[int, ...], cols: tuple[int, ...]) -> "Margins":
        """For inner loops, and for steps of arithmetic that may pass below zero."""
        margins = object.__new__(cls)
        vars(margins).update(rows=rows, cols=cols)
        return margins

    @classmethod
    def of(cls, table: Table) -> "Margins":
        return cls(tuple(map(sum, table)), tuple(map(sum, zip(*table, strict=True))))

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.cols)

    @property
    def total(self) -> int:
        return sum(self.rows)

    @property
    def free_cells(self) -> int:
        """e = (m−1)(n−1), and 0 if a dimension is empty."""
        return max(0, len(self.rows) - 1) * max(0, len(self.cols) - 1)

    @property
    def is_trivial(self) -> bool:
        """Whether the paper's algorithm returns the only table at once."""
        return self.free_cells == 0 or self.total == 0

    def greedy_table(self) -> Table:
        """Give each cell, in row-major order, the smaller of what its row and column still need."""
        cols = list(self.cols)
        table = []
        for need in self.rows:
            row = []
            for j, col in enumerate(cols):
                row.append(min(need, col))
                need -= row[-1]
                cols[j] -= row[-1]
            table.append(tuple(row))
        return tuple(table)

    def to_json(self) -> dict[str, object]:
        return {
            "rows": list(map(json_integer, self.rows)),
            "cols": list(map(json_integer, self.cols)),
        }

    def __repr__(self) -> str:
        return f"({outcome_text(self.rows)});({outcome_text(self.cols)})"


def as_margins(rows: object, cols: object = None) -> Margins:
    """Margins from `(rows, cols)`, or from one argument: a `Margins` or an observed table.

    >>> as_margins([[1, 0], [2, 3]])
    (1,5);(3,3)
    """
    if cols is None:
        return rows if isinstance(rows, Margins) else Margins.of(as_table(rows))
    return Margins(_counts(rows, "row margin"), _counts(cols, "column margin"))


def as_table(table: object) -> Table:
    """A table of Python integers from nested lists, a NumPy array or a pandas DataFrame."""
    lines = as_lines(table, "a table of rows, or both the row and the column margins")
    return tuple(_counts(line, f"row {i}, column") for i, line in enumerate(lines, 1))


def as_lines(matrix: object, what: str) -> list[list[object]]:
    """The rows of a matrix, of equal length, with their entries not yet checked."""
    if hasattr(matrix, "columns") and hasattr(matrix, "index") and hasattr(matrix, "to_numpy"):
        for label in (*matrix.index, *matrix.columns):
            if str(label).strip().lower() in ("all", "sum", "total", "totals"):
                raise InputError(
                    f"the line labelled {label!r} looks like totals; drop or rename it"
                )
        matrix = matrix.to_numpy(dtype=object)
    lines = _listed(matrix, what)
    if not all(isinstance(line, Iterable) for line in lines):
        raise InputError(f"give {what}")
    rows = [_listed(line, f"row {i}") for i, line in enumerate(lines, 1)]
    if len(set(map(len, rows))) > 1:
        raise InputError("the table's rows differ in length")
    return rows


def as_count(value: object, place: str) -> int:
    """A nonnegative integer. `3.0` will do for 3, while a float can hold it exactly."""
    count = _whole(value)
    if count is None:
        raise InputError(f"{place} is {value!r}, which is not a whole number")
    if count < 0:
        raise InputError(f"{place} is {outcome_text(count)}, which is negative")
    if isinstance(value, float) and count > 2**53:
        raise InputError(f"{place} is the float {value!r}, which has lost digits; use an integer")
    return count


def _whole(value: object) -> int | None:
    if isinstance(value, bool) or not isinstance(value, SupportsInt):
        return None
    try:
        return int(value) if int(value) == value else None
    except (TypeError, ValueError, OverflowError):
        return None


def _is_plain(side: object) -> bool:
    return type(side) is tuple and set(map(type, side)) <= {int} and min(side, default=0) >= 0


def _counts(values: object, label: str) -> tuple[int, ...]:
    listed = tuple(_listed(values, f"each {label}"))
    if _is_plain(listed):
        return cast(tuple[int, ...], listed)
    return tuple(as_count(value, f"{label} {k}") for k, value in enumerate(listed, 1))


def _listed(values: object, what: str) -> list[object]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if isinstance(values, str | bytes | dict | set) or not isinstance(values, Iterable):
        raise InputError(f"expected a list that gives {what}, not {values!r}")
    return list(values)


def compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """Every way to write `total` as `parts` ≥ 1 nonnegative integers, in lexicographic order."""
    for bars in combinations(range(total + parts - 1), parts - 1):
        edges = (-1, *bars, total + parts - 1)
        yield tuple(edges[k + 1] - edges[k] - 1 for k in range(parts))


def all_margins(shape: tuple[int, int], total: int) -> Iterator[Margins]:
    """Every pair of margins with this shape and total, zeros and all orders included."""
    for rows, cols in product(compositions(total, shape[0]), compositions(total, shape[1])):
        yield Margins.unchecked(rows, cols)
