"""The `slack` command."""

from typing import Annotated

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import AsJson, Cols, Layout, Plot, Rows, TableFile, draw, print_json
from tablelaw.cli.settings import Paper, Set, read_settings, read_shape
from tablelaw.runtime.errors import InputError


@command("slack")
def slack(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    shape: Annotated[
        str | None, typer.Option(metavar="MxN", help="A family with equal margins. [2x2]")
    ] = None,
    up_to: Annotated[
        int | None, typer.Option(metavar="T", help="The family's last member. [6]")
    ] = None,
    accuracy: Annotated[int, typer.Option(metavar="K", help="The accuracy 2^-K.")] = 20,
    assignments: Set = None,
    paper: Paper = True,
    schedule: Annotated[
        bool, typer.Option("--schedule", help="Only print the paper's values for these margins.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Set the paper's bounds beside the true values."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.enumerate.paper.parameters import SETTABLE, parameters_about
    from tablelaw.exact.numbers import brief
    from tablelaw.proofs_checks.slack import family
    from tablelaw.runtime.display import text_table

    settings, margins, instances, about = read_settings(assignments), None, None, {}
    if schedule or (file, rows, cols) != (None, None, None):
        if shape or up_to is not None:
            raise InputError("give either margins, or a family by --shape and --up-to")
        margins = read_margins(file, rows, cols, layout)
        values = tablelaw.paper_parameters(margins, None, accuracy, settings)
        names, instances = ("d", "k", "b", "h", *SETTABLE, "R"), [margins]
        about = parameters_about(values, names)
        lines = [(n, brief(v), str(v.bit_length())) for n, v in values.values(names).items()]
        if as_csv and schedule:
            print("name,value", *map(",".join, about["parameters"].items()), sep="\n")
        elif not as_json and not as_csv:
            print(text_table(("name", "value", "bits"), lines), end="\n" if schedule else "\n\n")
    elif shape or up_to is not None:
        instances = family(read_shape(shape or "2x2"), 6 if up_to is None else up_to)
    if schedule:
        if as_json:
            print_json(about, margins)
        return 0
    report = tablelaw.bound_slack(instances, accuracy, settings)
    draw(plot, lambda pictures: pictures.slack(report))
    if as_json:
        print_json(about | report.to_json(), margins)
    else:
        print(report.to_csv().rstrip() if as_csv else report)
    return report.status()
