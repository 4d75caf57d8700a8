"""Loops that run in Python for as long as that is quicker than loading the compiler.

Such a loop is one plain function, so its result is the same either way. It must not rely on
overflow, and it may call only `loop_helper`s.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ParamSpec, TypeVar, cast

from tablelaw.runtime.compiled import compiled
from tablelaw.runtime.costs import COMPILER_START_SECONDS

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

_SLOWDOWN = 150  # of a loop on NumPy's scalars in Python, against the compiled loop
# A session is likely to need the compiler sooner or later, so it waits only briefly.
_SESSION_SECONDS = 0.02


@dataclass
class _Allowance:
    seconds: float = _SESSION_SECONDS


_allowance = _Allowance()
_new_helpers: list[Callable[..., object]] = []


@contextmanager
def single_job() -> Iterator[None]:
    """For a process that ends with this job, and so gains nothing later from the compiler."""
    before, _allowance.seconds = _allowance.seconds, COMPILER_START_SECONDS
    try:
        yield
    finally:
        _allowance.seconds = before


def spares_compiler(seconds: float) -> bool:
    """Whether to spend so long in Python, to keep the compiler unloaded. The time is charged."""
    if "numba" in sys.modules or seconds > _allowance.seconds:
        return False
    _allowance.seconds -= seconds
    return True


def loop_helper(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Let loops call `function`, at no cost when they are compiled."""
    _new_helpers.append(function)
    return function


def loop_for(
    function: Callable[Arguments, Returned], seconds: float
) -> Callable[Arguments, Returned]:
    """`function`, for work that would take so many `seconds` if it were compiled."""
    if spares_compiler(_SLOWDOWN * seconds):
        return function
    return compiled_loop(function)


def compiled_loop(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    from numba.extending import register_jitable

    while _new_helpers:
        register_jitable(error_model="numpy", forceinline=True, _nrt=False)(_new_helpers.pop())
    return cast(Callable[Arguments, Returned], compiled(function))
