"""Small shapes with margins of any size: partial fractions and iterated residues.

With m rows, h_c(x) = Σ_i x_i^(c+m−1) / Π_{k≠i} (x_i − x_k). So the product over the columns is a
sum over the ways to deal the columns to the rows, and each term's coefficient is a Kostant
partition function. That is a signed sum of iterated residues at x = 1, one for each "special"
order of the rows (Baldoni, De Loera and Vergne, Counting integer flows in networks, 2004).

An order is special when each row is followed by a later one exactly if the columns dealt so far
cover the rows placed so far. One row, the root, always comes last. If the i-th row placed has
margin r and is dealt n_i columns that total s, the residue is

    Σ_e T[e] Π_i binomial(s − r + n_i (m − 1) − 1, e_i),

where T depends only on the hand sizes n_i. Margins enter through the binomials alone.
"""

from collections import Counter, defaultdict
from functools import lru_cache
from itertools import accumulate, combinations, groupby, pairwise
from math import comb, prod
from operator import add, mul

import gmpy2

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.enumerate.spaces.margins import compositions
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.runtime.progress import track

_PRODUCT_STEPS = 1.6  # one multiplication and addition of short integers
_STEP_PRODUCTS = 30  # the bookkeeping of one step, in products
_MOST_ROWS = 8

# For each row in turn: its exponent e_i in each term, and the runs of terms that then merge.
_Stage = tuple[list[int], list[slice]]


def cost(rows: Side, cols: Side) -> Cost:
    m, n = len(rows), len(cols)
    if not 3 <= m <= _MOST_ROWS or n > 100:
        return UNAVAILABLE
    degree = (m - 1) * (n - 1)
    terms = expansion_terms(m, n)
    deals = prod(comb(repeats + 2, 2) for repeats in Counter(cols).values())
    steps = deals * (m - 1) * (m - 2) * comb(n // 3 + m - 3, m - 3) // 6
    words = degree * rows[-1].bit_length() // 64
    products = steps * (terms * (1 + words * words // 400) + _STEP_PRODUCTS)
    hands = comb(n + m - 1, m - 1)
    products += hands * (terms * m * n // 4 + _STEP_PRODUCTS)
    subsets = prod(repeats + 1 for repeats in Counter(cols).values())
    memory = (subsets * m + hands) * terms * (60 + 4 * words)
    return Cost(memory, _PRODUCT_STEPS * PYTHON_STEP.seconds(products))


def expansion_terms(m: int, n: int) -> int:
    """About how many of the T[e] are not zero."""
    return comb((m - 1) * (n - 1) + m - 2, m - 2) // (m - 1) ** 2 + 1


def count(rows: Side, cols: Side) -> int:
    m, n = len(rows), len(cols)
    # The root's columns may not exceed it, so the smallest row leaves the fewest terms.
    most_at_root = sum(total <= rows[0] for total in accumulate(cols))
    deals = [sizes for sizes in compositions(n, m) if sizes[-1] <= most_at_root]
    binomials = BinomialLines((m - 1) * (n - 1))
    return int(
        sum(
            _sum_over_deals(rows, cols, sizes, binomials)
            for sizes in track(deals, "summing residues", len(deals))
        )
    )


class BinomialLines(dict[int, list[int]]):
    """For each top, which may be negative, its binomial coefficients up to a degree."""

    def __init__(self, degree: int) -> None:
        self.degree = degree

    def __missing__(self, top: int) -> list[int]:
        line = self[top] = [gmpy2.mpz(1)]
        for k in range(self.degree):
            line.append(line[-1] * (top - k) // (k + 1))
        return line


def _sum_over_deals(
    rows: Side, cols: Side, sizes: tuple[int, ...], binomials: BinomialLines
) -> int:
    """Place the rows one at a time, merging the partial residues that have the same future."""
    m, root = len(rows), rows[0]
    coefficients, stages = expansion(sizes)
    if not coefficients:
        return 0
    others = tuple(range(1, m))
    # A state is the rows that may come next, the rows still to place and the columns left.
    states = {(others, others, cols): coefficients}
    for size, (exponents, runs) in zip(sizes, stages, strict=False):
        following: dict[tuple[Side, Side, Side], list[int]] = {}
        for (candidates, unplaced, left), values in states.items():
            for row in candidates:
                at = unplaced.index(row)
                earlier, later = unplaced[:at], unplaced[at + 1 :]
                rest = earlier + later
                room = root + sum([rows[i] for i in rest])
                top = sum(left) - rows[row] + size * (m - 1) - 1
                for kept, kept_total, ways in _remainders(left, size):
                    covered = kept_total <= room
                    successors = later if covered else earlier
                    if not successors and (rest or not covered):
                        continue
                    line = binomials[top - kept_total]
                    merged = list(map(mul, values, map(line.__getitem__, exponents)))
                    if len(runs) < len(merged):
                        merged = [sum(merged[run]) for run in runs]
                    if (factor := ways if covered else -ways) != 1:
                        merged = [value * factor for value in merged]
                    key = (successors, rest, kept if rest else ())
                    known = following.get(key)
                    following[key] = list(map(add, known, merged)) if known else merged
        states = following
    return sum(values[0] for values in states.values())


@lru_cache(maxsize=256)
def _remainders(cols: Side, dealt: int) -> list[tuple[Side, int, int]]:
    """What may be left of `cols` after dealing some: the columns, their total, in how many ways."""
    kept: list[tuple[Side, int]] = [((), 1)]
    keep, unseen = len(cols) - dealt, len(cols)
    for col, repeats in Counter(cols).items():
        unseen -= repeats
        kept = [
            (part + (col,) * k, ways * comb(repeats, k))
            for part, ways in kept
            for k in range(max(0, keep - len(part) - unseen), min(repeats, keep - len(part)) + 1)
        ]
    return [(part, sum(part), ways) for part, ways in kept]


@lru_cache(maxsize=256)
def expansion(sizes: tuple[int, ...]) -> tuple[list[int], list[_Stage]]:
    """T[e], the coefficient of Π z_i^(−1−e_i) in Π_i Π_{k≠i} (z_i − z_k)^(−n_i).

    The expansion has z_1 ≫ z_2 ≫ … and z_m = 0. Exponents are packed as the digits of one integer,
    each raised by one so that none is negative.
    """
    m = len(sizes)
    base = (m - 1) * sum(sizes) + 1
    start = sum((sizes[i] + sizes[k]) * base**i for i, k in combinations(range(m), 2))
    terms = {start: (-1) ** sum(i * size for i, size in enumerate(sizes))}
    for k in range(m - 2, 0, -1):
        for i in range(k):
            order, shift = sizes[i] + sizes[k], base**i - base**k
            series = [comb(order + t - 1, t) for t in range(base)] if order else [1]
            product: dict[int, int] = defaultdict(int)
            for packed, value in terms.items():
                for weight in series[: packed // base**k % base]:
                    product[packed] += value * weight
                    packed += shift
            terms = product
    keys = sorted(packed for packed in terms if packed % base)
    coefficients: list[int] = [gmpy2.mpz(terms[packed]) for packed in keys]
    stages = []
    for _ in range(m - 1):
        exponents = [packed % base - 1 for packed in keys]
        groups = [(key, len(list(run))) for key, run in groupby(p // base for p in keys)]
        ends = accumulate((length for _, length in groups), initial=0)
        stages.append((exponents, [slice(*pair) for pair in pairwise(ends)]))
        keys = [key for key, _ in groups]
    return coefficients, stages
