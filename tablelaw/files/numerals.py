"""Numbers as people and spreadsheets write them. Every reader parses its cells here."""

import re
from collections.abc import Collection
from decimal import Decimal

from gmpy2 import mpq

from tablelaw.runtime.errors import InputError

_NUMERIC = re.compile(r"[-+−(]?[.,]?\d(?:[\d.,'’_/]|\s(?=\d{3}\b))*(?:e[-+]?\d+)?[%)]?", re.I)
_MISSING = {
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "inf",
    "-inf",
    "infinity",
    "∞",
    "-",
    "–",
    "—",
    "?",
    ".",
}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’_\s])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?")
_DECIMAL = re.compile(r"([-+−]?)(?=\.?\d)(\d*(?:\.(\d*))?(?:e([-+]?\d{1,4}))?)", re.I)
_LONGEST_SHOWN = 40


class Label(str):
    """A cell that its file marks as text, though it may be written in digits."""


def is_numeric(cell: str) -> bool:
    """Whether a cell is meant as a number, even a bad or a missing one, and not as a label."""
    if isinstance(cell, Label):
        return False
    return cell.isdecimal() or bool(_NUMERIC.fullmatch(cell)) or cell.lower() in _MISSING


def decimal_mark(cells: Collection[str], separator: str) -> str:
    """The decimal mark of a file with these numbers, or "" if the file does not show it."""
    for mark in ".,":
        if any(re.fullmatch(rf"0\{mark}\d+|\d+\{mark}(\d\d?|\d{{4,}})", cell) for cell in cells):
            return mark
    if separator != ";" and all("." in cell for cell in cells):
        return "."
    # Between commas, a comma inside a cell was quoted, as spreadsheets do for thousands.
    return "." if separator == "," and any("," in cell for cell in cells) else ""


def parse_count(cell: str, place: str, mark: str = "") -> int:
    """A nonnegative integer. Without a known decimal `mark`, 1,000 and 1.000 are ambiguous."""
    value = parse_whole(cell, place, mark)
    if value < 0:
        raise _bad(cell, place, "is negative")
    return value


def parse_whole(cell: str, place: str, mark: str = "") -> int:
    if cell.isdecimal():
        return int(Decimal(cell))
    value = parse_decimal(cell, place, mark)
    if value.denominator != 1:
        raise _bad(cell, place, "is not a whole number")
    scientific = re.search(r"[.,](\d*?)0*e\+?(\d+)$", cell, re.I)
    if scientific and 3 <= len(scientific[1]) < int(scientific[2]):
        raise _bad(cell, place, "looks rounded; write all its digits")
    return int(value)


def parse_decimal(cell: str, place: str, mark: str = "") -> mpq:
    """The exact value of a decimal, with any sign, exponent or grouping of thousands."""
    if not cell:
        raise InputError(f"{place} is empty; write 0 if nothing was counted there")
    plain = cell
    if (grouped := _GROUPED.fullmatch(cell.lstrip("+-−"))) and grouped[1] != mark:
        has_second_mark = grouped[2] or grouped[3]
        if grouped[1] in ".," and not mark and not has_second_mark:
            raise _bad(cell, place, "may be thousands or a decimal; write it with digits alone")
        plain = cell.replace(grouped[1], "")
    match = _DECIMAL.fullmatch(plain.replace(",", "."))
    if not match:
        raise _bad(cell, place, "is not a number")
    size = mpq(*Decimal(match[2]).as_integer_ratio())
    return size if match[1] in "+" else -size


def _bad(cell: str, place: str, reason: str) -> InputError:
    shown = cell if len(cell) <= _LONGEST_SHOWN else cell[:_LONGEST_SHOWN] + "…"
    return InputError(f"{place} is {shown!r}, which {reason}")
