"""Uniform tables from the counts of all partial tables: a random number picks its way down them."""

from functools import partial

import numpy as np

from tablelaw.enumerate.spaces.counting import sorted_margins
from tablelaw.enumerate.spaces.counting.completions import LIMB_MASK, Completions, lowered
from tablelaw.enumerate.spaces.counting.sides import LIMB_BITS, Side
from tablelaw.enumerate.spaces.words import WordArray
from tablelaw.runtime.costs import COMPILED_STEP, Cost
from tablelaw.runtime.methods import Method
from tablelaw.runtime.short_loops import loop_for
from tablelaw.truth.drawing import Draw, Drawn

_STEPS = 15  # for one cell or one unit


def method(rows: Side, cols: Side, size: int) -> Method[Draw]:
    memory, seconds = sorted_margins.cost(rows, cols)
    walking = _walking_seconds(len(rows) * len(cols), sum(rows), size)
    return Method(Cost(memory, seconds + walking), partial(prepare, rows, cols))


def _walking_seconds(cells: int, total: int, size: int) -> float:
    return COMPILED_STEP.seconds(size * (cells + total) * _STEPS)


def prepare(rows: Side, cols: Side) -> Draw:
    return partial(_draw, Completions(rows, cols), np.array(rows), np.array(cols))


def _draw(
    completions: Completions,
    rows: WordArray,
    cols: WordArray,
    generator: np.random.Generator,
    size: int,
) -> Drawn:
    indices = _below(completions.counts[-1, 0], generator, size)
    out = np.zeros((size, len(rows), len(cols)), np.int64)
    walk = loop_for(tables_at, _walking_seconds(len(rows) * len(cols), int(rows.sum()), size))
    walk(completions.counts, completions.offsets, rows, cols, indices, out)
    return out.reshape(size, -1)


def _below(limit: WordArray, generator: np.random.Generator, size: int) -> WordArray:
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


def tables_at(
    counts: WordArray,
    offsets: WordArray,
    rows: WordArray,
    cols: WordArray,
    indices: WordArray,
    out: WordArray,
) -> None:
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
