"""Tables in bulk, as arrays, in the order of `iter_tables`."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from tablelaw.enumerate.spaces.bounded_steps import fill_bounded
from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting.choice import count_cost, count_tables
from tablelaw.enumerate.spaces.counting.sides import count_floor
from tablelaw.enumerate.spaces.margins import Lines, Table
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.enumerate.spaces.tables import first_table, folded, tables_from
from tablelaw.exact.numbers import counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.compiled import compiled
from tablelaw.runtime.costs import COMPILED_STEP, NEVER, PYTHON_STEP, Cost
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.methods import COMPILED_CALL_SECONDS
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import spares_compiler

Entry = np.integer  # beyond a word, entries are Python integers in an array of objects
Tables = NDArray[Entry]  # of shape (size, m, n)

_BATCH_CELLS = 1 << 18
_FEW_CELLS = 1 << 10  # a stream begins with so many, since its reader may want no more
_CELL_STEPS = 2  # for one cell, compiled or in Python
_SEARCH_STEPS = 10  # times as many within bounds
_HOPELESS_DIGITS = 30
_NO_COST = Cost()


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
    size, kind = count_for_listing(space), checked_dtype(space, dtype)
    require_listing(space, size, Cost(table_bytes(space, kind)))
    tables = np.empty((size, *space.shape), kind)
    cursor, step = _Cursor(first_table(space), space), batch_size(space)
    in_python = spares_compiler(size * _seconds_each(space, in_python=True))
    starts = range(0, size, step)
    for start in track(starts, "listing tables", len(starts)):
        cursor.fill(tables[start : start + step], in_python)
    return tables


def iter_batches(space: Space, start: Table | None = None) -> Iterator[Tables]:
    """The tables from `start` on, in arrays of bounded size. No long count comes first."""
    cursor = _Cursor(start or first_table(space), space)
    paces = _paces(space)
    while cursor.table is not None:
        size, in_python = next(paces)
        batch = np.empty((size, *space.shape), table_dtype(space))
        yield batch[: cursor.fill(batch, in_python)]


def _paces(space: Space) -> Iterator[tuple[int, bool]]:
    """The size of each batch, and whether Python fills it."""
    few, each = batch_size(space, _FEW_CELLS), _seconds_each(space, in_python=True)
    yield few, True
    in_python = False
    if not space.is_bounded and count_cost(space.rows, space.cols).seconds < COMPILED_CALL_SECONDS:
        in_python = spares_compiler(min(count_tables(space), NEVER) * each)
    else:
        while spares_compiler(few * each):
            yield few, True
    while True:
        yield batch_size(space), in_python


def table_dtype(space: Space) -> np.dtype[Entry]:
    return cast(np.dtype[Entry], np.dtype(np.int64 if space.total < 2**63 else object))


def table_bytes(space: Space, dtype: np.dtype[Entry]) -> int:
    each = 40 + space.total.bit_length() // 7 if dtype.hasobject else dtype.itemsize
    return each * space.cells


def batch_size(space: Space, cells: int = _BATCH_CELLS) -> int:
    return cells // max(1, space.cells) + 1


def count_for_listing(space: Space) -> int:
    """The count, but no long one is made or advised where the tables are plainly too many."""
    if not space.is_bounded and count_floor(space.rows, space.cols) > 10**_HOPELESS_DIGITS:
        seconds = COMPILED_STEP.seconds(10**_HOPELESS_DIGITS)
        require(f"listing over 1e{_HOPELESS_DIGITS} tables", seconds=seconds)
    return count_tables(space)


def require_listing(space: Space, size: int, each: Cost = _NO_COST) -> None:
    """Refuse to list `size` tables, and spend so much more on `each`, if that is over budget."""
    seconds = each.seconds + _seconds_each(space, table_dtype(space).hasobject)
    many = min(size, NEVER)
    require(f"listing {counted(size, 'table')}", many * each.memory, many * seconds)


def _seconds_each(space: Space, in_python: bool) -> float:
    steps = space.cells * _CELL_STEPS * (_SEARCH_STEPS if space.is_bounded else 1)
    return PYTHON_STEP.seconds(steps + 10) if in_python else COMPILED_STEP.seconds(steps)


def checked_dtype(space: Space, dtype: DTypeLike | None) -> np.dtype[Entry]:
    if dtype is None:
        return np.dtype(np.int32) if space.total < 2**15 else table_dtype(space)
    try:
        kind = cast(np.dtype[Entry], np.dtype(dtype))
    except (TypeError, ValueError) as error:
        raise InputError(f"{dtype!r} is not a NumPy dtype") from error
    largest = min(max(space.rows, default=0), max(space.cols, default=0))
    if space.is_bounded:
        largest = max(map(max, space.caps))
    if kind.kind != "O" and (kind.kind not in "iu" or np.iinfo(kind.name).max < largest):
        raise InputError(f"the dtype {kind} cannot hold these tables' entries exactly")
    return kind.newbyteorder("=")


class _Cursor:
    """A place in the order of tables, or None at the end."""

    def __init__(self, table: Table, space: Space) -> None:
        self.table: Table | None = table
        self.space = space

    def fill(self, out: Tables, in_python: bool) -> int:
        """Write the next tables to `out`, and say how many there were."""
        assert self.table is not None
        space, n = self.space, len(self.space.cols)
        in_words = not out.dtype.hasobject and space.total < 2**63
        if in_python or space.margins.is_trivial or not in_words:
            stream = tables_from(self.table, space)
            tables = list(islice(stream, len(out)))
            if out.size:
                out[: len(tables)] = np.array(tables, out.dtype)
            self.table = next(stream, None)
            return len(tables)

        # numba would mix uint64 with int64 as floats. Entries fit the signed type too.
        out = out.view(np.int64) if out.dtype == np.uint64 else out
        cells: Tables
        if space.is_bounded:
            cells, caps = (np.array(table, np.int64).ravel() for table in (self.table, space.caps))
            scratch = np.empty(2 * sum(space.shape), np.int64)
            filled, more = compiled(fill_bounded)(cells, caps, n, False, scratch, out.ravel())
        else:
            from tablelaw.enumerate.spaces.listing_kernel import fill_tables

            cells = np.array(self.table, out.dtype).ravel()
            filled, more = fill_tables(cells, np.array(space.rows), out.reshape(len(out), -1))
        self.table = folded(cells.tolist(), n) if more else None
        return int(filled)
