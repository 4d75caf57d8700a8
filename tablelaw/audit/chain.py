"""The exact kernel of anyone's Markov chain on tables, and what it converges to."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from gmpy2 import mpq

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
from tablelaw.audit.markov import Chain, Row
from tablelaw.audit.report import bounds_text, masses_of, other_law, weight_lines, worst_tables
from tablelaw.audit.subject import Fault, Subject
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import Rational, brief, outcome_text
from tablelaw.exact.result import Verdict
from tablelaw.markov.kernel import Kernel
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import table_law

_REPLAYS = 24  # in all, and at least two from each table
_ANSWERS = {True: "yes", False: "no", None: "not decided"}


@dataclass(frozen=True, repr=False, kw_only=True)
class ChainAudit(ExactAudit):
    """`found` is the stationary law, and `kernel` is on the tables in the order of `target`.

    If mass is `unexplored`, each row of `kernel` is only within that of the true one. A figure
    that is undefined or was not decided is None.
    """

    kernel: Kernel | None = None
    connected: bool | None = None
    period: int | None = None
    reversible: bool | None = None
    gap: Enclosure | None = None
    mixing_time_bounds: tuple[int, int] | None = None

    @property
    def mixing_time(self) -> int | None:
        """The least t with TV ≤ 1/4 from the worst start, if that was decided."""
        bounds = self.mixing_time_bounds
        return bounds[0] if bounds and bounds[0] == bounds[1] else None

    def to_json(self) -> dict[str, Any]:
        names = "connected", "period", "reversible", "mixing_time", "mixing_time_bounds"
        stationary = [{"table": table, "probability": p} for table, p in self.found.items()]
        return super().to_json() | {
            **{name: jsonable(getattr(self, name)) for name in names},
            "gap": jsonable(self.gap and self.gap.rationals()),
            "stationary": jsonable(stationary),
        }


def audit_chain(
    step: Callable[..., Any] | str,
    rows: Any = None,
    cols: Any = None,
    *,
    law: str = "uniform",
    tolerance: Any = TOLERANCE,
    max_paths: int = MAX_PATHS,
    up_to: int = UP_TO,
    arrays: bool = False,
) -> ChainAudit:
    """Build the kernel of `step(table, rng)`, and check that it converges to `law` from any start.

    A chain that is disconnected or periodic fails, whatever laws it keeps. The options are those
    of `audit_sampler`, and the tables share `max_paths` equally.

    >>> def flip(table, rng):
    ...     return table[::-1] if rng.random() < 0.25 else table
    >>> audit = audit_chain(flip, [1, 1], [1, 1])
    >>> audit.verdict, audit.reversible, audit.mixing_time
    ('holds', True, 1)
    """
    settings = Settings.checked(law, tolerance, max_paths)
    subject = Subject(step, ("table",), arrays)
    audit = partial(_audit, with_speed=rows is not None)
    return audit_or_sweep(audit, subject, rows, cols, settings, up_to)


@dataclass
class _Steps:
    """What was found from each table. A row's missing mass is at most `slack`."""

    rows: list[Row]
    faults: dict[Fault, Rational]
    slack: Rational = 0
    worst_fault_mass: Rational = 0
    paths: int = 0
    too_wide: int = 0
    all_moves_seen: bool = True


