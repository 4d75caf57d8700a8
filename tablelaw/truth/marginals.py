"""Each cell's exact distribution, mean and variance, without listing the tables."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from gmpy2 import comb, mpq

from tablelaw.enumerate.spaces.margins import Margins, as_margins
from tablelaw.exact.numbers import Rational, brief, counted
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import seconds_for
from tablelaw.runtime.display import html_table, text_table
from tablelaw.truth.laws import UNIFORM, law_name
from tablelaw.truth.tails import Cell, UniformCell, support, uniform_cells

_VALUE_BYTES, _VALUES_PER_SECOND = 150, 10**6
_HEADER = ("row", "column", "values", "mean", "variance")

Grid = tuple[tuple[Rational, ...], ...]


class HypergeometricCell:
    """One cell's law: the overlap of random sets of r and of c things among N."""

    def __init__(self, cell: Cell, total: int) -> None:
        (r, c), self._cell, self._total = cell, cell, total
        self.support = support(cell, total)
        self._drawn = min(r, c, total - r, total - c)
        self.bits = self._drawn * (1 + (total // max(1, self._drawn)).bit_length())
        self.mean: Rational = mpq(r * c, total or 1)
        self.variance: Rational = mpq(
            r * c * (total - r) * (total - c), total**2 * (total - 1) or 1
        )

    def masses(self) -> tuple[list[int], int]:
        (r, c), total = self._cell, self._total
        masses = [comb(total - max(r, c) if r + c <= total else min(r, c), self._drawn)]
        for k in self.support[:-1]:
            masses.append(masses[-1] * ((r - k) * (c - k)) // ((k + 1) * (total - r - c + k + 1)))
        return masses, comb(total, self._drawn)


class CellMarginals:
    """`[i, j]` is the law of one cell, from 0. `means` and `variances` are tuples of rows.

    A law is written out only when asked for, so moments are there even for enormous margins.
    """

    def __init__(
        self, margins: Margins, law: str, cells: Mapping[Cell, UniformCell | HypergeometricCell]
    ) -> None:
        self.margins, self.law, self._cells = margins, law, cells
        self._laws: dict[Cell, tuple[list[int], int]] = {}

    @cached_property
    def means(self) -> Grid:
        return self._grid("mean")

    @cached_property
    def variances(self) -> Grid:
        return self._grid("variance")

    @cached_property
    def supports(self) -> tuple[tuple[range, ...], ...]:
        return self._grid("support")

    def _grid(self, name: str) -> Grid:
        rows, cols = self.margins.rows, self.margins.cols
        return tuple(tuple(getattr(self._cells[r, c], name) for c in cols) for r in rows)

    def __getitem__(self, place: tuple[int, int]) -> Law:
        i, j = place
        cell = self.margins.rows[i], self.margins.cols[j]
        if cell not in self._laws:
            self._require([cell])
            self._laws[cell] = self._cells[cell].masses()
        origin = Origin(f"cell [{i}, {j}] of the {self.law}", self.margins.rows, self.margins.cols)
        return Law(self._cells[cell].support, *self._laws[cell], origin)

    def require_all_laws(self) -> None:
        """Raise `OverBudget` unless every cell's law can be written out."""
        self._require([(r, c) for r in self.margins.rows for c in self.margins.cols])

    def _require(self, cells: list[Cell]) -> None:
        laws = [self._cells[cell] for cell in cells]
        sizes = [(law.support.stop - law.support.start, law.bits) for law in laws]
        require(
            f"writing out {counted(sum(n for n, _ in sizes), 'probability', 'probabilities')}",
            sum(n * (_VALUE_BYTES + bits // 8) for n, bits in sizes),
            seconds_for(sum(n * (1 + bits // 4096) for n, bits in sizes), _VALUES_PER_SECOND),
        )

    def heading(self) -> str:
        return f"cells under the {Origin(self.law, self.margins.rows, self.margins.cols)}"

    def _rows(self) -> list[tuple[str, ...]]:
        return [
            (
                str(i),
                str(j),
                f"{brief(law.support.start)} to {brief(law.support.stop - 1)}",
                brief(law.mean),
                brief(law.variance),
            )
            for i, r in enumerate(self.margins.rows)
            for j, law in enumerate(self._cells[r, c] for c in self.margins.cols)
        ]

    def __repr__(self) -> str:
        return f"{self.heading()}\n{text_table(_HEADER, self._rows())}"

    def _repr_html_(self) -> str:
        return html_table(self.heading(), _HEADER, self._rows())


def cell_marginals(rows: Any, cols: Any = None, law: str = UNIFORM) -> CellMarginals:
    """Every cell's exact law, mean and variance.

    >>> cells = cell_marginals([2, 2], [2, 2])
    >>> cells[0, 0][1], cells.means[0][0], cells.variances[0][0]
    (mpq(1,3), mpq(1,1), mpq(2,3))
    """
    margins, law = as_margins(rows, cols), law_name(law)
    if law == UNIFORM:
        return CellMarginals(margins, law, uniform_cells(margins))
    distinct, total = [(r, c) for r in set(margins.rows) for c in set(margins.cols)], margins.total
    return CellMarginals(margins, law, {cell: HypergeometricCell(cell, total) for cell in distinct})
