"""Less time spent on giving memory back: to Python's collector, and to the system."""

import gc

# Python waits for 700 to 2,000, and so walks the same tables again and again.
_YOUNG_OBJECTS = 50_000
_KEPT_BYTES = 30 * 2**20


def collect_seldom() -> None:
    """For a process that is ours alone."""
    gc.set_threshold(_YOUNG_OBJECTS)


def keep_freed_memory() -> None:
    """For work that frees and allocates megabytes at every step, and would fault each page anew.

    Once glibc has freed one block so large, it holds on to that much. The block is never touched.
    """
    bytes(_KEPT_BYTES)
