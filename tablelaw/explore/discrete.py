"""The discrete laws of the random libraries, as choices with exact odds."""

import numbers
from collections.abc import Iterable, Sequence
from math import lcm
from typing import TypeVar

import numpy as np
from gmpy2 import comb, mpq

from tablelaw.explore.chooser import Chooser

Item = TypeVar("Item")

_INTERCHANGEABLE = {int, str, bool}  # equal values of one of these types cannot be told apart


def exact_value(number: object) -> mpq:
    """The rational that an integer, float, Fraction or Decimal is exactly."""
    if isinstance(number, int) or type(number) is float:  # an ideal real only poses as one
        return mpq(number)
    if isinstance(number, numbers.Integral | np.bool_):
        return mpq(int(number))
    if isinstance(number, np.ndarray) and number.ndim == 0:
        return exact_value(number.item())
    if not hasattr(number, "as_integer_ratio"):
        raise TypeError(f"expected a number, not {type(number).__name__}")
    numerator, denominator = number.as_integer_ratio()
    return mpq(numerator, denominator)


def whole_weights(weights: Iterable[object]) -> list[int]:
    """Integers in exactly the proportions of `weights`."""
    listed = list(weights)
    integers = [weight for weight in listed if type(weight) is int]
    if len(integers) == len(listed):
        return integers
    exact = [exact_value(weight) for weight in listed]
    scale = lcm(*(weight.denominator for weight in exact))
    return [int(weight * scale) for weight in exact]


def binomial_weights(n: int, p: mpq) -> list[int]:
    yes, no = p.numerator, p.denominator - p.numerator
    return [no, yes] if n == 1 else [comb(n, k) * yes**k * no ** (n - k) for k in range(n + 1)]


def binomial(chooser: Chooser, n: int, p: mpq) -> int:
    """The number of successes in n trials of chance p."""
    if p.denominator == 1:
        return n * int(p)
    chooser.admit((n + 1) * (1 + n // 64) ** 2)  # each path works out n weights of n digits
    return chooser.weighted(binomial_weights(n, p))


def failures_before(chooser: Chooser, successes: int, p: mpq) -> int:
    """The negative binomial law, one trial at a time. It stops early if the path is left."""
    failures = 0
    while successes and chooser.following:
        success = binomial(chooser, 1, p)
        successes, failures = successes - success, failures + 1 - success
    return failures


def hypergeometric(chooser: Chooser, good: int, bad: int, drawn: int) -> int:
    values = range(max(0, drawn - bad), min(good, drawn) + 1)
    chooser.admit(len(values) * (1 + min(drawn, good + bad - drawn) // 64) ** 2)
    return values[chooser.weighted([comb(good, k) * comb(bad, drawn - k) for k in values])]


def category_counts(chooser: Chooser, n: int, chances: Sequence[mpq]) -> list[int]:
    """The multinomial law. As in NumPy, the last category gets whatever the others leave."""
    counts, rest = [], mpq(1)
    for p in chances[:-1]:
        counts.append(binomial(chooser, n, p / rest if p < rest else mpq(1)))
        n, rest = n - counts[-1], rest - p
    return [*counts, n]


def colour_counts(chooser: Chooser, colours: Sequence[int], drawn: int) -> list[int]:
    """The multivariate hypergeometric law."""
    counts, others = [], sum(colours)
    for colour in colours:
        others -= colour
        counts.append(hypergeometric(chooser, colour, others, drawn))
        drawn -= counts[-1]
    return counts


def successive_picks(chooser: Chooser, weights: list[int], k: int) -> list[int]:
    """k different indices, each in proportion to its weight among those that are left."""
    weights, picks = list(weights), []
    for _ in range(k):
        picks.append(chooser.weighted(weights))
        weights[picks[-1]] = 0
    return picks


def floyd_subset(chooser: Chooser, n: int, k: int) -> list[int]:
    """A uniform subset of range(n), in the order in which Floyd's method finds it."""
    picks: list[int] = []
    for top in range(n - k, n):
        pick = chooser.below(top + 1)
        picks.append(top if pick in picks else pick)
    return picks


def arrangement(chooser: Chooser, population: Sequence[Item], k: int) -> list[Item]:
    """k of the items, in random order. Equal labels share one path, which saves most."""
    if isinstance(population, range):
        chooser.admit(len(population))
    items = list(population)
    kinds = set(map(type, items))
    if len(kinds) != 1 or not _are_interchangeable(*kinds) or len(set(items)) == len(items):
        below = chooser.below
        return [items.pop(below(len(items))) for _ in range(k)]
    labels = list(dict.fromkeys(items))
    left, arranged = [items.count(label) for label in labels], []
    for _ in range(k):
        pick = chooser.weighted(left)
        arranged.append(labels[pick])
        left[pick] -= 1
        if not left[pick]:
            del labels[pick], left[pick]
    return arranged


def _are_interchangeable(kind: type) -> bool:
    return kind in _INTERCHANGEABLE or issubclass(kind, np.integer)
