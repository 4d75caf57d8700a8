"""Python's collector of cycles, tuned for a process that is ours alone."""

import gc

# Python waits for 700 to 2,000, and so walks the same tables again and again.
_YOUNG_OBJECTS = 50_000


def collect_seldom() -> None:
    gc.set_threshold(_YOUNG_OBJECTS)
