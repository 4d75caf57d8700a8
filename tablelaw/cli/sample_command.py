"""The `sample` command: exact draws, or a run of one of the paper's samplers."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.bounds_options import CellBounds
from tablelaw.cli.options import (
    AsJson,
    LawName,
    MarginOptions,
    Target,
)
from tablelaw.cli.settings import Accuracy, Paper, Set, VariantFile, read_settings
from tablelaw.cli.streams import prints_to_stderr
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import NEVER
from tablelaw.runtime.short_loops import single_job

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.listing import Tables
    from tablelaw.enumerate.spaces.margins import Margins
    from tablelaw.verify.running import PaperSampler


class PaperMethod(StrEnum):
    DENSE = "dense"
    BOUNDED = "bounded"
    EXACT = "exact"


@command("sample")
@single_job()
def sample(
    given: MarginOptions,
    bounds: CellBounds,
    size: Annotated[int, typer.Option(min=0, metavar="N", help="How many tables.")] = 1,
    seed: Annotated[
        int | None, typer.Option(min=0, metavar="S", help="Makes the draws repeatable.")
    ] = None,
    law: Target = LawName.UNIFORM,
    method: Annotated[
        PaperMethod | None, typer.Option(help="Run one of the paper's samplers instead.")
    ] = None,
    accuracy: Accuracy = None,
    assignments: Set = None,
    paper: Paper = False,
    variant: VariantFile = None,
    as_json: AsJson = False,
) -> None:
    """Print exact random tables, flattened, one on each line."""
    from tablelaw.cli.table_output import print_tables, printing_cost
    from tablelaw.enumerate.paper.parameters import DENSE, SETTABLE, parameters_about
    from tablelaw.exact.numbers import counted, integer_text, json_integer
    from tablelaw.exact.result import alterations_json, alterations_text
    from tablelaw.truth.sampling import iter_samples

    space, _ = bounds.on(given)
    require(
        f"printing {counted(size, 'table')}", 0, min(size, NEVER) * printing_cost(space).seconds
    )
    about: dict[str, object] = {
        "law": law.value,
        "seed": None if seed is None else json_integer(seed),
    }
    if method is None:
        if accuracy is not None or assignments or paper or variant:
            raise tablelaw.InputError("--accuracy, --set, --paper and --variant go with --method")
        batches = iter_samples(space, size, seed, law)
        source = f"from the {law} law" + (f" with {space.bounds}" if space.bounds else "")
    elif space.bounds:
        raise tablelaw.InputError("the paper's samplers have no cell bounds")
    elif law is not LawName.UNIFORM:
        raise tablelaw.InputError("the paper's samplers aim at the uniform law only")
    else:
        settings = read_settings(assignments)
        with prints_to_stderr():
            sampler = tablelaw.paper_sampler(
                space.margins,
                method=method,
                accuracy=accuracy,
                settings=settings,
                paper=paper,
                seed=seed,
                variant=variant,
            )
            batches = _by_the_paper(sampler, space.margins, size)
        names = DENSE if method is PaperMethod.DENSE else SETTABLE
        about |= parameters_about(sampler.parameters, names)
        about |= {"method": method.value, "bits_read": integer_text(sampler.bits_read)}
        about |= alterations_json(sampler.variant, sampler.fault)
        altered = alterations_text(sampler.variant, sampler.fault)
        about["law"] = {PaperMethod.DENSE: "dense", PaperMethod.BOUNDED: "final"}.get(
            method, "uniform"
        )
        source = (
            f"from the {about['law']} law by the {method} sampler{altered}, with "
            f"{sampler.bits_read:,} bits read, at {sampler.parameters.text(names)}"
        )
    print_tables(batches, space, about, as_json)
    if not as_json:
        sys.stdout.flush()
        print(f"tablelaw: drew {counted(size, 'table')} {source}", file=sys.stderr)


def _by_the_paper(sampler: "PaperSampler", margins: "Margins", size: int) -> Iterator["Tables"]:
    """Drawn in full now, so that the count of bits is known before anything is printed."""
    import numpy as np

    tables = np.array(list(sampler.draws(size)), object).reshape(size, *margins.shape)
    return iter([tables] if size else [])
