"""Limits on memory and time. Work is estimated first, and refused if it would pass them.

Estimates come from operation counts, never from a clock, so a refusal is repeatable. Work that
passes the limits all the same is stopped, by `watchdog.py`.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import dataclass
from math import log10
from numbers import Real
from typing import TypeVar

from tablelaw.runtime.arguments import expect
from tablelaw.runtime.costs import NEVER, Cost
from tablelaw.runtime.errors import InputError, OutOfReach, OverBudget
from tablelaw.runtime.watchdog import PastMemory, PastTime, watched

Option = TypeVar("Option")

# No message advises a limit above these: 16 TiB, and about a year.
_MOST_MEMORY_ANYWHERE, _MOST_SECONDS_ANYWHERE = 2**44, 3 * 10**7
_UNTOLD = 10**20

_UNITS = {"": 1, "k": 2**10, "m": 2**20, "g": 2**30, "t": 2**40}
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*([kmgt]?)(?:i?b)?\s*", re.IGNORECASE)


@dataclass(frozen=True)
class Budget:
    """The most that a job may use, in bytes and seconds."""

    memory: int = 4 * 2**30
    seconds: float = 600


_current: ContextVar[Budget] = ContextVar("budget", default=Budget())  # noqa: B039 (frozen)


def current_budget() -> Budget:
    return _current.get()


@contextmanager
def budget(
    memory: int | str | None = None, seconds: float | None = None, stop: bool = False
) -> Iterator[Budget]:
    """Change the limits inside a `with` block. `memory` is in bytes, or text such as "8GiB".

    With `stop` they also bound the block as a whole, which ends in `OverBudget` if it passes them.
    """
    expect(memory, Real | str | None, "the limit on memory", "a number of bytes, or text as 8GiB")
    expect(seconds, Real | None, "the limit on time", "a number of seconds")
    outer = _current.get()
    limits = Budget(
        outer.memory if memory is None else _parse_size(memory),
        outer.seconds if seconds is None else seconds,
    )
    if not (limits.memory > 0 and limits.seconds > 0):
        raise InputError("the limits on memory and time must be positive")
    token = _current.set(limits)
    try:
        with watched(limits.memory, limits.seconds) if stop else nullcontext():
            yield limits
    except PastMemory:
        if not stop:
            raise
        raise OverBudget(
            f"stopped at the limit of {format_size(limits.memory)}; {_raise_with('--max-memory')}"
        ) from None
    except PastTime:
        if not stop:
            raise
        raise OverBudget(
            f"stopped at the limit of {roughly(limits.seconds)} s; {_raise_with('--max-seconds')}"
        ) from None
    finally:
        _current.reset(token)


def _raise_with(option: str) -> str:
    return f"raise it with {option} (in Python, tablelaw.budget)"


def fits(memory: float = 0, seconds: float = 0) -> bool:
    limits = _current.get()
    return memory <= limits.memory and seconds <= limits.seconds


def some_budget_allows(cost: Cost) -> bool:
    """Whether a refusal would advise a higher limit, and not say "out of reach"."""
    limits = _current.get()
    has_room = cost.memory <= max(limits.memory, _MOST_MEMORY_ANYWHERE)
    return has_room and cost.seconds <= max(limits.seconds, _MOST_SECONDS_ANYWHERE)


def cheapest(options: Iterable[Option], cost: Callable[[Option], Cost]) -> Option:
    """The quickest option that is within the budget; failing that, within some budget."""

    def preference(option: Option) -> tuple[bool, bool, float]:
        estimate = cost(option)
        return not fits(*estimate), not some_budget_allows(estimate), estimate.seconds

    return min(options, key=preference)


def require(work: str, memory: float = 0, seconds: float = 0) -> None:
    """Refuse `work` (a phrase such as "listing 10^9 tables") if its estimate is over budget."""
    if fits(memory, seconds):
        return
    limits = _current.get()
    if not some_budget_allows(Cost(memory=memory)):
        raise OutOfReach(
            f"{work} is out of reach: it needs {_about(memory, format_size)} of memory"
        )
    if not some_budget_allows(Cost(seconds=seconds)):
        raise OutOfReach(f"{work} is out of reach: it needs {_about(seconds, roughly)} s")
    if memory > limits.memory:
        raise OverBudget(
            f"{work} needs about {format_size(memory)} of memory, over the limit of "
            f"{format_size(limits.memory)}; {_raise_with('--max-memory')}"
        )
    raise OverBudget(
        f"{work} needs about {roughly(seconds)} s, over the limit of "
        f"{roughly(limits.seconds)} s; {_raise_with('--max-seconds')}"
    )


def _about(amount: float, text: Callable[[float], str]) -> str:
    """Estimates stop growing somewhere beyond `_UNTOLD`."""
    return f"about {text(amount)}" if amount < _UNTOLD else f"over {text(_UNTOLD)}"


def roughly(amount: float) -> str:
    """An estimate to two or three figures, even one beyond the range of a float."""
    if amount < 10**7:
        return f"{float(amount):,.0f}" if amount >= 100 else f"{float(amount):.2g}"
    power = log10(int(amount))
    return f"{10 ** (power % 1):.1f}e{int(power)}"


def format_size(size: float) -> str:
    if size >= 2**30:
        return f"{roughly(min(size, NEVER) / 2**30)} GiB"
    return f"{roughly(size / 2**20)} MiB"


def _parse_size(size: int | str) -> int:
    if not isinstance(size, str):
        return int(min(size, NEVER)) if size > 0 else 0
    match = _SIZE.fullmatch(size)
    if not match:
        raise InputError(f"{size!r} is not an amount of memory; write it as 512MiB or 8GiB")
    return int(float(match[1]) * _UNITS[match[2].lower()])
