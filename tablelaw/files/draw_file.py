"""Read a sampler's draws, from lines of numbers, JSON, NPY or a workbook."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from statistics import mode
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import ArrayLike, NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.files.draw_shapes import Shape, as_one_to_a_line, as_shape
from tablelaw.files.numerals import decimal_mark, is_numeric, parse_decimal, parse_whole
from tablelaw.files.sources import naming, npy_array, source_text, suffix, workbook_lines
from tablelaw.files.tokens import (
    SPACES,
    Line,
    find_separator,
    json_cells,
    parse_json,
    split_lines,
)
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike

_LARGEST = 2**53  # beyond this a float has lost digits, and sums might overflow
_NEVER_ROUNDED = 10**4  # spreadsheets shorten only longer numbers, to such as 1.235e+04
_JUDGED_ON = 100  # lines, when finding the header and the columns of numbers
_JSON_START = re.compile(r"\s*(\{|\[(?!\[1\]\]\s|,1\]|1,\]))")  # R prints [[1]], [,1] and [1,]

Weights = list[mpq | None]  # None is −∞, the logarithm of 0


class _Frame(NamedTuple):
    """Where the numbers stand in a file of lines."""

    headings: list[Line]
    width: int
    kept: range  # the columns between any labels and remarks


def read_draws(path: PathLike, shape: Shape | None = None) -> Indices:
    """The draws in a file, as a (size, m, n) array or, if they are flattened, a (size, m·n) one.

    Tables may also be stacked, side by side, or one to a column: the arrangement is the one in
    which they share their margins. `shape` narrows the choice. `-` is standard input.
    """
    shape = None if shape is None else as_shape(shape)
    draws, _ = _read(path, None)
    return as_one_to_a_line(draws, shape) if draws.ndim == 2 else draws


def read_weighted_draws(
    path: PathLike, column: str, shape: Shape | None = None
) -> tuple[Indices, Weights]:
    """Draws, one to a line, and their weights exactly as written, with None for −∞.

    `column` is a name in the header or a key in JSON, or else a number from 1.
    """
    draws, weights = _read(path, str(column))
    if len(weights) != len(draws):
        raise InputError(f"{path}: there are {len(draws):,} draws but {len(weights):,} weights")
    if shape and draws.ndim == 2 and draws.shape[1] < shape[0] * shape[1]:
        raise InputError(f"{path}: with weights, each line must hold one whole table")
    return draws, weights


def as_draws(draws: ArrayLike | Iterator[ArrayLike], source: str = "the draws") -> Indices:
    """Check that these are whole numbers, arranged as tables or as flattened ones."""
    with naming(source):
        return _checked(draws)


def _checked(draws: object) -> Indices:
    try:
        array = np.asarray(list(draws) if isinstance(draws, Iterator) else draws)
        array = array.astype(float) if array.dtype.kind in "OU" else array
    except (TypeError, ValueError, OverflowError):
        raise InputError("these are not tables of numbers, all of one shape") from None
    if not array.size:
        raise InputError("there are no draws")
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf":
        raise InputError(
            "expected numbers in the shape (size, m, n) or (size, m·n), "
            f"not {array.dtype.name} in the shape {array.shape}"
        )
    if array.dtype.kind == "f" and (broken := array != np.floor(array)).any():
        draw, value = np.argwhere(broken)[0][0] + 1, array[broken][0]
        raise InputError(f"draw {draw:,} holds {value}, which is not a whole number")
    largest = max(abs(array.max().item()), abs(array.min().item()))
    if largest >= _LARGEST or largest * array[0].size >= 2**62:
        raise InputError(f"an entry of {largest} is too large to test")
    return array.astype(np.int64, copy=False)


def _read(path: PathLike, column: str | None) -> tuple[Indices, Weights]:
    if suffix(path) == ".npy":
        array = npy_array(path)
        with naming(path):
            return _from_array(array, column)
    if suffix(path) in (".xlsx", ".xlsm"):
        rows = workbook_lines(path)
        with naming(path):
            return _from_lines(rows, ",", column)
    text = source_text(path)
    with naming(path):
        if _JSON_START.match(text):
            return _from_json(parse_json(text), column)
        lines = text.splitlines()
        separator = find_separator(lines)
        if column is None and (plain := _plain_integers(lines, separator)) is not None:
            return _checked(plain), []
        return _from_lines(split_lines(lines, separator), separator, column)


def _from_array(array: NDArray[np.generic], column: str | None) -> tuple[Indices, Weights]:
    if column is None:
        return _checked(array), []
    if array.ndim != 2:
        raise InputError("with weights, each row of the array must hold one flattened table")
    at = _column_number([], array.shape[1], column)
    return _checked(np.delete(array, at, axis=1)), _json_weights(array[:, at].tolist())


def _from_json(document: object, column: str | None) -> tuple[Indices, Weights]:
    """A list of tables, an object that holds one such list, or a list of objects with one each."""
    weights: object = None
    if isinstance(document, dict):
        weights, document = document.get(column), _only_list(document, column)
    elif isinstance(document, list) and all(isinstance(draw, dict) for draw in document):
        weights = [draw.get(column) for draw in document]
        document = [_only_list(draw, column, nested=False) for draw in document]
    if column is None:
        return _checked(document), []
    if not isinstance(weights, list) or None in weights:
        raise InputError(f"it has no weight under the key {column!r} for each draw")
    return _checked(document), _json_weights(weights)


def _only_list(document: dict[str, object], column: str | None, nested: bool = True) -> object:
    lists = [v for key, v in document.items() if key != column and isinstance(v, list) and v]
    tables = [found for found in lists if isinstance(found[0], list) or not nested]
    if len(tables) != 1:
        raise InputError(f"it must hold exactly one list of tables, but has {len(tables)}")
    return tables[0]


def _json_weights(values: Sequence[object]) -> Weights:
    return [_weight(cell, f"weight {k:,}", ".") for k, cell in enumerate(json_cells(values), 1)]


def _weight(cell: str, place: str, mark: str) -> mpq | None:
    if cell.lower() in ("-inf", "-infinity"):
        return None
    if fraction := re.fullmatch(r"(-?\d+)/(0*[1-9]\d*)", cell):
        return mpq(parse_whole(fraction[1], place), parse_whole(fraction[2], place))
    return parse_decimal(cell, place, mark)


def _column_number(names: list[str], width: int, column: str) -> int:
    matches = [j for j, name in enumerate(names) if name.lower() == column.lower()]
    if len(matches) == 1:
        return matches[0]
    if column.isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    known = f"one of {', '.join(filter(None, names))}, or " if any(names) else ""
    raise InputError(f"it has no column {column!r}; give {known}a number from 1 to {width}")


def _find_frame(lines: list[Line]) -> _Frame:
    numbered = [line for line in lines[:_JUDGED_ON] if any(map(is_numeric, line.cells))]
    if not numbered:
        raise InputError("there are no draws: no line is a list of numbers")
    typical = numbered[len(numbered) // 2 :]  # below any headings
    width = mode(sorted((line.width for line in typical), reverse=True))
    full = [line for line in typical if line.width == width]
    numeric = [j for j in range(width) if any(is_numeric(line.cells[j]) for line in full)]
    start = next((k for k, line in enumerate(lines) if not _is_heading(line, width)), None)
    if start is None:
        raise InputError("there are no draws: no line is a list of numbers")
    names = _names(lines[:start], width)
    has_index = any(names) and not names[0] and lines[start - 1].width == width
    return _Frame(lines[:start], width, range(max(numeric[0], has_index), numeric[-1] + 1))


def _names(headings: list[Line], width: int) -> list[str]:
    """The header's name for each column. R leaves out the one above its row names."""
    if not headings or headings[-1].width not in (width - 1, width):
        return [""] * width
    return ["", *headings[-1].cells[: headings[-1].width]][-width:]


