"""Rough costs of long arithmetic, for choosing a method and refusing work over budget."""

from math import isqrt
from typing import NamedTuple

from gmpy2 import mpq


class Cost(NamedTuple):
    memory: float
    seconds: float


def product_seconds(count: int, long_bits: int, short_bits: int) -> float:
    """The time for `count` products, each also added to something, in a NumPy object loop."""
    short, long = sorted((int(short_bits) // 64 + 1, int(long_bits) // 64 + 1))
    per_limb = min(short + 3, 6 * isqrt(short), 400)  # schoolbook, Toom, then FFT
    seconds: float = mpq(int(count) * (200 + long * per_limb), 2 * 10**9)  # a float could overflow
    return seconds
