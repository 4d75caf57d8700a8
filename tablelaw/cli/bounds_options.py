"""The options that bound cells, which the ground-truth commands and `audit` share."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.bounds import Bounds

MaxCell = Annotated[
    int | None, typer.Option(min=0, metavar="K", help="No cell is above K; 1 for 0-1 matrices.")
]
ZeroDiagonal = Annotated[bool, typer.Option("--zero-diagonal", help="The diagonal is empty.")]
BoundsFile = Annotated[
    str | None,
    typer.Option("--bounds", metavar="FILE", help="A table of each cell's bound; inf for none."),
]


def given_bounds(max_cell: int | None, zero_diagonal: bool, file: str | None) -> "Bounds":
    """The three options as one value, for the `bounds=` of any function."""
    from tablelaw.enumerate.spaces.bounds import Bounds

    return Bounds(max_cell, zero_diagonal, None if file is None else _read(file))


def _read(file: str) -> tuple[tuple[int | None, ...], ...]:
    from tablelaw.runtime.storage import read_text

    lines = (line.replace(",", " ").split() for line in read_text(file).splitlines())
    return tuple(tuple(None if b == "inf" else int(b) for b in line) for line in lines if line)
