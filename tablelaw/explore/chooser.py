"""The source of choices for one run of an explored program.

A run that cannot be followed is never interrupted. The chooser notes the obstacle and answers at
random from then on, so the run ends by itself, whatever handlers or compiled code it is inside.
"""

import random
import traceback
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from math import inf
from typing import NamedTuple, Protocol

from tablelaw.runtime.user_code import user_line

LARGEST_BATCH = 10_000  # of reals in one run, or of random entries in one array


class Hindrance(StrEnum):
    """The ways in which paths can fall short of an exact law."""

    LOOP = "loop"
    WIDE = "wide choice"
    MANY = "many paths"
    OUTCOMES = "many outcomes"
    SLOW = "slow paths"
    INEXACT_CALL = "inexact call"
    COMPILED = "compiled code"
    NUMBA = "numba"
    ELSEWHERE = "other randomness"
    UNREPEATABLE = "unrepeatable"
    STAND_IN = "stand-in"
    DISAGREEMENT = "real runs disagree"
    ANALYSIS = "analysis over budget"


class Obstacle(NamedTuple):
    """`what` names a call and the user's line. `size` is a number of paths, or an estimate."""

    kind: Hindrance
    what: str = ""
    size: int = 0


class TooWide(Exception):
    """Tells a stand-in not to work out the odds of a choice. It never reaches the program."""


class SpareRandom(random.Random):
    """A generator of the explorer's own, whose use is no sign of randomness from elsewhere."""


class Undecided(Protocol):
    def example(self) -> float:
        """A float that agrees with all that the run has learnt of this real."""


@dataclass(slots=True)
class Fork:
    """One branching choice of a path, which was reached with chance `mass` (unreduced)."""

    taken: int
    options: int
    weights: list[int] | None
    mass: tuple[int, int]
    about_a_real: bool


class Chooser:
    """The only randomness that an explored program may use. It replays a path, then extends it.

    It leaves the path at a choice deeper than `deepest`, wider than `widest`, or reached with a
    mass below 2^−`floor_bits`. New choices take the first option, or any one if it is `wandering`.
    """

    def __init__(self) -> None:
        self.widest = self.deepest = inf
        self.floor_bits: int | None = None
        self.wandering = False
        self._spare = SpareRandom(0)
        self.start([])
        self.finish()

    def start(self, path: list[Fork], floats: Iterator[float] | None = None) -> None:
        """Begin a run. If `floats` are given, they take the place of ideal reals."""
        self.path, self.floats = path, floats
        self._known = len(path)
        self.depth = self.free_choices = 0
        self.following = True
        self.obstacle: Obstacle | None = None
        self.reals: list[Undecided] = []

    def finish(self) -> None:
        """Answer at random until the next run, in case the program has kept its generator."""
        self.following, self._known = False, 0

    def leave(self, kind: Hindrance, what: str = "", size: int = 0) -> None:
        """Give up this path. The first reason stands."""
        if self.following:
            where = user_line(traceback.extract_stack(limit=40)) if what else ""
            self.obstacle = Obstacle(kind, what + where, size)
            self.finish()

    def below(self, n: int, about_a_real: bool = False) -> int:
        """A uniform choice from range(n), for n ≥ 1."""
        if n == 1:
            return 0
        depth = self.depth
        if depth < self._known:
            fork = self.path[depth]
            if fork.options == n and fork.weights is None:
                self.depth = depth + 1
                return fork.taken
            self.leave(Hindrance.UNREPEATABLE)
        return self._extend(n, None, about_a_real)

    def weighted(self, weights: Sequence[int], about_a_real: bool = False) -> int:
        """An index, with chance proportional to its nonnegative integer weight."""
        if 0 in weights:
            support = [index for index, weight in enumerate(weights) if weight]
            return support[self.weighted([weights[index] for index in support], about_a_real)]
        if len(weights) == 1:
            return 0
        depth, listed = self.depth, list(weights)
        if depth < self._known:
            fork = self.path[depth]
            if fork.weights == listed:
                self.depth = depth + 1
                return fork.taken
            self.leave(Hindrance.UNREPEATABLE)
        return self._extend(len(listed), listed, about_a_real)

    def admit(self, options: int) -> None:
        """Raise `TooWide`, and leave the path, if so many options could not be followed."""
        if options > self.widest:
            self.leave(Hindrance.WIDE, "one random call", options)
            raise TooWide

    def spare_float(self) -> float:
        self.free_choices += 1
        return self._spare.random()

    def mass(self) -> tuple[int, int]:
        """The chance of the whole path, as an unreduced numerator and denominator."""
        if not self.path:
            return 1, 1
        fork = self.path[-1]
        numerator, denominator = fork.mass
        if fork.weights is None:
            return numerator, denominator * fork.options
        return numerator * fork.weights[fork.taken], denominator * sum(fork.weights)

    def _extend(self, options: int, weights: list[int] | None, about_a_real: bool) -> int:
        if self.following:
            numerator, denominator = mass = self.mass()
            too_light = self.floor_bits is not None and numerator << self.floor_bits < denominator
            if options > self.widest:
                self.leave(Hindrance.WIDE, "one random call", options)
            elif too_light or self.depth >= self.deepest:
                self.leave(Hindrance.LOOP)
            else:
                taken = self._spare.randrange(options) if self.wandering else 0
                self.path.append(Fork(taken, options, weights, mass, about_a_real))
                self.depth += 1
                return taken
        self.free_choices += 1
        if weights is None:
            return self._spare.randrange(options)
        return bisect(list(accumulate(weights)), self._spare.randrange(sum(weights)))
