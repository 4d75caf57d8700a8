"""Which numbers in a sheet are not counts: the rules of docs/files.md.

Each rule answers yes, no or perhaps. Nothing is taken on a perhaps: the user is asked.
"""

import re
from enum import Enum
from itertools import pairwise

from tablelaw.files.numerals import Label, is_numeric
from tablelaw.files.sheet import Sheet
from tablelaw.files.tokens import SPACES

_TOTAL = re.compile(
    r"((grand|row|col|column|sub)[\W_]*)?(totals?|totale|totaal|sums?|summe|gesamt|margins?|all|σ)"
    r"\W*",
    re.I,
)
_NAMES_LABELS = re.compile(
    r"(id|index|year|age|dose|group|class|level|grade|row|category|unnamed: 0|.*\\.*)\W*", re.I
)
_RANGE = re.compile(r"[<>≤≥]|\d\s*([-–+]|to\b|or\b)")


class Clue(Enum):
    """The value lists the readings that are left, the likelier first."""

    YES = (True,)
    PERHAPS = (True, False)
    NO = (False,)


def is_called_total(*labels: str) -> bool:
    return any(map(_TOTAL.fullmatch, labels))


def header_clue(sheet: Sheet) -> Clue:
    """Whether the first line of numbers is a header."""
    if len(sheet.body) < 2 or len(sheet.columns) < 2:
        return Clue.NO
    # Between spaces, a title cannot be told from a header.
    if sheet.has_header and sheet.separator != SPACES and sheet.row(0)[0]:
        return Clue.NO
    (corner, *names), *below = (sheet.row(i) for i in range(len(sheet.body)))
    if not any(below[0][1:]) and len(below) > 1:
        del below[0]
    stub = [row[0] for row in below if not is_called_total(row[0])]
    text_stub = not any(map(is_numeric, stub))
    if is_called_total(*names):
        return Clue.YES
    if not corner and text_stub and not sheet.has_header:
        return Clue.YES
    if not is_numeric(corner) and not text_stub and _rises(names) and _rises(stub):
        return Clue.YES
    if len(below) < 2:
        return Clue.NO
    # Text above text is no sign of a header.
    names = [name for name, under in zip(names, below[0][1:], strict=True) if is_numeric(under)]
    if text_stub and not is_numeric(corner):
        names_rows_below = len(below) < len(sheet.body) - 1
        names_columns_above = sheet.has_axis_name and not sheet.has_header
        said = names_rows_below or names_columns_above or _NAMES_LABELS.fullmatch(corner)
        return _perhaps(said or _mixes_labels(names) or _is_ordered(names))
    first = [corner, *names]
    unlike_below = is_numeric(corner) == text_stub
    return _perhaps(unlike_below or _mixes_labels(first) or _stands_out(first, below))


def labels_clue(sheet: Sheet) -> Clue:
    """Whether the first column of numbers holds labels."""
    if len(sheet.columns) < 2 or sheet.has_distinct_labels:
        return Clue.NO
    first, *others = map(sheet.column, sheet.columns)
    if any(sheet.labels):  # they repeat, as in "group 1" and "group 2" between spaces
        return _perhaps(len(set(zip(sheet.labels, first, strict=True))) == len(first))
    if is_called_total(*first):
        return Clue.YES
    corner, *names = (sheet.header[j] for j in sheet.columns)
    if isinstance(corner, Label) and corner.isdecimal() and all(map(is_numeric, first)):
        return Clue.NO  # a file that quotes its columns' labels would quote its rows' too
    numbered = all(_values([name]) or is_called_total(name) for name in names)
    is_crosstab = numbered and bool(corner) and not is_numeric(corner)
    if is_crosstab and _rises(first):
        return Clue.YES
    if len(first) < 2 or len(others) < 2:
        return Clue.NO
    if _mixes_labels(first):
        return Clue.PERHAPS
    if not sheet.has_header:
        return _perhaps(len(first) > 2 and _stands_out(first, others))
    unnamed = sheet.short_header and sheet.separator != SPACES
    said = is_crosstab or unnamed or sheet.has_axis_name or _NAMES_LABELS.fullmatch(corner)
    return _perhaps(len(set(first)) == len(first) and (said or _is_ordered(first)))


def long_clue(sheet: Sheet) -> Clue:
    """Whether each line holds one cell's labels and its count."""
    keys, count = sheet.long_columns()
    if len(keys) < 2:
        return Clue.NO
    columns = list(map(sheet.column, keys))
    texts = sum(map(sheet.is_text, keys))
    used = {*keys, count}
    only_numbers = all(j in used or sheet.is_text(j) for j in sheet.columns[1:])
    repeating = all(len(set(column)) < len(column) for column in columns)
    if texts == len(keys) and (only_numbers or sheet.is_called_counts(count)):
        return Clue.YES
    if len(keys) > 2 and not sheet.is_called_counts(count):
        return Clue.NO
    cells = list(zip(*columns, strict=True))
    distinct = len(set(cells)) == len(cells)
    if not repeating:
        return Clue.NO
    if sheet.is_text(keys[1]) or (distinct and sheet.header[count].lower() in ("count", "freq")):
        return Clue.YES
    if not distinct or len(keys) > 2:
        return Clue.NO
    full = len(cells) == len(set(columns[0])) * len(set(columns[1]))
    in_blocks = any(_is_in_blocks(column) for column in columns)
    return _perhaps(full or in_blocks or texts or sheet.is_called_counts(count))


def _perhaps(condition: object) -> Clue:
    return Clue.PERHAPS if condition else Clue.NO


def _values(cells: list[str]) -> list[float]:
    """The values of short numbers, as labels are. Nothing if there is any other cell."""
    if not all(re.fullmatch(r"-?\d{1,9}(\.\d{1,18})?([eE][-+]?\d\d?)?", cell) for cell in cells):
        return []
    return list(map(float, cells))


def _steps(cells: list[str]) -> set[float]:
    return {b - a for a, b in pairwise(_values(cells))}


def _rises(cells: list[str]) -> bool:
    return min(_steps(cells), default=0) > 0


def _steps_evenly(cells: list[str]) -> bool:
    steps = _steps(cells)
    return len(cells) > 2 and len(steps) == 1 and steps != {0}


def _is_ordered(cells: list[str]) -> bool:
    return _rises(cells) or _steps_evenly(cells)


def _mixes_labels(cells: list[str]) -> bool:
    """Whether the cells that are not numbers look like labels, as in 0, 1, 2+, or like flaws."""
    others = [cell for cell in cells if not is_numeric(cell)]
    if not others:
        return False
    ends_a_rise = _rises(cells[:-1]) and not is_numeric(cells[-1])
    mostly_text = 2 * sum(map(bool, others)) > len(cells)
    return ends_a_rise or mostly_text or any(map(_RANGE.search, others))


def _stands_out(cells: list[str], others: list[list[str]]) -> bool:
    """Whether bare numbers count up, as 0, 1, 2 or 10, 20, 30, or rise above all the others."""
    if not _rises(cells) or all(_steps(line) == _steps(cells) for line in others):
        return False
    values = _values(cells)
    above_all = all(max(_values(line), default=0) < values[0] for line in others)
    if len(cells) == 2:
        return values == [0, 1] or (_steps(cells) == {1} and above_all)
    from_zero = values[0] == 0 or values[0] in _steps(cells)
    return above_all or (_steps_evenly(cells) and (from_zero or len(cells) > 3))


def _is_in_blocks(cells: list[str]) -> bool:
    """Whether equal cells stand together."""
    return sum(a != b for a, b in pairwise(cells)) + 1 == len(set(cells)) > 1
