"""Options that name a file to write. They are checked before the work, which may be long."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from tablelaw.runtime.errors import InputError, TablelawError


@dataclass(frozen=True)
class Written:
    """Marks such an option, in its `Annotated`."""

    is_picture: bool = False

    def check(self, path: Path) -> None:
        if self.is_picture:
            if find_spec("matplotlib") is None:
                raise InputError("--plot needs matplotlib; install tablelaw's `plot` extra")
            from tablelaw.plot.picture import picture_format

            picture_format(path)
        if not path.parent.is_dir():
            raise InputError(f"cannot write {path}: there is no folder {path.parent}")


WRITTEN, DRAWN = Written(), Written(is_picture=True)

Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw a picture, as PNG, SVG or PDF."), DRAWN
]


def draw(path: Path | None, picture: Callable[[Any], Any]) -> None:
    """`picture` is handed the module `tablelaw.plot`, and returns a figure."""
    if path is not None:
        from tablelaw import plot

        picture(plot).save(path)


def draw_after_verdict(path: Path | None, picture: Callable[[Any], Any], status: int) -> int:
    """A picture that cannot be drawn must not hide a failure's `status`."""
    try:
        draw(path, picture)
    except TablelawError as error:
        if status != 1:
            raise
        print(f"tablelaw: {error}", file=sys.stderr)
    return status
