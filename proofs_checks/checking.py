"""`check`: the paper's claims, and users' conjectures, on one instance or over a sweep."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tablelaw.enumerate.paper.parameters import GivenSettings, paper_values
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_count, as_margins
from tablelaw.exact.result import Result
from tablelaw.proofs_checks.baseline import Baseline, save_baseline
from tablelaw.proofs_checks.check_report import CheckReport
from tablelaw.proofs_checks.claim import is_named
from tablelaw.proofs_checks.claims.lemma_4_2 import flow_witnesses
from tablelaw.proofs_checks.coverage import untested
from tablelaw.proofs_checks.editor_page import editor_page
from tablelaw.proofs_checks.families import Instances
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.jobs import Job, Outcome
from tablelaw.proofs_checks.ordering import by_part
from tablelaw.proofs_checks.runner import run_jobs
from tablelaw.proofs_checks.selection import Claims, Scope, Selection, jobs_on, whole_pair
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, write_text
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.verify.certificate import certificate_folder, write_certificate
from tablelaw.verify.choices import Choices


def check_claims(
    claims: Claims = None,
    rows: Margins | Lines | None = None,
    cols: Lines | None = None,
    *,
    conjectures: PathLike | None = None,
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
    paper: bool = False,
    variant: VariantLike | None = None,
    effort: int | None = None,
    sweep: str | None = None,
    shape: tuple[int, int] | None = None,
    total: int | None = None,
    instances: Instances | None = None,
    positive: bool = False,
    shard: tuple[int, int] = (1, 1),
    jobs: int | None = None,
    scheduler: str | None = None,
    journal: PathLike | None = None,
    baseline: PathLike | None = None,
    save_baseline_to: PathLike | None = None,
    certificate: PathLike | None = None,
    report: PathLike | None = None,
) -> CheckReport:
    """Check `claims` (all by default) on the margins given, or else over a sweep.

    The keywords are the command's options. `conjectures` is the file of `--claims`, and
    `instances` any iterable of margins, such as a `family`. `journal` is a folder in which a sweep
    keeps its finished jobs, so that it resumes if interrupted.

    >>> check_claims("theorem-4.3/connected", [2, 2], [2, 2]).results[0].verdict
    'holds'
    """
    selection = Selection.of(claims, conjectures)
    choices = Choices.checked(settings, accuracy, paper, variant)
    scope = Scope(sweep, shape, total, instances, positive)
    if rows is None and cols is not None:
        raise InputError("give the row margins too")
    margins = None if rows is None else as_margins(rows, cols)
    if certificate is not None and margins is None:
        raise InputError("a certificate is of one instance; give its margins")
    folder = None if certificate is None else certificate_folder(certificate, choices)
    if margins is None:
        work = scope.jobs(selection, choices)
    elif scope.is_given:
        raise InputError("give either margins or a sweep, not both")
    else:
        work, jobs = jobs_on(margins, selection, choices), 1
    work = _at_effort(work, effort)
    mine, is_whole = _share(work, shard)

    saved = None if baseline is None else Baseline.load(baseline)
    outcomes = run_jobs(saved.pin(mine) if saved else mine, jobs, scheduler, journal)
    order = {part.id: position for position, part in enumerate(selection.parts)}
    results = [result for outcome in outcomes for result in outcome.results]
    results.sort(key=lambda result: order[result.id])
    swept = tuple(order) if is_whole and margins is None else ()
    if swept:
        results += list(untested(selection.asked, selection.parts, results))
    if saved:
        results += _compared(saved, selection, work, mine, outcomes)
    if save_baseline_to is not None:
        save_baseline(save_baseline_to, mine, outcomes)
    found = CheckReport(tuple(results), len(mine), margins, choices.accuracy, swept)
    if folder and margins:
        _certify(folder, found, Instance(margins, choices, work[0].effort))
    if report is not None:
        groups = by_part(found.results)
        write_text(report, editor_page(groups, selection.parts, found.jobs, found.alterations))
    return found


def _certify(folder: Path, found: CheckReport, instance: Instance) -> None:
    flowed = any(r.id == "lemma-4.2/flow" and r.stand_in for r in found)
    accuracy = paper_values(instance.margins, found.accuracy, found.parameters).k
    known = flow_witnesses(instance) if flowed else {}
    write_certificate(folder, instance.margins, accuracy, found.to_json(), known)


def _at_effort(work: list[Job], effort: int | None) -> list[Job]:
    if not work:
        raise InputError("the sweep has no instance for these claims")
    if effort is None:
        return work
    if as_count(effort, "the effort") < 1:
        raise InputError("the effort must be at least 1")
    return [replace(job, effort=int(effort)) for job in work]


def _share(work: list[Job], shard: tuple[int, int]) -> tuple[list[Job], bool]:
    """This shard's jobs, and whether there is no other shard."""
    index, shards = whole_pair(shard, "the shard")
    if not 1 <= index <= shards:
        raise InputError(f"there is no shard {index} of {shards}")
    return work[index - 1 :: shards], shards == 1


def _compared(
    saved: Baseline,
    selection: Selection,
    work: Sequence[Job],
    mine: Sequence[Job],
    outcomes: Sequence[Outcome],
) -> list[Result]:
    """A saved result may be skipped only as another shard's, or as a claim that was not named."""
    wanted = [
        (key, id)
        for key, id in saved.results
        if not selection.named or any(is_named(id, name) for name in selection.named)
    ]
    if not wanted:
        return [saved.unrelated()]
    elsewhere = {job.key for job in work} - {job.key for job in mine}
    return saved.compare(mine, outcomes, [entry for entry in wanted if entry[0] not in elsewhere])
