"""What the counting methods share: margins in their simplest form, and bounds on the count."""

from collections import Counter
from collections.abc import Iterable
from itertools import accumulate
from math import comb, prod

Side = tuple[int, ...]  # positive margins in ascending order

_MOST_UNITS = 200
LIMB_BITS = 62  # of the counts that the compiled recursion keeps


def positive_side(margins: Iterable[int]) -> Side:
    return tuple(sorted(filter(None, margins)))


def simplified(rows: Iterable[int], cols: Iterable[int]) -> tuple[Side, Side]:
    """Margins with the same count: sorted, without zeros or forced units, short side first."""
    r, c = positive_side(rows), positive_side(cols)
    total = sum(r)
    # A cell holds at least r_i + c_j − N in every table, so that much can be taken out.
    while len(r) > 1 and len(c) > 1 and (forced := r[-1] + c[-1] - total) > 0:
        r, c = positive_side((*r[:-1], r[-1] - forced)), positive_side((*c[:-1], c[-1] - forced))
        total -= forced
    return (r, c) if (len(r), r) <= (len(c), c) else (c, r)


def count_bound(rows: Side, cols: Side) -> int:
    """At least the count: all lines but the largest are split freely, and they fix that one."""
    return min(
        prod(comb(line + len(across) - 1, line) for line in lines[:-1])
        for lines, across in ((rows, cols), (cols, rows))
    )


def count_floor(rows: Iterable[int], cols: Iterable[int]) -> int:
    """At most the count, and quick.

    Merge the lines of one side into two, of which the smaller totals r. Such tables grow in number
    with r, and among them are those that give it one unit from each of r lines across.
    """
    floor, sides = 1, (positive_side(rows), positive_side(cols))
    for lines, across in (sides, sides[::-1]):
        total = sum(lines)
        smaller = max((min(part, total - part) for part in accumulate(lines)), default=0)
        floor = max(floor, comb(len(across), min(smaller, len(across) // 2, _MOST_UNITS)))
    return floor


def count_bits(rows: Side, cols: Side) -> int:
    """Roughly the count's length, for estimates: far quicker than `count_bound` on long sides."""
    return 1 + min(
        sum(
            repeats * _split_bits(line, len(across))
            for line, repeats in Counter(lines[:-1]).items()
        )
        for lines, across in ((rows, cols), (cols, rows))
    )


def _split_bits(line: int, parts: int) -> int:
    choices = min(line, parts - 1)
    return choices * (1 + ((line + parts) // max(1, choices)).bit_length())


def prefix_counts(rows: Side) -> list[list[int]]:
    """At [i][v], the number of ascending a_0 … a_i, each at most its row, that end in v."""
    table = [[1] * (rows[0] + 1)]
    for row in rows[1:]:
        sums = list(accumulate(table[-1]))
        table.append(sums + sums[-1:] * (row + 1 - len(sums)))
    return table
