"""Every table with given margins, in row-major lexicographic order.

`advance` works on a flat list of Python integers, so entries may have any size. The bulk
lister in `listing.py` compiles the same function.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from tablelaw.enumerate.spaces.margins import Margins, Table, as_margins


def iter_tables(rows: Any, cols: Any = None) -> Iterator[Table]:
    """Stream the tables as tuples of rows, in constant memory and O(mn) steps for each.

    >>> list(iter_tables([1, 2], [2, 1]))
    [((0, 1), (2, 0)), ((1, 0), (1, 1))]
    """
    return tables_from(first_table(as_margins(rows, cols)))


def first_table(margins: Margins) -> Table:
    """The least table: each row is filled from the right."""
    mirrored = Margins(margins.rows, margins.cols[::-1]).greedy_table()
    return tuple(row[::-1] for row in mirrored)


def tables_from(table: Table) -> Iterator[Table]:
    """`table`, and then every later one with its margins."""
    yield table
    margins = Margins.of(table)
    if margins.is_trivial:
        return
    cells, spare = [entry for row in table for entry in row], list(margins.cols)
    while advance(cells, margins.rows, spare):
        yield tuple(zip(*[iter(cells)] * len(spare), strict=True))


def advance(cells: Any, rows: Sequence[int], spare: Any) -> bool:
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
