"""Many small margins: expand Π h_r and Π h_c in power sums, and pair them.

The count is the Hall inner product of the two, under which the power sums p_λ are orthogonal with
norm z_λ = Π_k k^(m_k) m_k!. Only parts that both sides can hold matter. Degrees are known, so p_1
is set to 1, and k! h_k is used in place of h_k to keep coefficients whole.
"""

from collections.abc import Iterator
from itertools import accumulate
from math import factorial, perm, prod
from operator import getitem, mul
from typing import Any

from gmpy2 import mpz

from tablelaw.enumerate.spaces.counting.sides import NEVER, Side
from tablelaw.runtime.progress import track

PRODUCT_NS = 25  # one product of terms in FLINT, with short coefficients
PAIRING_NS = 2500  # one term of the inner product
START_NS = 500_000  # so that the smallest jobs do not load FLINT
_MOST_PART, _MOST_TOTAL = 24, 20_000


def cost(rows: Side, cols: Side) -> tuple[int, int]:
    total, largest = sum(rows), min(rows[-1], cols[-1])
    if largest > _MOST_PART or total > _MOST_TOTAL:
        return NEVER, 0
    partitions = _partition_numbers(total, largest)
    products = sum(_best_order(side, partitions)[0] for side in {rows, cols})
    terms, words = partitions[largest][total], total * largest.bit_length() // 96
    return (
        START_NS + (PRODUCT_NS * products + PAIRING_NS * terms) * (16 + words) // 16,
        terms * (400 + 50 * largest + 60 * words),
    )


def count(rows: Side, cols: Side) -> int:
    total = sum(rows)
    by_ones = [mpz(0)] * (total + 1)
    for ones, _, weight in paired_terms(rows, cols):
        by_ones[ones] += weight
    paired = mpz(0)
    for ones in range(total, -1, -1):
        paired = paired * (ones + 1) + by_ones[ones]
    return int(paired // prod(map(factorial, rows + cols)))


def paired_terms(rows: Side, cols: Side) -> Iterator[tuple[int, tuple[int, ...], Any]]:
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
    norms = [_norms(part, total) for part in parts]
    for exponents, coefficient in zip(both.monoms(), both.coeffs(), strict=True):
        repeats, pair = tuple(map(int, exponents)), mpz(int(coefficient))
        weight = (pair >> width) * (pair & mask) * prod(map(getitem, norms, repeats))
        yield total - sum(map(mul, parts, repeats)), repeats, weight


def _norms(part: int, total: int) -> list[Any]:
    return list(accumulate(range(part, total + 1, part), mul, initial=mpz(1)))


def _complete_polynomials(degree: int, largest: int) -> list[Any]:
    """k! h_k for k up to `degree`, by Newton's identity, without power sums above `largest`."""
    from flint import fmpz_mpoly_ctx

    ring = fmpz_mpoly_ctx.get(("p", max(1, largest - 1)), "lex")
    p = [1, *ring.gens()][:largest]
    complete = [ring.constant(1)]
    for k in range(degree):
        complete.append(
            sum(p[i] * perm(k, i) * complete[k - i] for i in range(min(k + 1, largest)))
        )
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
