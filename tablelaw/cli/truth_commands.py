"""The ground-truth commands: count, list and marginals."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import product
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
    print_json,
)
from tablelaw.runtime.display import as_text
from tablelaw.runtime.short_loops import single_job

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.listing import Tables
    from tablelaw.enumerate.spaces.space import Space


@command("count")
@single_job()
def count(
    given: MarginOptions,
    bounds: CellBounds,
    as_json: AsJson = False,
) -> None:
    """Print the exact number of tables."""
    from tablelaw.exact.numbers import integer_text

    space, _ = bounds.on(given)
    tables = tablelaw.count_tables(space)
    if as_json:
        print_json({"count": integer_text(tables)}, space)
    else:
        print(tables)


@command("list")
@single_job()
def list_(
    given: MarginOptions,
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
    """Print every table, flattened, one on each line.

    They come in lexicographic order.
    """
    from tablelaw.cli.table_output import print_tables, printing_cost
    from tablelaw.enumerate.spaces.listing import iter_batches, require_listing
    from tablelaw.exact.numbers import integer_text

    space, observed = bounds.on(given)
    if rank:
        if observed is None:
            raise tablelaw.InputError("--rank needs a file that holds a table")
        place = tablelaw.rank_table(observed, bounds=space.bounds)
        return print_json({"rank": integer_text(place)}, space) if as_json else print(place)

    space.require_tables()

    def require(size: int) -> None:
        require_listing(space, size, printing_cost(space))

    if limit is not None or as_json or not _reader_decides():
        require(_at_most(limit, space, start))
    first = tablelaw.unrank_table(start, space) if start else None
    batches = _limited(iter_batches(space, first), limit, require)
    return print_tables(batches, space, {"start": integer_text(start)}, as_json)


def _reader_decides() -> bool:
    """Whether the output is a pipe, whose reader may want only the first few tables."""
    return not (sys.stdout.isatty() or sys.stdout.seekable())


def _at_most(limit: int | None, space: "Space", start: int) -> int:
    """The tables that will be printed. A modest limit saves counting them."""
    from tablelaw.enumerate.spaces.listing import count_for_listing

    if limit is not None and limit <= 10**7:
        return limit
    if limit is None and not start:
        return count_for_listing(space)
    left = tablelaw.count_tables(space) - start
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
@single_job()
def marginals(
    given: MarginOptions,
    bounds: CellBounds,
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
    from tablelaw.exact.numbers import rational_text

    space, _ = bounds.on(given)
    chosen = None if cell is None else _place(cell, *space.shape)
    cells = tablelaw.cell_marginals(space, law=law)
    if not as_json:
        return print(cells if chosen is None else as_text(cells[chosen].view(sys.maxsize)))
    if chosen is None:
        cells.require_all_moments()
    if chosen is None and not moments:
        try:
            cells.require_all_laws()
        except tablelaw.OverBudget as error:
            raise tablelaw.OverBudget(f"{error}, or ask for --moments alone") from error
    m, n = space.shape
    entries = [
        {
            "row": i,
            "column": j,
            "mean": rational_text(cells.cell(i, j).mean),
            "variance": rational_text(cells.cell(i, j).variance),
            **({} if moments else distribution_json(cells[i, j])),
        }
        for i, j in (product(range(m), range(n)) if chosen is None else [chosen])
    ]
    return print_json({"law": law.value, "cells": entries}, space)


def _place(text: str, m: int, n: int) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]+),([0-9]+)", text.replace(" ", ""))
    if not match or int(match[1]) >= m or int(match[2]) >= n:
        raise tablelaw.InputError(f"--cell must be from 0,0 to {m - 1},{n - 1}, not {text!r}")
    return int(match[1]), int(match[2])
