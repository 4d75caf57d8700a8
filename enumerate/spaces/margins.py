"""Row and column sums, checked once, from whatever users hold them in."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from tablelaw.exact.numbers import json_integer, outcome_text
from tablelaw.runtime.errors import InputError

Table = tuple[tuple[int, ...], ...]


@dataclass(frozen=True, repr=False)
class Margins:
    """Nonnegative row and column sums with equal totals. `as_margins` checks users' input."""

    rows: tuple[int, ...]
    cols: tuple[int, ...]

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

    def to_json(self) -> dict[str, Any]:
        return {
            "rows": list(map(json_integer, self.rows)),
            "cols": list(map(json_integer, self.cols)),
        }

    def __repr__(self) -> str:
        return f"({outcome_text(self.rows)});({outcome_text(self.cols)})"


def as_margins(rows: Any, cols: Any = None) -> Margins:
    """Margins from `(rows, cols)`, or from one argument: a `Margins` or an observed table.

    >>> as_margins([[1, 0], [2, 3]])
    (1,5);(3,3)
    """
    if cols is None:
        return rows if isinstance(rows, Margins) else Margins.of(as_table(rows))
    margins = Margins(_counts(rows, "row margin"), _counts(cols, "column margin"))
    if margins.total != sum(margins.cols):
        raise InputError(
            f"the row margins total {outcome_text(margins.total)} "
            f"but the column margins total {outcome_text(sum(margins.cols))}"
        )
    return margins


def as_table(table: Any) -> Table:
    """A table of Python integers from nested lists, a NumPy array or a pandas DataFrame."""
    lines = table
    if hasattr(table, "columns"):
        for label in (*table.index, *table.columns):
            if str(label).strip().lower() in ("all", "sum", "total", "totals"):
                raise InputError(
                    f"the line labelled {label!r} looks like totals; drop or rename it"
                )
        lines = table.to_numpy(dtype=object)
    lines = _listed(lines, "a table")
    if not all(isinstance(line, Iterable) for line in lines):
        raise InputError("give a table of rows, or both the row and the column margins")
    rows = tuple(_counts(line, f"row {i}, column") for i, line in enumerate(lines, 1))
    if len(set(map(len, rows))) > 1:
        raise InputError("the table's rows differ in length")
    return rows


def as_count(value: Any, place: str) -> int:
    """A nonnegative integer. `3.0` will do for 3, while a float can hold it exactly."""
    try:
        whole = not isinstance(value, str | bytes | bool) and int(value) == value
    except (TypeError, ValueError, OverflowError):
        whole = False
    if not whole:
        raise InputError(f"{place} is {value!r}, which is not a whole number")
    if value < 0:
        raise InputError(f"{place} is {outcome_text(int(value))}, which is negative")
    if isinstance(value, float) and value > 2**53:
        raise InputError(f"{place} is the float {value!r}, which has lost digits; use an integer")
    return int(value)


def _counts(values: Any, label: str) -> tuple[int, ...]:
    listed = _listed(values, f"each {label}")
    return tuple(as_count(value, f"{label} {k}") for k, value in enumerate(listed, 1))


def _listed(values: Any, what: str) -> list[Any]:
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
        yield Margins(rows, cols)
