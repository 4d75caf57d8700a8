"""Every table of a space, in row-major lexicographic order.

`advance` works on a flat list of Python integers, so entries may have any size. The bulk
lister in `listing.py` compiles the same function.
"""

from collections.abc import Iterator, Sequence

from tablelaw.enumerate.spaces.bounded_steps import fill_bounded
from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.margins import Lines, Margins, Table
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.enumerate.spaces.words import Words
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP

_CELL_BYTES, _CELL_STEPS = 40, 5


def iter_tables(
    rows: SpaceLike,
    cols: Lines | None = None,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Iterator[Table]:
    """Stream the tables as tuples of rows, in constant memory and with no dead end.

    >>> list(iter_tables([1, 2], [2, 1]))
    [((0, 1), (2, 0)), ((1, 0), (1, 1))]
    """
    space = as_space(rows, cols, bounds, zero_diagonal)
    return tables_from(first_table(space), space)


def first_table(space: Space) -> Table:
    """The least table. Without bounds, each row is filled from the right."""
    m, n = space.shape
    seconds = PYTHON_STEP.seconds(space.cells * _CELL_STEPS)
    require(f"writing out a {m}×{n} table", space.cells * _CELL_BYTES, seconds)
    if space.is_bounded:
        cells = flattened(space.some_table())
        fill_bounded(cells, flattened(space.caps), n, True, [0] * (2 * (m + n)), [])
        return folded(cells, n)
    mirrored = Margins.unchecked(space.rows, space.cols[::-1]).greedy_table()
    return tuple(row[::-1] for row in mirrored)


def tables_from(table: Table, space: Space) -> Iterator[Table]:
    """`table`, and then every later one in its space."""
    yield table
    if space.margins.is_trivial:
        return
    (m, n), cells = space.shape, flattened(table)
    if space.is_bounded:
        caps, scratch, out = flattened(space.caps), [0] * (2 * (m + n)), cells.copy()
        while fill_bounded(cells, caps, n, False, scratch, out)[1]:
            yield folded(cells, n)
    else:
        spare = list(space.cols)
        while advance(cells, space.rows, spare):
            yield folded(cells, n)


def flattened(table: Table) -> list[int]:
    return [entry for row in table for entry in row]


def folded(cells: Sequence[int], n: int) -> Table:
    return tuple(zip(*[iter(cells)] * n, strict=True))


def advance(cells: Words, rows: Sequence[int], spare: Words) -> bool:
    """Turn a flattened table into the next one, or return False if it was the last.

    The last cell with something to its right and something below it grows by one, and the cells
    after it are refilled as late as possible. `spare` is scratch space, a place for each column.
    """
    m, n = len(rows), len(spare)
    for j in range(n):
        spare[j] = cells[(m - 1) * n + j]
    for i in range(m - 2, -1, -1):
        right = 0
        for j in range(n - 1, -1, -1):
            if right > 0 and spare[j] > 0:
                cells[i * n + j] += 1
                spare[j] -= 1
                for row in range(i, m):
                    need, stop = (right - 1, j) if row == i else (rows[row], -1)
                    for col in range(n - 1, stop, -1):
                        entry = min(need, spare[col])
                        cells[row * n + col] = entry
                        spare[col] -= entry
                        need -= entry
                return True
            right += cells[i * n + j]
            spare[j] += cells[i * n + j]
    return False
