"""Read draws: a flattened table a line, JSON, or NPY."""

import csv
import json
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from itertools import islice
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np

from tablelaw.exact.arrays import Indices as Array
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, read_text

_NUMBER = re.compile(r"[+-]?(\d+([.,]\d*)?|\.\d+)([eE][+-]?\d{1,3})?")
# A comment or a Markdown fence, but not a spreadsheet's #N/A, #DIV/0! or ####.
_REMARK = re.compile(r"\s*(```|#(?!N/A|[A-Z/0]+[!?]|#*[,;\t]))")
_MISSING = {"", "na", "nan", "null", "none", "inf"}
_SEPARATORS = "\t", ";", ",", "|"
_LARGEST = 2**53  # beyond this a float has lost digits, and sums might overflow
_LOOKAHEAD = 50  # lines from which the separator and the header are judged


def read_draws(path: PathLike) -> Array:
    """The draws in a file, as a (size, m, n) or (size, m·n) array. `-` is standard input."""
    if Path(path).suffix.lower() == ".npy":
        return as_draws(_read_npy(path), str(path))
    text = sys.stdin.read().removeprefix("\ufeff") if path == "-" else read_text(path)
    if re.match(r"\s*[\[{]", text):
        return as_draws(_parse_json(text, path), str(path))
    return as_draws(_parse_lines(text.splitlines(), path), str(path))


def as_draws(draws: Any, source: str = "the draws") -> Array:
    """Check that these are whole numbers, arranged as tables or as flattened ones."""
    try:
        array = np.asarray(list(draws) if isinstance(draws, Iterator) else draws)
        array = array.astype(float) if array.dtype.kind in "OU" else array
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{source}: these are not tables of numbers, all of one shape") from None
    if not array.size:
        raise InputError(f"{source}: there are no draws")
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf":
        raise InputError(
            f"{source}: expected numbers in the shape (size, m, n) or (size, m·n), "
            f"not {array.dtype.name} in the shape {array.shape}"
        )
    if array.dtype.kind == "f" and (broken := array != np.floor(array)).any():
        draw, value = np.argwhere(broken)[0][0] + 1, array[broken][0]
        raise InputError(f"{source}: draw {draw:,} holds {value}, which is not a whole number")
    largest = max(abs(array.max().item()), abs(array.min().item()))
    if largest >= _LARGEST or largest * array[0].size >= 2**62:
        raise InputError(f"{source}: an entry of {largest} is too large to test")
    return array.astype(np.int64, copy=False)


def _read_npy(path: PathLike) -> Any:
    try:
        with open(path, "rb") as file:
            return np.lib.format.read_array(file)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is not an NPY array of numbers: {error}") from error


def _parse_json(text: str, path: PathLike) -> Any:
    """A list of tables, an object that holds one such list, or a table on each line."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        try:
            return [json.loads(line) for line in text.splitlines() if line.strip()]
        except (ValueError, RecursionError):
            raise InputError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(document, dict):
        return document
    lists = [v for v in document.values() if isinstance(v, list) and v and isinstance(v[0], list)]
    if len(lists) != 1:
        raise InputError(f"{path} must hold exactly one list of tables, but has {len(lists)}")
    return lists[0]


def _fields(line: str, separator: str | None) -> list[str]:
    if _REMARK.match(line):
        return []
    parts = next(csv.reader([line], delimiter=separator), []) if separator else line.split()
    fields = [part.strip().strip("\"'") for part in parts]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _is_heading(fields: list[str], width: int) -> bool:
    """Whether a line above the draws is a title or a header, and not a draw with a flaw."""
    numbers = sum(bool(_NUMBER.fullmatch(field)) for field in fields)
    words = sum(field.lower() not in _MISSING for field in fields) - numbers
    if len(fields) != width:
        return words > 0 or not fields
    counted = [[str(k + start) for k in range(width - 1)] for start in (0, 1)]
    return words > numbers or (fields[1:] in counted and not _NUMBER.fullmatch(fields[0]))


def _parse_lines(lines: list[str], path: PathLike) -> Any:
    content = (line for line in lines if re.search(r"\d", line) and not _REMARK.match(line))
    early = list(islice(content, _LOOKAHEAD))
    if not early:
        return []
    early = early[len(early) // 2 :]  # below any headings
    separator = next((s for s in _SEPARATORS if s in early[len(early) // 2].strip()), None)
    try:
        samples = [_fields(line, separator) for line in early]
        width = mode(map(len, samples))
        # Columns of names or remarks at either end are not part of the table.
        numeric = [
            k for each in samples for k, x in enumerate(each[:width]) if _NUMBER.fullmatch(x)
        ]
        below = (k for k, x in enumerate(lines) if not _is_heading(_fields(x, separator), width))
        start = next(below, None)
        if start is None or not numeric:
            raise InputError(f"{path} is not JSON, and has no line that is a list of numbers")
        kept = slice(min(numeric), max(numeric) + 1)
        if kept == slice(0, width):
            for dtype in (np.int64, np.float64):
                with suppress(ValueError), warnings.catch_warnings(action="ignore"):
                    return np.loadtxt(
                        lines[start:], dtype, None, delimiter=separator, quotechar='"', ndmin=2
                    )
        return list(_parse_slowly(lines, start, separator, kept, width, path))
    except csv.Error as error:
        raise InputError(f"cannot read {path}: {error}") from error


def _parse_slowly(
    lines: list[str], start: int, separator: str | None, kept: slice, width: int, path: PathLike
) -> Iterator[list[int]]:
    """What NumPy's reader rejects: read it if it is only untidy, or name the line at fault."""
    headings = {line.strip() for line in lines[:start]}
    for number, line in enumerate(lines[start:], start + 1):
        fields = _fields(line, separator)
        if not fields or line.strip() in headings:
            continue
        place = f"{path}, line {number:,}"
        if len(fields) != width:
            raise InputError(
                f"{place}: expected {width} fields, as on the other lines, not {len(fields)}"
            )
        yield [_whole(field, place) for field in fields[kept]]


def _whole(field: str, place: str) -> int:
    if field.isascii() and field.isdigit() and len(field) < 20:
        return int(field)
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", field):
        raise InputError(f"{place}: the comma in {field!r} is ambiguous; save plain integers")
    value = Decimal(field.replace(",", ".")) if _NUMBER.fullmatch(field) else None
    if value is None or value != int(value):
        raise InputError(f"{place}: {field!r} is not a whole number")
    return int(value)
