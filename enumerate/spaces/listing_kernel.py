"""The compiled loop of `listing.py`."""

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.tables import advance
from tablelaw.enumerate.spaces.words import Intrinsic, WordArray
from tablelaw.runtime.compiled import compiled

_advance = compiled(advance)


@intrinsic
def _copy(_context: object, _target: object, _source: object, _size: object) -> Intrinsic:
    """memcpy between addresses: for so few bytes, far quicker than a loop or a slice."""

    def generate(
        _target: object, builder: ir.IRBuilder, _types: object, arguments: list[ir.Value]
    ) -> None:
        target, source = (builder.inttoptr(at, cgutils.voidptr_t) for at in arguments[:2])
        cgutils.raw_memcpy(builder, target, source, arguments[2], 1)

    return types.void(types.intp, types.intp, types.intp), generate


@compiled
def fill_tables(
    cells: NDArray[np.integer], rows: WordArray, out: NDArray[np.integer]
) -> tuple[int, bool]:
    """Write flattened tables from `cells` on, and leave `cells` at the next, if there is one.

    Most steps change only the last 2×2 block, or the 2×3 one, and `advance` takes the others.
    `cells` and `out` are contiguous, and of one type.
    """
    size, n = len(cells), len(cells) // len(rows)
    spare = np.empty(n, np.int64)
    # Unsigned indices spare the compiled code a test for negative ones.
    a, b = np.uint64(size - n - 2), np.uint64(size - n - 1)
    c, d = np.uint64(size - 2), np.uint64(size - 1)
    left, below_left = np.uint64(size - n - 3), np.uint64(size - 3)
    target, source, width = np.intp(out.ctypes.data), np.intp(cells.ctypes.data), cells.nbytes
    filled = 0
    while filled < len(out):
        w, x, y, z = cells[a], cells[b], cells[c], cells[d]
        last = min(x, y, len(out) - filled - 1)
        for step in range(last + 1):
            at = np.uint64(filled + step)
            _copy(target + (filled + step) * width, source, width)
            out[at, a], out[at, b], out[at, c], out[at, d] = w + step, x - step, y - step, z + step
        filled += last + 1
        cells[a], cells[b], cells[c], cells[d] = w + last, x - last, y - last, z + last
        if n > 2 and last == min(x, y) and w + x > 0 and cells[below_left] > 0:
            cells[left] += 1
            cells[below_left] -= 1
            right = min(w + x - 1, x + z)
            cells[a], cells[b] = w + x - 1 - right, right
            cells[c], cells[d] = y - x + 1 + right, x + z - right
        elif not _advance(cells, rows, spare):
            return filled, False
    return filled, True
