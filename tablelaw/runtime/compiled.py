"""Loops compiled by numba, which is loaded only when the first one is asked for."""

from collections.abc import Callable
from functools import cache
from typing import Any


@cache
def compiled(function: Callable[..., Any]) -> Any:
    """`function` on machine words. The machine code is kept on disk between runs."""
    from numba import njit

    return njit(cache=True, error_model="numpy")(function)


def inlined(function: Callable[..., Any]) -> Any:
    """`function`, for use inside compiled loops, with no cost for the call."""
    from numba import njit

    return njit(inline="always")(function)
