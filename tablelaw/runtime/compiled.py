"""Loops compiled by numba, which is loaded only when the first one is asked for."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any


@cache
def compiled(function: Callable[..., Any]) -> Any:
    """`function` on machine words. The machine code is kept on disk, wherever that can be done."""
    from numba import njit

    loop = njit(error_model="numpy", nogil=True)(function)
    with suppress(RuntimeError):  # no folder can be written, as in many containers
        loop.enable_caching()
    return loop
