"""An audit of a function on given margins, or on all small ones until it fails."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from tablelaw.audit.auditor import Auditor, FunctionReport
from tablelaw.audit.findings import AuditMethod, Ground, SweepTotals
from tablelaw.audit.plan import AuditPlan
from tablelaw.audit.target import Aim, TargetLaw
from tablelaw.audit.thinning import FEWEST_DRAWS
from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.enumerate.spaces.margins import all_margins, as_count
from tablelaw.enumerate.spaces.space import Space, as_space
from tablelaw.exact.result import Verdict
from tablelaw.explore.explorer import PathLimits
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track

_LONGEST_SIDE = 3
_LARGEST_TOTAL = 12
_PATH_SHARE = 50  # one instance may spend this fraction of the paths
_PATHS_ONCE_INEXACT = 100


class _Effort(NamedTuple):
    runs_per_table: int
    time_share: float


_CROSS_CHECK = _Effort(20, 1 / 20)
_PADDED = _Effort(60, 1 / 20)  # margins with a zero repeat smaller ones
_FULL = _Effort(2000, 1 / 4)


def audit_or_sweep(
    auditor: Auditor[FunctionReport],
    given: tuple[object, object],
    bounds: Bounds,
    aim: Aim,
    plan: AuditPlan,
    up_to: object,
) -> FunctionReport:
    """`given` are the user's rows and columns."""
    if given[0] is not None:
        space = as_space(*given, bounds)
        space.require_tables()
        with auditor.auditee.session():
            return auditor.audit(TargetLaw(space, aim), plan)
    if given[1] is not None:
        raise InputError("give the row margins too, or neither to sweep small margins")
    if bounds.cells is not None:
        raise InputError("a matrix of bounds has one shape, so give the margins too")
    total = as_count(up_to, "the largest total")
    if total > _LARGEST_TOTAL:
        raise InputError(
            f"a sweep goes up to a total of {_LARGEST_TOTAL} at most; give larger margins directly"
        )
    with auditor.auditee.session():
        return _sweep(auditor, list(_small_spaces(total, bounds)), aim, plan, total)


def _small_spaces(up_to: int, bounds: Bounds) -> Iterator[Space]:
    """All that have tables, the smallest first."""
    sides = range(1, _LONGEST_SIDE + 1)
    shapes = [(m, n) for m, n in product(sides, sides) if m == n or not bounds.zero_diagonal]
    for total, shape in product(range(up_to + 1), sorted(shapes, key=lambda s: s[0] * s[1])):
        spaces = (Space(margins, bounds) for margins in all_margins(shape, total))
        yield from (space for space in spaces if not space.is_empty)


def _sweep(
    auditor: Auditor[FunctionReport], spaces: list[Space], aim: Aim, plan: AuditPlan, up_to: int
) -> FunctionReport:
    reports: list[FunctionReport] = []
    is_exact = True
    for space in track(spaces, "margins", len(spaces)):
        target = TargetLaw(space, aim)
        report = auditor.audit(target, _share(plan, target, len(spaces), is_exact))
        if is_exact and report.obstacle and report.verdict != Verdict.FAILS:
            is_exact = False
            if report.method is AuditMethod.DRAWS:
                report = auditor.audit(target, _share(plan, target, len(spaces), is_exact))
        reports.append(report)
        if report.verdict == Verdict.FAILS:
            in_full = auditor.audit(target, plan)  # as the command that repeats it would
            report = in_full if in_full.verdict == Verdict.FAILS else report
            return replace(report, sweep=_totals(reports, up_to))
    verdicts = {report.verdict for report in reports}
    by_severity = Verdict.UNDECIDED, Verdict.CONSISTENT, Verdict.HOLDS
    totals = _totals(reports, up_to)
    paths, runs = sum(each.paths for each in reports), sum(each.runs for each in reports)
    return auditor.report(
        id=auditor.kind,
        verdict=next(verdict for verdict in by_severity if verdict in verdicts),
        cases=runs if totals.by_draws else paths,
        bound=plan.tolerance,
        space=None,
        law=aim.name,
        method=AuditMethod.DRAWS if totals.by_draws else AuditMethod.PATHS,
        ground=Ground.SWEEP,
        convention=auditor.auditee.convention,
        tolerance=plan.tolerance,
        alpha=plan.alpha,
        tv=(max(each.tv[0] for each in reports), max(each.tv[1] for each in reports)),
        paths=paths,
        runs=runs,
        unexplored=max(each.unexplored for each in reports),
        obstacle=next((each.obstacle for each in reports if each.obstacle), None),
        sweep=totals,
    ).finished(None)


def _share(plan: AuditPlan, target: TargetLaw, instances: int, is_exact: bool) -> AuditPlan:
    """Once the paths have fallen short somewhere, the effort goes to real runs instead."""
    paths = max(1, plan.paths.paths // _PATH_SHARE)
    effort = _FULL if _is_positive(target.space) else _PADDED
    per_table, time_share = _CROSS_CHECK if is_exact else effort
    runs = max(FEWEST_DRAWS, -(-plan.runs // instances)) + per_table * ((target.count or 1) - 1)
    runs = min(runs, max(FEWEST_DRAWS, plan.runs))
    return replace(
        plan,
        alpha=plan.alpha / (instances + 1),
        paths=PathLimits(
            paths if is_exact else min(paths, _PATHS_ONCE_INEXACT), plan.paths.seconds
        ),
        runs=runs,
        runs_if_inexact=runs,
        run_seconds=plan.run_seconds * time_share,
    )


def _totals(reports: list[FunctionReport], up_to: int) -> SweepTotals:
    undecided = [each.space for each in reports if each.verdict == Verdict.UNDECIDED and each.space]
    by_draws = sum(each.method is AuditMethod.DRAWS for each in reports)
    # With one table there is no bias to miss.
    bounded = [
        (r.tv_bound, r.space) for r in reports if r.tv_bound and r.space and len(r.target) > 1
    ]
    return SweepTotals(
        len(reports),
        up_to,
        by_draws,
        tuple(undecided),
        has_choice=any(len(each.target) != 1 for each in reports),
        missed=max((bound for bound, _ in bounded), default=None),
        missed_if_positive=max((b for b, space in bounded if _is_positive(space)), default=None),
    )


def _is_positive(space: Space) -> bool:
    return all(space.rows) and all(space.cols)
