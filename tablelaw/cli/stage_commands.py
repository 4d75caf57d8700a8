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
    CertificateFolder,
    MarginOptions,
    Require,
    print_json,
)
from tablelaw.cli.output_files import DRAWN, WRITTEN, Plot, draw, draw_after_verdict
from tablelaw.cli.settings import AlgorithmOptions, PaperAnyway, Set, VariantFile, read_settings
from tablelaw.cli.streams import prints_to_stderr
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
    where: MarginOptions,
    algorithm: AlgorithmOptions,
    require: Require = None,
    certificate: CertificateFolder = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> int:
    """Check every stage of the paper's sampler against uniform."""
    margins = where.read()
    with prints_to_stderr():
        report = tablelaw.verify_instance(margins, **algorithm.keywords(), certificate=certificate)
    if as_json:
        print_json(report.to_json(), margins)
    else:
        print(report)
    short = [result.id for result in report.results if result.verdict != "holds"]
    if require and short:
        print(f"tablelaw: --require holds: another verdict on {', '.join(short)}", file=sys.stderr)
    status = report.status(require is not None)
    return draw_after_verdict(plot, lambda pictures: pictures.convergence(report), status)


@command("law")
def law(
    stage: Annotated[Stage, typer.Argument(help="For dense, the margins are the block's.")],
    where: MarginOptions,
    algorithm: AlgorithmOptions,
    bounds: CellBounds,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the law, as .json or .csv."), WRITTEN
    ] = None,
    plot_bins: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With dense: draw the bins' weights."), DRAWN
    ] = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Print or save one law.

    It is a stage's, the uniform or the hypergeometric.
    """
    from tablelaw.laws.json_form import json_pieces

    if plot_bins and stage != Stage.DENSE:
        raise InputError("--plot-bins goes with `law dense`")
    space, _ = bounds.on(where)
    with prints_to_stderr():
        found = tablelaw.stage_law(stage, space, **algorithm.keywords())
    if out:
        found.save(out)
    draw(plot, lambda pictures: pictures.law(found))
    draw(plot_bins, lambda pictures: pictures.bins(space.margins, settings=found.origin.parameters))
    if as_json:
        sys.stdout.writelines(json_pieces(found, found.origin))
    elif isinstance(found, tablelaw.Law) and not out:
        print(as_text(found.view(most=len(found))))
    else:
        print(found)


@command("graph")
def graph(
    where: MarginOptions,
    assignments: Set = None,
    variant: VariantFile = None,
    paper: PaperAnyway = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save it as GraphML."), WRITTEN
    ] = None,
    plot: Plot = None,
    plot_bottleneck: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw the slowest mode, and its best cut."),
        DRAWN,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give the figures of the exchange graph."""
    from tablelaw.enumerate.paper.parameters import parameters_about
    from tablelaw.exact.numbers import integer_text
    from tablelaw.exact.result import alterations_json

    margins, settings = where.read(), read_settings(assignments)
    if out and out.suffix.lower() in (".png", ".svg", ".pdf"):
        raise InputError("--out saves GraphML; for a picture, use --plot")
    with prints_to_stderr():
        found = tablelaw.exchange_graph(margins, settings=settings, variant=variant)
        figures = {name: integer_text(value) for name, value in found.figures().items()}
    values = tablelaw.paper_parameters(margins, settings=settings)
    if out:
        found.save(out)
    draw(plot, lambda pictures: pictures.graph(found))
    draw(plot_bottleneck, lambda pictures: pictures.bottleneck(found))
    if as_json:
        about = parameters_about(values, ("U", "L")) | alterations_json(found.variant, found.fault)
        print_json({**about, **figures, "connected": found.connected}, margins)
    else:
        print(f"{found}\n{values.text(('U', 'L'))} (a star marks the paper's value)")
