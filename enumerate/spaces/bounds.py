"""Upper bounds on cells, as the user states them."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from math import inf
from numbers import Number, Real
from typing import cast

from tablelaw.enumerate.spaces.margins import Lines, as_count, as_lines
from tablelaw.exact.numbers import json_integer, outcome_text, parse_integer
from tablelaw.runtime.errors import InputError

BoundMatrix = tuple[tuple[int | None, ...], ...]  # None where a cell has no bound

_MOST_CELLS_SHOWN = 25


@dataclass(frozen=True)
class Bounds:
    """One bound on all cells, an empty diagonal, and a bound for each cell. The least applies.

    It is false as a condition if it bounds nothing.
    """

    max_cell: int | None = None
    zero_diagonal: bool = False
    cells: BoundMatrix | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.zero_diagonal, Hashable) or self.zero_diagonal not in {True, False}:
            raise InputError(f"zero_diagonal must be True or False, not {self.zero_diagonal!r}")
        object.__setattr__(self, "zero_diagonal", bool(self.zero_diagonal))
        object.__setattr__(self, "max_cell", _as_bound(self.max_cell, "the bound on cells"))
        if self.cells is not None:
            object.__setattr__(self, "cells", _as_matrix(self.cells))

    def __bool__(self) -> bool:
        return self.max_cell is not None or self.zero_diagonal or self.cells is not None

    def at(self, i: int, j: int) -> int | None:
        if self.zero_diagonal and i == j:
            return 0
        own = None if self.cells is None else self.cells[i][j]
        return _least(own, self.max_cell)

    def require_shape(self, m: int, n: int) -> None:
        if self.zero_diagonal and m != n:
            raise InputError(f"a zero diagonal needs square tables, and these are {m}×{n}")
        if self.cells is not None and [len(row) for row in self.cells] != [n] * m:
            shape = f"{len(self.cells)}×{max(map(len, self.cells), default=0)}"
            raise InputError(f"the bounds are {shape}, but the tables are {m}×{n}")

    def to_json(self) -> dict[str, object]:
        """A key for each kind of bound that is there."""
        saved: dict[str, object] = {}
        if self.max_cell is not None:
            saved["max_cell"] = json_integer(self.max_cell)
        if self.zero_diagonal:
            saved["zero_diagonal"] = True
        if self.cells is not None:
            saved["bounds"] = [[b and json_integer(b) for b in row] for row in self.cells]
        return saved

    @classmethod
    def from_json(cls, saved: Mapping[str, object]) -> "Bounds":
        def bound(entry: object) -> int | None:
            return _as_bound(parse_integer(entry) if isinstance(entry, str) else entry, "a bound")

        cells = None
        if "bounds" in saved:
            cells = tuple(tuple(map(bound, row)) for row in as_lines(saved["bounds"], "bounds"))
        return cls(bound(saved.get("max_cell")), saved.get("zero_diagonal") is True, cells)

    def __str__(self) -> str:
        """A phrase to follow "with"."""
        phrases = []
        if self.max_cell is not None:
            phrases.append(f"cells at most {outcome_text(self.max_cell)}")
        if self.zero_diagonal:
            phrases.append("a zero diagonal")
        if self.cells is not None and sum(map(len, self.cells)) > _MOST_CELLS_SHOWN:
            phrases.append("a matrix of bounds")
        elif self.cells is not None:
            shown = tuple(tuple("inf" if b is None else b for b in row) for row in self.cells)
            phrases.append(f"bounds {outcome_text(shown)}")
        return " and ".join(phrases) or "no bounds"


BoundsLike = Bounds | int | Lines | None


def as_bounds(bounds: object = None, zero_diagonal: bool = False) -> Bounds:
    """Bounds from one integer, or from a matrix in which `None` or `inf` means no bound."""
    if isinstance(bounds, Bounds):
        return replace(bounds, zero_diagonal=True) if Bounds(None, zero_diagonal) else bounds
    if bounds is None or isinstance(bounds, Number | str):
        return Bounds(_as_bound(bounds, "the bound on cells"), zero_diagonal)
    return Bounds(None, zero_diagonal, _as_matrix(bounds))


def _as_matrix(matrix: object) -> BoundMatrix:
    # A mask of allowed cells is a natural way to write 0-1 bounds.
    return tuple(
        tuple(
            int(b)
            if isinstance(b, int) and b >= 0
            else _as_bound(b, f"the bound in row {i}, column {j}")
            for j, b in enumerate(row, 1)
        )
        for i, row in enumerate(as_lines(matrix, "the bounds as one integer, or as rows"), 1)
    )


def _as_bound(value: object, place: str) -> int | None:
    if value is None or (isinstance(value, Real) and value == cast(Real, inf)):
        return None
    return as_count(value, place)


def _least(a: int | None, b: int | None) -> int | None:
    if a is None or b is None:
        return b if a is None else a
    return min(a, b)


NO_BOUNDS = Bounds()
