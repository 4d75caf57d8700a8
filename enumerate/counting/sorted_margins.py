"""Uneven middling tables: a recursion over the sorted remaining row margins, a cell at a time.

It keeps the count of every partial table, so sampling and cell marginals use it as well.
`Completions`, in `completions.py`, describes the states.
"""

from itertools import accumulate

from tablelaw.enumerate.counting.sides import (
    COMPILED_START_NS,
    NEVER,
    Side,
    count_bits,
    count_bound,
)

ADDITION_PS = 2000  # one limb added, in picoseconds, with its share of cache misses
LIMB_BITS = 62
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
    from tablelaw.enumerate.counting.completions import Completions

    return Completions(rows, cols).count(rows)


def prefix_counts(rows: Side) -> list[list[int]]:
    """At [i][v], the number of ascending a_0 … a_i, each at most its row, that end in v."""
    table = [[1] * (rows[0] + 1)]
    for row in rows[1:]:
        sums = list(accumulate(table[-1]))
        table.append(sums + sums[-1:] * (row + 1 - len(sums)))
    return table
