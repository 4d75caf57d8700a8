"""Two rows: inclusion and exclusion over the columns that the smaller row overfills."""

from collections import Counter

from gmpy2 import comb

from tablelaw.enumerate.spaces.counting.sides import NEVER, Side

TERM_NS = 100  # one update of a dictionary of integers
_TERM_BYTES = 250


def cost(rows: Side, cols: Side) -> tuple[int, int]:
    if len(rows) != 2:
        return NEVER, 0
    terms, updates = 1, 0
    for repeats in Counter(cols).values():
        terms = min(terms * (repeats + 1), rows[0] + 1)
        updates += terms * repeats
    return TERM_NS * (updates + terms * len(cols) // 2), _TERM_BYTES * terms


def count(rows: Side, cols: Side) -> int:
    """The coefficient of x^r in Π_j (1 − x^(c_j + 1)) / (1 − x)^n, for the smaller row r."""
    r, n = rows[0], len(cols)
    terms = {r: 1}  # what is left of r, and its signed multiplicity
    for col in cols:
        for left, weight in list(terms.items()):
            if left > col:
                terms[left - col - 1] = terms.get(left - col - 1, 0) - weight
    return int(sum(weight * comb(left + n - 1, n - 1) for left, weight in terms.items()))
