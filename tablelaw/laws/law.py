"""A law on tables, states or numbers, which knows what it is of, and can be shown and saved."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import lcm
from typing import Any

from gmpy2 import mpq

from tablelaw.exact.distribution import Distribution, EnclosedDistribution
from tablelaw.exact.numbers import Rational, brief, counted, outcome_text, ratio_text
from tablelaw.laws.origin import Origin
from tablelaw.laws.saving import save_law
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.runtime.storage import PathLike

SHOWN_OUTCOMES = 24


class Law(Shown, Distribution):
    """An exact law. An outcome is a table (a tuple of rows), a `Views`, or a number."""

    kind = "exact"

    def __init__(
        self,
        outcomes: Iterable[Hashable],
        numerators: Iterable[int],
        denominator: int,
        origin: Origin | None = None,
    ) -> None:
        super().__init__(outcomes, numerators, denominator)
        self.origin = origin or Origin()

    @classmethod
    def from_probabilities(
        cls, probabilities: Mapping[Any, Rational], origin: Origin | None = None
    ) -> "Law":
        masses = probabilities.values()
        denominator = lcm(*{int(mass.denominator) for mass in masses})
        numerators = (mass.numerator * (denominator // mass.denominator) for mass in masses)
        return Law(probabilities, numerators, denominator, origin)

    def save(self, path: PathLike) -> None:
        """Write the law, as CSV if the name ends in .csv and as JSON otherwise."""
        save_law(self, self.origin, path)

    def heading(self) -> str:
        failure = f", failing with chance {brief(self.missing)}" if self.missing else ""
        return f"{self.origin}: exact, {counted(len(self), 'outcome')}{failure}"

    def probability_texts(self) -> Iterator[str]:
        if self.denominator.bit_length() <= 44:
            return (brief(mpq(numerator, self.denominator)) for numerator in self.numerators)
        return (f"≈{ratio_text(numerator, self.denominator, 12)}" for numerator in self.numerators)

    def grid(self, most: int = SHOWN_OUTCOMES) -> Grid:
        outcomes = map(outcome_text, self.outcomes[:most])
        rows = list(zip(outcomes, self.probability_texts(), strict=False))
        if len(self) > most:
            rows.append((f"… and {len(self) - most:,} more", ""))
        return Grid(("outcome", "probability"), rows)

    def view(self, most: int = SHOWN_OUTCOMES) -> View:
        return [self.heading(), self.grid(most)]


@dataclass(frozen=True, repr=False)
class EnclosedLaw(Shown, EnclosedDistribution):
    """A law too long to write out, known by how far each mass can be from its target."""

    origin: Origin = field(default_factory=Origin)

    kind = "enclosed"

    def save(self, path: PathLike) -> None:
        save_law(self, self.origin, path)

    def heading(self) -> str:
        return (
            f"{self.origin}: enclosed, {counted(self.size, 'outcome')}, "
            f"TV {self.distance} from {self.target}"
        )

    def view(self) -> View:
        rows = [(outcome_text(outcome), repr(bounds)) for outcome, bounds in self.exceptions]
        rows.append(("every other" if rows else "each", repr(self.difference)))
        return [self.heading(), Grid(("outcome", "mass minus target"), rows)]
