"""How results are shown. A result gives a view, which is data; this module alone renders it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from io import StringIO
from itertools import chain
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import RenderableType

Rows = Sequence[Sequence[str]]

_PAGE_WIDTH = 100
_NARROWEST_PROSE = 40
_MOST_ROWS, _LONGEST_LAID_OUT = 50, 20_000  # of a grid; Rich takes a millisecond for each row


@dataclass(frozen=True)
class Grid:
    """A table of text. With `prose`, its last column is wrapped to fit the page."""

    header: Sequence[str]
    rows: Rows
    prose: bool = False


# Lines of text, and grids. An empty string is a blank line.
View = Sequence[str | Grid]


class Shown:
    """A value that people read: its view is text in a terminal, and HTML in a notebook."""

    def view(self) -> View:
        raise NotImplementedError

    def __repr__(self) -> str:
        return as_text(self.view())

    def _repr_html_(self) -> str:
        return as_html(self.view())

    def __rich_console__(self, *_: object) -> Iterator["RenderableType"]:
        return map(_renderable, self.view())


def as_text(view: View) -> str:
    return "\n".join(block if isinstance(block, str) else _grid_text(block) for block in view)


def _grid_text(grid: Grid) -> str:
    lines = [line for line in (grid.header, *grid.rows) if line]
    is_long = len(lines) > _MOST_ROWS or sum(map(len, chain(*lines))) > _LONGEST_LAID_OUT
    if is_long and not grid.prose:
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
    from rich.console import Console

    page = StringIO()
    console = Console(
        file=page, width=10 * _LONGEST_LAID_OUT, color_system=None, force_jupyter=False
    )
    console.print(_renderable(grid))
    return "\n".join(line.rstrip() for line in page.getvalue().splitlines())


def _renderable(block: str | Grid) -> "RenderableType":
    from rich.table import Table
    from rich.text import Text

    # Only Text objects reach Rich, which would read a user's brackets as markup.
    if isinstance(block, str):
        return Text(block)
    table = Table(box=None, pad_edge=False, show_header=bool(block.header))
    for name in block.header:
        table.add_column(Text(name))
    for row in block.rows:
        table.add_row(*map(Text, row))
    if block.prose and block.rows:
        *short, _ = zip(*block.rows, strict=True)
        taken = sum(max(map(len, column)) + 2 for column in short)
        table.columns[-1].max_width = max(_NARROWEST_PROSE, _PAGE_WIDTH - taken)
        table.columns[-1].overflow = "fold"
    return table


def as_html(view: View) -> str:
    """A fragment of a page, in which all of the view's text stays text."""

    def line(tag: str, cells: Sequence[str]) -> str:
        inner = "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)
        return f"<tr>{inner}</tr>" if cells else ""

    def fragment(block: str | Grid) -> str:
        if isinstance(block, str):
            return f'<div style="white-space:pre-wrap">{escape(block) or " "}</div>'
        body = "".join(line("td", row) for row in block.rows)
        return f"<table>{line('th', block.header)}{body}</table>"

    return "".join(map(fragment, view))
