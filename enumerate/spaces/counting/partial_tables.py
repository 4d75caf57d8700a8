"""Tables within bounds, a cell at a time, merging partial tables that leave the same columns."""

import random
from collections import Counter
from collections.abc import Iterator
from math import comb

from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.budget import require

Left = tuple[int, ...]


class PartialTables:
    def __init__(self, space: Space, hypergeometric: bool = False) -> None:
        self.space, self.hypergeometric = space, hypergeometric
        m, n = space.shape
        self.layers = [Counter({space.cols: 1})]
        for at in range(m * n):
            held = sum(map(len, self.layers))
            require("counting partial tables", held * (200 + 8 * n), held / 10**5)
            following: Counter[Left] = Counter()
            for left in self.layers[-1]:
                following.update(child for _, _, child in self._steps(at, left))
            self.layers.append(following)
        self.layers[-1] = Counter({(0,) * n: 1})
        for at in reversed(range(m * n)):
            for left in self.layers[at]:
                steps = self._steps(at, left)
                self.layers[at][left] = sum(w * self.layers[at + 1][c] for _, w, c in steps)
        self.count = self.layers[0][space.cols]

    def _steps(self, at: int, left: Left) -> Iterator[tuple[int, int, Left]]:
        i, j = divmod(at, len(left))
        need, caps = sum(left) - sum(self.space.rows[i + 1 :]), self.space.caps[i]
        low = max(0, need - sum(map(min, left[j + 1 :], caps[j + 1 :])))
        for entry in range(low, min(need, left[j], caps[j]) + 1):
            weight = comb(need, entry) if self.hypergeometric else 1
            yield entry, weight, (*left[:j], left[j] - entry, *left[j + 1 :])

    def draw(self, source: random.Random) -> list[int]:
        left, cells = self.space.cols, []
        for at, layer in enumerate(self.layers[:-1]):
            index = source.randrange(layer[left])
            for entry, weight, child in self._steps(at, left):
                if (index := index - weight * self.layers[at + 1][child]) < 0:
                    cells.append(entry)
                    left = child
                    break
        return cells
