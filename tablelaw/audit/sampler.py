"""The exact law of anyone's sampler, against the law that it should have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tablelaw.audit.exact_audit import (
    MAX_PATHS,
    TOLERANCE,
    UP_TO,
    ExactAudit,
    Settings,
    audit_or_sweep,
    fault_lines,
    split_faults,
    too_wide_notes,
)
from tablelaw.audit.report import (
    excess,
    masses_of,
    other_law,
    table_lines,
    weight_lines,
    worst_tables,
)
from tablelaw.audit.subject import Subject
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Verdict
from tablelaw.truth.laws import table_law

_REPLAYS = 24  # a hidden fair coin passes this many unseen with chance 2^−24


@dataclass(frozen=True, repr=False, kw_only=True)
class SamplerAudit(ExactAudit):
    """`found` is the sampler's law, or lower bounds on it if some mass is `unexplored`.

    `never_reached` lists the tables that no path returns. It is empty if paths were cut.
    """

    never_reached: tuple[Table, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"never_reached": jsonable(self.never_reached)}


def audit_sampler(
    sampler: Callable[..., Any] | str,
    rows: Any = None,
    cols: Any = None,
    *,
    law: str = "uniform",
    tolerance: Any = TOLERANCE,
    max_paths: int = MAX_PATHS,
    up_to: int = UP_TO,
    arrays: bool = False,
) -> SamplerAudit:
    """Run `sampler(rows, cols, rng)` along every path of its choices, and compare its law.

    Without margins, sweep all up to 3×3 with a total of at most `up_to`, and report the smallest
    that fail. `arrays` passes the margins as NumPy arrays. The cost is one run for each path.

    >>> def lopsided(rows, cols, rng):
    ...     return [[1, 0], [0, 1]] if rng.random() < 0.75 else [[0, 1], [1, 0]]
    >>> audit = audit_sampler(lopsided, [1, 1], [1, 1])
    >>> audit.verdict, audit.tv
    ('fails', (mpq(1,4), mpq(1,4)))
    """
    settings = Settings.checked(law, tolerance, max_paths)
    subject = Subject(sampler, ("rows", "cols"), arrays)
    return audit_or_sweep(_audit, subject, rows, cols, settings, up_to)


def _audit(subject: Subject, margins: Margins, settings: Settings) -> SamplerAudit:
    target = masses_of(table_law(margins, law=settings.law))
    rows, cols = margins.rows, margins.cols
    explored = subject.outcomes(lambda: ([*rows], [*cols]), margins, settings.max_paths, _REPLAYS)
    found, faults = split_faults(explored.masses)
    doubt = explored.unexplored
    least = excess(explored.masses, target)
    tv = least, least + doubt
    verdict, summary = settings.judge(tv, subject, "The sampler's law")
    failed = verdict == Verdict.FAILS
    missing = [table for table in target if table not in found and explored.all_outcomes_seen]
    is_other = failed and settings.is_other_law(explored.masses, doubt, margins)

    findings = [("tables", brief(len(target))), ("paths", brief(explored.paths))]
    findings += [("unexplored mass", brief(doubt))] * bool(doubt)
    findings += weight_lines(found, target, doubt) if failed else []
    findings += table_lines("never reached", missing) + fault_lines(faults)
    notes = [settings.other_law_note()] * is_other + too_wide_notes(explored.too_wide)
    witnesses = [*map(str, faults), *(each.outcome for each in worst_tables(found, target, 1, 1))]
    return SamplerAudit(
        id="sampler",
        verdict=verdict,
        cases=explored.paths,
        summary=summary,
        value=None if doubt else least,
        bound=settings.tolerance,
        witness=witnesses[0] if failed else None,
        instance=margins.to_json(),
        repeat=subject.command("--sampler", margins, settings.options()) if failed else None,
        margins=margins,
        law=settings.law,
        found=found,
        target=target,
        findings=tuple(findings),
        notes=(*notes, *subject.notes()),
        tv=tv,
        unexplored=doubt,
        faults=faults,
        matches=other_law(settings.law) if is_other else None,
        never_reached=tuple(missing),
    )
