"""Margins as the command line gives them: two lists, or a file with an observed table."""

from tablelaw.enumerate.margins import Margins, as_margins
from tablelaw.exact.errors import InputError


def read_margins(file: str | None, rows: str | None, cols: str | None) -> Margins:
    if file is not None or rows is None or cols is None:
        raise InputError("give the margins as --rows and --cols")
    return as_margins(*([int(x) for x in side.split(",") if x] for side in (rows, cols)))
