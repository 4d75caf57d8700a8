"""Counts as people and spreadsheets write them."""

import re
from decimal import Decimal

from tablelaw.runtime.errors import InputError

_NUMERIC = re.compile(r"[-+−(]?[.,]?\d(?:[\d.,'’_/]|\s(?=\d{3}\b))*(?:e[-+]?\d+)?[%)]?", re.I)
_MISSING = {"na", "n/a", "#n/a", "nan", "null", "inf", "-", "–", "—", "?", "."}
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.'’_\s])\d{3}(\1\d{3})*(?!\1)([.,]0+)?")
_DECIMAL = re.compile(r"\d*(?:\.(\d*))?(?:e([-+]?\d{1,4}))?", re.I)


def is_numeric(text: str) -> bool:
    """Whether a cell is meant as a number, even a bad or a missing one, and not as a label."""
    return bool(_NUMERIC.fullmatch(text)) or text.lower() in _MISSING


def parse_count(text: str, place: str, decimal_mark: str = "") -> int:
    """A nonnegative integer. Without a known `decimal_mark`, 1,000 and 1.000 are ambiguous."""
    if text.isdecimal():
        return int(Decimal(text))
    if not text:
        raise InputError(f"{place} is empty; write 0 if nothing was counted there")

    def bad(reason: str) -> InputError:
        shown = text if len(text) <= 40 else text[:40] + "…"
        return InputError(f"{place} is {shown!r}, which {reason}")

    digits = text.lstrip("+-−")
    if (grouped := _GROUPED.fullmatch(digits)) and grouped[1] != decimal_mark:
        if grouped[1] in ".," and not (decimal_mark or grouped[2] or grouped[3]):
            raise bad("may be thousands or a decimal; write it with digits alone")
        digits = digits.replace(grouped[1], "")
    digits = digits.replace(",", ".")
    match = _DECIMAL.fullmatch(digits)
    if not (match and re.match(r"\.?\d", digits)) or len(text) - len(text.lstrip("+-−")) > 1:
        raise bad("is not a count")
    value, denominator = Decimal(digits).as_integer_ratio()
    if value and text[0] in "-−":
        raise bad("is negative")
    if denominator != 1:
        raise bad("is not a whole number")
    if match[2] and 3 <= len((match[1] or "").rstrip("0")) < int(match[2]):
        raise bad("looks rounded; write all its digits")
    return value
