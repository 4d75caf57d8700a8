"""The dense sampler's grid of bins over one block, and their weights W(v) = 2^(−E_v)."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from tablelaw.enumerate.paper.parameters import Parameters, insist
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.numbers import brief
from tablelaw.runtime.budget import require, roughly

Bin = tuple[int, ...]


class Bins:
    """Section 5's geometry for a block with e ≥ 1 free cells. Cells are flat, in row-major order.

    The table X(u) is `origin + u @ slopes`, and `scales` holds each cell's s.
    """

    def __init__(self, block: Margins, parameters: Parameters) -> None:
        self.block, self.dimension = block, block.free_cells
        self.B, self.A, self.allowance = parameters.B, parameters.A, parameters.allowance
        least = min(*block.rows, *block.cols)
        insist(
            1 <= self.B <= least,
            "1 ≤ B ≤ the least margin of every block",
            f"B = {brief(self.B)} and the block {block} has the margin {brief(least)}",
        )
        insist(
            parameters.q_bin >= (2 * self.dimension - 1).bit_length(),
            "2^q_bin ≥ 2e",
            f"q_bin = {parameters.q_bin} and the block has e = {self.dimension} free cells",
        )
        self.side = 4 * self.B
        self._last_row, self._last_col = (
            max(range(len(side)), key=lambda k: (side[k], k)) for side in (block.rows, block.cols)
        )
        cells = list(product(*map(range, block.shape)))
        self.free = [(i, j) for i, j in cells if i != self._last_row and j != self._last_col]
        self.scales = integers(min(block.rows[i], block.cols[j]) for i, j in cells)
        self.widths = [min(block.rows[i], block.cols[j]) // self.B for i, j in self.free]

    def table(self, free_values: Sequence[int]) -> Table:
        """The matrix with the block's margins and these free cells. Entries may be negative."""
        rows = [[0] * len(self.block.cols) for _ in self.block.rows]
        for (i, j), value in zip(self.free, free_values, strict=True):
            rows[i][j] = value
        for i, row in enumerate(rows):
            row[self._last_col] = self.block.rows[i] - sum(row)
        last = rows[self._last_row]
        for j, column in enumerate(list(zip(*rows, strict=True))):
            last[j] += self.block.cols[j] - sum(column)
        return tuple(map(tuple, rows))

    def locate(self, table: Table) -> tuple[Bin, tuple[int, ...]]:
        """The bin and the offsets that give `table`."""
        pairs = [divmod(table[i][j], w) for (i, j), w in zip(self.free, self.widths, strict=True)]
        return tuple(v for v, _ in pairs), tuple(offset for _, offset in pairs)

    def _flat(self, free_values: Sequence[int]) -> Integers:
        return integers(entry for row in self.table(free_values) for entry in row)

    @cached_property
    def origin(self) -> Integers:
        return self._flat([0] * self.dimension)

    @cached_property
    def directions(self) -> Integers:
        """How each cell changes with each free cell: −1, 0 or 1."""
        units = np.eye(self.dimension, dtype=int).tolist()
        return np.array([self._flat(unit) - self.origin for unit in units])

    @cached_property
    def slopes(self) -> Integers:
        return np.multiply(self.directions, integers(self.widths)[:, None], dtype=object)

    def strain(self, entries: Integers) -> tuple[Integers, Integers]:
        """A·(−T − allowance/B) for each cell, as numerators and denominators.

        A·p of (5.5) is the greatest of these, or 0 if that is greater.
        """
        return self.A * (-entries * self.B - self.allowance * self.scales), self.scales * self.B

    def exponents(self, corners: Sequence[Bin] | Integers) -> Integers:
        """E_v of (5.6) for each row v of `corners`."""
        numerators, denominators = self.strains_at(corners)
        return integers(np.maximum((numerators // denominators).max(axis=1), 0))

    def strains_at(self, corners: Sequence[Bin] | Integers) -> tuple[Integers, Integers]:
        """`strain` at each row of `corners`, in machine words if they leave room for a few sums."""
        at_zero, rises, denominators = self.linear_strain
        return at_zero + np.asarray(corners, at_zero.dtype) @ rises, denominators

    @cached_property
    def linear_strain(self) -> tuple[Integers, Integers, Integers]:
        """The numerators at bin 0, what each step on an axis adds to them, and the denominators."""
        at_zero, denominators = self.strain(self.origin)
        rises = self.strain(self.origin + self.slopes)[0] - at_zero
        greatest = (abs(at_zero) + denominators + self.side * (1 + abs(rises)).sum(axis=0)).max()
        kind = np.int64 if greatest < 2**60 else object
        return at_zero.astype(kind), rises.astype(kind), denominators.astype(kind)

    def exponent(self, corner: Bin) -> int:
        return int(self.exponents([corner])[0])

    def corners(self, side: int) -> list[Bin]:
        """The bins with every index below `side`, in lexicographic order."""
        count = side**self.dimension
        require(
            f"listing {roughly(count)} bins",
            memory=count * (300 * len(self.scales) + 100 * self.dimension),
        )
        return list(product(range(side), repeat=self.dimension))

    def greatest_exponent(self, least: Integers) -> int:
        """The most that E_v can be at a bin whose cells have at least these entries."""
        numerators, denominators = self.strain(least)
        return int(max(0, (numerators // denominators).max()))

    @property
    def least_entries_under_a_table(self) -> Integers:
        """A table's entry is nonnegative, and exceeds its bin's by at most what offsets add."""
        least: Integers = -(integers(self.widths) - 1) @ np.maximum(self.directions, 0)
        return least

    def tables_weigh_one(self) -> bool:
        """A sufficient test, without listing, that every bin which holds a table has W = 1."""
        return self.greatest_exponent(self.least_entries_under_a_table) == 0

    def __repr__(self) -> str:
        return f"Bins({self.block}: {brief(self.side)}^{self.dimension}, widths {self.widths})"
