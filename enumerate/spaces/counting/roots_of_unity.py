"""Thin and middling tables: read the coefficient off values at roots of unity, modulo primes.

If q exceeds every row margin, x^r is the only monomial of its degree with those exponents modulo
q. So the count is the mean of x^(−r) Π_j h_{c_j}(x) over all m-tuples of q-th roots of unity. The
product is symmetric and the whole has degree 0, so the sum needs one point for each multiset of
roots up to rotation, about q^(m−1)/m! of them, and next to no memory. Averaging x^(−r) over the
orders of a multiset gives a monomial symmetric polynomial, built up over the subsets of the rows.

With one bound on all cells, the truncated h is still symmetric, and the same holds.
"""

from collections import Counter
from itertools import count as integers_from
from math import comb, factorial, prod

from gmpy2 import is_prime

from tablelaw.enumerate.spaces.counting.sides import Side, count_bits, count_bound
from tablelaw.runtime.costs import COMPILED_STEP, PYTHON_STEP, Cost
from tablelaw.runtime.methods import COMPILED_CALL_SECONDS, UNAVAILABLE

_PRODUCT_STEPS = 1.5  # one modular product
PRIME_BITS = 57  # leaves room to add 64 residues before reducing
_MOST_ROWS, _MOST_MARGIN = 60, 10**6


def cost(rows: Side, cols: Side, most: int | None = None) -> Cost:
    per_row = 1 if most is None else 2  # residues that each row adds to a sum
    if per_row * len(rows) > _MOST_ROWS or rows[-1] > _MOST_MARGIN:
        return UNAVAILABLE
    primes = count_bits(rows, cols) // PRIME_BITS + 1
    repeats = Counter(rows).values()
    subsets = prod(k + 1 for k in repeats)
    setup = subsets * len(repeats) + rows[-1] * primes
    seconds = COMPILED_STEP.seconds(_products(rows, cols) * primes * per_row) * _PRODUCT_STEPS
    return Cost(
        60 * setup + 8 * primes * (subsets + (len(rows) + 1) * cols[-1]),
        COMPILED_CALL_SECONDS + seconds + PYTHON_STEP.seconds(2 * setup),
    )


def _products(rows: Side, cols: Side) -> int:
    """The products for one prime, summed over the depths of the search for points."""
    q, repeats = rows[-1] + 1, Counter(rows).values()
    subsets = [1]  # of each size
    for k in repeats:
        subsets = [sum(subsets[max(0, d - k) : d + 1]) for d in range(len(subsets) + k)]
    work = nodes = 0
    for depth in range(1, len(rows) + 1):
        nodes = 3 * comb(q + depth - 1, depth - 1) // (2 * depth)
        work += nodes * (cols[-1] + subsets[depth] * min(depth, len(repeats)) + 8)
    return work + nodes * len(cols)


def count(rows: Side, cols: Side, most: int | None = None) -> int:
    from tablelaw.enumerate.spaces.counting.roots_kernel import sum_over_points

    q, bound = rows[-1] + 1, count_bound(rows, cols)
    primes, modulus = [], 1
    candidates = filter(is_prime, integers_from((2**PRIME_BITS - 2) // q * q + 1, -q))
    while modulus <= bound:
        primes.append(next(candidates))
        modulus *= primes[-1]
    roots = [_primitive_root_of_unity(q, p) for p in primes]
    sums = sum_over_points(rows, cols, most or cols[-1], primes, roots, _products(rows, cols))
    total = sum(
        residue * (modulus // p) * pow(modulus // p, -1, p)
        for residue, p in zip(sums, primes, strict=True)
    )
    orders = prod(map(factorial, Counter(rows).values()))
    return total * orders * pow(q, 1 - len(rows), modulus) % modulus


def _primitive_root_of_unity(q: int, p: int) -> int:
    divisors = [d for d in range(1, q) if q % d == 0]
    roots = (pow(base, (p - 1) // q, p) for base in integers_from(2))
    return next(root for root in roots if all(pow(root, d, p) != 1 for d in divisors))
