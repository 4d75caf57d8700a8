"""Every table with given margins, in row-major lexicographic order."""

from collections.abc import Iterator
from typing import Any

from tablelaw.enumerate.margins import Margins, Table, as_margins, compositions


def iter_tables(rows: Any, cols: Any = None) -> Iterator[Table]:
    """Stream the tables as tuples of rows."""
    margins = as_margins(rows, cols)
    if margins.is_trivial:
        yield margins.greedy_table()
        return
    for first in compositions(margins.rows[0], len(margins.cols)):
        left = tuple(col - entry for col, entry in zip(margins.cols, first, strict=True))
        if min(left) >= 0:
            for rest in iter_tables(Margins(margins.rows[1:], left)):
                yield (first, *rest)
