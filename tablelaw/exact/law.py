"""A probability law as an ordinary value: integer numerators over one denominator."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import lcm
from typing import TYPE_CHECKING, Any, NamedTuple

from gmpy2 import bit_scan1, mpq, mpz

from tablelaw.exact.display import html_table, text_table
from tablelaw.exact.files import PathLike
from tablelaw.exact.numbers import Rational, approximate, brief, counted

if TYPE_CHECKING:
    from tablelaw.exact.enclosed_law import EnclosedLaw

SHOWN_OUTCOMES = 24


class Views(NamedTuple):
    """A state of the small chain: each small cell's row view x and column view q."""

    x: tuple[int, ...]
    q: tuple[int, ...]


@dataclass(frozen=True)
class Origin:
    """What a law is of: its name, the margins and the resolved parameters."""

    name: str = "unnamed"
    rows: tuple[int, ...] = ()
    cols: tuple[int, ...] = ()
    parameters: Mapping[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        margins = ";".join(f"({outcome_text(side)})" for side in (self.rows, self.cols))
        return f"{self.name} law" + (f" on {margins}" if self.rows or self.cols else "")


class Law(Mapping[Any, Rational]):
    """An exact law: a mapping from outcomes to rational probabilities. Zero masses are kept.

    An outcome is a table (a tuple of rows), a `Views`, or a number.

    >>> law = Law([0, 1], [1, 3], 4)
    >>> law[1], law.distance_from_uniform()
    (mpq(3,4), mpq(1,4))
    """

    kind = "exact"

    def __init__(
        self,
        outcomes: Iterable[Hashable],
        numerators: Iterable[int],
        denominator: int,
        origin: Origin | None = None,
    ) -> None:
        self.outcomes: tuple[Any, ...] = tuple(outcomes)
        self.origin = origin or Origin()
        self._digits = tuple(numerators), denominator

    @classmethod
    def from_probabilities(
        cls, probabilities: Mapping[Any, Rational], origin: Origin | None = None
    ) -> "Law":
        masses = probabilities.values()
        denominator = lcm(*{int(mass.denominator) for mass in masses})
        numerators = (mass.numerator * (denominator // mass.denominator) for mass in masses)
        return Law(probabilities, numerators, denominator, origin)

    @property
    def numerators(self) -> tuple[int, ...]:
        return self._digits[0]

    @property
    def denominator(self) -> int:
        return self._digits[1]

    @property
    def missing(self) -> Rational:
        """The mass on no outcome: a trial's chance of failing."""
        return mpq(self.denominator - sum(self.numerators), self.denominator)

    @cached_property
    def positions(self) -> dict[Any, int]:
        return {outcome: position for position, outcome in enumerate(self.outcomes)}

    def __getitem__(self, outcome: Any) -> Rational:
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

    def mean(self) -> Rational:
        """The mean of a law on numbers."""
        return self._moment(1)

    def variance(self) -> Rational:
        return self._moment(2) - self._moment(1) ** 2

    def _moment(self, power: int) -> Rational:
        pairs = zip(self.outcomes, self.numerators, strict=True)
        return mpq(sum(value**power * numerator for value, numerator in pairs)) / self.denominator

    def distance(self, other: "Law") -> Rational:
        """Total variation distance. An outcome that only one law lists has mass 0 in the other."""
        gaps = {o: n * other.denominator for o, n in zip(self, self.numerators, strict=True)}
        for outcome, numerator in zip(other, other.numerators, strict=True):
            gaps[outcome] = gaps.get(outcome, 0) - numerator * self.denominator
        return mpq(sum(map(abs, gaps.values())), 2 * self.denominator * other.denominator)

    def distance_from_uniform(self) -> Rational:
        gaps = (abs(len(self) * numerator - self.denominator) for numerator in self.numerators)
        return mpq(sum(gaps), 2 * len(self) * self.denominator)

    def written_out(self) -> "Law | EnclosedLaw":
        """The form that is saved."""
        return self

    def save(self, path: PathLike) -> None:
        """Write the law exactly, as CSV if the name ends in .csv and as JSON otherwise."""
        from tablelaw.exact.lawfile import save_law

        save_law(self, path)

    def heading(self) -> str:
        failure = f", failing with chance {brief(self.missing)}" if self.missing else ""
        return f"{self.origin}: exact, {counted(len(self), 'outcome')}{failure}"

    def probability_texts(self, most: int) -> list[str]:
        if self.denominator.bit_length() <= 44:
            return [brief(mpq(n, self.denominator)) for n in self.numerators[:most]]
        return [f"≈{approximate(n, self.denominator):.12g}" for n in self.numerators[:most]]

    def rows_to_show(self, most: int) -> list[tuple[str, str]]:
        outcomes = map(outcome_text, self.outcomes[:most])
        rows = list(zip(outcomes, self.probability_texts(most), strict=True))
        return rows + [(f"… and {len(self) - most:,} more", "")] * (len(self) > most)

    def text(self, most: int = SHOWN_OUTCOMES) -> str:
        table = text_table(("outcome", "probability"), self.rows_to_show(most))
        return f"{self.heading()}\n{table}"

    def __repr__(self) -> str:
        return self.text()

    def _repr_html_(self) -> str:
        rows = self.rows_to_show(SHOWN_OUTCOMES)
        return html_table(self.heading(), ("outcome", "probability"), rows)


def outcome_text(outcome: Any) -> str:
    """A table as `1,0 / 0,1`, a state as `x=1,0 q=0,1`, a number as itself."""
    if isinstance(outcome, Views):
        return f"x={outcome_text(outcome.x)} q={outcome_text(outcome.q)}"
    if isinstance(outcome, tuple):
        nested = bool(outcome) and isinstance(outcome[0], tuple)
        return (" / " if nested else ",").join(map(outcome_text, outcome))
    return str(mpz(outcome)) if isinstance(outcome, int) else str(outcome)


def _frozen(outcome: Any) -> Any:
    """Let lists and arrays name a table."""
    if hasattr(outcome, "tolist"):
        outcome = outcome.tolist()
    return tuple(map(_frozen, outcome)) if isinstance(outcome, list) else outcome


def cancel_twos(numerators: Iterable[int], denominator: int) -> tuple[list[int], int]:
    """Remove the common power of two, which is all that a dyadic law needs, with no gcd."""
    numerators = list(numerators)
    shift = min(bit_scan1(x) for x in (*numerators, denominator) if x)
    return [mpz(x) >> shift for x in numerators], mpz(denominator) >> shift
