"""Stop a user's function that does not return. This needs the main thread of a Unix process."""

import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import TypeVar

from tablelaw.runtime.budget import current_budget, roughly
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.user_code import user_line

Output = TypeVar("Output")

_CALLS_PER_TIME_LIMIT = 20  # one call may take this fraction of the limit on time
_TICKS = 4  # of the timer, in the time that one call may take
_PREPARERS = "importlib._bootstrap", "numba.core.dispatcher"


class _Stuck(BaseException):
    """No `Exception`, so that most of a program's handlers let it pass."""


class Watchdog:
    def __init__(self) -> None:
        self._seconds = min(current_budget().seconds / _CALLS_PER_TIME_LIMIT, 10**6)
        self._ticks: int | None = None  # since the call began, if one is under way

    @contextmanager
    def awake(self) -> Iterator[None]:
        in_main = threading.current_thread() is threading.main_thread()
        if not in_main or not hasattr(signal, "setitimer"):
            yield
            return
        handler = signal.signal(signal.SIGVTALRM, self._tick)
        interval = self._seconds / _TICKS
        timer = signal.setitimer(signal.ITIMER_VIRTUAL, interval, interval)
        self._tracer = sys.gettrace()
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, *timer)
            signal.signal(signal.SIGVTALRM, handler)

    def call(self, function: Callable[..., Output], *arguments: object) -> Output:
        """Raises `OverBudget` if the call takes too much processor time."""
        self._ticks = 0
        try:
            return function(*arguments)
        except _Stuck as stuck:
            sys.settrace(self._tracer)
            raise OverBudget(
                f"one call has not returned after {roughly(self._seconds)} s{stuck}; if it is "
                "slow and not stuck, raise --max-seconds, of which a call may take "
                f"1/{_CALLS_PER_TIME_LIMIT}"
            ) from None
        finally:
            self._ticks = None

    def _tick(self, number: int, frame: FrameType | None) -> None:
        if self._ticks is None or _is_preparing(frame):
            return
        self._ticks += 1
        if self._ticks > _TICKS:
            stuck = _Stuck(user_line(traceback.extract_stack(frame)))
            _raise_in_handlers(frame, stuck)
            raise stuck


def _is_preparing(frame: FrameType | None) -> bool:
    """Importing and compiling may take long, and must not be broken off half way."""
    while frame and frame.f_code is not Watchdog.call.__code__:
        if frame.f_globals.get("__name__") in _PREPARERS:
            return True
        frame = frame.f_back
    return False


def _raise_in_handlers(frame: FrameType | None, stuck: _Stuck) -> None:
    """Should a bare `except` swallow the stop, raise it again from that handler's first line."""

    def tracer(traced: FrameType, event: str, argument: object) -> None:
        if event == "line":
            raise stuck

    while frame and frame.f_code is not Watchdog.call.__code__:
        frame.f_trace = tracer
        frame = frame.f_back
    sys.settrace(lambda frame, event, argument: None)
