"""A stand-in for `random.Random`. The library's own code runs, on choices instead of bits."""

import random
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import pairwise
from typing import TypeVar

from tablelaw.explore.chooser import Chooser, SpareRandom
from tablelaw.explore.discrete import arrangement, binomial, exact_value, whole_weights
from tablelaw.explore.ideal import uniform_real
from tablelaw.explore.stand_in import equip

Item = TypeVar("Item")


class RandomStandIn(random.Random):
    def __init__(self, chooser: Chooser) -> None:
        self._chooser, self._real = chooser, SpareRandom(1)
        self._randbelow = chooser.below  # under randrange, randint, choice and shuffle

    def random(self) -> float:
        return uniform_real(self._chooser)  # type: ignore[return-value]

    def shuffle(self, x: MutableSequence[Item]) -> None:
        if type(x) is list:
            x[:] = arrangement(self._chooser, x, len(x))
        else:
            super().shuffle(x)


def _getrandbits(chooser: Chooser, real: int, k: int) -> int:
    return chooser.below(1 << int(k))


def _choices(
    chooser: Chooser,
    real: list[Item],
    population: Sequence[Item],
    weights: Iterable[float] | None = None,
    *,
    cum_weights: Iterable[float] | None = None,
    k: int = 1,
) -> list[Item]:
    if cum_weights is not None:
        whole = [y - x for x, y in pairwise([0, *whole_weights(cum_weights)])]
    elif weights is not None:
        whole = whole_weights(weights)
    else:
        return [population[chooser.below(len(population))] for _ in real]
    if len(whole) != len(population) or min(whole) < 0:
        raise ValueError("the weights were an iterator, or one is negative")
    return [population[chooser.weighted(whole)] for _ in real]


def _sample(
    chooser: Chooser,
    real: list[Item],
    population: Sequence[Item],
    k: int,
    *,
    counts: Iterable[int] | None = None,
) -> list[Item]:
    if counts is not None:
        chooser.admit(sum(counts))
        population = [x for x, n in zip(population, counts, strict=True) for _ in range(n)]
    return arrangement(chooser, population, len(real))


def _binomialvariate(chooser: Chooser, real: int, n: int = 1, p: float = 0.5) -> int:
    return binomial(chooser, int(n), exact_value(p))


equip(
    RandomStandIn,
    random.Random,
    {
        "getrandbits": _getrandbits,
        "choices": _choices,
        "sample": _sample,
        "binomialvariate": _binomialvariate,
    },
    inherited=("randrange", "randint", "choice", "uniform", "randbytes"),
)
