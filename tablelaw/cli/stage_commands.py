"""The commands on the paper's sampler: verify, law and graph."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.bounds_options import CellBounds
from tablelaw.cli.options import (
    AsJson,
    Cols,
    Layout,
    Plot,
    Require,
    Rows,
    TableFile,
    draw,
    print_json,
)
from tablelaw.cli.settings import Accuracy, Paper, Set, read_settings
from tablelaw.runtime.display import as_text
from tablelaw.runtime.errors import InputError


class Stage(StrEnum):
    DENSE = "dense"
    CHAIN = "chain"
    TRIAL = "trial"
    FINAL = "final"
    EXACT = "exact"
    UNIFORM = "uniform"
    HYPERGEOMETRIC = "hypergeometric"


@command("verify")
def verify(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    accuracy: Accuracy = None,
    assignments: Set = None,
    paper: Paper = False,
    require: Require = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Check every stage of the paper's sampler against uniform."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.exact.result import exit_status

    margins = read_margins(file, rows, cols, layout)
    report = tablelaw.verify_instance(margins, None, accuracy, read_settings(assignments), paper)
    draw(plot, lambda pictures: pictures.convergence(report))
    if as_json:
        print_json(report.to_json(), margins)
    else:
        print(report)
    return exit_status((result.verdict for result in report.results), require is not None)


@command("law")
def law(
    stage: Annotated[Stage, typer.Argument(help="For dense, the margins are the block's.")],
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    accuracy: Accuracy = None,
    assignments: Set = None,
    paper: Paper = False,
    *,
    bounds: CellBounds,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the law, as .json or .csv.")
    ] = None,
    plot_bins: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With dense: draw the bins' weights.")
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print or save one law: a stage's, the uniform or the hypergeometric."""
    from tablelaw.cli.inputs import read_instance
    from tablelaw.laws.json_form import json_pieces

    instance = read_instance(file, rows, cols, layout)
    space = tablelaw.as_space(instance, None, bounds.read())
    found = tablelaw.stage_law(stage, space, None, accuracy, read_settings(assignments), paper)
    if out:
        found.save(out)
    draw(plot, lambda pictures: pictures.law(found))
    if plot_bins and stage != Stage.DENSE:
        raise InputError("--plot-bins goes with `law dense`")
    draw(plot_bins, lambda pictures: pictures.bins(space.margins, None, found.origin.parameters))
    if as_json:
        sys.stdout.writelines(json_pieces(found.written_out(), found.origin))
    else:
        print(
            as_text(found.view(len(found)))
            if isinstance(found, tablelaw.Law) and not out
            else found
        )


@command("graph")
def graph(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    assignments: Set = None,
    paper: Annotated[
        bool, typer.Option("--paper", help="The default here: U and L are the paper's unless set.")
    ] = False,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save it as GraphML.")] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Give the figures of the exchange graph."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.enumerate.paper.parameters import parameters_about
    from tablelaw.exact.numbers import integer_text

    margins, settings = read_margins(file, rows, cols, layout), read_settings(assignments)
    found = tablelaw.exchange_graph(margins, None, settings)
    values = tablelaw.paper_parameters(margins, None, 1, settings)
    if out:
        found.save(out)
    draw(plot, lambda pictures: pictures.graph(found))
    if as_json:
        figures = {name: integer_text(value) for name, value in found.figures().items()}
        about = parameters_about(values, ("U", "L"))
        print_json({**about, **figures, "connected": found.connected}, margins)
    else:
        print(f"{found}\n{values.text(('U', 'L'))} (a star marks the paper's value)")
