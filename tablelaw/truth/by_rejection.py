"""Uniform tables by rejection: split every row but the largest uniformly, and see if they fit.

Each table arises from exactly one choice of those rows, so the tables kept are uniform. The cost
does not grow with the margins' size, but it is hopeless when the columns are very unequal.
"""

from functools import partial

import numpy as np

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.enumerate.spaces.words import Words
from tablelaw.runtime.costs import COMPILED_STEP, PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method
from tablelaw.runtime.short_loops import loop_for
from tablelaw.truth.drawing import Draw, Drawn, by_attempts, long_integers

_WORD_STEPS = 10  # using one random number, compiled or in Python
_WORD_BITS, _SPARE_BITS = 62, 8


def method(rows: Side, cols: Side, size: int, rival: Cost) -> Method[Draw]:
    bits = max(_WORD_BITS, (sum(rows) + len(cols)).bit_length() + _SPARE_BITS)
    rate = COMPILED_STEP if bits == _WORD_BITS else PYTHON_STEP
    seconds = rate.seconds(_WORD_STEPS * (1 + len(cols) // 16))
    attempt = partial(_attempt, rows, cols, bits, seconds)
    return by_attempts(attempt, seconds, len(rows) * len(cols), size, rival)


def _attempt(
    rows: Side,
    cols: Side,
    bits: int,
    seconds: float,
    generator: np.random.Generator,
    size: int,
    words: int,
) -> tuple[Drawn, int]:
    n, cells, span = len(cols), len(rows) * len(cols), 1 << bits
    out: Drawn
    if bits == _WORD_BITS:
        out = np.empty(size * cells, np.int64)
        supply, scratch = generator.integers(span, size=words), np.empty(n, np.int64)
        fill = loop_for(fill_by_rejection, words * seconds)
        made, used = fill(np.array(rows), np.array(cols), supply, span, scratch, out)
    else:
        source, entries = long_integers(generator), [0] * (size * cells)
        long_supply = [source.getrandbits(bits) for _ in range(words)]
        made, used = fill_by_rejection(list(rows), list(cols), long_supply, span, [0] * n, entries)
        out = np.array(entries[: made * cells], object)
    return out[: made * cells].reshape(made, cells), used


def fill_by_rejection(
    rows: Words, cols: Words, words: Words, span: int, bars: Words, out: Words
) -> tuple[int, int]:
    """Fill the flat `out` from `words`, uniform below `span`. Gives the tables made and words used.

    A row of total r is cut at n − 1 bars, a uniform multiset from 0..r, drawn by Pólya's urn.
    A word that would bias a choice spoils the whole try, whatever the try holds.
    """
    m, n = len(rows), len(cols)
    at = used = 0
    while at < len(out) and used + m * n <= len(words):
        last = at + (m - 1) * n
        for j in range(n):
            out[last + j] = cols[j]
        good = True
        for i in range(m - 2, -1, -1):
            for t in range(n - 1):
                choices = rows[i] + 1 + t
                bar = words[used] % choices
                good &= words[used] - bar + choices <= span
                used += 1
                if bar > rows[i]:
                    bar = bars[bar - rows[i] - 1]
                for k in range(t):
                    bars[k], bar = min(bars[k], bar), max(bars[k], bar)
                bars[t] = bar
            bars[n - 1], previous = rows[i], 0
            for j in range(n):
                out[at + i * n + j] = bars[j] - previous
                out[last + j] -= bars[j] - previous
                good &= out[last + j] >= 0
                previous = bars[j]
            if not good:
                break
        if good:
            at += m * n
    return at // (m * n), used
