"""Uneven middling tables: a recursion over the sorted remaining row margins, a cell at a time.

It keeps the count of every partial table, so sampling and cell marginals use it as well.
`Completions`, in `completions.py`, describes the states.
"""

from tablelaw.enumerate.spaces.counting.sides import (
    COMPILED_START_NS,
    LIMB_BITS,
    NEVER,
    Side,
    count_bits,
    count_bound,
    prefix_counts,
)

ADDITION_PS = 2000  # one limb added, in picoseconds, with its share of cache misses
_MOST_TOTAL = 10**5


def cost(rows: Side, cols: Side) -> tuple[int, int]:
    if sum(rows) > _MOST_TOTAL:
        return NEVER, 0
    states = sum(prefix_counts(rows)[-1]) * len(rows)
    bits = count_bound(rows, cols).bit_length() if states < 2**32 else count_bits(rows, cols)
    limbs = bits // LIMB_BITS + 1
    entries = 2 + min(sum(rows) // len(rows), sum(cols) // len(cols)) // 2
    additions = states * (entries * (limbs + 1) + len(rows) // 8)
    return COMPILED_START_NS + additions * ADDITION_PS // 1000, 8 * states * limbs


def count(rows: Side, cols: Side) -> int:
    from tablelaw.enumerate.spaces.counting.completions import Completions

    return Completions(rows, cols).count(rows)
