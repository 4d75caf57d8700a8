"""The ground-truth commands: count, list and marginals."""

import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Annotated

import typer

import tablelaw
from tablelaw.cli.app import command
from tablelaw.cli.bounds_options import CellBounds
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
    from tablelaw.enumerate.spaces.listing import Tables
    from tablelaw.enumerate.spaces.margins import Margins


@command("count")
def count(
    file: TableFile = None,
    rows: Rows = None,
    cols: Cols = None,
    layout: Layout = None,
    *,
    bounds: CellBounds,
    as_json: AsJson = False,
) -> None:
    """Print the exact number of tables."""
    from tablelaw.cli.inputs import read_instance
    from tablelaw.exact.numbers import integer_text

    instance = read_instance(file, rows, cols, layout)
    margins = tablelaw.as_space(instance, None, bounds.read())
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
    *,
    bounds: CellBounds,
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
    from tablelaw.exact.numbers import integer_text

    instance = read_instance(file, rows, cols, layout)
    margins = tablelaw.as_space(instance, None, bounds.read())
    if rank:
        if instance is margins.margins:
            raise tablelaw.InputError("--rank needs a file that holds a table")
        place = tablelaw.rank_table(instance, bounds=margins.bounds)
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
            **({} if moments else distribution_json(cells[i, j])),
        }
        for i, j in places.values()
    ]
    return print_json({"law": law.value, "cells": entries}, margins)
