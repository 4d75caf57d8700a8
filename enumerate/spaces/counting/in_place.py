"""The recursion of `completions.py` with one count for each vector, in place of one for each turn.

A column concerns only the vectors whose totals lie in its window. Going through those once for
each turn, from the highest number down, every count is replaced before any that it depends on.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.completions import (
    LIMB_MASK,
    from_limbs,
    limbs_for,
    next_vector,
    numbering,
)
from tablelaw.enumerate.spaces.counting.sides import LIMB_BITS, Side
from tablelaw.enumerate.spaces.words import WordArray
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import compiled_loop

Needs = NDArray[np.int8]

VECTORS_PER_CALL = 1 << 21  # between returns to Python, where a limit can stop the work


def count(rows: Side, cols: Side) -> int:
    offsets, vectors = numbering(rows)
    counts = np.zeros((vectors, limbs_for(rows, cols)), np.int64)
    counts[0, 0], after = 1, 0
    # Middling totals have the most vectors, so they get the narrowest windows.
    for col in track(cols[::-2] + cols[len(cols) % 2 :: 2], "counting partial tables", len(cols)):
        window = list(_window(rows, vectors, after, col))
        for turn in reversed(range(len(rows))):
            for numbers, needs in reversed(window):
                compiled_loop(_take_turn)(counts, offsets, numbers, needs, turn)
        after += col
        del window
    return from_limbs(counts[-1])


def _window(rows: Side, vectors: int, after: int, col: int) -> Iterator[tuple[WordArray, Needs]]:
    """The vectors' numbers, and their needs followed by what the column lacks, in pieces."""
    current, size = np.zeros(len(rows), np.int64), min(vectors, VECTORS_PER_CALL)
    numbers, needs = np.empty(size, np.int64), np.empty((size, len(rows) + 1), np.int8)
    for start in range(1, vectors, size):
        stop = min(start + size, vectors)
        found = compiled_loop(_gather)(
            np.array(rows), current, start, stop, after, col, numbers, needs
        )
        yield numbers[:found].copy(), needs[:found].copy()


def _gather(
    rows: WordArray,
    current: WordArray,
    start: int,
    stop: int,
    after: int,
    col: int,
    numbers: WordArray,
    needs: Needs,
) -> int:
    lack, found = current.sum() - after, 0
    for number in range(start, stop):
        lack += next_vector(current, rows)
        if 0 < lack <= col:
            for i in range(len(rows)):
                needs[found, i] = current[i]
            numbers[found], needs[found, len(rows)] = number, lack
            found += 1
    return found


def _take_turn(
    counts: WordArray, offsets: WordArray, numbers: WordArray, needs: Needs, turn: int
) -> None:
    for at in range(len(numbers) - 1, -1, -1):
        number, need, place = np.uint64(numbers[at]), needs[at, turn], turn
        child = numbers[at]
        for value in range(need, max(0, need - needs[at, -1]), -1):
            while place and needs[at, place - 1] == value:
                place -= 1
            child += offsets[place, value - 1] - offsets[place, value]
            carry = 0
            for k in range(counts.shape[1]):
                carry += counts[number, k] + counts[np.uint64(child), k]
                counts[number, k] = carry & LIMB_MASK
                carry >>= LIMB_BITS
