"""Two rows: the coefficient of x^r in Π_j (1 + x + … + x^(c_j)), for the smaller row r.

Inclusion and exclusion writes each factor as (1 − x^(c+1)) / (1 − x). Columns of 1 are kept out of
that where they are many, since their product is a row of binomial coefficients.
"""

from collections import Counter
from itertools import accumulate

from gmpy2 import comb, divexact, mpz

from tablelaw.enumerate.spaces.counting.sides import Side, count_bits
from tablelaw.runtime.costs import PYTHON_STEP, Cost, product_seconds
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.runtime.progress import track

_TERM_BYTES = 250
_AFRESH = 50  # a binomial with n below costs about as much afresh as n / 50 steps from the last


def cost(rows: Side, cols: Side) -> Cost:
    if len(rows) != 2:
        return UNAVAILABLE
    bits, others = count_bits(rows, cols), _others(rows, cols)
    terms, updates = 1, 0
    for col, repeats in Counter(others).items():
        factor = min(repeats, rows[0] // (col + 1)) + 1
        updates += terms * factor
        terms = min(terms * factor, rows[0] + 1)
    if len(others) < len(cols):
        terms = sum(others) + 1
        updates += terms * len(others)
    seconds = product_seconds(updates, len(others), len(others) // len(set(cols)))
    seconds += product_seconds(3 * terms, bits, len(others)) + PYTHON_STEP.seconds(5 * terms)
    return Cost(terms * (_TERM_BYTES + len(others) // 4), seconds)


def _others(rows: Side, cols: Side) -> Side:
    """The columns for inclusion and exclusion."""
    ones = cols.count(1)
    return cols[ones:] if sum(cols) - ones < min(ones, rows[0]) else cols


def count(rows: Side, cols: Side) -> int:
    r, others = rows[0], _others(rows, cols)
    numerator = _numerator(others, r)
    if len(others) == len(cols):
        return int(_coefficient(numerator, r, len(cols)))
    ones, series = len(cols) - len(others), [numerator.get(s, 0) for s in range(sum(others) + 1)]
    for _ in others:
        series = list(accumulate(series))
    total, ways = 0, comb(ones, r)
    for s, coefficient in enumerate(series):
        total += ways * coefficient
        ways = divexact(ways * (r - s), ones - r + s + 1)
    return int(total)


def _numerator(cols: Side, degree: int) -> dict[int, int]:
    """Π (1 − x^(c+1)), up to a degree."""
    terms = {0: 1}
    repeated = Counter(cols)
    for col, repeats in track(repeated.items(), "including and excluding", len(repeated)):
        before, ways = list(terms.items()), 1
        for k in range(1, min(repeats, degree // (col + 1)) + 1):
            ways, shift = ways * (k - 1 - repeats) // k, k * (col + 1)
            for power, weight in before:
                if power + shift <= degree:
                    terms[power + shift] = terms.get(power + shift, 0) + ways * weight
    return terms


def _coefficient(numerator: dict[int, int], degree: int, n: int) -> int:
    """Of x^degree in the numerator over (1 − x)^n."""
    total, last, ways = 0, 0, mpz(1)
    for power in track(sorted(numerator, reverse=True), "summing binomials", len(numerator)):
        left = degree - power
        if left - last > n // _AFRESH:
            ways = comb(left + n - 1, n - 1)
        else:
            for k in range(last + 1, left + 1):
                ways = divexact(ways * (k + n - 1), k)
        total, last = total + ways * numerator[power], left
    return total
