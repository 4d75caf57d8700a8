"""The compiled loop of `roots_of_unity.py`, in signed Montgomery arithmetic.

A point is a list of exponents 0 = t_1 ≤ … ≤ t_m < q whose widest gap is the one from t_m round to
q. It stands for q rotations, and is weighted down by its repeated roots and its tied gaps.
"""

from collections import Counter
from itertools import accumulate, repeat

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.enumerate.spaces.words import Intrinsic, WordArray
from tablelaw.runtime.compiled import compiled
from tablelaw.runtime.progress import track

_RADIX = 2**64
_PRODUCTS_PER_CALL = 2 * 10**7  # between returns to Python, where Ctrl-C is noticed


def sum_over_points(
    rows: Side, cols: Side, most: int, primes: list[int], roots: list[int], products: int
) -> list[int]:
    """The weighted sum modulo each prime. `products` estimates the work, to show progress."""
    m, q = len(rows), rows[-1] + 1
    powers = np.array([_powers(root, q, p) for root, p in zip(roots, primes, strict=True)]).T.copy()
    reciprocals = np.array(
        [[pow(k or 1, -1, p) * _RADIX % p for p in primes] for k in range(m + 1)]
    )
    inverses = np.array([pow(p, -1, _RADIX) for p in primes], np.uint64).view(np.int64)
    margins, *lattice = _subset_lattice(rows)

    complete = np.zeros((m + 1, cols[-1] + 1, len(primes)), np.int64)
    monomials = np.zeros((lattice[0][-1], len(primes)), np.int64)
    weights = np.zeros((m + 1, len(primes)), np.int64)
    complete[:, 0] = monomials[0] = weights[0] = powers[0]
    path = np.zeros((m + 1, 4), np.int64)
    sums = np.zeros(len(primes), np.int64)
    constants = (
        np.array(primes),
        inverses,
        powers,
        reciprocals,
        margins,
        np.array(cols),
        most,
        *lattice,
    )
    quota = _PRODUCTS_PER_CALL // len(primes) + 1
    depth, calls = 1, products // quota + 1
    for _ in track(repeat(None), "summing over roots of unity", calls):
        depth = _search(*constants, complete, monomials, weights, path, sums, depth, quota)
        if not depth:
            break
    return [s * pow(_RADIX, -1, p) % p for s, p in zip(sums.tolist(), primes, strict=True)]


def _powers(root: int, q: int, p: int) -> list[int]:
    return list(accumulate(range(q - 1), lambda power, _: power * root % p, initial=_RADIX % p))


def _subset_lattice(rows: Side) -> tuple[WordArray, WordArray, WordArray, WordArray]:
    """The distinct margins, and the sub-multisets of the rows, numbered in order of size.

    Then come where each size starts among the subsets and among the edges, and the edges:
    a subset, that subset less one margin, and which margin.
    """
    repeats = Counter(rows)
    shape = [k + 1 for k in repeats.values()]
    digits = np.indices(shape).reshape(len(shape), -1).T
    order = np.argsort(digits.sum(axis=1), kind="stable")
    number = np.argsort(order)
    strides = len(order) // np.cumprod(shape)
    subsets, which = np.nonzero(digits[order])
    edges = np.column_stack([subsets, number[order[subsets] - strides[which]], which])
    starts = np.searchsorted(digits.sum(axis=1)[order], np.arange(len(rows) + 2))
    return np.array(list(repeats)), starts, np.searchsorted(subsets, starts), edges


def _product_word(shift: int) -> Intrinsic:
    """One half of a 128-bit product, which unlike a product of words has no overflow."""

    def generate(
        _target: object, builder: ir.IRBuilder, _types: object, factors: list[ir.Value]
    ) -> ir.Value:
        wide = ir.IntType(128)
        product = builder.mul(*(builder.sext(factor, wide) for factor in factors))
        return builder.trunc(builder.ashr(product, wide(shift)), ir.IntType(64))

    return types.int64(types.int64, types.int64), generate


