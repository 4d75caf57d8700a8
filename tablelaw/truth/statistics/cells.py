"""The cells of a space, arranged for a search, with interchangeable ones of one kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.truth.statistics.definitions import Additive, Cell, SumOfTerms

_TERM_BYTES, _TERM_STEPS = 300, 30  # for one count of one cell
_LONG_CELL = 30
_CELL_STEPS = 3000  # the least that a search spends on a cell


class Kind(NamedTuple):
    """Cells of one column that hold `low` plus an excess of 0 to `top`, with the same terms."""

    column: int
    low: int
    top: int
    terms: Sequence[object]  # less the first; for a product, the counts stand in for them


@dataclass(frozen=True)
class Cells:
    """A space with no more rows than columns, less what every table holds in each cell.

    Lines that leave no choice are dropped. `kind_at[i][j]` is a place in `kinds`.
    """

    rows: list[int]
    cols: list[int]
    kinds: list[Kind]
    kind_at: list[list[int]]
    origins: list[list[Cell]]  # where each cell is in the user's table

    def excesses(self, table: Table) -> list[tuple[int, int]]:
        """The kind and the excess of each cell of one of the space's tables."""
        return [
            (kind, table[cell.row][cell.column] - self.kinds[kind].low)
            for kinds, cells in zip(self.kind_at, self.origins, strict=True)
            for kind, cell in zip(kinds, cells, strict=True)
        ]


def arrange_cells(space: Space, statistic: Additive) -> Cells:
    (m, n), total = space.shape, space.total
    require(f"going through {m}×{n} cells", seconds=PYTHON_STEP.seconds(m * n * _CELL_STEPS))
    lows = [[max(0, r + c - total) for c in space.cols] for r in space.rows]
    rows = [r - sum(line) for r, line in zip(space.rows, lows, strict=True)]
    cols = [c - sum(line) for c, *line in zip(space.cols, *lows, strict=True)]
    tops = [
        [min(space.caps[i][j] - lows[i][j], rows[i], cols[j]) for j in range(n)] for i in range(m)
    ]
    terms = sum(map(sum, tops))
    require(
        "tabulating the statistic", terms * _TERM_BYTES, PYTHON_STEP.seconds(terms * _TERM_STEPS)
    )

    def cell(i: int, j: int) -> Cell:
        return Cell(i, j, space.rows[i], space.cols[j], total)

    down, across = _by_size(rows), _by_size(cols)
    if _suits_as_rows(rows) <= _suits_as_rows(cols):
        across = across[::-1]
        origins = [[cell(i, j) for j in across] for i in down]
        rows, cols = [rows[i] for i in down], [cols[j] for j in across]
    else:
        down = down[::-1]
        origins = [[cell(i, j) for i in down] for j in across]
        rows, cols = [cols[j] for j in across], [rows[i] for i in down]

    # In three long columns, unequal rows are better kept apart. Few of their partial margins would
    # merge, and where none do, the network's last step bundles nearly all its edges.
    is_three_wide = len(cols) == 3 and sum(cols) > _LONG_CELL * 3 * len(rows)
    kinds: list[Kind] = []
    kind_at = [[0] * len(cols) for _ in rows]
    for j, col in enumerate(cols):
        first = len(kinds)
        for i in reversed(range(len(rows))):  # the longest tables of terms come first
            at = origins[i][j]
            own = _kind(statistic, at, j, lows[at.row][at.column], tops[at.row][at.column])
            is_capped = own.top < min(rows[i], col)
            if is_three_wide and i + 1 < len(rows) and rows[i] != rows[i + 1]:
                first = len(kinds)
            like = (k for k in range(first, len(kinds)) if _extends(kinds[k], own, is_capped))
            kind_at[i][j] = next(like, len(kinds))
            if kind_at[i][j] == len(kinds):
                kinds.append(own)
    return Cells(rows, cols, kinds, kind_at, origins)


def _by_size(margins: list[int]) -> list[int]:
    return sorted((k for k, size in enumerate(margins) if size), key=margins.__getitem__)


def _suits_as_rows(margins: list[int]) -> tuple[int, int]:
    """Less is better. Fewer rows make fewer partial margins, and more even ones merge more."""
    sizes = list(filter(None, margins))
    return len(sizes), -prod(sizes)


def _kind(statistic: Additive, cell: Cell, column: int, low: int, top: int) -> Kind:
    counts = range(low, low + top + 1)
    if not isinstance(statistic, SumOfTerms):
        return Kind(column, low, top, counts)
    terms = statistic.terms(cell, counts)
    return Kind(column, low, top, [term - terms[0] for term in terms])


def _extends(kind: Kind, own: Kind, is_capped: bool) -> bool:
    """Whether `kind` can stand for `own`. It may go higher, unless a bound is what stops `own`."""
    if kind.low != own.low or (is_capped and kind.top != own.top):
        return False
    return kind.terms[: own.top + 1] == own.terms
