"""Open a file of text, an NPY array or a workbook, each by one library call."""

import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tablelaw.files.numerals import is_numeric
from tablelaw.files.tokens import Line, typed_lines
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, as_path, read_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_FEWEST_IN_A_TABLE = 4  # numbers; a sheet with fewer holds notes


def source_name(path: PathLike) -> str:
    return "standard input" if path == "-" else os.fspath(path)


def suffix(path: PathLike) -> str:
    return as_path(path).suffix.lower()


@contextmanager
def naming(path: PathLike) -> Iterator[None]:
    """Put the file's name before any complaint about what it holds."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source_name(path)}: {error}") from error


def source_text(path: PathLike) -> str:
    """`-` is standard input."""
    if path != "-":
        return read_text(path)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig") if sys.stdin else ""
    except UnicodeDecodeError as error:
        raise InputError("standard input is not UTF-8 text; save it as UTF-8") from error


def npy_array(path: PathLike) -> "NDArray[np.generic]":
    from numpy.lib.format import open_memmap

    with _opening(path, "an NPY array of numbers"):
        # Mapped first, so that a header which promises more than the file holds is an error.
        array: NDArray[np.generic] = open_memmap(path, mode="r").copy()
        return array


def workbook_lines(path: PathLike) -> list[Line]:
    """The rows of the one sheet that holds numbers."""
    from openpyxl import load_workbook

    with _opening(path, "an Excel workbook"), warnings.catch_warnings(action="ignore"):
        book = load_workbook(os.fspath(path), data_only=True)
    sheets = {sheet.title: typed_lines(sheet.values) for sheet in book.worksheets}
    numbers = {
        title: sum(is_numeric(cell) for line in lines for cell in line.cells)
        for title, lines in sheets.items()
    }
    filled = [title for title in sheets if numbers[title] >= _FEWEST_IN_A_TABLE]
    if len(filled) > 1:
        raise InputError(
            f"{path}: the sheets {', '.join(filled)} all hold numbers; save one of them alone"
        )
    return sheets[max(numbers, key=numbers.__getitem__)] if sheets else []


@contextmanager
def _opening(path: PathLike, kind: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except Exception as error:  # a damaged file raises whatever its decoder meets
        raise InputError(f"{path} is not {kind}: {error}") from error
