"""The `statistic` command."""

import sys
from contextlib import suppress
from pathlib import Path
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
    distribution_json,
    json_text,
)
from tablelaw.cli.output_files import WRITTEN
from tablelaw.cli.streams import prints_to_stderr
from tablelaw.runtime.budget import budget, current_budget
from tablelaw.runtime.display import as_text
from tablelaw.runtime.errors import InputError, OverBudget

if TYPE_CHECKING:
    from tablelaw.truth.statistics.result import StatisticLaw

_ASIDE_SECONDS = 1  # for a figure in the JSON that was not asked for
_LONGEST_PRODUCT_TOTAL = 10_000  # beyond this, Π x! and Π x^x have too many digits to be of use


@command("statistic")
def statistic(
    name: Annotated[
        str,
        typer.Argument(metavar="STATISTIC", help="chi2, fisher, g, or your own as FILE.py:NAME."),
    ],
    margins: MarginOptions,
    bounds: CellBounds,
    law: Target = LawName.UNIFORM,
    exact: Annotated[
        bool, typer.Option("--exact", help="Give rationals, even where enclosures are quicker.")
    ] = False,
    estimate: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Estimate the tails from N exact draws.")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Seed for --estimate.")] = None,
    whole: Annotated[
        bool, typer.Option("--all", help="Print every value with its probability.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the distribution, as .json or .csv."),
        WRITTEN,
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Run an exact test, or give a statistic's distribution."""
    from tablelaw.runtime.user_code import load_function
    from tablelaw.truth.statistics.definitions import BUILT_IN

    if name.lower() not in BUILT_IN and ":" not in name:
        raise InputError(
            f"the statistic must be {', '.join(BUILT_IN)} or FILE.py:NAME, not {name!r}"
        )
    if estimate and (whole or out):
        raise InputError("--estimate gives only tails, so it does not go with --all or --out")
    with prints_to_stderr():  # the result calls a user's statistic as its parts are asked for
        found = tablelaw.statistic_law(
            load_function(name) if ":" in name else name,
            margins.instance(),
            law=law,
            bounds=bounds.read(),
            exact=exact,
            estimate=estimate,
            seed=seed,
        )
        if out:
            found.distribution.save(out)
        text = _as_json(found, whole) if as_json else _as_prose(found, whole)
    print(text)


def _as_json(found: "StatisticLaw", whole: bool) -> str:
    listed = distribution_json(found.distribution) if whole or not found.tails else {}
    return json_text(listed | _summary_json(found), found.space)


def _as_prose(found: "StatisticLaw", whole: bool) -> str:
    every_value = found.distribution.view(sys.maxsize) if whole else []
    return as_text([*(found.view() if found.tails or not whole else []), *every_value])


def _summary_json(found: "StatisticLaw") -> dict[str, object]:
    from tablelaw.exact.json_forms import value_json
    from tablelaw.exact.numbers import integer_text
    from tablelaw.truth.statistics.definitions import ProductOfFactors
    from tablelaw.truth.statistics.estimation import CONFIDENCE
    from tablelaw.truth.statistics.wording import decimal_text

    body: dict[str, object] = {"statistic": found.name, "law": found.law, "kind": found.kind}
    body["tables"] = None
    with suppress(OverBudget), budget(seconds=min(_ASIDE_SECONDS, current_budget().seconds)):
        body["tables"] = integer_text(found.tables)
    if not found.tails:
        return body
    is_product = isinstance(found.question.statistic, ProductOfFactors)
    too_long = is_product and found.space.total > _LONGEST_PRODUCT_TOTAL
    body["observed"] = None if too_long else value_json(found.observed)
    keys = ("p_less", "p_equal", "p_greater", "p_value")
    body |= dict(zip(keys, map(value_json, found.tails.chances), strict=True))
    if not found.draws:
        return body | {"p_value_decimal": decimal_text(found.tails.chances.at_least)}
    return body | {"draws": vars(found.draws), "confidence": value_json(CONFIDENCE)}
