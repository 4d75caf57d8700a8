"""What watches an audited function: for randomness from elsewhere, and for runs that hang."""

import gc
import os
import random
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from tablelaw.explore.chooser import Abort, NotExact
from tablelaw.explore.explorer import Explorer
from tablelaw.runtime.budget import current_budget, roughly
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.user_code import user_line

_ELSEWHERE = "is randomness that does not come from rng"
_RUNS_PER_TIME_LIMIT = 60  # one run may take this fraction of the limit on time


def _entry_points() -> Iterator[tuple[Any, str, str]]:
    """Each way to reach other randomness: its owner, its attribute, and what to call it."""
    for module in (random, np.random):
        for name in module.__all__:
            value = getattr(module, name)
            if isinstance(getattr(value, "__self__", None), random.Random | np.random.RandomState):
                yield module, name, f"{module.__name__}.{name}"
    yield np.random, "seed", "numpy.random.seed"
    yield os, "urandom", "os.urandom"
    yield random.Random, "seed", "a new or reseeded random.Random"
    # These two private names lie under secrets, SystemRandom and every new NumPy generator.
    yield random, "_urandom", "system entropy, as in secrets or default_rng(),"
    yield np.random.bit_generator, "_coerce_to_uint32_array", "a new NumPy generator"


@contextmanager
def other_randomness_refused(explorer: Explorer, namespace: dict[str, Any]) -> Iterator[None]:
    """Refuse a call for other randomness as it happens, also under an alias in `namespace`."""
    thread = threading.get_ident()

    def trap(original: Callable[..., Any], label: str) -> Callable[..., Any]:
        def trapped(*arguments: Any, **named: Any) -> Any:
            if explorer.running and threading.get_ident() == thread and not _is_importing():
                explorer.chooser.refuse(f"{label} {_ELSEWHERE}")
            return original(*arguments, **named)

        return trapped

    with ExitStack() as undo:
        traps: dict[int, Callable[..., Any]] = {}
        for owner, name, label in _entry_points():
            if original := getattr(owner, name, None):
                undo.callback(setattr, owner, name, original)
                setattr(owner, name, trap(original, label))
                traps.setdefault(id(original), getattr(owner, name))
        for name, value in list(namespace.items()):
            if id(value) in traps:
                undo.callback(namespace.__setitem__, name, value)
                namespace[name] = traps[id(value)]
        yield


def _is_importing() -> bool:
    """Libraries seed generators of their own when a function first imports them."""
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name in ("_run_once", "_find_and_load"):
            return frame.f_code.co_name == "_find_and_load"
    return False


class OtherGenerators:
    """The generators that already exist in this process. None may advance during an audit."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = namespace
        kinds = random.Random, np.random.BitGenerator
        self._states = [
            (thing, _state(thing))
            for thing in gc.get_objects()
            if issubclass(type(thing), kinds) and not isinstance(thing, random.SystemRandom)
        ]

    def check(self) -> None:
        for generator, state in self._states:
            if _state(generator) != state:
                raise NotExact(f"{self._name(generator)} {_ELSEWHERE}")

    def _name(self, generator: Any) -> str:
        for name, value in self._namespace.items():
            if isinstance(value, np.random.Generator | np.random.RandomState):
                value = value._bit_generator  # type: ignore[union-attr]
            if value is generator:
                return f"the generator `{name}`"
        library = "random" if isinstance(generator, random.Random) else "numpy.random"
        return f"a generator of {library} that was made outside the function"


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return super(random.Random, generator).getstate()
    if generator.seed_seq is None and not isinstance(generator, np.random.MT19937):
        return None  # its construction was interrupted, and it has no state to read
    return generator.state | {
        "state": [np.asarray(part).tolist() for part in generator.state["state"].values()],
        "buffer": None,
    }


@contextmanager
def hangs_refused(explorer: Explorer) -> Iterator[None]:
    """Refuse a single run that uses too much processor time. This needs Unix's main thread."""
    if not hasattr(signal, "setitimer") or threading.current_thread() != threading.main_thread():
        yield
        return
    limit = min(current_budget().seconds / _RUNS_PER_TIME_LIMIT, 10**6)
    runs_seen = -1

    def look(number: int, frame: Any) -> None:
        nonlocal runs_seen
        if explorer.running and explorer.runs == runs_seen:
            message = (
                f"one run has not returned after {roughly(limit)} s"
                f"{user_line(traceback.extract_stack(frame))}; if it is slow and not stuck, "
                f"raise --max-seconds, of which a run may take 1/{_RUNS_PER_TIME_LIMIT}"
            )
            explorer.chooser.stop(Abort(OverBudget(message)))
        runs_seen = explorer.runs

    handler = signal.signal(signal.SIGVTALRM, look)
    timer = signal.setitimer(signal.ITIMER_VIRTUAL, limit, limit)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
        signal.signal(signal.SIGVTALRM, handler)
