"""Uniform tables from the counts of all partial tables: a random number picks its way down them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.completions import LIMB_MASK, Completions, lowered
from tablelaw.enumerate.spaces.counting.sides import LIMB_BITS, Side
from tablelaw.runtime.compiled import compiled
from tablelaw.truth.drawing import Draw


def prepare(rows: Side, cols: Side) -> Draw:
    return partial(_draw, Completions(rows, cols), np.array(rows), np.array(cols))


def _draw(
    completions: Completions, rows: Any, cols: Any, generator: np.random.Generator, size: int
) -> NDArray[Any]:
    indices = _below(completions.counts[-1, 0], generator, size)
    out = np.zeros((size, len(rows), len(cols)), np.int64)
    tables_at(completions.counts, completions.offsets, rows, cols, indices, out)
    return out.reshape(size, -1)


def _below(limit: NDArray[np.int64], generator: np.random.Generator, size: int) -> NDArray[Any]:
    """Uniform integers below `limit`, all as limbs with the lowest first."""
    top = np.flatnonzero(limit)[-1]
    bounds = np.where(np.arange(len(limit)) < top, LIMB_MASK, limit)
    kept = np.empty((0, len(limit)), np.int64)
    while len(kept) < size:
        drawn = generator.integers(bounds, size=(size - len(kept), len(limit)), endpoint=True)
        less = np.zeros(len(drawn), bool)
        for limbs, limb in zip(drawn.T, limit, strict=True):
            less = (limbs < limb) | (less & (limbs == limb))
        kept = np.concatenate([kept, drawn[less]])
    return kept


@compiled
def tables_at(counts: Any, offsets: Any, rows: Any, cols: Any, indices: Any, out: Any) -> None:
    """Write to the zeroed `out` the table that each index stands for, using the indices up."""
    m = len(rows)
    needs, owners = np.empty(m, np.int64), np.empty(m, np.int64)
    for s in range(len(out)):
        for i in range(m):
            needs[i], owners[i] = rows[i], i
        number, first, top = len(counts) - 1, 0, counts.shape[2] - 1
        for j in range(len(cols)):
            while needs[first] == 0:
                first += 1
            while top and counts[number, 0, top] == 0:
                top -= 1
            i, lack = first, cols[j]
            while lack:
                # The index says how far down the column is empty; its top limb mostly decides.
                lead = indices[s, top]
                while i + 1 < m and lead < counts[number, i + 1, top]:
                    i += 1
                place, i = i, i + 1
                while lack:
                    if i < m:
                        k = top
                        while k and indices[s, k] == counts[number, i, k]:
                            k -= 1
                        if indices[s, k] < counts[number, i, k]:
                            break
                        borrow = 0
                        for k in range(top + 1):
                            borrow += indices[s, k] - counts[number, i, k]
                            indices[s, k] = borrow & LIMB_MASK
                            borrow >>= LIMB_BITS
                    # Rows with equal needs are interchangeable, so a swap keeps the order.
                    owner = owners[place]
                    number, lower = lowered(needs, offsets, number, place, needs[place])
                    owners[place], place = owners[lower], lower
                    owners[place] = owner
                    needs[place] -= 1
                    out[s, owner, j] += 1
                    lack -= 1
