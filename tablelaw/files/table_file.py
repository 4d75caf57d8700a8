"""Read a table from among a file's titles, labels and totals.

Text speaks for itself. Numbers that may be labels or totals are never taken on a guess: either the
file settles it, or the user is shown each whole reading, with the `--layout` that selects it.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from tablelaw.enumerate.spaces.bounds import BoundMatrix
from tablelaw.enumerate.spaces.margins import Margins, Table, as_margins, as_table
from tablelaw.exact.numbers import brief
from tablelaw.files.clues import Clue, header_clue, labels_clue, long_clue
from tablelaw.files.counts import TOTAL_COLUMN, TOTAL_ROW, read_counts, refuse_blanks
from tablelaw.files.numerals import decimal_mark, parse_count
from tablelaw.files.sheet import Sheet, find_sheet
from tablelaw.files.sources import naming, npy_array, source_text, suffix, workbook_lines
from tablelaw.files.tokens import (
    find_separator,
    is_json,
    json_cells,
    json_lines,
    parse_json,
    split_lines,
)
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike

PLAIN, HEADER, LABELS, LONG = "plain", "header", "labels", "long"
_TOTALS = frozenset({TOTAL_ROW, TOTAL_COLUMN})
_MEANINGS = {
    HEADER: "the first line of numbers is a header",
    LABELS: "the first column of numbers holds labels",
    LONG: "each line holds two labels and a count",
    TOTAL_ROW: "a row holds totals",
    TOTAL_COLUMN: "a column holds totals",
}
_UNBOUNDED = ("inf", "+inf", "infinity", "∞")

Words = frozenset[str]  # keys of _MEANINGS, or PLAIN


@dataclass(frozen=True)
class Reading:
    """One way to read a file: its counts, the layout that says so, and what it leaves out."""

    table: Table
    words: Words = frozenset()
    left_out: tuple[str, ...] = ()

    def size(self) -> str:
        margins = Margins.of(self.table)
        return f"a {margins.shape[0]}×{margins.shape[1]} table with total {brief(margins.total)}"


def read_table(path: PathLike, layout: str | None = None) -> Table:
    """The counts in a file of text, JSON, NPY or XLSX, as a tuple of rows.

    `layout` says which numbers are not counts, as in "header,labels". Without it, a file that can
    be read in several ways raises an `InputError` that lists them.
    """
    found = read_table_or_margins(path, layout)
    if isinstance(found, Margins):
        raise InputError(f"{path} holds only margins, and no table")
    return found.table


def read_table_or_margins(path: PathLike, layout: str | None) -> Reading | Margins:
    words = None if layout is None else _layout_words(layout)
    if suffix(path) == ".npy":
        array = npy_array(path)
        with naming(path):
            if array.ndim != 2:
                raise InputError(f"a table has two axes, but this array's shape is {array.shape}")
            if not words or words == {PLAIN}:
                return Reading(as_table(array))
    sheet = _open(path)
    if isinstance(sheet, Margins):
        return sheet
    with naming(path):
        return _only_reading(sheet) if words is None else _read(sheet, words)


def read_bounds(path: PathLike) -> BoundMatrix:
    """A table file in which `inf` is no bound. It has no totals, and a doubtful number counts."""
    sheet = _open(path)
    with naming(path):
        if isinstance(sheet, Margins):
            raise InputError("it holds margins, and not a bound for each cell")
        cut, _ = _without_labels(sheet, frozenset())
        rows = [cut.row(i) for i in range(len(cut.body))]
        finite = {cell for row in rows for cell in row if cell.lower() not in _UNBOUNDED}
        mark = decimal_mark(finite, cut.separator)

        def bound(i: int, j: int) -> int | None:
            cell, place = cut.body[i].cells[j], cut.place(i, j)
            if not cell:
                raise InputError(f"{place} is empty; write inf for no bound")
            return parse_count(cell, place, mark) if cell in finite else None

        return tuple(tuple(bound(i, j) for j in cut.columns) for i in range(len(rows)))


def parse_margins(rows: list[str], cols: list[str]) -> Margins:
    def side(name: str, cells: list[str]) -> list[int]:
        return [parse_count(cell, f"{name} margin {k}") for k, cell in enumerate(cells, 1)]

    return as_margins(side("row", rows), side("column", cols))


def _open(path: PathLike) -> Sheet | Margins:
    if suffix(path) in (".xlsx", ".xlsm", ".npy"):
        rows = npy_array(path).tolist() if suffix(path) == ".npy" else None
        lines = workbook_lines(path) if rows is None else json_lines(rows)
        with naming(path):
            return find_sheet(lines, ",")
    text = source_text(path)
    with naming(path):
        if not text.strip():
            raise InputError("it is empty; give a table, or the margins as --rows and --cols")
        if not is_json(text):
            separator = find_separator(text.splitlines())
            return find_sheet(split_lines(text.splitlines(), separator), separator)
        match document := parse_json(text):
            case {"rows": list(rows), "cols": list(cols), **others} if "table" not in others:
                return parse_margins(json_cells(rows), json_cells(cols))
        return find_sheet(json_lines(document), ",")


def _layout_words(layout: str) -> Words:
    known = [PLAIN, *_MEANINGS, "totals"]
    words = frozenset(re.findall(r"[^,\s]+", str(layout).lower()))
    if not words or not words.issubset(known):
        raise InputError(f"--layout takes some of {', '.join(known)}, not {layout!r}")
    return words - {"totals"} | _TOTALS if "totals" in words else words


def _without_labels(sheet: Sheet, words: Words) -> tuple[Sheet, Words]:
    """Cut away what `words` name and, unless they are plain, what the file itself settles."""

    def applies(word: str, clue: Clue) -> bool:
        return word in words or (clue is Clue.YES and PLAIN not in words)

    used = set()
    clue = header_clue(sheet)
    if applies(HEADER, clue) and not (sheet.has_header and clue is Clue.NO):
        sheet = sheet.without_header()
        used.add(HEADER)
    if applies(LONG, long_clue(sheet)):
        return sheet.widened(), frozenset({*used, LONG})
    first, sheet = sheet.columns[0], sheet.without_text()
    if first not in sheet.columns and not sheet.is_text(first):
        used.add(LABELS)
    elif applies(LABELS, labels_clue(sheet)) and not sheet.has_distinct_labels:
        sheet = sheet.without_labels(sheet.columns[:1])
        used.add(LABELS)
    return sheet, frozenset(used)


def _read(sheet: Sheet, words: Words, find_totals: bool = False) -> Reading:
    cut, used = _without_labels(sheet, words)
    counts = read_counts(cut, trust_names=PLAIN not in words)
    counts = counts.without(frozenset(counts.unnamed_totals()) if find_totals else words & _TOTALS)
    if not counts.totals:
        refuse_blanks(cut)
    return Reading(counts.table, used | counts.totals, counts.left_out)


def _doubts(sheet: Sheet) -> Iterator[Words]:
    """Each set of words that the clues leave open."""
    clue = header_clue(sheet)
    for has_header in clue.value:
        with suppress(InputError):
            below = sheet.without_header() if has_header else sheet
            header = frozenset({HEADER} if has_header else ())
            if long_clue(below) is Clue.PERHAPS:
                yield header | {LONG}
            elif labels_clue(below.without_text()) is Clue.PERHAPS:
                yield header | {LABELS}
            yield header


def _only_reading(sheet: Sheet) -> Reading:
    readings: dict[Table, Reading] = {}
    for words in _doubts(sheet):
        with suppress(InputError):
            reading = _read(sheet, words, find_totals=True)
            readings.setdefault(reading.table, reading)
    try:
        literal = _read(sheet, frozenset())
    except InputError as error:
        literal, cause = None, str(error)
    else:
        cause = "some of its numbers may not be counts"
    # A row and a column of totals confirm each other, and the layout around them.
    confirmed = [reading for reading in readings.values() if reading.words >= _TOTALS]
    if len(confirmed) == 1:
        return confirmed[0]
    if literal and readings.keys() <= {literal.table}:
        return literal
    if not readings:
        raise InputError(cause)
    if literal:
        readings.setdefault(literal.table, literal)
    offers = "\n".join(map(_offer, readings.values()))
    raise InputError(f"{cause}. Add the layout that describes the file:\n{offers}")


def _offer(reading: Reading) -> str:
    words = [word for word in _MEANINGS if word in reading.words]
    meaning = ", and ".join(_MEANINGS[word] for word in words) or "all the numbers are counts"
    return f"  --layout {','.join(words) or PLAIN} if {meaning}: {reading.size()}"
