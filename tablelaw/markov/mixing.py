"""The exact mixing time of a kernel, by repeated squaring in fixed point.

Every rounding is downward, so a computed power lies below the true one entry by entry. The mass
that a row has lost then bounds the error in its distance from the target.
"""

from collections.abc import Sequence
from itertools import count
from math import lcm

import numpy as np
from flint import fmpz_mat
from gmpy2 import mpq

from tablelaw.exact.arrays import Integers
from tablelaw.exact.numbers import Rational, brief, lg
from tablelaw.markov.kernel import Kernel
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import LIMB_PRODUCT
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.progress import track

_MOST_DOUBLINGS = 56
_GUARD_BITS = _MOST_DOUBLINGS + 32


def mixing_time(
    kernel: Kernel,
    target: Sequence[Rational],
    threshold: Rational,
    starts: Sequence[int] | None = None,
) -> int:
    """The least t at which the law is within `threshold` of `target`, from each of `starts`.

    The distance is total variation, `target` must be stationary, and `starts` defaults to every
    state. The cost is about 2·log₂ t matrix products. A chain that never gets there is refused
    with `OverBudget`.

    >>> lazy_flip = Kernel.from_rows([{1: mpq(1, 4)}, {0: mpq(1, 4)}])
    >>> mixing_time(lazy_flip, [mpq(1, 2)] * 2, mpq(1, 16))
    3
    """
    n, threshold = kernel.size, mpq(threshold)
    rows = list(range(n) if starts is None else starts)
    if all(1 - target[x] <= threshold for x in rows):
        return 0
    bits = lg(n) + lg(int(1 / threshold) + 1 if threshold else 1) + _GUARD_BITS
    one = 1 << bits
    _require_products(n, bits, 4)
    matrix = _numerators(kernel)
    ceilings = np.array([int(p.numerator * one // p.denominator) + 1 for p in target], object)

    def is_mixed(laws: Integers, t: int) -> bool:
        excess = np.maximum(laws - ceilings, 0).sum(axis=1)
        if excess.max() > threshold * one:
            return False
        if (excess + one - laws.sum(axis=1)).max() + n <= threshold * one:
            return True
        return bool(_exact_distance(matrix, kernel.denominator, target, rows, t) <= threshold)

    squares = [(matrix << bits) // int(kernel.denominator)]
    factors: list[fmpz_mat] = []
    for k in track(count(), "mixing time", _MOST_DOUBLINGS + 1):
        if is_mixed(squares[k][rows], 1 << k):
            break
        if k == _MOST_DOUBLINGS:
            raise OverBudget(f"the chain is not within {brief(threshold)} after 2^{k} steps")
        _require_products(n, bits, 2 * k + 2)
        factors.append(fmpz_mat(squares[k].tolist()))
        squares.append(_as_array(factors[k] * factors[k]) >> bits)
    if k == 0:
        return 1
    # The distance never grows, so the last unmixed time is found bit by bit.
    t, laws = 1 << (k - 1), squares[k - 1][rows]
    for j in track(reversed(range(k - 1)), "mixing time", k):
        later = _as_array(fmpz_mat(laws.tolist()) * factors[j]) >> bits
        if not is_mixed(later, t + (1 << j)):
            t, laws = t + (1 << j), later
    return t + 1


def _numerators(kernel: Kernel) -> Integers:
    matrix = np.zeros((kernel.size, kernel.size), object)
    matrix[kernel.sources, kernel.targets] = [int(x) for x in kernel.numerators]
    np.fill_diagonal(matrix, [int(kernel.denominator - x) for x in kernel.leaving])
    return matrix


def _as_array(matrix: fmpz_mat) -> Integers:
    return np.fromiter(map(int, matrix.entries()), object).reshape(matrix.nrows(), -1)


def _require_products(n: int, bits: int, products: int) -> None:
    words = bits // 64 + 1
    require(
        f"the mixing time of {n:,} states",
        memory=n * n * (products + 8) * (40 + 8 * words),
        seconds=LIMB_PRODUCT.seconds(5 * products * n * n * words * (n + 200)),
    )


def _exact_distance(
    matrix: Integers, denominator: int, target: Sequence[Rational], rows: list[int], t: int
) -> Rational:
    """The worst start's distance after t steps, to settle a tie."""
    _require_products(len(matrix), t * lg(denominator), lg(t) + 1)
    laws = _as_array(fmpz_mat(matrix.tolist()) ** t)[rows]
    scale, common = int(denominator) ** t, lcm(*(int(p.denominator) for p in target))
    wanted = np.array([int(p * common) * scale for p in target], object)
    return mpq(np.maximum(laws * common - wanted, 0).sum(axis=1).max(), scale * common)
