"""The number of tables with given margins."""

from typing import Any

from tablelaw.enumerate.tables import iter_tables


def count_tables(rows: Any, cols: Any = None) -> int:
    """The exact number of tables."""
    return sum(1 for _ in iter_tables(rows, cols))
