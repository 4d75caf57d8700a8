"""Uneven middling tables: a recursion over the sorted remaining row margins, a cell at a time.

It keeps the count of every partial table, so sampling and cell marginals use it as well.
`Completions`, in `completions.py`, describes the states. Where they would not fit in memory,
`in_place.py` finds the count alone.
"""

from tablelaw.enumerate.spaces.counting.sides import (
    LIMB_BITS,
    Side,
    count_bits,
    count_bound,
    prefix_counts,
)
from tablelaw.runtime.costs import COMPILED_STEP, NEVER, Cost
from tablelaw.runtime.methods import COMPILED_CALL_SECONDS, UNAVAILABLE

_ADDITION_STEPS = 2  # one limb added, with its share of cache misses
_SCANNING_STEPS, _WINDOW_SHARE = 5, 0.4
_MOST_TOTAL, _MOST_ROWS = 10**5, 2000


def cost(rows: Side, cols: Side) -> Cost:
    if sum(rows) > _MOST_TOTAL or len(rows) > _MOST_ROWS:
        return UNAVAILABLE
    states = sum(prefix_counts(rows)[-1]) * len(rows)
    exact = states < 2**32 and len(cols) <= _MOST_ROWS
    limbs = (
        count_bound(rows, cols).bit_length() if exact else count_bits(rows, cols)
    ) // LIMB_BITS + 1
    entries = 2 + min(sum(rows) // len(rows), sum(cols) // len(cols)) // 2
    additions = states * (entries * (limbs + 1) + len(rows) // 8)
    seconds = COMPILED_STEP.seconds(additions * _ADDITION_STEPS)
    return Cost(8 * states * limbs, COMPILED_CALL_SECONDS + seconds)


def count(rows: Side, cols: Side) -> int:
    from tablelaw.enumerate.spaces.counting.completions import Completions

    return Completions(rows, cols).count(rows)


def in_place_cost(rows: Side, cols: Side) -> Cost:
    memory, seconds = cost(rows, cols)
    if seconds >= NEVER or max(rows[-1], cols[-1]) >= 128:
        return UNAVAILABLE
    vectors = min(sum(prefix_counts(rows)[-1]), NEVER)
    window = vectors * (len(rows) + 9) * _WINDOW_SHARE
    seconds += COMPILED_STEP.seconds(vectors * len(cols) * _SCANNING_STEPS)
    return Cost(memory // len(rows) + window, seconds)


def count_in_place(rows: Side, cols: Side) -> int:
    from tablelaw.enumerate.spaces.counting import in_place

    return in_place.count(rows, cols)
