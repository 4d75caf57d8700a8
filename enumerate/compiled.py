"""Machine-word versions of loops that are written once, for Python integers."""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def compiled(function: Callable[..., Any]) -> Any:
    """`function` compiled by numba, which is loaded only now."""
    from numba import njit

    return njit(cache=True, error_model="numpy")(function)
