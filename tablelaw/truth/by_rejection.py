"""Uniform tables by rejection: split every row but the largest uniformly, and see if they fit.

Each table arises from exactly one choice of those rows, so the tables kept are uniform. The cost
does not grow with the margins' size, but it is hopeless when the columns are very unequal.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.sides import COMPILED_START_NS, NEVER, Side
from tablelaw.runtime.compiled import compiled
from tablelaw.truth.drawing import Offer, long_integers

WORD_NS, LONG_WORD_NS = 12, 900  # using one random number: compiled, and in Python
_WORD_BITS, _SPARE_BITS = 62, 8
_ROUND_NS = 10**7  # between returns to Python, where Ctrl-C is noticed
_PILOT_TABLES, _MOST_PILOT_NS = 16, 5 * 10**8


def offer(rows: Side, cols: Side, size: int, rival_ns: int) -> Offer:
    """Estimate from a pilot run with a fixed seed, which may cost a little of the rival's time."""
    method, pilot = _Rejection(rows, cols), np.random.default_rng(0)
    made = spent = 0
    allowed = min(rival_ns // 16, _MOST_PILOT_NS) // method.word_ns
    while made < _PILOT_TABLES and spent < allowed:
        tables, used = method.attempt(pilot, _PILOT_TABLES, spent + 256)
        made, spent = made + len(tables), spent + used
    nanoseconds = COMPILED_START_NS + size * spent * method.word_ns // made if made else NEVER
    return Offer(nanoseconds, 0, rows, cols, lambda: partial(method.draw, spent // made + 1))


class _Rejection:
    def __init__(self, rows: Side, cols: Side) -> None:
        self.rows, self.cols = rows, cols
        self.bits = max(_WORD_BITS, (sum(rows) + len(cols)).bit_length() + _SPARE_BITS)
        self.word_ns = (WORD_NS if self.bits == _WORD_BITS else LONG_WORD_NS) * (
            1 + len(cols) // 16
        )

    def draw(self, words_each: int, generator: np.random.Generator, size: int) -> NDArray[Any]:
        parts = []
        while size:
            parts.append(self.attempt(generator, size, size * words_each)[0])
            size -= len(parts[-1])
        return np.concatenate(parts)

    def attempt(
        self, generator: np.random.Generator, size: int, words: int
    ) -> tuple[NDArray[Any], int]:
        """At most `size` tables from about so many random words, and the words used."""
        n, cells, span = len(self.cols), len(self.rows) * len(self.cols), 1 << self.bits
        words = min(words, _ROUND_NS // self.word_ns) + cells
        if self.bits == _WORD_BITS:
            out = np.empty(size * cells, np.int64)
            supply, scratch = generator.integers(span, size=words), np.empty(n, np.int64)
            made, used = compiled(fill_by_rejection)(
                np.array(self.rows), np.array(self.cols), supply, span, scratch, out
            )
        else:
            source, entries = long_integers(generator), [0] * (size * cells)
            long_supply = [source.getrandbits(self.bits) for _ in range(words)]
            made, used = fill_by_rejection(
                self.rows, self.cols, long_supply, span, [0] * n, entries
            )
            out = np.array(entries[: made * cells], object)
        return out[: made * cells].reshape(made, cells), used


def fill_by_rejection(
    rows: Any, cols: Any, words: Any, span: int, bars: Any, out: Any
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
