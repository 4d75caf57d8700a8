"""The `sample` command: exact draws, or a run of one of the paper's samplers."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import AsJson, Cols, LawName, Layout, Rows, TableFile, Target
from tablelaw.cli.settings import Accuracy, Paper, Set, VariantFile, read_settings

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.listing import Tables
    from tablelaw.enumerate.spaces.margins import Margins
    from tablelaw.verify.running import PaperSampler


class Method(StrEnum):
    DENSE = "dense"
    BOUNDED = "bounded"
    EXACT = "exact"


@command("sample")
def sample(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    size: Annotated[int, typer.Option(min=0, metavar="N", help="How many tables.")] = 1,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="S", help="Makes the draws repeatable.")
    ] = None,
    law: Target = LawName.UNIFORM,
    method: Annotated[
        Method | None, typer.Option(help="Run one of the paper's samplers instead.")
    ] = None,
    accuracy: Accuracy = None,
    assignments: Set = None,
    paper: Paper = False,
    variant: VariantFile = None,
    as_json: AsJson = False,
) -> None:
    """Print exact random tables, flattened, one on each line."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.cli.table_output import print_tables
    from tablelaw.enumerate.paper.parameters import DENSE, SETTABLE, parameters_about
    from tablelaw.exact.numbers import counted, integer_text, json_integer
    from tablelaw.exact.result import alterations_json, alterations_text
    from tablelaw.truth.sampling import iter_samples

    margins = read_margins(file, rows, cols, layout)
    about: dict[str, Any] = {"law": law.value, "seed": None if seed is None else json_integer(seed)}
    if method is None:
        if accuracy is not None or assignments or paper or variant:
            raise tablelaw.InputError("--accuracy, --set, --paper and --variant go with --method")
        batches, source = (
            iter_samples(tablelaw.Space(margins), size, seed, law),
            f"from the {law} law",
        )
    elif law is not LawName.UNIFORM:
        raise tablelaw.InputError("the paper's samplers aim at the uniform law only")
    else:
        settings = read_settings(assignments)
        sampler = tablelaw.paper_sampler(
            margins, None, method, accuracy, settings, paper, seed, variant
        )
        batches = _by_the_paper(sampler, margins, size)
        names = DENSE if method is Method.DENSE else SETTABLE
        about |= parameters_about(sampler.parameters, names)
        about |= {"method": method.value, "bits_read": integer_text(sampler.bits_read)}
        about |= alterations_json(sampler.variant, sampler.fault)
        altered = alterations_text(sampler.variant, sampler.fault)
        about["law"] = {Method.DENSE: "dense", Method.BOUNDED: "final"}.get(method, "uniform")
        source = (
            f"from the {about['law']} law by the {method} sampler{altered}, with "
            f"{sampler.bits_read:,} bits read, at {sampler.parameters.text(names)}"
        )
    print_tables(batches, margins, about, as_json)
    if not as_json:
        sys.stdout.flush()
        print(f"tablelaw: drew {counted(size, 'table')} {source}", file=sys.stderr)


def _by_the_paper(sampler: "PaperSampler", margins: "Margins", size: int) -> Iterator["Tables"]:
    """Drawn in full now, so that the count of bits is known before anything is printed."""
    import numpy as np

    tables = np.array(list(sampler.draws(size)), object).reshape(size, *margins.shape)
    return iter([tables] if size else [])
