"""How U splits a table into small cells and one block, and what a state of the small cells is."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations, product
from operator import sub
from typing import NamedTuple

from tablelaw.enumerate.paper.parameters import insist
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.numbers import counted

Cell = tuple[int, int]

_NO_BLOCK = Margins((), ())


class Views(NamedTuple):
    """A state of the small chain: each small cell's row view x and column view q."""

    x: tuple[int, ...]
    q: tuple[int, ...]


@dataclass(frozen=True, repr=False)
class Layout:
    """Section 2, for one state at a time. Small cells are numbered in row-major order."""

    margins: Margins
    U: int
    L: int

    def __post_init__(self) -> None:
        insist(self.U >= 2, "U ≥ 2", f"U = {self.U}")

    @cached_property
    def block_lines(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The rows I and the columns J of the block; both empty if either is."""
        rows, cols = (
            tuple(k for k, margin in enumerate(side) if margin >= self.U)
            for side in (self.margins.rows, self.margins.cols)
        )
        return (rows, cols) if rows and cols else ((), ())

    @cached_property
    def large_cells(self) -> tuple[Cell, ...]:
        return tuple(product(self.block_lines[0], self.block_lines[1]))

    @cached_property
    def small_cells(self) -> tuple[Cell, ...]:
        height, width = self.margins.shape
        cells, large = product(range(height), range(width)), set(self.large_cells)
        return tuple(cell for cell in cells if cell not in large)

    @cached_property
    def number(self) -> dict[Cell, int]:
        return {cell: s for s, cell in enumerate(self.small_cells)}

    @property
    def block_shape(self) -> tuple[int, int]:
        return len(self.block_lines[0]), len(self.block_lines[1])

    @property
    def free_cells(self) -> int:
        """e, the number of free cells of the block."""
        return max(0, self.block_shape[0] - 1) * max(0, self.block_shape[1] - 1)

    @property
    def least_capacity(self) -> int:
        """The least legal C."""
        return max(2, self.margins.total + len(self.large_cells) * self.L + 1)

    @cached_property
    def start(self) -> Views:
        """X₀: the greedy table on the small cells."""
        greedy = self.margins.greedy_table()
        values = tuple(greedy[i][j] for i, j in self.small_cells)
        return Views(values, values)

    def residuals(self, state: Views) -> tuple[list[int], list[int]]:
        rows, cols = list(self.margins.rows), list(self.margins.cols)
        for (i, j), x, q in zip(self.small_cells, state.x, state.q, strict=True):
            rows[i] -= x
            cols[j] -= q
        return rows, cols

    def is_feasible(self, state: Views) -> bool:
        """Whether `state` is an in-box transversal or defect with a fiber."""
        if state.x != state.q and sorted(filter(None, map(sub, *state))) != [-1, 1]:
            return False
        values = (0, *state.x, *state.q)
        if min(values) < 0 or max(values) > self.U:
            return False
        for side, lines in zip(self.residuals(state), self.block_lines, strict=True):
            for line, residual in enumerate(side):
                if residual and (residual < 0 or line not in lines):
                    return False
        return True

    def residual_block(self, state: Views) -> Margins:
        """The margins that `state` leaves to the block, before padding."""
        rows, cols = self.residuals(state)
        in_rows, in_cols = self.block_lines
        return Margins.unchecked(tuple(rows[i] for i in in_rows), tuple(cols[j] for j in in_cols))

    def padded(self, block: Margins) -> Margins:
        height, width = block.shape
        return Margins(
            tuple(row + width * self.L for row in block.rows),
            tuple(col + height * self.L for col in block.cols),
        )

    def block(self, state: Views) -> Margins:
        """The margins of the fiber of `state`."""
        return self.padded(self.residual_block(state)) if self.large_cells else _NO_BLOCK

    def unpad(self, state: Views, completion: Table) -> Table | None:
        """The table that the pair gives if it succeeds, and None otherwise."""
        entries = [entry for row in completion for entry in row]
        if state.x != state.q or not all(entry >= self.L for entry in entries):
            return None
        cells = dict(zip(self.small_cells, state.x, strict=True))
        cells.update(zip(self.large_cells, (entry - self.L for entry in entries), strict=True))
        height, width = self.margins.shape
        return tuple(tuple(cells[i, j] for j in range(width)) for i in range(height))

    def receiver(self, negative: int, positive: int) -> Cell:
        """v of (2.3): the positive cell's row and the negative cell's column."""
        return self.small_cells[positive][0], self.small_cells[negative][1]

    def repair(self, defect: Views) -> Views:
        negative, positive = defect_cells(defect)
        values = _changed(defect.x, positive, -1)
        receiver = self.number.get(self.receiver(negative, positive))
        values = values if receiver is None else _changed(values, receiver, 1)
        return Views(values, values)

    def neighbours(self, state: Views) -> list[Views]:
        """The states that the paper joins to a feasible `state`, in lexicographic order."""
        return self._feasible({*self._exchanges(state), *self._repair_partners(state)} - {state})

    def exchanges(self, state: Views) -> list[Views]:
        """Those of its neighbours that are one unit exchange away."""
        return self._feasible(set(self._exchanges(state)) - {state})

    def _feasible(self, candidates: set[Views]) -> list[Views]:
        return sorted(filter(self.is_feasible, candidates))

    @cached_property
    def _shifts(self) -> list[tuple[int, int, list[tuple[bool, bool]]]]:
        """For cells `up` and `down`: which of x and y may go up at one and down at the other.

        A small line has no residual, so its sum must stay as it is. True stands for x.
        """
        in_rows, in_cols = self.block_lines
        shifts = []
        for (up, (i, j)), (down, (k, l)) in product(enumerate(self.small_cells), repeat=2):
            allowed = {
                (True, True): i == k or (i in in_rows and k in in_rows),
                (False, False): j == l or (j in in_cols and l in in_cols),
                (False, True): j in in_cols and k in in_rows,
                (True, False): i in in_rows and l in in_cols,
            }
            if sides := [pair for pair, possible in allowed.items() if possible]:
                shifts.append((up, down, sides))
        return shifts

    def _exchanges(self, state: Views) -> Iterator[Views]:
        shifts = self._shifts
        if state.x != state.q:
            # Any other exchange would leave two positive or two negative cells.
            negative, positive = defect_cells(state)
            shifts = [each for each in shifts if each[0] == negative or each[1] == positive]
        for up, down, sides in shifts:
            for raises_x, lowers_x in sides:
                x, q = state
                x, q = (_changed(x, up, 1), q) if raises_x else (x, _changed(q, up, -1))
                x, q = (_changed(x, down, -1), q) if lowers_x else (x, _changed(q, down, 1))
                if x[down] >= 0 and q[up] >= 0:
                    yield Views(x, q)

    def _repair_partners(self, state: Views) -> Iterator[Views]:
        if state.x != state.q:
            yield self.repair(state)
            return
        for negative, positive in permutations(range(len(self.small_cells)), 2):
            receiver = self.number.get(self.receiver(negative, positive))
            if receiver is None or state.x[receiver]:
                common = state.x if receiver is None else _changed(state.x, receiver, -1)
                yield Views(_changed(common, positive, 1), _changed(common, negative, 1))

    def describe(self) -> str:
        block = "a {}×{} block".format(*self.block_shape) if self.large_cells else "no block"
        return f"{counted(len(self.small_cells), 'small cell')} and {block}"

    def __repr__(self) -> str:
        return f"Layout({self.margins}: {self.describe()})"


def distinct_layouts(margins: Margins, L: int) -> list[Layout]:
    """One for each block that some U gives, with the least such U, in order of U."""
    layouts: dict[object, Layout] = {}
    for threshold in sorted({max(2, margin + 1) for margin in (0, *margins.rows, *margins.cols)}):
        layout = Layout(margins, threshold, L)
        layouts.setdefault(layout.block_lines, layout)
    return list(layouts.values())


def defect_cells(defect: Views) -> tuple[int, int]:
    """The negative cell s and the positive cell t."""
    gaps = [x - q for x, q in zip(defect.x, defect.q, strict=True)]
    return gaps.index(-1), gaps.index(1)


def _changed(values: tuple[int, ...], position: int, change: int) -> tuple[int, ...]:
    return (*values[:position], values[position] + change, *values[position + 1 :])
