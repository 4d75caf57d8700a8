"""The `statistic` command."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import (
    AsJson,
    Cols,
    LawName,
    Layout,
    Rows,
    TableFile,
    Target,
    distribution_json,
    print_json,
)
from tablelaw.runtime.display import as_text

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.margins import Table


@command("statistic")
def statistic(
    name: Annotated[
        str, typer.Argument(metavar="STATISTIC", help="chi2, or a function as FILE.py:NAME.")
    ],
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    law: Target = LawName.UNIFORM,
    whole: Annotated[
        bool, typer.Option("--all", help="Print every value with its probability.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the distribution, as .json or .csv.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give a statistic's exact distribution, and the observed table's tail probabilities."""
    from tablelaw.cli.inputs import read_instance
    from tablelaw.exact.numbers import integer_text, rational_text

    if name.lower() != "chi2" and ":" not in name:
        raise tablelaw.InputError(f"the statistic must be chi2 or FILE.py:NAME, not {name!r}")
    instance = read_instance(file, rows, cols, layout)
    found = tablelaw.statistic_law(_users(name) if ":" in name else name, instance, law=law)
    if out:
        found.distribution.save(out)
    if not as_json:
        if found.observed is not None or not whole:
            print(found)
        if whole:
            print(as_text(found.distribution.view(sys.maxsize)))
        return
    body = {"statistic": found.name, "law": law.value, "tables": integer_text(found.tables)}
    if found.observed is not None:
        keys = ("observed", "p_less", "p_equal", "p_greater")
        body |= {key: rational_text(getattr(found, key)) for key in keys}
    if whole or found.observed is None:
        body |= distribution_json(found.distribution)
    print_json(body, found.margins)


def _users(reference: str) -> Callable[["Table"], Any]:
    """The function that `FILE.py:NAME` names, with its failures reported on one line."""
    from tablelaw.exact.numbers import outcome_text
    from tablelaw.runtime.user_code import describe_error, load_function

    function = load_function(reference)

    def guarded(table: "Table") -> Any:
        try:
            return function(table)
        except Exception as error:
            failure = f"{reference} failed on {outcome_text(table)}: {describe_error(error)}"
            raise tablelaw.InputError(failure) from error

    guarded.__name__ = reference.rpartition(":")[2]
    return guarded
