"""A table file's text, split into lines of cells. `table_file.py` decides what they mean."""

import csv
import json
import re
from itertools import takewhile
from typing import Any, NamedTuple

from tablelaw.files.numerals import is_numeric
from tablelaw.runtime.errors import InputError

SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # in order of preference
_IGNORED = re.compile(r"\s*(#(?!n/a)[^,;\t|]*|#\s.*|sep=.|[\s|:+=-]*(---|===)[\s|:+=-]*)", re.I)
_WORD = re.compile(r'"([^"]*)"|([^ \t]+)')


class Line(NamedTuple):
    place: str  # such as "line 3"
    cells: list[str]


def split_text(text: str) -> tuple[list[Line], str]:
    """The lines that hold something, and the separator that leaves a number in most of them."""
    lines = ["" if _IGNORED.fullmatch(line) else line for line in text.splitlines()]
    splits = {separator: _split(lines, separator) for separator in _SEPARATORS}

    def rows_of_numbers(separator: str) -> int:
        filled = (list(filter(None, line.cells)) for line in splits[separator])
        return sum(any(map(is_numeric, cells[1:])) for cells in filled)

    present = [separator for separator in _SEPARATORS if separator in "".join(lines)]
    # Spaces also stand in titles and labels, so they count only if nothing else gives a table.
    marks = [mark for mark in present if mark != SPACES and rows_of_numbers(mark) > 1]
    separator = max(marks or present, key=rows_of_numbers, default=",")
    return splits[separator], separator


def _split(lines: list[str], separator: str) -> list[Line]:
    if separator == SPACES:
        records = [(number, _words(line)) for number, line in enumerate(lines, 1)]
    else:
        csv.field_size_limit(2**31 - 1)
        ended = (f"{line}\n" for line in lines)
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
        records = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    return [Line(f"line {number}", cells) for number, cells in records if any(cells)]


def _words(line: str) -> list[str]:
    """Cells between spaces. The words before a row's numbers are one label."""
    words = [(quoted or bare).strip() for quoted, bare in _WORD.findall(line)]
    label = list(takewhile(lambda word: not is_numeric(word), words))
    return [" ".join(label), *words[len(label) :]] if 0 < len(label) < len(words) else words


def parse_json(text: str) -> Any:
    """The document, with numbers left as text so that no digit is lost."""
    try:
        return json.loads(text, parse_int=str, parse_float=str, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON: {error}") from error


def json_lines(document: Any) -> list[Line]:
    """Lines from a list or a mapping of rows, each a list or a mapping of cells."""
    if isinstance(document, dict):
        named = {key.lower(): value for key, value in document.items()}
        document = named.get("table", named.get("data", document))
    rows = list(document.values()) if isinstance(document, dict) else document
    if not isinstance(rows, list) or not all(isinstance(row, list | dict) for row in rows):
        raise InputError('JSON must be a list of rows, or have "table", or "rows" and "cols"')
    keys = list(dict.fromkeys(key for row in rows if isinstance(row, dict) for key in row))
    cells = [json_cells(row if isinstance(row, list) else map(row.get, keys)) for row in rows]
    if isinstance(document, dict):
        cells = [[f"{label}:", *row] for label, row in zip(document, cells, strict=True)]
        keys = keys and ["", *keys]
    for i, row in enumerate(cells, 1):
        if row and not any(row):
            raise InputError(f"row {i} is empty; write 0 if nothing was counted there")
    header = [Line("the keys", [key and f"{key}:" for key in keys])] if keys else []
    return header + [Line(f"row {i}", row) for i, row in enumerate(cells, 1) if row]


def json_cells(values: Any) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]
