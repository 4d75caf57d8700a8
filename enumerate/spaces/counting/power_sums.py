"""Many small margins: expand Π h_r and Π h_c in power sums, and pair them.

The count is the Hall inner product of the two, under which the power sums p_λ are orthogonal with
norm z_λ = Π_k k^(m_k) m_k!. Only parts that both sides can hold matter. Degrees are known, so p_1
is set to 1, and k! h_k is used in place of h_k to keep coefficients whole.

A bound K on all cells multiplies the kernel Π 1/(1 − x_i y_j) by Π (1 − (x_i y_j)^(K+1)). In its
logarithm, the term of p_k is then multiplied by −K where K + 1 divides k, and so are the norms.
"""

from collections.abc import Iterator
from itertools import accumulate
from math import factorial, perm, prod
from operator import getitem, mul
from typing import TYPE_CHECKING

from gmpy2 import mpz

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.runtime.costs import COMPILED_STEP, PYTHON_STEP, Cost
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.runtime.progress import track

if TYPE_CHECKING:
    from flint import fmpz_mpoly

_PRODUCT_STEPS = 25  # compiled, for one product of terms in FLINT, with short coefficients
_PAIRING_STEPS = 25  # in Python, for one term of the inner product
# For each partition, of which a half to four fifths occur. Much of it is inside FLINT.
_TERM_BYTES, _PART_BYTES, _WORD_BYTES = 120, 35, 10
_START_SECONDS = 0.0005  # so that the smallest jobs do not load FLINT
_MOST_PART, _MOST_TOTAL = 24, 20_000


def cost(rows: Side, cols: Side) -> Cost:
    total, largest = sum(rows), min(rows[-1], cols[-1])
    if largest > _MOST_PART or total > _MOST_TOTAL:
        return UNAVAILABLE
    partitions = _partition_numbers(total, largest)
    products = sum(_best_order(side, partitions)[0] for side in {rows, cols})
    terms, words = partitions[largest][total], total * largest.bit_length() // 96
    seconds = COMPILED_STEP.seconds(_PRODUCT_STEPS * products)
    seconds += PYTHON_STEP.seconds(_PAIRING_STEPS * terms)
    return Cost(
        terms * (_TERM_BYTES + _PART_BYTES * largest + _WORD_BYTES * words),
        _START_SECONDS + seconds * (1 + words / 16),
    )


def count(rows: Side, cols: Side, most: int | None = None) -> int:
    total = sum(rows)
    by_ones: list[int] = [mpz(0)] * (total + 1)
    for ones, _, weight in paired_terms(rows, cols, most):
        by_ones[ones] += weight
    paired = 0
    for ones in range(total, -1, -1):
        paired = paired * (ones + 1) + by_ones[ones]
    return int(paired // prod(map(factorial, rows + cols)))


def paired_terms(
    rows: Side, cols: Side, most: int | None = None
) -> Iterator[tuple[int, tuple[int, ...], int]]:
    """For each λ: m_1, then (m_2, m_3, …), and its term of the inner product without the m_1!."""
    total, largest = sum(rows), min(rows[-1], cols[-1])
    partitions = _partition_numbers(total, largest)
    complete = _complete_polynomials(max(rows[-1], cols[-1]), largest)
    expanded = {}
    for side in {rows, cols}:
        product = complete[0]
        for margin in track(_best_order(side, partitions)[1], "expanding power sums", len(side)):
            product *= complete[margin]
        expanded[side] = product

    # One polynomial carries both coefficients of each term, which saves matching their terms.
    width = prod(map(factorial, cols)).bit_length()
    both, mask = expanded[rows] * (1 << width) + expanded[cols], (mpz(1) << width) - 1
    parts = range(2, largest + 1)
    norms = [_norms(part, total, most) for part in parts]
    for exponents, coefficient in zip(both.monoms(), both.coeffs(), strict=True):
        repeats, pair = tuple(map(int, exponents)), mpz(int(coefficient))
        weight = (pair >> width) * (pair & mask) * prod(map(getitem, norms, repeats))
        yield total - sum(map(mul, parts, repeats)), repeats, weight


def _norms(part: int, total: int, most: int | None) -> list[int]:
    factor = -most if most and part % (most + 1) == 0 else 1
    norms: list[int] = [mpz(1)]
    for k in range(part, total + 1, part):
        norms.append(norms[-1] * k * factor)
    return norms


def _complete_polynomials(degree: int, largest: int) -> list["fmpz_mpoly"]:
    """k! h_k for k up to `degree`, by Newton's identity, without power sums above `largest`."""
    from flint import fmpz_mpoly_ctx

    ring = fmpz_mpoly_ctx.get(("p", max(1, largest - 1)), "lex")
    p = [ring.constant(1), *ring.gens()][:largest]
    complete = [ring.constant(1)]
    for k in range(degree):
        terms = (p[i] * perm(k, i) * complete[k - i] for i in range(min(k + 1, largest)))
        complete.append(sum(terms, ring.constant(0)))
    return complete


def _partition_numbers(total: int, largest: int) -> list[list[int]]:
    """At [k][t], the number of partitions of t into parts of at most k."""
    table = [[1] + [0] * total]
    for part in range(1, largest + 1):
        line = table[-1].copy()
        for residue in range(part):
            line[residue::part] = accumulate(line[residue::part])
        table.append(line)
    return table


def _best_order(side: Side, partitions: list[list[int]]) -> tuple[int, Side]:
    """The products of terms needed, and the order of the factors.

    Small factors first keep the variables few, but a long factor is cheapest at the start.
    """
    largest = len(partitions) - 1

    def products(order: Side) -> int:
        work = degree = part = 0
        for margin in order:
            work += partitions[part][degree] * partitions[largest][margin]
            degree, part = degree + margin, min(largest, max(part, margin))
        return work

    short = sum(margin <= largest for margin in side)
    return min((products(order), order) for order in (side, side[short:][::-1] + side[:short]))
