"""The number of ways to finish every partial table, as multi-word integers.

Columns are filled in turn, and within a column the rows go in ascending order of what they still
need. A row only falls, so after its turn it can be sorted in among those before it. A state is
therefore one ascending vector a of needs, and the position i whose turn it is: the vector's total
tells which column is open and how much it lacks. Vectors are numbered without gaps, in
lexicographic order from the last place, and the number is a sum with one term for each place.
"""

from collections.abc import Iterable, Sequence
from itertools import accumulate

import numpy as np

from tablelaw.enumerate.spaces.counting.sides import (
    LIMB_BITS,
    Side,
    count_bound,
    positive_side,
    prefix_counts,
)
from tablelaw.enumerate.spaces.words import WordArray
from tablelaw.runtime.costs import COMPILED_STEP
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import loop_for, loop_helper

LIMB_MASK = 2**LIMB_BITS - 1
_ADDITIONS_PER_CALL = 5 * 10**7  # between returns to Python, where Ctrl-C is noticed


class Completions:
    """`counts[vector, i]` for ascending positive `rows`, filling `cols` in the order given."""

    def __init__(self, rows: Side, cols: Sequence[int]) -> None:
        m, (self.offsets, vectors) = len(rows), numbering(rows)
        limbs = limbs_for(rows, cols)
        self.counts = np.zeros((vectors, m, limbs), np.int64)
        self.counts[0, 0, 0] = 1

        lacking = np.concatenate([[0], *(np.arange(1, col + 1) for col in reversed(cols))])
        needs, bounds = np.zeros(m, np.int64), np.array(rows)
        each = m * limbs * (min(rows[-1], max(cols)) + 1)
        step, fill = (
            _ADDITIONS_PER_CALL // each + 1,
            loop_for(_fill, COMPILED_STEP.seconds(vectors * each * 2)),
        )
        starts = range(1, vectors, step)
        for start in track(starts, "counting partial tables", len(starts)):
            stop = min(start + step, vectors)
            fill(self.counts, self.offsets, bounds, lacking, needs, start, stop)

    def count(self, rows: Iterable[int]) -> int:
        """The count for lowered `rows`, with the same total taken from the leading columns."""
        number = sum(self.offsets[i, need] for i, need in enumerate(sorted(rows)))
        return from_limbs(self.counts[number, 0])


def numbering(rows: Side) -> tuple[WordArray, int]:
    """At [i, v], what the value v at place i adds to a vector's number; and how many there are."""
    ending, offsets = prefix_counts(rows), np.zeros((len(rows), rows[-1] + 1), np.int64)
    for i, line in enumerate(ending):
        offsets[i, 1 : len(line)] = list(accumulate(line[:-1]))
    return offsets, sum(ending[-1])


def limbs_for(rows: Side, cols: Iterable[int]) -> int:
    return count_bound(rows, positive_side(cols)).bit_length() // LIMB_BITS + 1


def from_limbs(limbs: WordArray) -> int:
    return sum(int(limb) << (LIMB_BITS * k) for k, limb in enumerate(limbs))


@loop_helper
def next_vector(needs: WordArray, bounds: WordArray) -> int:
    """Go on to the vector with the next number, and give the change in the total."""
    i, change = 0, 1
    while needs[i] == bounds[i] or (i + 1 < len(needs) and needs[i] == needs[i + 1]):
        change -= needs[i]
        needs[i] = 0
        i += 1
    needs[i] += 1
    return change


@loop_helper
def lowered(
    needs: WordArray, offsets: WordArray, number: int, place: int, value: int
) -> tuple[int, int]:
    """The vector's number, and the row's place, once the row at `place` falls below `value`."""
    while place and needs[place - 1] == value:
        place -= 1
    return number - offsets[place, value] + offsets[place, value - 1], place


def _fill(
    counts: WordArray,
    offsets: WordArray,
    bounds: WordArray,
    lacking: WordArray,
    needs: WordArray,
    start: int,
    stop: int,
) -> None:
    """Fill in the vectors numbered from `start`. `needs` holds the one just before."""
    m, limbs = len(needs), counts.shape[2]
    for number in range(start, stop):
        next_vector(needs, bounds)
        lack = lacking[needs.sum()]
        for i in range(m - 1, -1, -1):
            if i + 1 < m:
                for k in range(limbs):
                    counts[number, i, k] = counts[number, i + 1, k]
            child, place = number, i
            for entry in range(1, min(needs[i], lack) + 1):
                child, place = lowered(needs, offsets, child, place, needs[i] - entry + 1)
                turn = 0 if entry == lack else i + 1
                if turn < m:
                    carry = 0
                    for k in range(limbs):
                        carry += counts[number, i, k] + counts[child, turn, k]
                        counts[number, i, k] = carry & LIMB_MASK
                        carry >>= LIMB_BITS
