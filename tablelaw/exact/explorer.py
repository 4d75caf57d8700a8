"""Run a program along every path of its random choices, and add up the exact law."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from gmpy2 import mpq

from tablelaw.exact.numbers import Rational


class Chooser:
    """The only randomness that an explored program may use. It replays a path, then extends it."""

    def __init__(self, path: list[list[int]]) -> None:
        self._path = path  # [choice, number of choices] at each step
        self._depth = 0
        self.numerator = self.denominator = 1

    def below(self, n: int) -> int:
        """A uniform choice from range(n)."""
        self.denominator *= n
        return self._next(n)

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, with chance proportional to its nonnegative integer weight."""
        support = [index for index, weight in enumerate(weights) if weight]
        index = support[self._next(len(support))]
        self.numerator *= weights[index]
        self.denominator *= sum(weights)
        return index

    def _next(self, n: int) -> int:
        if self._depth == len(self._path):
            self._path.append([0, n])
        self._depth += 1
        return self._path[self._depth - 1][0]


def exact_outcomes(program: Callable[[Chooser], Hashable]) -> dict[Any, Rational]:
    """The exact law of `program`, all of whose paths must end."""
    masses: dict[Any, Rational] = {}
    path: list[list[int]] = []
    while True:
        chooser = Chooser(path)
        outcome = program(chooser)
        masses[outcome] = masses.get(outcome, 0) + mpq(chooser.numerator, chooser.denominator)
        while path and path[-1][0] + 1 == path[-1][1]:
            path.pop()
        if not path:
            return masses
        path[-1][0] += 1