def _explore(subject: Subject, margins: Margins, tables: list[Table], max_paths: int) -> _Steps:
    place = {table: x for x, table in enumerate(tables)}
    share, replays = max(1, max_paths // len(tables)), max(2, _REPLAYS // len(tables))
    steps = _Steps([], {})
    for table in track(tables, "tables", len(tables)):
        explored = subject.outcomes(partial(_as_argument, table), margins, share, replays)
        moves, faults = split_faults(explored.masses)
        total = sum(moves.values(), mpq(0))
        steps.rows.append({place[t]: p / total for t, p in moves.items()} or {place[table]: mpq(1)})
        for fault, mass in faults.items():
            steps.faults[replace(fault, detail=f"from {outcome_text(table)}: {fault.detail}")] = (
                mass
            )
        steps.slack = max(steps.slack, 1 - total)
        steps.worst_fault_mass = max(steps.worst_fault_mass, sum(faults.values()))
        steps.paths += explored.paths
        steps.too_wide = max(steps.too_wide, explored.too_wide)
        steps.all_moves_seen &= explored.all_outcomes_seen
    return steps


def _as_argument(table: Table) -> tuple[list[list[int]]]:
    return ([*map(list, table)],)


def _audit(subject: Subject, margins: Margins, settings: Settings, with_speed: bool) -> ChainAudit:
    target = masses_of(table_law(margins, law=settings.law))
    steps = _explore(subject, margins, list(target), settings.max_paths)
    findings = [("tables", brief(len(target))), ("paths", brief(steps.paths))]
    audit = ChainAudit(
        id="chain",
        verdict=Verdict.FAILS,
        cases=steps.paths,
        bound=settings.tolerance,
        instance=margins.to_json(),
        margins=margins,
        law=settings.law,
        target=target,
        findings=(*findings, *fault_lines(steps.faults)),
        notes=(*too_wide_notes(steps.too_wide), *subject.notes()),
        tv=(mpq(0), mpq(1)),
        unexplored=steps.slack,
        faults=steps.faults,
    )
    if steps.worst_fault_mass > settings.tolerance:
        note = "The step was given a list of lists; --arrays passes a NumPy array."
        audit = replace(
            audit,
            summary="The step does not always return a table with the same margins.",
            witness=str(next(iter(steps.faults))),
            notes=(*audit.notes, *[note] * (not subject.arrays)),
        )
    else:
        chain = Chain(steps.rows, steps.slack, list(target.values()))
        audit = _with_long_run(audit, chain, steps.all_moves_seen, subject, settings)
        if with_speed and len(chain.closed_classes) == 1:
            audit = _with_speed(audit, chain)
    if audit.verdict != Verdict.FAILS:
        return audit
    return replace(audit, repeat=subject.command("--chain", margins, settings.options()))


def _with_long_run(
    audit: ChainAudit, chain: Chain, all_moves_seen: bool, subject: Subject, settings: Settings
) -> ChainAudit:
    assert audit.margins is not None
    tables = list(audit.target)
    found = {table: chain.stationary.get(x, mpq(0)) for x, table in enumerate(tables)}
    tv, error, closed = chain.distance_from_guess(), chain.stationary_error, chain.closed_classes
    # A move that was not seen could still join the classes, or break the period.
    connected = chain.connected if chain.connected or all_moves_seen else None
    period = chain.period if all_moves_seen or (connected and chain.period == 1) else None
    verdict, summary = settings.judge(tv, subject, "The stationary law")
    witness: Any = None
    if connected is False:
        outside = min(set(range(len(tables))) - set(closed[0]))
        witness = {"from": tables[closed[0][0]], "never_reaches": tables[outside]}
        start, end = map(outcome_text, witness.values())
        verdict, summary = Verdict.FAILS, f"From {start} the chain never reaches {end}."
        tv = max(tv[0], 1 - sum(chain.guess[x] for x in closed[0])), tv[1]
    elif verdict == Verdict.FAILS:
        witness = next((each.outcome for each in worst_tables(found, audit.target, 1, 1)), None)
    elif period is None and verdict != Verdict.UNDECIDED:
        verdict, summary = Verdict.UNDECIDED, "The chain may not converge; raise --max-paths."
    elif period and period > 1:
        verdict, witness = Verdict.FAILS, {"period": period}
        summary += f" But the chain has period {period}, so it never converges."
    failed = verdict == Verdict.FAILS
    is_other = tv[0] > settings.tolerance and settings.is_other_law(found, error, audit.margins)
    reversible = chain.reversible() if len(closed) == 1 else None

    findings = [("unexplored mass", f"at most {brief(chain.slack)} a step")] * bool(chain.slack)
    findings += [("connected", _ANSWERS[connected]), ("period", str(period or _ANSWERS[None]))]
    if len(closed) == 1:
        findings += [("stationary TV", bounds_text(tv)), ("reversible", _ANSWERS[reversible])]
        findings += weight_lines(found, audit.target, error) if failed else []
    elif all_moves_seen:
        findings += [("closed classes", brief(len(closed))), ("worst one's TV", bounds_text(tv))]
    return replace(
        audit,
        verdict=verdict,
        summary=summary,
        value=tv[0] if tv[0] == tv[1] else None,
        witness=witness,
        found=found,
        findings=(*audit.findings, *findings),
        notes=(*[settings.other_law_note()] * is_other, *audit.notes),
        tv=tv,
        matches=other_law(settings.law) if is_other else None,
        kernel=chain.kernel,
        connected=connected,
        period=period,
        reversible=reversible,
    )


def _with_speed(audit: ChainAudit, chain: Chain) -> ChainAudit:
    """Add the gap and the mixing time. The verdict stands if they are over budget."""
    gap = times = None
    notes = []
    try:
        gap = chain.gap() if chain.connected else None
        times = chain.mixing_time() if chain.period == 1 else None
    except OverBudget as refusal:
        notes.append(f"Left out: {refusal}.")
    findings = [("spectral gap", repr(gap))] * (gap is not None)
    if times:
        steps = " to ".join(map(brief, sorted(set(times))))
        findings.append(("mixing time", f"{steps} (worst start, TV 1/4)"))
    return replace(
        audit,
        gap=gap,
        mixing_time_bounds=times,
        findings=(*audit.findings, *findings),
        notes=(*audit.notes, *notes),
    )