def _is_heading(line: Line, width: int) -> bool:
    """Whether a line above the draws is a title or a header, and not a draw with a flaw."""
    numbers = sum(map(is_numeric, line.cells))
    words = sum(map(bool, line.cells)) - numbers
    if line.width != width:
        return words > 0
    numbering = [[str(k + start) for k in range(width - 1)] for start in (0, 1)]
    return words > numbers or (line.cells[1:width] in numbering and not line.cells[0])


def _plain_integers(lines: list[str], separator: str) -> NDArray[np.generic] | None:
    """NumPy's fast reader, for a tidy file on which it cannot differ from ours."""
    early = split_lines(lines[:_JUDGED_ON], separator)
    with suppress(ValueError, Warning), warnings.catch_warnings(action="error"):
        frame = _find_frame(early)
        first = early[len(frame.headings)]
        body = lines[int(first.place.removeprefix("line ")) - 1 :]
        has_points = decimal_mark(first.cells, separator) == "."
        allowed = f'0123456789 "{separator}' + (".e+" if has_points else "")
        repeats_headings = bool(frame.headings) and lines[0] in body
        if repeats_headings or "".join(body).encode().translate(None, allowed.encode()):
            return None
        delimiter, dtype = None if separator == SPACES else separator, float if has_points else int
        array = np.loadtxt(body, dtype, None, delimiter, quotechar='"', ndmin=2)
        if not has_points or (array.max() < _NEVER_ROUNDED and (array == array // 1).all()):
            return array[:, frame.kept.start : frame.kept.stop]
    return None


def _from_lines(lines: list[Line], separator: str, column: str | None) -> tuple[Indices, Weights]:
    frame = _find_frame(lines)
    body = _body(lines, frame)
    columns, weights = list(frame.kept), []
    if column is not None:
        at = _column_number(_names(frame.headings, frame.width), frame.width, column)
        columns = [j for j in columns if j != at]
        mark = decimal_mark([line.cells[at] for line in body], separator)
        weights = [_weight(cells[at], f"{place}, column {at + 1}", mark) for place, cells in body]
    cells = list(chain.from_iterable([line.cells[j] for j in columns] for line in body))
    values = dict.fromkeys(cells, 0)  # few are distinct, so each is parsed once
    mark = decimal_mark(values, separator)
    for cell in values:
        try:
            values[cell] = parse_whole(cell, "", mark)
        except InputError as error:
            i, j = divmod(cells.index(cell), len(columns))
            raise InputError(f"{body[i].place}, column {columns[j] + 1}{error}") from error
    numbers = np.array(list(map(values.__getitem__, cells)))
    return _checked(numbers.reshape(len(body), len(columns))), weights


def _body(lines: list[Line], frame: _Frame) -> list[Line]:
    """The lines of draws. Headings may come again between tables, with other numbers in them."""

    def pattern(line: Line) -> str:
        text = "\t".join(line.cells)
        return re.sub(r"\d+", "0", text) if re.search(r"[^\d\s]", text) else text

    headings = set(map(pattern, frame.headings))
    first_cells = {line.cells[0] for line in frame.headings}
    body = []
    for line in lines[len(frame.headings) :]:
        is_regular = line.width == frame.width
        if (not is_regular or line.cells[0] in first_cells) and pattern(line) in headings:
            continue
        if not is_regular:
            raise InputError(
                f"{line.place}: expected {frame.width} fields, as on the other lines, "
                f"not {line.width}"
            )
        body.append(line)
    return body
