"""Stop work that passes its limits, whatever was estimated.

A second thread looks at the clock and at the process's size, and raises an exception in the
working thread. That arrives between two of Python's steps, so one long call into a library
finishes first.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_TICK_SECONDS = 0.05
# Loading the libraries takes about this much, so no limit stops a job sooner.
_LEAST_SECONDS, _LEAST_MEMORY = 3, 384 * 2**20


class PastTime(BaseException):
    """No `Exception`, so that neither a fallback of ours nor a user's handler takes it."""


class PastMemory(BaseException):
    pass


class _Watch(threading.Thread):
    def __init__(self, memory: float, seconds: float) -> None:
        super().__init__(daemon=True)
        self.worker, self.deadline = threading.get_ident(), monotonic() + seconds
        self.memory = memory
        self.finished, self.stopping = threading.Event(), threading.Lock()
        self.waiting_since: float | None = None

    def run(self) -> None:
        if self.finished.wait(4 * _TICK_SECONDS):  # so a short job loads nothing more
            return
        import ctypes

        import psutil

        process = psutil.Process()
        most = process.memory_info().rss + self.memory
        while not self.finished.wait(_TICK_SECONDS):
            late = (self.waiting_since or monotonic()) > self.deadline
            if late or process.memory_info().rss > most:
                stop = ctypes.py_object(PastTime if late else PastMemory)
                with self.stopping:  # so that no stop arrives after the block has ended
                    if not self.finished.is_set():
                        ctypes.pythonapi.PyThreadState_SetAsyncExc(
                            ctypes.c_ulong(self.worker), stop
                        )
                self.finished.wait(1)  # time to unwind; if it was swallowed, it comes again


_here = threading.local()


@contextmanager
def watched(memory: float, seconds: float) -> Iterator[None]:
    """Raise `PastTime` or `PastMemory` in the block, once it has taken or grown by that much."""
    outer = getattr(_here, "watch", None)
    watch = _here.watch = _Watch(max(memory, _LEAST_MEMORY), max(seconds, _LEAST_SECONDS))
    watch.start()
    try:
        yield
    finally:
        _here.watch = outer
        watch.finished.set()
        with watch.stopping:
            pass


@contextmanager
def off_the_clock() -> Iterator[None]:
    """For time spent waiting on another program, such as a pager that reads our output."""
    watch: _Watch | None = getattr(_here, "watch", None)
    if watch is None:
        yield
        return
    since = watch.waiting_since = monotonic()
    try:
        yield
    finally:
        watch.deadline += monotonic() - since
        watch.waiting_since = None
