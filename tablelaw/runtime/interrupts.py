"""Ctrl-C. Python only sees it between calls, and one product of long integers can take a minute.

So the command line lets the signal end the process at once, except where there is something to
clean up.
"""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def stop_at_once_on_interrupt() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


@contextmanager
def cleaning_up_on_interrupt() -> Iterator[None]:
    """In this block Ctrl-C raises `KeyboardInterrupt`, as it does outside the command line."""
    in_main = threading.current_thread() is threading.main_thread()
    if not in_main or signal.getsignal(signal.SIGINT) is not signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
