"""The `slack` command."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import AsJson, MarginOptions, print_json
from tablelaw.cli.output_files import Plot, draw_after_verdict
from tablelaw.cli.settings import (
    FamilyOptions,
    PaperAnyway,
    Set,
    VariantFile,
    read_settings,
    read_shape,
)
from tablelaw.cli.streams import prints_to_stderr
from tablelaw.runtime.display import Grid, as_text
from tablelaw.runtime.errors import InputError

if TYPE_CHECKING:
    from tablelaw.enumerate.paper.parameters import Parameters
    from tablelaw.proofs_checks.families import Family


@command("slack")
def slack(
    where: MarginOptions,
    family: FamilyOptions,
    shape: Annotated[
        str | None, typer.Option(metavar="MxN", help="The family with equal margins. [2x2]")
    ] = None,
    accuracy: Annotated[int, typer.Option(metavar="K", help="The accuracy 2^-K.")] = 20,
    assignments: Set = None,
    paper: PaperAnyway = False,
    variant: VariantFile = None,
    schedule: Annotated[
        bool, typer.Option("--schedule", help="Only print the paper's values for these margins.")
    ] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Set the paper's bounds beside the true values."""
    settings, members = read_settings(assignments), _members(family, shape)
    margins = None
    about: dict[str, Any] = {}
    if schedule and (members or variant or plot):
        raise InputError("--schedule is for one pair of margins, with no --variant or --plot")
    if schedule or where.is_given:
        if members:
            raise InputError("give either margins or a family, not both")
        margins = where.read()
        values = tablelaw.paper_parameters(margins, accuracy=accuracy, settings=settings)
        about, table = _schedule(values)
        if schedule:
            if as_json:
                print_json(about, margins)
            elif as_csv:
                print("name,value", *map(",".join, about["parameters"].items()), sep="\n")
            else:
                print(table)
            return 0
        if not as_json and not as_csv:
            print(table, end="\n\n")
    with prints_to_stderr():
        instances = [margins] if margins else members
        report = tablelaw.bound_slack(instances, accuracy, settings, variant)
    if as_json:
        print_json(about | report.to_json(), margins)
    else:
        print(report.to_csv().rstrip() if as_csv else report)
    return draw_after_verdict(plot, lambda pictures: pictures.slack(report), report.status())


def _members(family: FamilyOptions, shape: str | None) -> "Family | None":
    from tablelaw.proofs_checks.families import equal_margins

    if shape and family.pattern:
        raise InputError("give either --family or --shape, not both")
    if family.pattern is None and (shape or family.up_to is not None):
        family = FamilyOptions(equal_margins(read_shape(shape or "2x2")), family.up_to)
    return family.read()


def _schedule(values: "Parameters") -> tuple[dict[str, Any], str]:
    """Every value, for JSON and as a table."""
    from tablelaw.enumerate.paper.parameters import SETTABLE, parameters_about
    from tablelaw.exact.numbers import brief

    names = ("d", "k", "b", "h", *SETTABLE, "R")
    rows = [(n, brief(v), str(v.bit_length())) for n, v in values.values(names).items()]
    return parameters_about(values, names), as_text([Grid(("name", "value", "bits"), rows)])
