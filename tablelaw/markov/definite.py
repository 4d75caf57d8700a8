"""Proofs that a large integer matrix is positive definite, from a factor guessed in floats."""

import numpy as np
from numpy.typing import NDArray

from tablelaw.exact.arrays import Floats, Integers

Words = NDArray[np.int64]

UNIT_BITS = 46  # fixed point: the integer 2^46 stands for 1
_GRAM_ROWS, _GRAM_LIMB = 2**14, 19  # so that a sum of products has at most 52 bits


def shifted_product(left: Words, right: Words, shift: int) -> tuple[Words, int]:
    """`left @ right / 2^shift` in integers, and a bound on each entry's rounding error.

    The factors are cut into limbs so short that every partial sum is an integer below 2^53.
    BLAS then multiplies them with no rounding at all, in whatever order it adds. If no entry is
    negative, the result is never too high.
    """
    room = 53 - left.shape[1].bit_length()
    left_width = min(_bit_length(left), room // 2)
    total = np.zeros((left.shape[0], right.shape[1]), np.int64)
    error = 0
    right_limbs = _limbs(right, room - left_width)
    for left_place, left_limb in _limbs(left, left_width):
        for right_place, right_limb in right_limbs:
            place, error = left_place + right_place - shift, error + 1
            if place <= -53:  # the whole product is below one unit
                continue
            product = (left_limb @ right_limb).astype(np.int64)
            if _bit_length(product) + place > 58:
                raise OverflowError("the product does not fit in a machine word")
            total += product << place if place >= 0 else product >> -place
    return total, error


def _bit_length(matrix: Words) -> int:
    return max(int(matrix.max(initial=1)), -int(matrix.min(initial=0))).bit_length()


def _limbs(matrix: Words, width: int) -> list[tuple[int, Floats]]:
    """(place, limb) pairs. The top limb carries the sign; none exceeds 2^width in size."""
    *lower, top = range(0, _bit_length(matrix), width)
    limbs = [(place, (matrix >> place) & ((1 << width) - 1)) for place in lower]
    return [(place, limb.astype(float)) for place, limb in [*limbs, (top, matrix >> top)]]


def exceeds_identity(matrix: Words, multiple: int) -> bool:
    """True only if matrix − multiple·I is positive definite. False proves nothing.

    For any G, that holds if matrix − multiple·I − GGᵀ is diagonally dominant.
    """
    size = len(matrix)
    if multiple > 2**52 or _bit_length(matrix) > 52 or not np.array_equal(matrix, matrix.T):
        return False
    identity = np.eye(size, dtype=np.int64)
    matrix = matrix - multiple * identity
    try:
        guess = np.linalg.cholesky((matrix - 32 * size * identity) / 2.0**UNIT_BITS)
    except np.linalg.LinAlgError:
        return False
    factor = np.rint(guess * 2.0**UNIT_BITS).astype(np.int64)
    square, error = shifted_product(factor, factor.T, UNIT_BITS)
    residual = matrix - square
    if _bit_length(residual) > 40:
        return False
    return bool((2 * residual.diagonal() > np.abs(residual).sum(axis=1) + size * error).all())


def with_square(matrix: Words, guess: NDArray[np.floating]) -> Words:
    """matrix + vvᵀ, for a fixed-point v that follows `guess`, stretched if that is short."""
    longer = guess / min(1.0, float(np.linalg.norm(guess)))
    vector = np.rint(np.clip(longer, -4, 4) * 2.0 ** (UNIT_BITS // 2)).astype(np.int64)
    square: Words = np.outer(vector, vector)
    return matrix + square


def square_sum_ceiling(matrix: Words) -> int:
    sizes = np.abs(matrix).ravel()
    shift = max(0, int(sizes.max()).bit_length() - (61 - len(sizes).bit_length()) // 2)
    sizes >>= shift
    sizes += 1
    return int(sizes @ sizes) << 2 * shift


def exact_gram(left: Words, right: Words) -> Integers:
    """`left.T @ right` exactly, for tall matrices. BLAS multiplies limbs, as above."""
    total = np.zeros((left.shape[1], right.shape[1]), object)
    for start in range(0, len(left), _GRAM_ROWS):
        rows = slice(start, start + _GRAM_ROWS)
        right_limbs = _limbs(right[rows], _GRAM_LIMB)
        for left_place, left_limb in _limbs(left[rows], _GRAM_LIMB):
            for right_place, right_limb in right_limbs:
                product = (left_limb.T @ right_limb).astype(np.int64).astype(object)
                total += product << left_place + right_place
    return total
