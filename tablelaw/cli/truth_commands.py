"""The ground-truth commands: count, list, marginals and statistic."""

import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.options import AsJson, Cols, LawName, Layout, Rows, TableFile, Target, print_json
from tablelaw.runtime.display import as_text

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.listing import Tables
    from tablelaw.enumerate.spaces.margins import Margins, Table
    from tablelaw.laws.law import Law


@command("count")
def count(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    as_json: AsJson = False,
) -> None:
    """Print the exact number of tables."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.exact.numbers import integer_text

    margins = read_margins(file, rows, cols, layout)
    tables = tablelaw.count_tables(margins)
    if as_json:
        print_json({"count": integer_text(tables)}, margins)
    else:
        print(tables)


@command("list")
def list_(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    start: Annotated[int, typer.Option(min=0, metavar="RANK", help="Begin at this rank.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print at most so many tables.")
    ] = None,
    rank: Annotated[
        bool, typer.Option("--rank", help="Print only the rank, from 0, of the table in FILE.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print every table in lexicographic order, flattened, one on each line."""
    from tablelaw.cli.inputs import read_instance
    from tablelaw.cli.table_output import CELL_NS, print_tables
    from tablelaw.enumerate.spaces.listing import iter_batches, require_listing
    from tablelaw.enumerate.spaces.margins import as_margins
    from tablelaw.exact.numbers import integer_text

    instance = read_instance(file, rows, cols, layout)
    margins = as_margins(instance)
    if rank:
        if instance is margins:
            raise tablelaw.InputError("--rank needs a file that holds a table")
        place = tablelaw.rank_table(instance)
        return print_json({"rank": integer_text(place)}, margins) if as_json else print(place)

    def require(size: int) -> None:
        each = CELL_NS * len(margins.rows) * len(margins.cols)
        require_listing(margins, size, nanoseconds_each=each)

    if limit is not None or as_json or not _reader_decides():
        require(_at_most(limit, margins, start))
    first = tablelaw.unrank_table(start, margins) if start else None
    batches = _limited(iter_batches(margins, first), limit, require)
    return print_tables(batches, margins, {"start": integer_text(start)}, as_json)


def _reader_decides() -> bool:
    """Whether the output is a pipe, whose reader may want only the first few tables."""
    return not (sys.stdout.isatty() or sys.stdout.seekable())


def _at_most(limit: int | None, margins: "Margins", start: int) -> int:
    """The tables that will be printed. A modest limit saves counting them."""
    if limit is not None and limit <= 10**7:
        return limit
    left = tablelaw.count_tables(margins) - start
    return left if limit is None else min(limit, left)


def _limited(
    batches: Iterable["Tables"], limit: int | None, require: Callable[[int], None]
) -> Iterator["Tables"]:
    given = 0
    for batch in batches:
        if given == limit:
            return
        batch = batch if limit is None else batch[: limit - given]
        require(given := given + len(batch))
        yield batch


@command("marginals")
def marginals(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    law: Target = LawName.UNIFORM,
    cell: Annotated[
        str | None, typer.Option(metavar="I,J", help="Print this cell's whole law; from 0,0.")
    ] = None,
    moments: Annotated[
        bool, typer.Option("--moments", help="Leave the cells' laws out of the JSON.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give each cell's exact distribution, mean and variance."""
    from tablelaw.cli.inputs import read_margins
    from tablelaw.exact.numbers import rational_text

    margins = read_margins(file, rows, cols, layout)
    m, n = margins.shape
    places = {f"{i},{j}": (i, j) for i in range(m) for j in range(n)}
    if cell is not None:
        if (cell := cell.replace(" ", "")) not in places:
            raise tablelaw.InputError(f"--cell must be from 0,0 to {m - 1},{n - 1}, not {cell!r}")
        places = {cell: places[cell]}
    cells = tablelaw.cell_marginals(margins, law=law)
    if not as_json:
        return print(cells if cell is None else as_text(cells[places[cell]].view(sys.maxsize)))
    if not moments and cell is None:
        try:
            cells.require_all_laws()
        except tablelaw.OverBudget as error:
            raise tablelaw.OverBudget(f"{error}, or ask for --moments alone") from error
    entries = [
        {
            "row": i,
            "column": j,
            "mean": rational_text(cells.means[i][j]),
            "variance": rational_text(cells.variances[i][j]),
            **({} if moments else _distribution_json(cells[i, j])),
        }
        for i, j in places.values()
    ]
    return print_json({"law": law.value, "cells": entries}, margins)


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
        body |= _distribution_json(found.distribution)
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


def _distribution_json(law: "Law") -> dict[str, Any]:
    from tablelaw.exact.numbers import integer_text, json_integer, rational_text

    entries = [
        {
            "value": json_integer(value) if isinstance(value, int) else rational_text(value),
            "numerator": integer_text(numerator),
            "approx": approx,
        }
        for value, numerator, approx in zip(law, law.numerators, law.approximations(), strict=True)
    ]
    return {"denominator": integer_text(law.denominator), "distribution": entries}
