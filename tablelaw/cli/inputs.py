"""Margins as the command line gives them: two lists, or a file with an observed table."""

import re
import sys
from typing import TYPE_CHECKING

from tablelaw.enumerate.spaces.bounds import BoundMatrix
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.numbers import brief, counted
from tablelaw.files.sources import source_name
from tablelaw.files.table_file import (
    parse_margins,
    read_bounds,
    read_table_or_margins,
)
from tablelaw.runtime.errors import InputError

if TYPE_CHECKING:
    from tablelaw.exact.arrays import Indices


def read_instance(
    file: str | None, rows: str | None, cols: str | None, layout: str | None = None
) -> Margins | Table:
    """The observed table if there is one, and otherwise the margins. `-` is standard input."""
    if rows is None and cols is None and (file is not None or _is_piped()):
        return _read_file(file or "-", layout)
    if file is not None:
        if re.fullmatch(r"[\d,]+", file):
            raise InputError(f"{file!r} follows no option; write margins with no spaces, as 2,3")
        raise InputError("give either a file or --rows and --cols, not both")
    if rows is None or cols is None:
        raise InputError("give the margins as --rows and --cols, or a file that holds a table")
    if layout is not None:
        raise InputError("--layout says how to read a table file, and none is given")
    return parse_margins(_listed(rows), _listed(cols))


def read_bounds_file(file: str) -> BoundMatrix:
    bounds = read_bounds(file)
    _announce(file, f"bounds for a {len(bounds)}×{len(bounds[0])} table")
    return bounds


def announce_draws(file: str, draws: "Indices") -> None:
    cells = "×".join(map(str, draws.shape[1:]))
    total = brief(int(draws[0].sum()))
    _announce(file, f"{counted(len(draws), 'draw')} of {cells} cells, the first with total {total}")


def _listed(text: str) -> list[str]:
    inner = text.strip("()[] ").removesuffix(",")
    return re.split(r"\s*[,;]\s*|\s+", inner) if inner else []


def _read_file(file: str, layout: str | None) -> Margins | Table:
    found = read_table_or_margins(file, layout)
    if isinstance(found, Margins):
        m, n = found.shape
        _announce(file, f"the margins of a {m}×{n} table with total {brief(found.total)}")
        return found
    left_out = f", leaving out {'; '.join(found.left_out)}" if found.left_out else ""
    _announce(file, found.size() + left_out)
    return found.table


def _announce(file: str, content: str) -> None:
    print(f"tablelaw: {source_name(file)}: read {content}", file=sys.stderr, flush=True)


def _is_piped() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()
