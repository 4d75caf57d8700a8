"""`check`: the paper's claims, and users' conjectures, on one instance or over a sweep."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tablelaw.enumerate.paper.parameters import Settings, checked_accuracy, checked_settings
from tablelaw.enumerate.spaces.margins import as_count, as_margins
from tablelaw.exact.result import Result
from tablelaw.proofs_checks.baseline import Baseline, save_baseline
from tablelaw.proofs_checks.check_report import CheckReport
from tablelaw.proofs_checks.claim import Part
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.registry import PARTS, select
from tablelaw.proofs_checks.runner import run_jobs
from tablelaw.proofs_checks.sweeps import named_sweep, narrowed, shape_sweep
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike

Claims = str | Part | Iterable[str | Part] | None


def chosen_parts(claims: Claims) -> list[Part]:
    if claims is None:
        return list(PARTS)
    listed = [claims] if isinstance(claims, str | Part) else list(claims)
    own = [claim for claim in listed if isinstance(claim, Part) and claim not in PARTS]
    names = [c.id if isinstance(c, Part) else c for c in listed if c not in own]
    if not listed or not all(isinstance(name, str) for name in names):
        raise InputError("claims are ids such as 'lemma-4.2', or functions made by @conjecture")
    return select(names) + own


def sweep_jobs(
    claims: Claims = None,
    sweep: str | None = None,
    shape: tuple[int, int] | None = None,
    total: int | None = None,
) -> list[Job]:
    if (shape is None) != (total is None) or (shape is not None and sweep is not None):
        raise InputError("give either a sweep's name, or both a shape and a total")
    if shape is None or total is None:
        return narrowed(named_sweep(sweep or "quick"), chosen_parts(claims))
    standalone = [Job((part,)) for part in PARTS if part.uses is None]
    return narrowed(standalone + shape_sweep(shape, total), chosen_parts(claims))


def check_claims(
    claims: Claims = None,
    rows: Any = None,
    cols: Any = None,
    *,
    accuracy: int | None = None,
    settings: Settings | None = None,
    paper: bool = False,
    effort: int | None = None,
    sweep: str | None = None,
    shape: tuple[int, int] | None = None,
    total: int | None = None,
    shard: tuple[int, int] = (1, 1),
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: PathLike | None = None,
    baseline: PathLike | None = None,
    save_baseline_to: PathLike | None = None,
) -> CheckReport:
    """Check `claims` (all by default) on the margins given, or else over a sweep.

    The keywords are the command's options. `journal` is a folder in which a sweep keeps its
    finished jobs, so that it resumes if interrupted.

    >>> check_claims("theorem-4.3/connected", [2, 2], [2, 2]).results[0].verdict
    'holds'
    """
    parts, settings = chosen_parts(claims), checked_settings(settings)
    margins = None if rows is None else as_margins(rows, cols)
    if effort is not None and as_count(effort, "the effort") < 1:
        raise InputError("the effort must be at least 1")
    if margins is None:
        if settings or accuracy is not None:
            raise InputError("a sweep chooses its own parameters; give margins to set them")
        work = [
            job
            for job in sweep_jobs(parts, sweep, shape, total)
            if job.paper or not paper or not job.margins
        ]
        work = [replace(job, effort=effort or job.effort) for job in work]
    elif sweep or shape or total is not None:
        raise InputError("give either margins or a sweep, not both")
    else:
        own = tuple(part for part in parts if part.uses is not None)
        work = [
            Job(own, margins, settings, checked_accuracy(accuracy), paper, effort or DEFAULT_EFFORT)
        ]
        # Parts that need no instance run only if asked for by name.
        work += [Job((part,)) for part in parts if part.uses is None and claims is not None]
        work, jobs = [job for job in work if job.parts], 1
    index, shards = shard
    if not 1 <= index <= shards:
        raise InputError(f"there is no shard {index} of {shards}")
    mine = work[index - 1 :: shards]
    if not work:
        raise InputError("the sweep has no instance for these claims")

    saved = None if baseline is None else Baseline.load(baseline)
    outcomes = run_jobs(saved.pin(mine) if saved else mine, jobs, scheduler, journal)
    order = {part.id: position for position, part in enumerate(parts)}
    results: list[Result] = [result for outcome in outcomes for result in outcome.results]
    results.sort(key=lambda result: order[result.id])
    if saved:
        elsewhere = {job.key for job in work} - {job.key for job in mine}
        expected = [
            (key, id)
            for key, id in saved.results
            if key not in elsewhere and (claims is None or id in order)
        ]
        results += saved.compare(mine, outcomes, expected)
    if save_baseline_to is not None:
        save_baseline(save_baseline_to, mine, outcomes)
    return CheckReport(tuple(results), len(mine), margins, accuracy)
