"""The compiled loop of `listing.py`."""

from typing import Any

import numpy as np

from tablelaw.enumerate.compiled import compiled, inlined
from tablelaw.enumerate.tables import advance

_advance = inlined(advance)


@compiled
def fill_tables(cells: Any, rows: Any, out: Any) -> tuple[int, bool]:
    """Write flattened tables from `cells` on, and leave `cells` at the next, if there is one.

    Runs of tables differ only in the last 2×2 block, so `advance` is called once for each run.
    """
    size, n = len(cells), len(cells) // len(rows)
    spare = np.empty(n, np.int64)
    # Unsigned indices spare the compiled code a test for negative ones.
    a, b = np.uint64(size - n - 2), np.uint64(size - n - 1)
    c, d = np.uint64(size - 2), np.uint64(size - 1)
    filled = 0
    while filled < len(out):
        last = min(cells[b], cells[c], len(out) - filled - 1)
        for step in range(last + 1):
            at = np.uint64(filled + step)
            for k in range(size):
                out[at, k] = cells[k]
            out[at, a], out[at, b] = cells[a] + step, cells[b] - step
            out[at, c], out[at, d] = cells[c] - step, cells[d] + step
        filled += last + 1
        cells[a], cells[b] = cells[a] + last, cells[b] - last
        cells[c], cells[d] = cells[c] - last, cells[d] + last
        if not _advance(cells, rows, spare):
            return filled, False
    return filled, True
