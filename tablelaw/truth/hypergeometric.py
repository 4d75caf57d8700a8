"""Exact draws from the hypergeometric law on tables, with no float.

A small total is shuffled. For a large one each cell in turn is a hypergeometric variate, drawn by
rejection with comparisons that ball arithmetic makes certain.
"""

import random
from functools import partial
from math import isqrt

import numpy as np

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.runtime.costs import ARRAY_ENTRY, LIBRARY_CALL, Cost
from tablelaw.runtime.methods import Method
from tablelaw.truth.drawing import Draw, Drawn, happens, long_integers

_UNIT_ENTRIES = 8  # operations on arrays, for one shuffled unit
_VARIATE_CALLS = 50  # for totals of up to 128 bits
_UNITS_AT_ONCE = 1 << 18
_SPARE_BITS = 64


def methods(rows: Side, cols: Side, size: int) -> list[Method[Draw]]:
    total, free = sum(rows), (len(rows) - 1) * (len(cols) - 1)
    calls = size * free * _VARIATE_CALLS * (1 + total.bit_length() // 128) ** 2
    shuffling = Cost(32 * total, ARRAY_ENTRY.seconds(size * total * _UNIT_ENTRIES))
    return [
        Method(shuffling, lambda: partial(_by_shuffling, rows, cols)),
        Method(Cost(0, LIBRARY_CALL.seconds(calls)), lambda: partial(_by_variates, rows, cols)),
    ]


def _by_shuffling(rows: Side, cols: Side, generator: np.random.Generator, size: int) -> Drawn:
    m, n = len(rows), len(cols)
    row_starts, columns = np.repeat(np.arange(m) * n, rows), np.repeat(np.arange(n), cols)
    out, step = np.empty((size, m * n), np.int64), _UNITS_AT_ONCE // len(columns) + 1
    for start in range(0, size, step):
        part = out[start : start + step]
        cells = generator.permuted(np.tile(columns, (len(part), 1)), axis=1) + row_starts
        cells += np.arange(0, part.size, m * n)[:, None]
        part[:] = np.bincount(cells.ravel(), minlength=part.size).reshape(part.shape)
    return out


def _by_variates(rows: Side, cols: Side, generator: np.random.Generator, size: int) -> Drawn:
    source, tables = long_integers(generator), []
    for _ in range(size):
        left, entries = list(cols), []
        for need in rows:
            pool = sum(left)
            for j, col in enumerate(left):
                entry = variate(need, col, pool, source)
                entries.append(entry)
                need, pool, left[j] = need - entry, pool - col, col - entry
        tables.append(entries)
    return np.array(tables, object)


def variate(r: int, c: int, total: int, source: random.Random) -> int:
    """The overlap of random sets of r and of c things among `total`.

    The masses are log-concave. So if they have halved at some distance from the mode, they halve
    again in each further block of that width, and a staircase of halvings lies above them.
    """
    from flint import arb, ctx

    from tablelaw.exact.enclosure import precise, surely_below

    low, high = max(0, r + c - total), min(r, c)
    if low == high:
        return low
    mode = (r + 1) * (c + 1) // (total + 2)

    def log_weight(k: int) -> arb:
        cells = (k, r - k, c - k, total - r - c + k)
        return -sum((arb(x + 1).lgamma() for x in cells), arb(0))

    # `precise` keeps other threads from changing the precision, of which less will do here.
    precision = total.bit_length() + _SPARE_BITS
    width = 5 * isqrt(r * c * (total - r) * (total - c) // total**3) // 4 + 2
    with precise(), ctx.workprec(precision):
        peak = log_weight(mode)
        while not all(
            surely_below(arb.const_log2(), peak - log_weight(k))
            for k in (mode - width, mode + width)
            if low <= k <= high
        ):
            width *= 2

    def share_of_stair(k: int, block: int) -> arb:
        first_try = ctx.prec < precision + _SPARE_BITS
        return (log_weight(k) - (peak if first_try else log_weight(mode))).exp() * (1 << block)

    while True:
        block = 0
        while source.getrandbits(1):
            block += 1
        distance = block * width + source.randrange(width)
        k = mode + distance if source.getrandbits(1) else mode - 1 - distance
        if low <= k <= high and happens(partial(share_of_stair, k, block), precision, source):
            return k
