"""The `check` command."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import AsJson, Cols, Layout, Plot, Require, Rows, draw, print_json
from tablelaw.cli.settings import Accuracy, Paper, Set, read_pair, read_settings, read_shape
from tablelaw.runtime.errors import InputError


class Sweep(StrEnum):
    QUICK = "quick"
    DEEP = "deep"


def _option(name: str, metavar: str | None, help: str) -> Any:
    return typer.Option(name, metavar=metavar, help=help)


@command("check", many_jobs=True)
def check(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM...] [FILE]", help="Claims, and perhaps an observed table."),
    ] = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    accuracy: Accuracy = None,
    assignments: Set = None,
    paper: Paper = False,
    effort: Annotated[
        int | None, _option("--effort", "N", "Scale the cases tried where not all can be. [100]")
    ] = None,
    sweep: Annotated[Sweep | None, _option("--sweep", None, "Which sweep. [quick]")] = None,
    shape: Annotated[str | None, _option("--shape", "MxN", "Sweep every shape up to this.")] = None,
    total: Annotated[
        int | None, _option("--total", "N", "With --shape: the greatest total.")
    ] = None,
    own: Annotated[Path | None, _option("--claims", "FILE.py", "Your own conjectures.")] = None,
    faults: Annotated[bool, _option("--faults", None, "Plant each fault; see it caught.")] = False,
    listing: Annotated[bool, _option("--list", None, "Name every claim.")] = False,
    explain: Annotated[str | None, _option("--explain", "CLAIM", "State one claim.")] = None,
    jobs: Annotated[int | None, _option("--jobs", "N", "Worker processes. [all cores]")] = None,
    shard: Annotated[str, _option("--shard", "I/N", "Run the I-th of N shares.")] = "1/1",
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "A Dask cluster.")] = None,
    journal: Annotated[
        Path | None, _option("--journal", "DIR", "Where a sweep keeps its place. [user's cache]")
    ] = None,
    baseline: Annotated[
        Path | None, _option("--baseline", "FILE", "Compare with a saved run.")
    ] = None,
    save: Annotated[Path | None, _option("--save-baseline", "FILE", "Save this run.")] = None,
    junit: Annotated[Path | None, _option("--junit", "FILE", "Also write JUnit XML.")] = None,
    require: Require = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Check the paper's claims on given margins, or over a sweep."""
    from platformdirs import user_cache_dir

    from tablelaw.cli.inputs import read_margins
    from tablelaw.proofs_checks.checking import sweep_jobs
    from tablelaw.proofs_checks.conjectures import load_conjectures
    from tablelaw.proofs_checks.registry import CLAIMS, PARTS, select

    if listing or explain:
        _describe(explain, as_json)
        return 0
    names = list(words or [])
    is_claim = names and names[-1].partition("/")[0] in {claim.id for claim in CLAIMS}
    file = (
        names.pop()
        if names and not is_claim and (names[-1] == "-" or Path(names[-1]).is_file())
        else None
    )
    margins = (
        None if (file, rows, cols) == (None, None, None) else read_margins(file, rows, cols, layout)
    )
    conjectures = load_conjectures(own) if own else []
    claims = select(names, [*PARTS, *conjectures]) if names else conjectures or None
    size = read_shape(shape) if shape else None
    if faults:
        if margins or own or baseline or save or junit or plot or scheduler or shard != "1/1":
            raise InputError("--faults takes only claims, a sweep, --jobs and --json")
        report: Any = tablelaw.check_faults(sweep_jobs(claims, sweep, size, total), jobs)
        status: int = report.status()
    else:
        report = tablelaw.check_claims(
            claims,
            margins,
            accuracy=accuracy,
            settings=read_settings(assignments),
            paper=paper,
            effort=effort,
            sweep=sweep,
            shape=size,
            total=total,
            shard=read_pair(shard, "/", "--shard 1/4"),
            jobs=jobs,
            scheduler=scheduler,
            journal=journal or user_cache_dir("tablelaw"),
            baseline=baseline,
            save_baseline_to=save,
        )
        status = report.status(require is not None)
    if as_json:
        print_json(report.to_json(), margins)
    else:
        print(report)
    if junit:
        report.save_junit(junit)
    if margins and names in (["lemma-4.2"], ["lemma-4.2/flow"]):
        draw(plot, lambda pictures: pictures.flow(margins, None, read_settings(assignments)))
    else:
        draw(plot, lambda pictures: pictures.slack(report))
    return status


def _describe(name: str | None, as_json: bool) -> None:
    from tablelaw.proofs_checks.registry import CLAIMS, PARTS, select
    from tablelaw.runtime.display import text_table, wrapped_table

    parts = select([name]) if name else PARTS
    if as_json:
        listed = [{"id": p.id, "statement": p.statement, "needs": p.needs} for p in parts]
        print_json({"claims": listed})
    elif name:
        print(wrapped_table([(p.id, f"{p.statement} Needs: {p.needs}.") for p in parts]))
    else:
        rows = [(c.id, c.title, " ".join(p.id.partition("/")[2] for p in c.parts)) for c in CLAIMS]
        print(text_table(("claim", "subject", "parts"), rows))
