"""What the audits of a sampler and of a chain share: settings, the verdict's rule and the sweep."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self, TypeVar

from gmpy2 import mpq

from tablelaw.audit.report import (
    SHOWN,
    Audit,
    Bounds,
    Masses,
    as_probability,
    bounds_text,
    excess,
    labelled,
    masses_of,
    other_law,
)
from tablelaw.audit.subject import Fault, Subject
from tablelaw.enumerate.spaces.margins import Margins, all_margins, as_count, as_margins
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import Rational, brief, counted
from tablelaw.exact.result import Verdict
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import law_name, table_law

TOLERANCE = 1e-9
MAX_PATHS = 1_000_000
UP_TO = 4
_LONGEST_SIDE = 3  # of the tables in a sweep
_SWEEP_SHARE = 50  # one instance of a sweep may spend this fraction of the paths


@dataclass(frozen=True)
class Settings:
    law: str
    tolerance: Rational
    max_paths: int

    @classmethod
    def checked(cls, law: str, tolerance: Any, max_paths: Any) -> Self:
        if not as_count(max_paths, "the most paths"):
            raise InputError("the most paths must be at least 1")
        return cls(law_name(law), as_probability(tolerance, "tolerance"), int(max_paths))

    def options(self) -> str:
        """Those that a command needs in order to repeat an audit."""
        return (
            f" --law {self.law}" * (self.law != "uniform")
            + f" --tolerance {self.tolerance}" * bool(self.tolerance != mpq(str(TOLERANCE)))
            + f" --max-paths {self.max_paths}" * (self.max_paths > MAX_PATHS)
        )

    def judge(self, tv: Bounds, subject: Subject, what: str) -> tuple[Verdict, str]:
        """The verdict on a distance, and a sentence about `what` is that far from the target."""
        distance = f"{what} has TV distance {bounds_text(tv)} from the {self.law} law"
        tolerance = f"the tolerance {float(self.tolerance):g}"
        if tv[1] == 0 and not subject.keeps_state:
            return Verdict.HOLDS, f"{what} is exactly {self.law}."
        if tv[0] > self.tolerance:
            return Verdict.FAILS, f"{distance}."
        if tv[1] <= self.tolerance:
            return Verdict.CONSISTENT, f"{distance}, within {tolerance}."
        advice = "raise --max-paths or --tolerance, or audit its output with --draws"
        return Verdict.UNDECIDED, f"{distance}, which does not settle {tolerance}; {advice}."

    def is_other_law(self, found: Masses, doubt: Rational, margins: Margins) -> bool:
        other = masses_of(table_law(margins, law=other_law(self.law)))
        return bool(excess(found, other) + doubt <= self.tolerance)

    def other_law_note(self) -> str:
        other = other_law(self.law)
        return f"The law is the {other} one instead; if that is meant, pass --law {other}."


@dataclass(frozen=True, repr=False, kw_only=True)
class ExactAudit(Audit):
    """`tv` encloses the distance from the target, with equal ends where it is exact.

    `cases` counts the paths that were run, and `unexplored` is the mass that they leave open.
    `swept` is the number of margins tried, if none were given.
    """

    tv: Bounds
    unexplored: Rational = 0
    faults: Mapping[Fault, Rational] = field(default_factory=dict)
    matches: str | None = None  # the other law, if the audit failed and that one fits
    swept: int | None = None

    def _unassigned(self) -> Rational:
        return self.unexplored

    def to_json(self) -> dict[str, Any]:
        faults = [
            {"kind": fault.kind, "detail": fault.detail, "probability": jsonable(mass)}
            for fault, mass in self.faults.items()
        ]
        return super().to_json() | {
            "tv": [jsonable(mpq(end)) for end in self.tv],
            "exact": self.tv[0] == self.tv[1],
            "unexplored": jsonable(mpq(self.unexplored)),
            "faults": faults,
            "matches": self.matches,
            "swept": self.swept,
        }


def split_faults(masses: Masses) -> tuple[dict[Any, Rational], dict[Fault, Rational]]:
    """The tables in lexicographic order, and the faults with the likeliest first."""
    faults = {fault: p for fault, p in masses.items() if isinstance(fault, Fault)}
    tables = {table: p for table, p in masses.items() if not isinstance(table, Fault)}
    return dict(sorted(tables.items())), dict(sorted(faults.items(), key=lambda item: -item[1]))


def fault_lines(faults: Mapping[Fault, Rational]) -> list[tuple[str, str]]:
    lines = []
    for kind in dict.fromkeys(fault.kind for fault in faults):
        of_kind = [(fault, p) for fault, p in faults.items() if fault.kind == kind]
        texts = [f"{fault.detail}, with probability {brief(p)}" for fault, p in of_kind[:SHOWN]]
        lines += labelled(kind, texts, len(of_kind))
    return lines


def too_wide_notes(options: int) -> list[str]:
    note = f"One random call alone would cost {brief(options)} paths, and was not followed."
    return [note] * bool(options)


Report = TypeVar("Report", bound=ExactAudit)


def audit_or_sweep(
    audit: Callable[[Subject, Margins, Settings], Report],
    subject: Subject,
    rows: Any,
    cols: Any,
    settings: Settings,
    up_to: int,
) -> Report:
    if rows is None and cols is not None:
        raise InputError("give the row margins too, or neither to sweep small margins")
    margins = None if rows is None else as_margins(rows, cols)
    with subject.watched():
        if margins is None:
            return _sweep(audit, subject, settings, as_count(up_to, "the largest total"))
        return audit(subject, margins, settings)


def small_margins(up_to: int) -> list[Margins]:
    """All margins of tables up to 3×3 with a total of at most `up_to`, the smallest first."""
    sides = range(1, _LONGEST_SIDE + 1)
    shapes = sorted(product(sides, sides), key=lambda shape: shape[0] * shape[1])
    return [m for total in range(up_to + 1) for shape in shapes for m in all_margins(shape, total)]


def _sweep(
    audit: Callable[[Subject, Margins, Settings], Report],
    subject: Subject,
    settings: Settings,
    up_to: int,
) -> Report:
    if up_to > 12:
        raise InputError("a sweep goes up to a total of 12 at most; give larger margins directly")
    instances = small_margins(up_to)
    each = replace(settings, max_paths=max(1, settings.max_paths // _SWEEP_SHARE))
    reports: list[Report] = []
    paths = 0
    for margins in track(instances, "margins", len(instances)):
        report = audit(subject, margins, each)
        reports.append(report)
        paths += report.cases
        if report.verdict == Verdict.FAILS:
            open_before = sum(r.verdict == Verdict.UNDECIDED for r in reports)
            note = f"These are the smallest margins that fail, of {len(reports):,} tried"
            note += f" ({open_before:,} undecided)." if open_before else "."
            return replace(report, swept=len(reports), notes=(note, *report.notes))
        if paths > settings.max_paths:
            break
    worst = max(reports, key=lambda report: (report.tv[1], len(report.target)))
    tv = max(report.tv[0] for report in reports), worst.tv[1]
    scope = f"margins up to {_LONGEST_SIDE}×{_LONGEST_SIDE} with a total of at most {up_to}"
    verdict, summary = settings.judge(tv, subject, f"On all {len(reports):,} {scope}, the law")
    undecided = [report for report in reports if report.verdict == Verdict.UNDECIDED]
    if len(reports) < len(instances):
        verdict, tv = Verdict.UNDECIDED, (tv[0], mpq(1))
        summary = (
            f"The paths ran out after {len(reports):,} of the {len(instances):,} {scope}; "
            "raise --max-paths or lower --up-to."
        )
    elif undecided:
        verdict = Verdict.UNDECIDED
        summary = f"On {undecided[0].margins}: {undecided[0].summary}"
    findings = [("paths", brief(paths))]
    findings += labelled("undecided", [str(report.margins) for report in undecided])
    findings += [("worst margins", str(worst.margins))] * bool(tv[0])
    kept = {"id": worst.id, "law": worst.law, "bound": worst.bound, "margins": None}
    return type(worst)(
        **kept,
        verdict=verdict,
        summary=summary,
        cases=paths,
        tv=tv,
        unexplored=worst.unexplored,
        swept=len(reports),
        findings=(
            ("swept", counted(len(reports), "pair of margins", "pairs of margins")),
            *findings,
        ),
        notes=tuple(subject.notes()),
    )
