"""What work costs: one type for an estimate, and the machine's rates behind every estimate.

An estimate counts operations of a few kinds, and multiplies by the rates below. They were measured
on one x86-64 core, and only need to be right within a small factor.
"""

from collections.abc import Iterable
from math import isqrt
from typing import NamedTuple

NEVER = 1e100  # seconds or bytes; estimates stop growing here, so that they stay floats


class Cost(NamedTuple):
    memory: float = 0  # bytes
    seconds: float = 0


def total_cost(costs: Iterable[Cost]) -> Cost:
    """Of steps whose results are all kept."""
    listed = list(costs)
    return Cost(sum(cost.memory for cost in listed), sum(cost.seconds for cost in listed))


class Rate(NamedTuple):
    """The time that one operation of some kind takes."""

    nanoseconds: float

    def seconds(self, operations: float) -> float:
        return min(operations, NEVER) * self.nanoseconds / 1e9


FLOAT_PRODUCT = Rate(1 / 32)  # a multiply-add inside a BLAS matrix product
LIMB_PRODUCT = Rate(0.5)  # a multiply-add of two 64-bit limbs, inside GMP or FLINT
COMPILED_STEP = Rate(1)  # a few instructions of a compiled loop
ARRAY_ENTRY = Rate(2.5)  # one machine number, in one NumPy or sparse operation
PYTHON_STEP = Rate(100)  # one interpreted operation, or one entry of an array of objects
LIBRARY_CALL = Rate(2_000)  # a call into NumPy or FLINT on a small object

COMPILER_START_SECONDS = 0.5  # importing numba, and loading a loop that is already compiled


def product_seconds(count: int, long_bits: int, short_bits: int) -> float:
    """The time for `count` products, each also added to something, in a NumPy object loop."""
    short, long = sorted((int(short_bits) // 64 + 1, int(long_bits) // 64 + 1))
    per_limb = min(short + 3, 6 * isqrt(short), 400)  # schoolbook, Toom, then FFT
    return PYTHON_STEP.seconds(count) + LIMB_PRODUCT.seconds(int(count) * long * per_limb)
