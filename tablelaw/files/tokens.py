"""Text, JSON or a workbook's rows, split into lines of cells. The readers say what they mean."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from tablelaw.files.numerals import Label, is_numeric
from tablelaw.runtime.errors import InputError

SPACES = " "
_SEPARATORS = ("\t", ";", "|", ",", SPACES)  # in order of preference
_JUDGED_ON = 100  # lines, when choosing the separator
# A comment (but not a spreadsheet's #N/A), Excel's sep=, a Markdown fence, or a ruled line.
_IGNORED = re.compile(
    r"\s*(#(?!n/a)[^,;\t|]*|#+\s.*|sep=.|```\w*|[\s|:+=-]*(---|===)[\s|:+=-]*)", re.I
)
_WORD = re.compile(r'"[^"]*"|[^ \t]+')
_QUOTED = "\ue000"  # put inside a quoted number, since the csv module forgets the quotes
_JSON = re.compile(r"^\s*(\{|\[\s*[\[{](?!\d+\]\]\s*$)|\[[\d\s,.]*\]\s*\Z)", re.MULTILINE)


class Line(NamedTuple):
    place: str  # such as "line 3"
    cells: list[str]

    @property
    def width(self) -> int:
        """The number of cells, without empty ones at the end."""
        width = len(self.cells)
        while width and not self.cells[width - 1]:
            width -= 1
        return width


def find_separator(lines: Sequence[str]) -> str:
    """The separator that leaves a number in most of the first lines."""
    early = [line for line in lines[:_JUDGED_ON] if not _IGNORED.fullmatch(line)]

    def lines_of_numbers(separator: str) -> int:
        filled = (list(filter(None, line.cells)) for line in split_lines(early, separator))
        return sum(any(map(is_numeric, cells[1:])) for cells in filled)

    scores = {mark: lines_of_numbers(mark) for mark in _SEPARATORS if mark in "".join(early)}
    # Spaces also stand in titles and labels, so they count only if nothing else gives a table.
    marks = [mark for mark in scores if mark != SPACES and scores[mark] > 1]
    return max(marks or scores, key=scores.__getitem__, default=",")


def split_lines(lines: Sequence[str], separator: str) -> list[Line]:
    """The lines that hold something. A quoted number among unquoted ones is a `Label`."""
    kept = ["" if _IGNORED.fullmatch(line) else line for line in lines]
    quoted_number = re.compile(rf'(?<![^ \t{separator}])"(?=-?[\d.]+")')
    marked = [quoted_number.sub(f'"{_QUOTED}', line) if '"' in line else line for line in kept]
    records: Iterable[tuple[int, list[str]]]
    if separator == SPACES:
        words = ([word.strip('"').strip() for word in _WORD.findall(line)] for line in marked)
        records = enumerate(words, 1)
    else:
        csv.field_size_limit(2**31 - 1)
        ended = (f"{line}\n" for line in marked)
        reader = csv.reader(ended, delimiter=separator, skipinitialspace=True)
        records = ((reader.line_num, list(map(str.strip, cells))) for cells in reader)
    split = [Line(f"line {number}", cells) for number, cells in records if any(cells)]
    if marked != kept:
        _settle_quotes(split)
    return [_with_one_label(line) for line in split] if separator == SPACES else split


def _settle_quotes(lines: list[Line]) -> None:
    some_unquoted = any(cell[:1].isdecimal() and is_numeric(cell) and "," not in cell
                        for line in lines for cell in line.cells)  # fmt: skip
    kind = Label if some_unquoted else str
    for _, cells in lines:
        cells[:] = [kind(c.replace(_QUOTED, "")) if _QUOTED in c else c for c in cells]


def _with_one_label(line: Line) -> Line:
    """Between spaces, the words before a row of numbers are one label."""
    label = list(takewhile(lambda word: not is_numeric(word), line.cells))
    numbers = line.cells[len(label) :]
    if len(label) < 2 or len(numbers) < 2:
        return line
    return Line(line.place, [" ".join(label), *numbers])


def typed_lines(rows: Iterable[Sequence[object]]) -> list[Line]:
    """Lines from a workbook's rows. Digits kept as text, among numbers, are labels."""
    listed = list(rows)
    some_numbers = any(isinstance(value, int | float) for row in listed for value in row)

    def cell(value: object) -> str:
        text = "" if value is None else str(value).strip()
        is_label = some_numbers and isinstance(value, str) and text.isdecimal()
        return Label(text) if is_label else text

    lines = (Line(f"row {i}", list(map(cell, row))) for i, row in enumerate(listed, 1))
    return [line for line in lines if line.width]


def is_json(text: str) -> bool:
    return bool(_JSON.search(text))


def parse_json(text: str) -> object:
    """The document, or a list of those on its lines. Numbers stay text, so no digit is lost."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)
    try:
        return decoder.decode(text)
    except (ValueError, RecursionError) as error:
        try:
            return [decoder.decode(line) for line in text.splitlines() if line.strip()]
        except (ValueError, RecursionError):
            raise InputError(f"it is not valid JSON: {error}") from error


def json_lines(document: object) -> list[Line]:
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
        cells = [[Label(label), *row] for label, row in zip(document, cells, strict=True)]
        keys = keys and ["", *keys]
    for i, row in enumerate(cells, 1):
        if row and not any(row):
            raise InputError(f"row {i} is empty; write 0 if nothing was counted there")
    header = [Line("the keys", list(map(Label, keys)))] if keys else []
    return header + [Line(f"row {i}", row) for i, row in enumerate(cells, 1) if row]


def json_cells(values: Iterable[object]) -> list[str]:
    return ["" if value is None else str(value).strip() for value in values]
