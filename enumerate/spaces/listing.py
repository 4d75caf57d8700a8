"""Tables in bulk, as arrays, in the order of `iter_tables`."""

import sys
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.counting.choice import plan_count
from tablelaw.enumerate.spaces.counting.sides import COMPILED_START_NS
from tablelaw.enumerate.spaces.margins import Lines, Table
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.enumerate.spaces.tables import first_table, tables_from
from tablelaw.exact.numbers import counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import seconds_for
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track

Tables = NDArray[Any]  # of shape (size, m, n)

WORD_CELLS_PER_SECOND = 5 * 10**8
LONG_CELLS_PER_SECOND = 3 * 10**6  # for entries beyond a machine word
_BATCH_CELLS = 1 << 18
_FEW_CELLS = 1 << 12  # up to this many are listed without loading numba
_STREAMED_CELLS = 1 << 19  # Python streams this many in less time than numba takes to load


def list_tables(
    rows: SpaceLike,
    cols: Lines | None = None,
    dtype: DTypeLike | None = None,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Tables:
    """Every table, as an array of shape (count, m, n) in lexicographic order.

    By default entries are int32 if the total is below 2¹⁵, so that a product of two cannot
    overflow, then int64, and Python integers beyond that.

    >>> list_tables([1, 2], [2, 1]).tolist()
    [[[0, 1], [2, 0]], [[1, 0], [1, 1]]]
    """
    space = as_space(rows, cols, bounds, zero_diagonal)
    space.require_tables()
    size, kind = count_tables(space), _checked_dtype(space, dtype)
    require_listing(space, size, bytes_each=table_bytes(space, kind))
    tables = np.empty((size, *space.shape), kind)
    cursor, step = _Cursor(first_table(space), space, tables.size <= _FEW_CELLS), batch_size(space)
    starts = range(0, size, step)
    for start in track(starts, "listing tables", len(starts)):
        cursor.fill(tables[start : start + step])
    return tables


def iter_batches(space: Space, start: Table | None = None) -> Iterator[Tables]:
    """The tables from `start` on, in arrays of bounded size. No long count comes first."""
    cursor = _Cursor(start or first_table(space), space, in_python=True)
    size, short = batch_size(space, _FEW_CELLS), _is_short(space)
    while True:
        batch = np.empty((size, *space.shape), table_dtype(space))
        if filled := cursor.fill(batch):
            yield batch[:filled]
        if filled < size:
            return
        if not short or "numba" in sys.modules:
            cursor.in_python, size = False, batch_size(space)


def _is_short(space: Space) -> bool:
    """Whether a quick count shows that the whole list is short."""
    quick = plan_count(space.rows, space.cols).nanoseconds < COMPILED_START_NS
    return quick and count_tables(space) < batch_size(space, _STREAMED_CELLS)


def table_dtype(space: Space) -> np.dtype[Any]:
    return np.dtype(np.int64 if space.total < 2**63 else object)


def table_bytes(space: Space, dtype: np.dtype[Any]) -> int:
    each = 40 + space.total.bit_length() // 7 if dtype.hasobject else dtype.itemsize
    return each * len(space.rows) * len(space.cols)


def batch_size(space: Space, cells: int = _BATCH_CELLS) -> int:
    return cells // max(1, len(space.rows) * len(space.cols)) + 1


def require_listing(
    space: Space, size: int, bytes_each: int = 0, nanoseconds_each: int = 0
) -> None:
    """Refuse to list `size` tables, and spend so much more on each, if that is over budget."""
    rate = LONG_CELLS_PER_SECOND if table_dtype(space).hasobject else WORD_CELLS_PER_SECOND
    nanoseconds = nanoseconds_each + len(space.rows) * len(space.cols) * 10**9 // rate
    seconds = seconds_for(size * nanoseconds, 10**9)
    require(f"listing {counted(size, 'table')}", size * bytes_each, seconds)


def _checked_dtype(space: Space, dtype: DTypeLike | None) -> np.dtype[Any]:
    if dtype is None:
        return np.dtype(np.int32) if space.total < 2**15 else table_dtype(space)
    kind: np.dtype[Any] = np.dtype(dtype)
    largest = min(max(space.rows, default=0), max(space.cols, default=0))
    if not kind.hasobject and (kind.kind not in "iu" or np.iinfo(kind).max < largest):
        raise InputError(f"the dtype {kind} cannot hold these tables' entries exactly")
    return kind.newbyteorder("=")


class _Cursor:
    """A place in the order of tables."""

    def __init__(self, table: Table, space: Space, in_python: bool) -> None:
        self.table: Table | None = table
        self.space = space
        self.in_python = in_python

    def fill(self, out: Tables) -> int:
        """Write the next tables to `out`, and say how many there were."""
        if self.table is None:
            return 0
        space = self.space
        if (
            self.in_python
            or space.is_bounded
            or space.margins.is_trivial
            or out.dtype.hasobject
            or space.total >= 2**63
        ):
            stream = tables_from(self.table, space)
            tables = list(islice(stream, len(out)))
            if out.size:
                out[: len(tables)] = np.array(tables, out.dtype)
            self.table = next(stream, None)
            return len(tables)

        from tablelaw.enumerate.spaces.listing_kernel import fill_tables

        # numba would mix uint64 with int64 as floats. Entries fit the signed type too.
        out = out.view(np.int64) if out.dtype == np.uint64 else out
        cells = np.array(self.table, out.dtype)
        filled, more = fill_tables(cells.ravel(), np.array(space.rows), out.reshape(len(out), -1))
        self.table = tuple(map(tuple, cells.tolist())) if more else None
        return int(filled)
