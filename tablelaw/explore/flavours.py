"""The kinds of generator that a function may be written for: each real, and as a stand-in."""

import random
from collections.abc import Sequence
from enum import StrEnum

import numpy as np

from tablelaw.explore.chooser import Chooser
from tablelaw.explore.numpy_rng import GeneratorStandIn, RandomStateStandIn
from tablelaw.explore.python_rng import RandomStandIn

Rng = random.Random | np.random.Generator | np.random.RandomState


class Flavour(StrEnum):
    RANDOM = "Random"
    GENERATOR = "Generator"
    MIXED = "mixed"
    RANDOM_STATE = "RandomState"

    @property
    def full_name(self) -> str:
        if self is Flavour.MIXED:
            return "a mix of random.Random and numpy.random.Generator"
        return "random.Random" if self is Flavour.RANDOM else f"numpy.random.{self}"

    def real(self, seed: int | None) -> Rng:
        if self is Flavour.RANDOM:
            return random.Random(seed)
        if self is Flavour.RANDOM_STATE:
            return np.random.RandomState(np.random.MT19937(seed))
        return np.random.default_rng(seed) if self is Flavour.GENERATOR else MixedRng(seed)

    def stand_in(self, chooser: Chooser) -> Rng:
        if self is Flavour.RANDOM:
            return RandomStandIn(chooser)
        if self is Flavour.RANDOM_STATE:
            return RandomStateStandIn(chooser)
        return GeneratorStandIn(chooser) if self is Flavour.GENERATOR else _MixedStandIn(chooser)


class _Mixing:
    """Adds to a `Generator` the methods of `random.Random`, and its `choice` from a sequence."""

    _python: random.Random

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._python, name)

    def choice(self, a: object, *arguments: object, **named: object) -> object:
        if isinstance(a, Sequence) and not arguments and not named:
            return self._python.choice(a)
        return super().choice(a, *arguments, **named)  # type: ignore[misc]

    def uniform(self, *arguments: float, **named: float) -> object:
        are_two_numbers = list(map(np.ndim, (*arguments, *named.values()))) == [0, 0]
        if are_two_numbers and named.keys() <= {"a", "b"}:
            return self._python.uniform(*arguments, **named)
        return super().uniform(*arguments, **named)  # type: ignore[misc]

    def binomialvariate(self, n: int = 1, p: float = 0.5) -> int:
        """`random.Random` has it only from Python 3.12."""
        return int(super().binomial(n, p))  # type: ignore[misc]


class MixedRng(_Mixing, np.random.Generator):  # type: ignore[misc]
    """A real generator with the methods of both `numpy.random.Generator` and `random.Random`."""

    def __init__(self, seed: int | None) -> None:
        super().__init__(np.random.PCG64(seed))
        self._python = random.Random(seed)


class _MixedStandIn(_Mixing, GeneratorStandIn):  # type: ignore[misc]
    def __init__(self, chooser: Chooser) -> None:
        super().__init__(chooser)
        self._python = RandomStandIn(chooser)
