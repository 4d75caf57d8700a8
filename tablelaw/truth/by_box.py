"""Uniform tables by rejection from a box: draw most cells freely below their caps.

The other cells form a spanning tree of the rows and columns, and the margins fix them from the
leaves inwards. The tree takes the widest caps. This suits tight bounds on margins of any size.
"""

from collections import defaultdict
from itertools import product

import numpy as np

from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.costs import ARRAY_ENTRY, PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method, no_method
from tablelaw.truth.drawing import Draw, Drawn, by_attempts, long_integers

_CELL_STEPS, _TREE_STEPS = 5, 100
_MOST_CELLS = 10**6


def method(space: Space, size: int, rival: Cost) -> Method[Draw]:
    if (
        space.cells > _MOST_CELLS
        or PYTHON_STEP.seconds(_TREE_STEPS * space.cells) > rival.seconds / 4
    ):
        return no_method()
    box = _Box(space)
    rate = PYTHON_STEP if box.caps.dtype.hasobject else ARRAY_ENTRY
    return by_attempts(box.attempt, rate.seconds(_CELL_STEPS), space.cells, size, rival)


class _Box:
    def __init__(self, space: Space) -> None:
        (m, n), self.shape = space.shape, space.shape
        kind = np.int64 if space.total * space.cells < 2**62 else object
        self.caps = np.array(space.caps, kind).ravel()
        self.margins = np.array(space.rows + space.cols, kind)
        self.levels = [
            (lines, parents, np.minimum(lines, parents) * n + np.maximum(lines, parents) - m)
            for lines, parents in (np.array(level).T for level in _tree_levels(space))
        ]
        self.spans = self.caps + 1
        for _, _, cells in self.levels:
            self.spans[cells] = 1

    def attempt(self, generator: np.random.Generator, size: int, units: int) -> tuple[Drawn, int]:
        tries = units // len(self.caps)
        if self.caps.dtype.hasobject:
            below, spans = long_integers(generator).randrange, self.spans.tolist() * tries
            cells = np.array([below(s) if s > 1 else 0 for s in spans], object).reshape(tries, -1)
        else:
            cells = generator.integers(self.spans, size=(tries, len(self.spans)))
        tables = cells.reshape(tries, *self.shape)
        lacking = self.margins - np.hstack([tables.sum(axis=2), tables.sum(axis=1)])
        for lines, parents, places in self.levels:
            cells[:, places] = lacking[:, lines]
            np.subtract.at(lacking.T, parents, lacking.T[lines])
        good = ((cells >= 0) & (cells <= self.caps)).all(axis=1)
        return cells[good][:size], tries * len(self.caps)


def _tree_levels(space: Space) -> list[list[tuple[int, int]]]:
    """Each line with its parent, the deepest first. Column j is the line m + j."""
    m, n = space.shape
    leaders = list(range(m + n))

    def leader(line: int) -> int:
        while leaders[line] != line:
            leaders[line] = line = leaders[leaders[line]]
        return line

    def width(cell: tuple[int, int]) -> tuple[int, int]:
        i, j = cell
        return space.caps[i][j], space.rows[i] + space.cols[j]

    neighbours = defaultdict(list)
    for i, j in sorted(product(range(m), range(n)), key=width, reverse=True):
        if leader(i) != leader(m + j):
            leaders[leader(m + j)] = leader(i)
            neighbours[i].append(m + j)
            neighbours[m + j].append(i)
    levels = [[(line, 0) for line in neighbours[0]]]
    while deeper := [(k, line) for line, up in levels[-1] for k in neighbours[line] if k != up]:
        levels.append(deeper)
    return levels[::-1]
