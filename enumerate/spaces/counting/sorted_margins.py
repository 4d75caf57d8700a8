"""Uneven middling tables: a recursion over the sorted remaining row margins, a cell at a time.

It keeps the count of every partial table, so sampling and cell marginals use it as well.
`Completions`, in `completions.py`, describes the states.
"""

from tablelaw.enumerate.spaces.counting.sides import (
    LIMB_BITS,
    Side,
    count_bits,
    count_bound,
    prefix_counts,
)
from tablelaw.enumerate.spaces.methods import COMPILED_CALL_SECONDS, UNAVAILABLE
from tablelaw.runtime.costs import COMPILED_STEP, Cost

_ADDITION_STEPS = 2  # one limb added, with its share of cache misses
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
