"""Small tables for people: aligned text in a terminal, HTML in a notebook."""

from collections.abc import Sequence
from html import escape
from textwrap import wrap

Rows = Sequence[Sequence[str]]


def text_table(header: Sequence[str], rows: Rows) -> str:
    lines = [header, *rows]
    widths = [max(len(line[k]) for line in lines) for k in range(len(header))]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)


def wrapped_table(rows: Rows, width: int = 100) -> str:
    """No header, and the last column continues on further lines."""
    taken = sum(max(len(row[k]) for row in rows) + 2 for k in range(len(rows[0]) - 1))
    lines = []
    for *cells, last in rows:
        pieces = wrap(last, max(40, width - taken), break_long_words=False, break_on_hyphens=False)
        first, *rest = pieces or [""]
        lines += [[*cells, first], *([*[""] * len(cells), piece] for piece in rest)]
    return text_table(lines[0], lines[1:])


def html_table(caption: str, header: Sequence[str], rows: Rows) -> str:
    def line(tag: str, cells: Sequence[str]) -> str:
        inner = "".join(f'<{tag} style="text-align:left">{escape(c)}</{tag}>' for c in cells)
        return f"<tr>{inner}</tr>"

    body = "".join(line("td", row) for row in rows)
    caption = escape(caption).replace("\n", "<br>")
    return f"<p>{caption}</p><table>{line('th', header)}{body}</table>"
