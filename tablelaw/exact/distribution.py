"""Probability distributions as ordinary values: exact, or enclosed around a target."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from gmpy2 import mpq

from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import approximate

Outcome = TypeVar("Outcome", bound=Hashable)


class Distribution(Mapping[Any, mpq]):
    """A mapping from outcomes to integer numerators over one denominator. Zero masses are kept.

    >>> coin = Distribution([0, 1], [1, 3], 4)
    >>> coin[1], coin.distance_from_uniform()
    (mpq(3,4), mpq(1,4))
    """

    def __init__(
        self, outcomes: Iterable[Hashable], numerators: Iterable[int], denominator: int
    ) -> None:
        self.outcomes: tuple[Any, ...] = tuple(outcomes)
        self._digits = tuple(numerators), denominator

    @property
    def numerators(self) -> tuple[int, ...]:
        return self._digits[0]

    @property
    def denominator(self) -> int:
        return self._digits[1]

    @property
    def missing(self) -> mpq:
        """The mass on no outcome: a trial's chance of failing."""
        return mpq(self.denominator - sum(self.numerators), self.denominator)

    @cached_property
    def positions(self) -> dict[Any, int]:
        return {outcome: position for position, outcome in enumerate(self.outcomes)}

    def __getitem__(self, outcome: Any) -> mpq:
        return mpq(self.numerators[self.positions[_frozen(outcome)]], self.denominator)

    def __contains__(self, outcome: object) -> bool:
        return _frozen(outcome) in self.positions

    def __iter__(self) -> Iterator[Any]:
        return iter(self.outcomes)

    def __len__(self) -> int:
        return len(self.outcomes)

    def approximations(self) -> list[float]:
        """Each probability as a float, for display."""
        return [approximate(numerator, self.denominator) for numerator in self.numerators]

    def mean(self) -> mpq:
        """The mean of a law on numbers."""
        return self._moment(1)

    def variance(self) -> mpq:
        return self._moment(2) - self._moment(1) ** 2

    def _moment(self, power: int) -> mpq:
        pairs = zip(self.outcomes, self.numerators, strict=True)
        return mpq(sum(value**power * numerator for value, numerator in pairs)) / self.denominator

    def distance(self, other: "Distribution") -> mpq:
        """Total variation distance. An outcome that only one law lists has mass 0 in the other."""
        gaps = {o: n * other.denominator for o, n in zip(self, self.numerators, strict=True)}
        for outcome, numerator in zip(other, other.numerators, strict=True):
            gaps[outcome] = gaps.get(outcome, 0) - numerator * self.denominator
        return mpq(sum(map(abs, gaps.values())), 2 * self.denominator * other.denominator)

    def distance_from_uniform(self) -> mpq:
        gaps = (abs(len(self) * numerator - self.denominator) for numerator in self.numerators)
        return mpq(sum(gaps), 2 * len(self) * self.denominator)


@dataclass(frozen=True, repr=False)
class EnclosedDistribution:
    """Bounds on a distribution with `size` outcomes, against the one named by `target`.

    `difference` encloses mass − target for every outcome that is not in `exceptions`.
    `distance` encloses the total variation distance.
    """

    size: int
    target: str
    distance: Enclosure
    difference: Enclosure
    exceptions: tuple[tuple[Any, Enclosure], ...] = ()

    def difference_at(self, outcome: object) -> Enclosure:
        return dict(self.exceptions).get(_frozen(outcome), self.difference)


def excess(found: Mapping[Outcome, mpq], target: Mapping[Outcome, mpq]) -> mpq:
    """Σ (found − target)⁺: the total variation distance, or a lower bound if mass is missing."""
    gaps = (p - target.get(outcome, 0) for outcome, p in found.items())
    return sum((gap for gap in gaps if gap > 0), mpq(0))


def _frozen(outcome: object) -> object:
    """Let lists and arrays name a tuple."""
    if hasattr(outcome, "tolist"):
        outcome = outcome.tolist()
    return tuple(map(_frozen, outcome)) if isinstance(outcome, list) else outcome
