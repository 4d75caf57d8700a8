"""What the ways of drawing tables share."""

import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.runtime.budget import fits
from tablelaw.runtime.costs import seconds_for

# Gives so many flattened tables, on the offer's own rows and columns.
Draw = Callable[[np.random.Generator, int], NDArray[Any]]


class Offer(NamedTuple):
    """A method's estimate for a whole job. `prepare` does the work that all draws share."""

    nanoseconds: int
    memory: int
    rows: Side
    cols: Side
    prepare: Callable[[], Draw]

    @property
    def seconds(self) -> float:
        return seconds_for(self.nanoseconds, 10**9)

    def rank(self) -> tuple[bool, int]:
        """Offers within the budget come first, and then the quicker."""
        return not fits(self.memory, self.seconds), self.nanoseconds


def long_integers(generator: np.random.Generator) -> random.Random:
    """A source of integers of any length, seeded from `generator`."""
    return random.Random(generator.bytes(32))
