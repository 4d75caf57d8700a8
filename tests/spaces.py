"""Small spaces with bounds, and slow twins of what tablelaw finds about them."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import product
from math import factorial, prod

from scipy.stats import chisquare

from tablelaw import as_space

KINDS = ("binary", "one bound", "digraph", "loopless", "matrix", "mask")


def random_space(kind, seed, longest=4):
    """It may be empty."""
    source = random.Random(f"{kind} {seed}")
    m, n = source.randint(2, longest), source.randint(2, longest)
    diagonal = kind in ("digraph", "loopless")
    m, top = n if diagonal else m, 1 if kind in ("binary", "digraph", "mask") else 2
    table = [[source.randint(0, top) for _ in range(n)] for _ in range(m)]
    bounds = None if kind == "loopless" else top
    if kind in ("matrix", "mask"):
        choices = [0, 1, 1, 1] if kind == "mask" else [0, 1, 2, 2, 3, None]
        bounds = [[source.choice(choices) for _ in range(n)] for _ in range(m)]
    margins = as_space(table).margins
    return as_space(margins, None, bounds, diagonal)


@cache
def slow_tables(space):
    """In lexicographic order."""
    partial = [((), space.cols)]
    for i, need in enumerate(space.rows):
        limits = [space.bounds.at(i, j) for j in range(len(space.cols))]
        ranges = (range((need if b is None else min(b, need)) + 1) for b in limits)
        rows = [row for row in product(*ranges) if sum(row) == need]
        partial = [
            ((*table, row), rest)
            for table, left in partial
            for row in rows
            if min(rest := tuple(c - x for c, x in zip(left, row, strict=True))) >= 0
        ]
    return [table for table, _ in partial]


@cache
def _slow_weights(space, law):
    tables, whole = slow_tables(space), factorial(space.total)
    if law == "uniform":
        return dict.fromkeys(tables, 1)
    return {table: whole // prod(factorial(x) for row in table for x in row) for table in tables}


def slow_law(space, law, statistic=lambda table: table):
    masses = Counter()
    for table, weight in _slow_weights(space, law).items():
        masses[statistic(table)] += weight
    total = masses.total()
    return {value: Fraction(mass, total) for value, mass in masses.items()}


def assert_fits(draws, law):
    seen = Counter(draws)
    assert set(seen) <= set(law)
    expected = [len(draws) * float(law[outcome]) for outcome in law]
    assert len(law) == 1 or chisquare([seen[outcome] for outcome in law], expected).pvalue > 1e-4
