"""Margins as the command line gives them: two lists, or a file with an observed table."""

import re
import sys

from tablelaw.enumerate.spaces.margins import Margins, Table, as_margins
from tablelaw.files.numerals import parse_count
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import read_text


def read_margins(
    file: str | None, rows: str | None, cols: str | None, layout: str | None = None
) -> Margins:
    return as_margins(read_instance(file, rows, cols, layout))


def read_instance(
    file: str | None, rows: str | None, cols: str | None, layout: str | None = None
) -> Margins | Table:
    """The observed table if there is one, and otherwise the margins. `-` is standard input."""
    if rows is None and cols is None and (file is not None or _is_piped()):
        return _read_file(file or "-", layout)
    if file is not None:
        raise InputError("give either a file or --rows and --cols, not both")
    if rows is None or cols is None:
        raise InputError("give the margins as --rows and --cols, or a file that holds a table")
    return _margins(*(_listed(side) for side in (rows, cols)))


def _listed(text: str) -> list[str]:
    inner = text.strip("()[] ").removesuffix(",")
    return re.split(r"\s*[,;]\s*|\s+", inner) if inner else []


def _margins(rows: list[str], cols: list[str]) -> Margins:
    return as_margins(
        *(
            [parse_count(text, f"{name} margin {k}") for k, text in enumerate(side, 1)]
            for name, side in (("row", rows), ("column", cols))
        )
    )


def _read_file(file: str, layout: str | None) -> Margins | Table:
    from tablelaw.files.grid import json_cells, json_lines, parse_json, split_text
    from tablelaw.files.table_file import find_table, parse_layout

    name, words = "standard input" if file == "-" else file, parse_layout(layout)
    text = _standard_input() if file == "-" else read_text(file)
    try:
        if not text.strip():
            raise InputError("it is empty; give a table, or the margins as --rows and --cols")
        if re.search(r"^\s*(\{|\[\s*[\[{]|\[[\d\s,.]*\]\s*\Z)", text, re.MULTILINE):
            document = parse_json(text)
            sides = [document.get(key) for key in ("rows", "cols") if isinstance(document, dict)]
            if sides and all(isinstance(side, list) for side in sides) and "table" not in document:
                return _margins(*map(json_cells, sides))
            table, left_out = find_table(json_lines(document), ",", words)
        else:
            table, left_out = find_table(*split_text(text), words)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    if left_out:
        shape = f"{len(table)}×{len(table[0])}"
        note = f"tablelaw: {name}: read a {shape} table, leaving out {'; '.join(left_out)}"
        print(note, file=sys.stderr)
    return table


def _is_piped() -> bool:
    return sys.stdin is not None and not sys.stdin.isatty()


def _standard_input() -> str:
    if sys.stdin is None:
        return ""
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError("standard input is not UTF-8 text; save it as UTF-8") from error
