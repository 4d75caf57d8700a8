"""`tablelaw audit`: a verdict on a user's sampler, chain or draws."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from enum import StrEnum
from typing import Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import (
    AsJson,
    Cols,
    LawName,
    Layout,
    Plot,
    Require,
    Rows,
    TableFile,
    Target,
    draw,
    print_json,
)
from tablelaw.cli.settings import read_shape
from tablelaw.runtime.errors import InputError


class Order(StrEnum):
    ROW = "row"
    COLUMN = "column"


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help)


@command("audit")
def audit(
    file: TableFile = None,
    sampler: Annotated[
        str | None, _option("FILE.py:NAME", "A function (rows, cols, rng) -> table.")
    ] = None,
    chain: Annotated[str | None, _option("FILE.py:NAME", "A step (table, rng) -> table.")] = None,
    draws: Annotated[
        str | None, _option("FILE", "Drawn tables: one flattened a line, JSON or NPY; - is stdin.")
    ] = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    law: Target = LawName.UNIFORM,
    tolerance: Annotated[
        str | None, _option("TV", "The largest distance that is no fault.  [default: 1e-9]")
    ] = None,
    max_paths: Annotated[
        int | None, _option("N", "The most runs of the function.  [default: 1000000]")
    ] = None,
    up_to: Annotated[
        int | None, _option("N", "Without margins, sweep totals up to this.  [default: 4]")
    ] = None,
    arrays: Annotated[
        bool, typer.Option("--arrays", help="Pass the function NumPy arrays, not lists.")
    ] = False,
    alpha: Annotated[
        str | None, _option("RATE", "The false-alarm rate for --draws.  [default: 0.001]")
    ] = None,
    shape: Annotated[
        str | None, _option("MxN", "The shape of flattened draws, if they do not show it.")
    ] = None,
    order: Annotated[
        Order | None, typer.Option(help="How draws were flattened: R and Julia go by column.")
    ] = None,
    require: Require = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Audit your own sampler, Markov chain or file of draws against the law it should have."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.exact.result import exit_status

    if [sampler, chain, draws].count(None) != 2:
        raise InputError("give exactly one of --sampler, --chain and --draws")
    for_code = _given(tolerance=tolerance, max_paths=max_paths, up_to=up_to, arrays=arrays or None)
    for_draws = _given(alpha=alpha, shape=read_shape(shape) if shape else None, order=order)
    for name in for_draws if draws is None else for_code:
        where = "only to --draws" if draws is None else "only to --sampler and --chain"
        raise InputError(f"--{name.replace('_', '-')} applies {where}")
    instance = file, rows, cols, layout
    margins = read_margins(*instance) if instance.count(None) < len(instance) else None
    if margins and up_to is not None:
        raise InputError("--up-to sets the size of a sweep; leave it or the margins out")

    report: Any
    with _prints_to_stderr():
        if sampler is not None:
            report = tablelaw.audit_sampler(sampler, margins, law=law.value, **for_code)
        elif chain is not None:
            report = tablelaw.audit_chain(chain, margins, law=law.value, **for_code)
        else:
            report = tablelaw.audit_draws(draws, margins, law=law.value, **for_draws)
    if as_json:
        print_json(report.to_json(), report.margins)
    else:
        print(report)
    draw(plot, lambda pictures: pictures.audit(report))
    return exit_status([report.verdict], require is not None)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


@contextmanager
def _prints_to_stderr() -> Iterator[None]:
    """Keep what a user's code prints, from Python or from C, out of the report."""
    real_stdout = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        if sys.__stdout__:
            sys.__stdout__.flush()
        os.dup2(real_stdout, 1)
        os.close(real_stdout)
