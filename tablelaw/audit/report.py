"""What every audit returns: a verdict, the figures behind it, and the laws that were compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from heapq import nlargest, nsmallest
from operator import itemgetter
from typing import Any, NamedTuple

from gmpy2 import mpq

from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import Rational, brief, outcome_text
from tablelaw.exact.result import Result
from tablelaw.laws.law import Law
from tablelaw.runtime.display import html_table, text_table
from tablelaw.runtime.errors import InputError
from tablelaw.truth.laws import HYPERGEOMETRIC, UNIFORM

SHOWN = 3  # tables or faults of each kind in a report

Bounds = tuple[Rational, Rational]
Masses = Mapping[Any, Rational]


class Compared(NamedTuple):
    """An outcome (a table, or a cell's value) with its found and its target probability."""

    outcome: Any
    found: Rational
    target: Rational

    def to_json(self) -> dict[str, Any]:
        return {
            "table": jsonable(self.outcome),
            "found": jsonable(mpq(self.found)),
            "target": jsonable(self.target),
        }


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Result):
    """`found` and `target` map tables to probabilities. Both are empty if tables were not listed.

    `findings` are the lines of the report, each a label and a text.
    """

    margins: Margins | None
    law: str
    found: Masses = field(default_factory=dict)
    target: Masses = field(default_factory=dict)
    findings: tuple[tuple[str, str], ...] = ()
    notes: tuple[str, ...] = ()

    def overweighted(self, most: int = SHOWN) -> list[Compared]:
        """The tables with more than their share, the worst first."""
        return worst_tables(self.found, self.target, 1, most)

    def underweighted(self, most: int = SHOWN) -> list[Compared]:
        return worst_tables(self.found, self.target, -1, most, self._unassigned())

    def cell_marginal(self, i: int, j: int) -> list[Compared]:
        """Each value of cell (i, j), counted from 0, with its found and target probability."""
        found, target = _cell_law(self.found, i, j), _cell_law(self.target, i, j)
        return [Compared(v, found.get(v, mpq(0)), target[v]) for v in sorted(target)]

    def _unassigned(self) -> Rational:
        return mpq(0)

    def heading(self) -> str:
        where = f" on {self.margins}" if self.margins else ""
        return f"{self.id}{where}, against the {self.law} law: {self.verdict}"

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "law": self.law,
            "overweighted": [each.to_json() for each in self.overweighted()],
            "underweighted": [each.to_json() for each in self.underweighted()],
            "notes": list(self.notes),
        }

    def _closing(self) -> list[str]:
        return [*self.notes, *([f"Repeat: {self.repeat}"] if self.repeat else [])]

    def __repr__(self) -> str:
        table = [text_table(self.findings[0], self.findings[1:])] if self.findings else []
        parts = [f"{self.heading()}\n{self.summary}", *table, "\n".join(self._closing())]
        return "\n\n".join(filter(None, parts))

    def _repr_html_(self) -> str:
        rows = [*self.findings, *(("", line) for line in self._closing())]
        return html_table(self.heading(), (self.verdict.value, self.summary), rows)


def _cell_law(masses: Masses, i: int, j: int) -> dict[int, Rational]:
    law: dict[int, Rational] = {}
    for table, mass in masses.items():
        law[table[i][j]] = law.get(table[i][j], 0) + mass
    return law


def masses_of(law: Law) -> dict[Any, Rational]:
    shares = {numerator: mpq(numerator, law.denominator) for numerator in set(law.numerators)}
    return dict(zip(law.outcomes, map(shares.__getitem__, law.numerators), strict=True))


def worst_tables(
    found: Masses, target: Masses, sign: int, most: int, doubt: Rational = 0
) -> list[Compared]:
    """Tables above (`sign` 1) or below (−1) their target by more than `doubt`, the worst first."""
    gaps = ((found.get(table, 0) - p, table) for table, p in target.items())
    worst = (nlargest if sign > 0 else nsmallest)(most, gaps, key=itemgetter(0))
    return [Compared(t, gap + target[t], target[t]) for gap, t in worst if sign * gap > doubt]


def excess(found: Masses, target: Masses) -> Rational:
    """Σ (found − target)⁺: the total variation distance, or a lower bound if mass is missing."""
    gaps = (p - target.get(outcome, 0) for outcome, p in found.items())
    return sum((gap for gap in gaps if gap > 0), mpq(0))


def labelled(label: str, texts: list[str], total: int | None = None) -> list[tuple[str, str]]:
    """Report lines for the first few of `texts`, under one label."""
    total = len(texts) if total is None else total
    shown = texts[:SHOWN] + [f"… and {total - SHOWN:,} more"] * (total > SHOWN)
    return [("" if k else label, text) for k, text in enumerate(shown)]


def weight_lines(found: Masses, target: Masses, doubt: Rational = 0) -> list[tuple[str, str]]:
    lines = []
    for label, sign, slack in (("over-weighted", 1, 0), ("under-weighted", -1, doubt)):
        worst = worst_tables(found, target, sign, SHOWN, slack)
        lines += labelled(label, [_weight_text(each) for each in worst])
    return lines


def _weight_text(each: Compared) -> str:
    return f"{outcome_text(each.outcome)}  has {brief(each.found)}, not {brief(each.target)}"


def table_lines(label: str, tables: list[Table]) -> list[tuple[str, str]]:
    return labelled(label, [outcome_text(table) for table in tables[:SHOWN]], len(tables))


def bounds_text(bounds: Bounds) -> str:
    low, high = map(brief, bounds)
    if bounds[0] == bounds[1]:
        return f"exactly {low}" if "≈" not in low else low
    if low == high:
        return low
    return f"between {low} and {high}" if bounds[0] else f"at most {high}"


def other_law(law: str) -> str:
    return HYPERGEOMETRIC if law == UNIFORM else UNIFORM


def as_probability(value: Any, name: str) -> Rational:
    """A number in [0, 1), read as written: 1e-9 is 10⁻⁹, not the float nearest to it."""
    try:
        number = mpq(str(value))
    except (ValueError, ZeroDivisionError):
        number = None
    if number is None or not 0 <= number < 1:
        raise InputError(f"the {name} must be a number from 0 to below 1, not {value!r}")
    return number