@intrinsic
def _high_word(_context: object, _a: object, _b: object) -> Intrinsic:
    return _product_word(64)


@intrinsic
def _low_word(_context: object, _a: object, _b: object) -> Intrinsic:
    return _product_word(0)


@compiled
def _times(a: int, b: int, p: int, inverse: int) -> int:
    """ab / 2^64 modulo p, between −p and p if either factor is."""
    reduced: int = _high_word(a, b) - _high_word(_low_word(_low_word(a, b), inverse), p)
    return reduced


@compiled
def _search(
    primes: WordArray,
    inverses: WordArray,
    powers: WordArray,
    reciprocals: WordArray,
    margins: WordArray,
    cols: WordArray,
    most: int,
    subset_starts: WordArray,
    edge_starts: WordArray,
    edges: WordArray,
    complete: WordArray,
    monomials: WordArray,
    weights: WordArray,
    path: WordArray,
    sums: WordArray,
    depth: int,
    quota: int,
) -> int:
    """Go on with the depth-first search for `quota` products. Gives the depth, 0 when done.

    At each depth `path` holds the exponent, how often it has occurred, the widest gap so far and
    how often that has occurred.
    """
    m, q, lanes = len(path) - 1, len(powers), len(primes)
    exponents = np.empty(len(margins), np.int64)
    term = np.empty(lanes, np.int64)
    while depth and quota > 0:
        t = path[depth, 0]
        gap = t - path[depth - 1, 0]
        widest = max(gap, path[depth - 1, 2])
        if t + widest > q or t == q or (depth == 1 and t):
            depth -= 1
            path[depth, 0] += 1
            continue
        repeats = 1 if gap else path[depth - 1, 1] + 1
        ties = (gap == widest) + (path[depth - 1, 3] if widest == path[depth - 1, 2] else 0)
        path[depth, 1], path[depth, 2], path[depth, 3] = repeats, widest, ties

        for k in range(lanes):
            weights[depth, k] = _times(
                weights[depth - 1, k], reciprocals[repeats, k], primes[k], inverses[k]
            )
        beyond = t * (most + 1) % q
        for c in range(1, complete.shape[1]):
            for k in range(lanes):
                raised = _times(complete[depth, c - 1, k], powers[t, k], primes[k], inverses[k])
                complete[depth, c, k] = complete[depth - 1, c, k] + raised
            if c > most:
                for k in range(lanes):
                    complete[depth, c, k] -= _times(
                        complete[depth - 1, c - most - 1, k],
                        powers[beyond, k],
                        primes[k],
                        inverses[k],
                    )
        for v in range(len(margins)):
            exponents[v] = (q - t) * margins[v] % q
        for subset in range(subset_starts[depth], subset_starts[depth + 1]):
            for k in range(lanes):
                monomials[subset, k] = 0
        for edge in range(edge_starts[depth], edge_starts[depth + 1]):
            subset, smaller, power = edges[edge, 0], edges[edge, 1], exponents[edges[edge, 2]]
            for k in range(lanes):
                monomials[subset, k] += _times(
                    monomials[smaller, k], powers[power, k], primes[k], inverses[k]
                )
        quota -= complete.shape[1] + edge_starts[depth + 1] - edge_starts[depth]

        if depth < m:
            depth += 1
            path[depth, 0] = t
            continue
        ties = ties + 1 if q - t == widest else 1
        for k in range(lanes):
            weight = _times(weights[m, k], reciprocals[ties, k], primes[k], inverses[k])
            term[k] = _times(weight, monomials[-1, k], primes[k], inverses[k])
        for c in cols:
            for k in range(lanes):
                term[k] = _times(term[k], complete[m, c, k], primes[k], inverses[k])
        for k in range(lanes):
            sums[k] = _times(sums[k] + term[k], powers[0, k], primes[k], inverses[k])
        quota -= len(cols)
        path[depth, 0] += 1
    return depth
