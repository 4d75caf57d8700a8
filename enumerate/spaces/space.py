"""A space of tables: margins, with optional bounds on the cells."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, product

from tablelaw.enumerate.spaces.bounds import NO_BOUNDS, Bounds, as_bounds
from tablelaw.enumerate.spaces.flow import Shortfall, find_table
from tablelaw.enumerate.spaces.margins import Lines, Margins, Table, as_margins, as_table
from tablelaw.exact.numbers import outcome_text
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.errors import InputError

_CELL_BYTES, _CELL_STEPS = 24, 8  # for the caps and the flow


@dataclass(frozen=True, repr=False)
class Space:
    """The tables with these margins whose cells keep to these bounds. There may be none."""

    margins: Margins
    bounds: Bounds = NO_BOUNDS

    def __post_init__(self) -> None:
        if not (isinstance(self.margins, Margins) and isinstance(self.bounds, Bounds)):
            raise InputError("a Space is made of Margins and Bounds; as_space takes plain lists")
        self.bounds.require_shape(*self.shape)

    @property
    def rows(self) -> tuple[int, ...]:
        return self.margins.rows

    @property
    def cols(self) -> tuple[int, ...]:
        return self.margins.cols

    @property
    def shape(self) -> tuple[int, int]:
        return self.margins.shape

    @property
    def cells(self) -> int:
        return len(self.rows) * len(self.cols)

    @property
    def total(self) -> int:
        return self.margins.total

    @cached_property
    def is_bounded(self) -> bool:
        """Whether some bound is below both of its cell's margins. If none is, none matters."""
        rows, cols, bounds = self.rows, self.cols, self.bounds
        if not bounds or not self.total:
            return False
        if bounds.max_cell is not None and bounds.max_cell < min(max(rows), max(cols)):
            return True
        if bounds.cells is None:
            return bounds.zero_diagonal and any(map(min, rows, cols))
        return any(
            cap < min(r, c)
            for r, caps in zip(rows, self.caps, strict=True)
            for c, cap in zip(cols, caps, strict=True)
        )

    @cached_property
    def caps(self) -> Table:
        """For each cell, the least of its bound and its two margins."""
        m, n = self.shape
        require(
            f"going through {m}×{n} bounds",
            m * n * _CELL_BYTES,
            PYTHON_STEP.seconds(m * n * _CELL_STEPS),
        )
        bounds, most = self.bounds, self.bounds.max_cell
        cols = self.cols if most is None else [min(col, most) for col in self.cols]
        caps = [[r if r < c else c for c in cols] for r in self.rows]
        for row, own in zip(caps, bounds.cells or (), strict=False):
            row[:] = [c if b is None or c < b else b for c, b in zip(row, own, strict=True)]
        if bounds.zero_diagonal:
            for i in range(m):
                caps[i][i] = 0
        return tuple(map(tuple, caps))

    @cached_property
    def common_cap(self) -> int | None:
        """K, if these are just the tables with cells at most K."""
        if not self.is_bounded:
            return None
        if self.bounds.cells is None:
            return None if self.bounds.zero_diagonal else self.bounds.max_cell
        most = max(map(max, self.caps))
        return most if Space(self.margins, Bounds(most)).caps == self.caps else None

    @cached_property
    def has_room(self) -> bool:
        """Whether there is a common cap K, and a real table lies strictly between 0 and K.

        That needs no flow. By Gale and Ryser, the k largest rows must total less than
        Σ min(c, kK) over the columns, for each k short of all.
        """
        (m, n), most = self.shape, self.common_cap
        if most is None or min(m, n) < 2 or min(self.rows + self.cols) == 0:
            return False
        cols = sorted(self.cols)
        below = [0, *accumulate(cols)]
        for k, need in enumerate(accumulate(sorted(self.rows, reverse=True)[:-1]), 1):
            short = bisect_right(cols, k * most)
            if need >= below[short] + (n - short) * k * most:
                return False
        return cols[-1] < m * most

    def transposed(self) -> "Space":
        cells = self.bounds.cells and tuple(zip(*self.bounds.cells, strict=True))
        return Space(Margins(self.cols, self.rows), replace(self.bounds, cells=cells))

    @cached_property
    def _flow(self) -> Table | Shortfall:
        if not self.is_bounded:
            return self.margins.greedy_table()
        return find_table(self.margins, self.caps)

    @property
    def is_empty(self) -> bool:
        return self.is_bounded and not self.has_room and isinstance(self._flow, Shortfall)

    def some_table(self) -> Table:
        """One of the tables. If there is none, an `InputError` says which margins cannot be met."""
        if not isinstance(self._flow, Shortfall):
            return self._flow
        # Of the two sides of the cut, the one with fewer lines is the easier to check by eye.
        turned = self.transposed()._flow
        side, short = "row", self._flow
        if isinstance(turned, Shortfall) and len(turned.rows) < len(short.rows):
            side, short = "column", turned
        numbers = ", ".join(str(line + 1) for line in short.rows)
        lines = f"{side} {numbers} needs" if len(short.rows) == 1 else f"{side}s {numbers} need"
        raise InputError(
            f"no table has these margins with {self.bounds}: {lines} {outcome_text(short.need)}, "
            f"but the bounds and the other margins leave room for {outcome_text(short.room)}"
        )

    def require_tables(self) -> None:
        """Raise `InputError` if the space is empty."""
        if self.is_empty:
            self.some_table()

    def broken_bound(self, table: Table) -> str | None:
        """Words that name the first cell above its bound, in a table of this shape, or None."""
        if not self.bounds:
            return None
        for i, j in product(*map(range, self.shape)):
            bound = self.bounds.at(i, j)
            if bound is not None and table[i][j] > bound:
                return (
                    f"row {i + 1}, column {j + 1} is {outcome_text(table[i][j])}, "
                    f"above its bound of {outcome_text(bound)}"
                )
        return None

    def lowered(self, i: int, j: int, amount: int, closed: bool = False) -> "Space":
        """The tables with at least `amount` in a cell (just that, if `closed`), less that."""
        rows, cols, caps = list(self.rows), list(self.cols), list(self.caps)
        rows[i] -= amount
        cols[j] -= amount
        caps[i] = (*caps[i][:j], 0 if closed else caps[i][j] - amount, *caps[i][j + 1 :])
        return Space(Margins(tuple(rows), tuple(cols)), Bounds(cells=tuple(caps)))

    def __contains__(self, table: object) -> bool:
        try:
            given = as_table(table)
        except InputError:
            return False
        return Margins.of(given) == self.margins and self.broken_bound(given) is None

    def to_json(self) -> dict[str, object]:
        return self.margins.to_json() | self.bounds.to_json()

    def __repr__(self) -> str:
        return f"{self.margins} with {self.bounds}" if self.bounds else repr(self.margins)


SpaceLike = Space | Margins | Lines  # or an observed table, or the rows with the columns to follow


def as_space(
    rows: object, cols: object = None, bounds: object = None, zero_diagonal: bool = False
) -> Space:
    """A space from `(rows, cols)`, or from one argument: a `Space`, `Margins` or observed table.

    `bounds` is one integer for all cells, or a matrix with `None` or `inf` for no bound.

    >>> as_space([1, 1, 1], [1, 1, 1], bounds=1, zero_diagonal=True)
    (1,1,1);(1,1,1) with cells at most 1 and a zero diagonal
    """
    limits = NO_BOUNDS
    if bounds is not None or zero_diagonal is not False:
        limits = as_bounds(bounds, zero_diagonal)
    if isinstance(rows, Space) and cols is None:
        if limits and rows.bounds and limits != rows.bounds:
            raise InputError("this space has its own bounds; pass its margins with the new ones")
        return Space(rows.margins, limits) if limits else rows
    if cols is not None or isinstance(rows, Margins):
        return Space(as_margins(rows, cols), limits)
    table = as_table(rows)
    space = Space(Margins.of(table), limits)
    if broken := space.broken_bound(table):
        raise InputError(f"in the observed table, {broken}")
    return space
