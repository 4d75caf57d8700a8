"""The `check` command."""

import re
import sys
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import (
    AsJson,
    CertificateFolder,
    Cols,
    Layout,
    MarginOptions,
    Require,
    Rows,
    option,
    print_json,
)
from tablelaw.cli.output_files import WRITTEN, Plot, draw_after_verdict
from tablelaw.cli.settings import AlgorithmOptions, FamilyOptions, read_pair, read_shape
from tablelaw.cli.streams import prints_to_stderr
from tablelaw.runtime.display import Grid, as_text
from tablelaw.runtime.errors import InputError

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.margins import Margins
    from tablelaw.proofs_checks.check_report import CheckReport


class Sweep(StrEnum):
    QUICK = "quick"
    DEEP = "deep"


@dataclass(frozen=True)
class Subject:
    """Which claims, and on which margins if on only one pair."""

    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM...] [FILE]", help="Claims, and perhaps an observed table."),
    ] = None
    rows: Rows = None
    cols: Cols = None
    layout: Layout = None
    own: Annotated[Path | None, option("FILE.py", "Your own conjectures.", "--claims")] = None

    def read(self) -> tuple[list[str] | None, "Margins | None"]:
        from tablelaw.proofs_checks.registry import PARTS

        names, file = list(self.words or []), None
        if names and not any(part.is_named_by(names[-1]) for part in PARTS):
            file = names.pop() if _is_meant_as_file(names[-1]) else None
        where = MarginOptions(file, self.rows, self.cols, self.layout)
        return names or None, where.read() if where.is_given else None


def _is_meant_as_file(word: str) -> bool:
    has_suffix = bool(re.search(r"\.[a-z]+$", word))
    return word == "-" or has_suffix or Path(word).is_file()


@dataclass(frozen=True)
class SweepOptions:
    family: FamilyOptions
    sweep: Annotated[Sweep | None, option(None, "Which sweep. [quick]")] = None
    shape: Annotated[str | None, option("MxN", "Sweep every shape up to this.")] = None
    total: Annotated[int | None, option("N", "With --shape: the greatest total.")] = None
    positive: Annotated[
        bool, option(None, "Leave out zero margins and single lines.", "--positive")
    ] = False
    effort: Annotated[
        int | None, option("N", "Scale the cases tried where not all can be. [100]")
    ] = None

    @property
    def size(self) -> tuple[int, int] | None:
        return read_shape(self.shape) if self.shape else None


@dataclass(frozen=True)
class Running:
    jobs: Annotated[int | None, option("N", "Worker processes. [all cores]")] = None
    shard: Annotated[str, option("I/N", "Run the I-th of N shares.")] = "1/1"
    scheduler: Annotated[str | None, option("ADDRESS", "A Dask cluster.")] = None
    journal: Annotated[
        Path | None, option("DIR", "Where a sweep keeps its place. [user's cache]")
    ] = None


@dataclass(frozen=True)
class Records:
    """What is compared and written, beside the report."""

    baseline: Annotated[Path | None, option("FILE", "Compare with a saved run.")] = None
    save: Annotated[Path | None, option("FILE", "Save this run.", "--save-baseline"), WRITTEN] = (
        None
    )
    junit: Annotated[Path | None, option("FILE", "Also write JUnit XML."), WRITTEN] = None
    page: Annotated[
        Path | None, option("FILE.html", "Also write a web page.", "--report"), WRITTEN
    ] = None
    certificate: CertificateFolder = None
    plot: Plot = None
    require: Require = None


@dataclass(frozen=True)
class Instead:
    """What may be done in place of a check."""

    faults: Annotated[bool, option(None, "Plant each fault; see it caught.", "--faults")] = False
    listing: Annotated[bool, option(None, "Name every claim.", "--list")] = False
    explain: Annotated[str | None, option("CLAIM", "State one claim.")] = None


@command("check", many_jobs=True)
def check(
    subject: Subject,
    algorithm: AlgorithmOptions,
    sweep: SweepOptions,
    running: Running,
    records: Records,
    instead: Instead,
    as_json: AsJson = False,
) -> int:
    """Check the paper's claims on given margins, or over a sweep."""
    from platformdirs import user_cache_dir

    if instead.listing or instead.explain:
        _describe(instead.explain, as_json)
        return 0
    names, margins = subject.read()
    if instead.faults:
        untouched = (AlgorithmOptions(), Running(running.jobs), Records(require=records.require))
        has_others = (algorithm, running, records) != untouched or sweep.effort is not None
        if margins or subject.own or has_others:
            raise InputError("--faults takes only claims, a sweep, --jobs and --json")
        return _hunt_faults(names, sweep, running.jobs, as_json)
    with prints_to_stderr():
        report = tablelaw.check_claims(
            names,
            margins,
            conjectures=subject.own,
            **algorithm.keywords(),
            effort=sweep.effort,
            sweep=sweep.sweep,
            shape=sweep.size,
            total=sweep.total,
            instances=sweep.family.read(),
            positive=sweep.positive,
            shard=read_pair(running.shard, "/", "--shard 1/4"),
            jobs=running.jobs,
            scheduler=running.scheduler,
            journal=running.journal or user_cache_dir("tablelaw"),
            baseline=records.baseline,
            save_baseline_to=records.save,
            certificate=records.certificate,
            report=records.page,
        )
    _show(report, records, as_json)
    is_the_papers_flow = names in (["lemma-4.2"], ["lemma-4.2/flow"]) and not algorithm.variant
    status = report.status(records.require is not None)
    if margins and is_the_papers_flow:
        settings = algorithm.keywords()["settings"]
        return draw_after_verdict(records.plot, lambda p: p.flow(margins, None, settings), status)
    return draw_after_verdict(records.plot, lambda p: p.slack(report), status)


def _show(report: "CheckReport", records: Records, as_json: bool) -> None:
    from tablelaw.proofs_checks.check_view import unmet_requirement

    if as_json:
        print_json(report.to_json(), report.margins)
    else:
        print(report)
    if records.require and (report.not_holding() or not report.results):
        why = unmet_requirement(report.not_holding(), bool(report.swept))
        print(f"\n{why}", file=sys.stderr if as_json else sys.stdout)
    if records.junit:
        report.save_junit(records.junit)


def _hunt_faults(
    names: list[str] | None, sweep: SweepOptions, jobs: int | None, as_json: bool
) -> int:
    from tablelaw.proofs_checks.selection import Scope, Selection
    from tablelaw.verify.choices import Choices

    scope = Scope(sweep.sweep, sweep.size, sweep.total, sweep.family.read(), sweep.positive)
    report = tablelaw.check_faults(scope.jobs(Selection.of(names), Choices()), jobs)
    if as_json:
        print_json(report.to_json())
    else:
        print(report)
    return report.status()


def _describe(name: str | None, as_json: bool) -> None:
    from tablelaw.proofs_checks.registry import CLAIMS, PARTS, select

    parts = select([name]) if name else PARTS
    if as_json:
        listed = [{"id": p.id, "statement": p.statement, "needs": p.needs} for p in parts]
        print_json({"claims": listed})
    elif name:
        statements = [(p.id, f"{p.statement} Needs: {p.needs}.") for p in parts]
        print(as_text([Grid((), statements, prose=True)]))
    else:
        rows = [(c.id, c.title, " ".join(p.id.partition("/")[2] for p in c.parts)) for c in CLAIMS]
        print(as_text([Grid(("claim", "subject", "parts"), rows)]))
