"""Less time spent on giving memory back: to Python's collector, and to the system."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# Python waits for 700 to 2,000, and so walks the same tables again and again.
_YOUNG_OBJECTS = 200_000
_KEPT_BYTES = 30 * 2**20


@contextmanager
def collecting_afterwards() -> Iterator[None]:
    """For a job that builds many small objects, of which nearly all die when it ends."""
    thresholds = gc.get_threshold()
    gc.set_threshold(_YOUNG_OBJECTS)
    try:
        yield
    finally:
        gc.collect(0)
        gc.set_threshold(*thresholds)


def keep_freed_memory() -> None:
    """For work that frees and allocates megabytes at every step, and would fault each page anew.

    Once glibc has freed one block so large, it holds on to that much. The block is never touched.
    """
    bytes(_KEPT_BYTES)
