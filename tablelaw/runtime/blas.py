"""BLAS on one thread. More gain little at our sizes, spin on a busy machine, and change guesses."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache

from threadpoolctl import ThreadpoolController


@lru_cache(1)
def _controller(has_scipy: bool) -> ThreadpoolController:
    """Finding the libraries is slow. SciPy brings one of its own, so it is done again then."""
    return ThreadpoolController()


def one_thread() -> AbstractContextManager[object]:
    limiter: AbstractContextManager[object] = _controller("scipy.linalg" in sys.modules).limit(
        limits=1
    )
    return limiter
