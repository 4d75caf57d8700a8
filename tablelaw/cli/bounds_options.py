"""The options that bound cells, which the ground-truth commands and `audit` share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from tablelaw.cli.options import MarginOptions

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.bounds import Bounds
    from tablelaw.enumerate.spaces.margins import Table
    from tablelaw.enumerate.spaces.space import Space


@dataclass(frozen=True)
class CellBounds:
    max_cell: Annotated[
        int | None, typer.Option(min=0, metavar="K", help="No cell is above K; 1 for 0-1 matrices.")
    ] = None
    zero_diagonal: Annotated[
        bool, typer.Option("--zero-diagonal", help="The diagonal is empty.")
    ] = False
    bounds_file: Annotated[
        str | None,
        typer.Option(
            "--bounds", metavar="FILE", help="A table of each cell's bound; inf for none."
        ),
    ] = None

    def read(self) -> "Bounds":
        """The three options as one value, for the `bounds=` of any function."""
        from tablelaw.cli.inputs import read_bounds_file
        from tablelaw.enumerate.spaces.bounds import Bounds

        cells = None if self.bounds_file is None else read_bounds_file(self.bounds_file)
        return Bounds(self.max_cell, self.zero_diagonal, cells)

    def on(self, given: MarginOptions) -> "tuple[Space, Table | None]":
        """The space, and the observed table if there is one, which must keep to the bounds."""
        from tablelaw.enumerate.spaces.space import as_space

        instance = given.instance()
        observed = instance if isinstance(instance, tuple) else None
        return as_space(instance, None, self.read()), observed
