"""Find the shape and the margins of drawn tables, and the draws that do not have them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import Indices
from tablelaw.files.draw_shapes import counts_up
from tablelaw.runtime.errors import InputError

_TRIED_ON = 2000  # draws, when choosing among layouts
_BLOCK = 4096


@dataclass(frozen=True)
class Arranged:
    """Draws as a (size, m, n) array, with the positions of those that miss the margins."""

    tables: Indices
    margins: Margins
    misfits: Indices
    reading: str | None = None  # how each line was read, if that had to be found out


@dataclass(frozen=True)
class _Flattening:
    shape: tuple[int, int]
    by_column: bool
    indexed: bool  # whether each line starts with its own number

    def apply(self, flat: Indices) -> Indices:
        cells, (m, n) = flat[:, self.indexed :], self.shape
        return cells.reshape(-1, n, m).swapaxes(1, 2) if self.by_column else cells.reshape(-1, m, n)

    def __str__(self) -> str:
        order = "column by column" if self.by_column else "row by row"
        index = ", after an index" if self.indexed else ""
        return f"{self.shape[0]}×{self.shape[1]}, {order}{index}"


def arrange(
    draws: Indices, margins: Margins | None, shape: tuple[int, int] | None, order: str | None
) -> Arranged:
    """Tables from a (size, m, n) array, or from a (size, m·n) one of flattened tables."""
    if order not in (None, "row", "column"):
        raise InputError(f"the order must be row or column, not {order!r}")
    if margins and shape and tuple(shape) != margins.shape:
        raise InputError(f"the margins {margins} do not have the shape {shape[0]}×{shape[1]}")
    shape = margins.shape if margins else shape
    if draws.ndim == 3:
        if shape and draws.shape[1:] != tuple(shape):
            m, n = draws.shape[1:]
            raise InputError(f"the draws are {m}×{n} tables, not {shape[0]}×{shape[1]}")
        return _checked(draws, margins)
    # pandas writes 0,1,2,… as a header. It is one unless it has the draws' own total.
    is_count = len(draws) > 1 and draws.shape[1] > 2 and counts_up(draws[0])
    if is_count and draws[0].sum() != draws[1].sum():
        draws = draws[1:]
    layout = _best_layout(draws, margins, shape, order)
    arranged = _checked(layout.apply(draws), margins)
    if shape and not layout.indexed and layout.by_column == (order == "column"):
        return arranged
    return replace(arranged, reading=str(layout))


def row_keys(columns: Sequence[Indices]) -> Indices:
    """One integer for each position, equal at two positions exactly if all columns agree there."""
    keys, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        width = int(column.max()) - int(column.min()) + 1
        if span * width >= 2**62:
            keys, column = (np.unique(x, return_inverse=True)[1] for x in (keys, column))
            span, width = int(keys.max()) + 1, int(column.max()) + 1
        keys, span = keys * width + (column - column.min()), span * width
    return keys


def _layouts(
    flat: Indices, shape: tuple[int, int] | None, order: str | None
) -> Iterator[_Flattening]:
    for indexed in (False, True) if counts_up(flat[:, 0]) else (False,):
        cells = flat.shape[1] - indexed
        shapes = [(m, cells // m) for m in range(2, cells // 2 + 1) if cells % m == 0]
        # Without a shape, the other order would only find the same tables transposed.
        orders = (False, True) if shape and not order else (order == "column",)
        for m, n in [shape] if shape else shapes:
            if m * n == cells and min(m, n) > 0:
                yield from (_Flattening((m, n), by_column, indexed) for by_column in orders)


def _best_layout(
    flat: Indices, margins: Margins | None, shape: tuple[int, int] | None, order: str | None
) -> _Flattening:
    """The layout under which the most draws share their margins."""
    some = flat[:: max(1, len(flat) // _TRIED_ON)]
    misfits = {
        layout: len(_checked(layout.apply(some), margins).misfits)
        for layout in _layouts(flat, shape, order)
    }
    numbers = f"each draw has {flat.shape[1]} numbers"
    if shape and not misfits:
        raise InputError(f"{numbers}, but a {shape[0]}×{shape[1]} table has {shape[0] * shape[1]}")
    best = [layout for layout in misfits if misfits[layout] == min(misfits.values())]
    if shape:
        return best[0]
    if not best or 2 * misfits[best[0]] >= len(some):
        raise InputError(
            f"{numbers}, and no shape gives most draws the same margins; put one whole table on "
            "each line, and give --shape MxN, or --rows and --cols"
        )
    if len(best) > 1:
        shapes = " and ".join(f"{layout.shape[0]}x{layout.shape[1]}" for layout in best)
        raise InputError(f"the draws fit {shapes} alike; say which with --shape")
    return best[0]


def _checked(tables: Indices, margins: Margins | None) -> Arranged:
    """Check every draw against `margins`, or else against the commonest."""
    size, m, n = tables.shape
    cells = np.empty((m, n, size), np.int64)  # every later pass reads one cell at a time
    for start in range(0, size, _BLOCK):
        cells[:, :, start : start + _BLOCK] = tables[start : start + _BLOCK].transpose(1, 2, 0)
    sums = [*cells.sum(axis=1), *cells.sum(axis=0)]
    if margins is None:
        typical = 0
        if any((line != line[0]).any() for line in sums):
            _, firsts, counts = np.unique(row_keys(sums), return_index=True, return_counts=True)
            typical = firsts[counts == counts.max()].min()
        totals = tuple(int(line[typical]) for line in sums)
        margins = Margins(totals[:m], totals[m:])
    wrong = cells.min(axis=(0, 1)) < 0
    for line, wanted in zip(sums, margins.rows + margins.cols, strict=True):
        wrong |= line != wanted
    return Arranged(cells.transpose(2, 0, 1), margins, np.flatnonzero(wrong))
