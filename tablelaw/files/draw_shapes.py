"""Find the tables in a rectangle of numbers: a line each, a column each, stacked or side by side.

Draws share their margins, so the right arrangement is the one under which most of them do.
"""

from collections.abc import Iterator
from reprlib import repr as shortened

import numpy as np

from tablelaw.enumerate.spaces.margins import as_count
from tablelaw.exact.arrays import Indices
from tablelaw.runtime.errors import InputError

Shape = tuple[int, int]

_TRIED_ON = 200  # draws
_LONGEST_SIDE = 1000  # of a table whose shape is not given


def as_shape(shape: object) -> Shape:
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise InputError(f"the shape must be a pair such as (3, 4), not {shortened(shape)}")
    m, n = as_count(shape[0], "the number of rows"), as_count(shape[1], "the number of columns")
    if not m or not n:
        raise InputError(f"the shape must be at least 1×1, not {m}×{n}")
    return m, n


def as_one_to_a_line(numbers: Indices, shape: Shape | None) -> Indices:
    """A (size, m, n) array of tables that stood whole, or a (size, m·n) one of flattened tables.

    If no arrangement gives most draws the same margins, the first that fits `shape` is taken, or
    else the lines stay as they are.
    """
    best, most = None, 0.5
    for draws, tables in _arrangements(numbers, shape):
        if best is None and shape:
            best = draws
        if (share := _share_alike(tables)) > most:
            best, most = draws, share
        if most == 1:
            break
    return numbers if best is None else best


def _arrangements(numbers: Indices, shape: Shape | None) -> Iterator[tuple[Indices, Indices]]:
    """Each way to cut the numbers into draws, with the first few as tables. Likelier ones lead."""
    # pandas numbers its columns and rows 0, 1, 2, …, in cells that look like any others.
    tops = (0, 1) if counts_up(numbers[0]) or counts_up(numbers[0, 1:]) else (0,)
    trimmed = [
        numbers[top:, left:]
        for top in tops
        for left in ((0, 1) if counts_up(numbers[top:, :1].ravel()) else (0,))
    ]
    blocks = [block for block in trimmed if block.size]
    for block in blocks:
        yield from _flattened(block, shape)
    for block in blocks:
        for stack in _stacked(block, shape):
            yield stack, stack[:_TRIED_ON]
        for stack in _stacked(block.T, shape and shape[::-1]):
            yield stack.swapaxes(1, 2), stack[:_TRIED_ON]
        yield from _flattened(block.T, shape)


def _flattened(lines: Indices, shape: Shape | None) -> Iterator[tuple[Indices, Indices]]:
    cells = lines.shape[1]
    if shape and shape[0] * shape[1] != cells:
        return
    for m in shape or _divisors(cells):  # by rows, or by columns
        yield lines, lines[:_TRIED_ON].reshape(-1, m, cells // m)


def _stacked(lines: Indices, shape: Shape | None) -> Iterator[Indices]:
    height, n = lines.shape
    if shape and (shape[1] != n or height % shape[0]):
        return
    if shape or 1 < n <= _LONGEST_SIDE:
        for m in shape[:1] if shape else _divisors(height):
            yield lines.reshape(-1, m, n)


def _divisors(number: int) -> list[int]:
    return [d for d in range(2, min(number // 2, _LONGEST_SIDE) + 1) if number % d == 0]


def _share_alike(tables: Indices) -> float:
    """The share of the tables that have the commonest margins. One table alone shows nothing."""
    margins = np.hstack([tables.sum(axis=1), tables.sum(axis=2)])
    most = int(np.unique(margins, axis=0, return_counts=True)[1].max())
    return most / len(tables) if most > 1 else 0


def counts_up(values: Indices) -> bool:
    """Whether these could be an index, from 0 or from 1."""
    return len(values) > 1 and values[0] in (0, 1) and bool((np.diff(values) == 1).all())
