"""Uniform tables with two rows, by rejection from a tilted product law.

Weigh an entry a of the smaller row r by exp(−λa). Every table then weighs exp(−λr), so independent
entries that happen to total r are uniform, whatever λ is. Floats only tune λ, to make r the mean.

The k largest columns are not drawn. They share the rest s, which is kept with a chance proportional
to exp(−λs) times its number of splits into k parts. One split is then drawn, and must fit.
"""

import random
from functools import partial
from itertools import pairwise
from math import exp, expm1, pi, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.exact.arrays import Floats
from tablelaw.runtime.costs import ARRAY_ENTRY, LIBRARY_CALL, NEVER, PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method, no_method
from tablelaw.truth.drawing import Draw, Drawn, happens, long_integers

if TYPE_CHECKING:
    from flint import arb

_STEP = 1 << 16  # λ is _STEP / scale, for a whole scale
_VARIATE_ENTRIES, _LONG_VARIATE_STEPS = 70, 60  # in arrays of words, and of longer integers
_ROUND_CALLS, _TRY_CALLS, _PART_STEPS = 500, 8, 10
_VARIATES_AT_ONCE, _VARIATE_BYTES = 1 << 16, 100
_FEWEST_COLUMNS = 5  # other methods serve fewer, and tuning would not pay
_SPARE_BITS = 64
_WORD_SCALE = 2**52


class Tilt(NamedTuple):
    scale: int
    sharing: int  # k
    tries: float = 1  # estimated for one table
    splits: float = 1

    @property
    def in_words(self) -> bool:
        return self.scale < _WORD_SCALE


def method(rows: Side, cols: Side, size: int) -> Method[Draw]:
    if len(rows) != 2 or len(cols) < _FEWEST_COLUMNS:
        return no_method()
    tilt = _tuned(rows[0], cols)
    variates = len(cols) - tilt.sharing
    each = LIBRARY_CALL.seconds(_TRY_CALLS) + (
        ARRAY_ENTRY.seconds(variates * _VARIATE_ENTRIES)
        if tilt.in_words
        else PYTHON_STEP.seconds(variates * _LONG_VARIATE_STEPS)
    )
    splitting = PYTHON_STEP.seconds(tilt.splits * tilt.sharing * _PART_STEPS)
    seconds = min(size, NEVER) * (tilt.tries * each + splitting)
    memory = max(len(cols), _VARIATES_AT_ONCE) * (_VARIATE_BYTES + tilt.scale.bit_length())
    cost = Cost(memory, seconds + LIBRARY_CALL.seconds(_ROUND_CALLS))
    return Method(cost, partial(TiltedTries, rows[0], cols, tilt))


def _tuned(row: int, cols: Side) -> Tilt:
    """Lengths are in units of the row, so that floats hold margins of any size."""
    widths, unit = np.array([(min(col, row) + 1) / row for col in cols]), 1 / row
    distinct, repeats = np.unique([*widths, unit], return_counts=True)
    # An entry below a width, plus a real below the unit, is a real below that width.
    repeats[0] -= len(cols) + 1

    def moments(rate: float) -> tuple[float, float]:
        means, variances = _exponential_moments(rate * distinct)
        return float(repeats @ (distinct * means)), float(repeats @ (distinct**2 * variances))

    # A lower rate than `low` would move the mean by under an eighth of its deviation.
    low, high = 1 / (8 * sqrt(moments(0)[1])), 2.0 * len(cols)
    while (high / low - 1) * sqrt(len(cols)) > 1 / 8:
        middle = sqrt(low * high)
        low, high = (middle, high) if moments(middle)[0] > 1 else (low, middle)

    # A try succeeds with the chance of the total r, times that k free entries fit, over the
    # greatest chance of any one total of theirs.
    fitting = np.cumsum(np.log(-np.expm1(-low * widths[::-1])))
    spread = np.log1p(2 * pi * np.arange(len(cols)) * exp(-low * unit)) / 2
    best = int(np.argmax(fitting + spread))
    density = -expm1(-low * unit) / unit if low * unit > 1e-9 else low
    tries = sqrt(2 * pi * moments(low)[1]) * density / exp(fitting[best] + spread[best])
    scale = int(_STEP * row / mpq(low)) + 1
    return Tilt(scale, best + 1, max(1, tries), min(tries, exp(-fitting[best])))


def _exponential_moments(rates: Floats) -> tuple[Floats, Floats]:
    """The mean and variance of a real in [0, 1] whose density falls at each rate."""
    flat, z = rates < 1e-3, np.maximum(rates, 1e-3)
    beyond = np.exp(-z) / -np.expm1(-z)
    return (
        np.where(flat, 1 / 2 - rates / 12, 1 / z - beyond),
        np.where(flat, 1 / 12, 1 / z**2 - beyond * (1 + beyond)),
    )


class TiltedTries:
    def __init__(self, row: int, cols: Side, tilt: Tilt) -> None:
        from flint import arb, ctx

        from tablelaw.exact.enclosure import floor_of_middle, precise

        self.row, self.tilt = row, tilt
        self.cols = np.array(cols, np.int64 if tilt.in_words and sum(cols) < 2**62 else object)
        self.precision = 2 * (tilt.scale * sum(cols)).bit_length() + _SPARE_BITS
        with precise(), ctx.workprec(self.precision):
            # The weights of the rest rise up to the floor of this, and then fall.
            turn = (tilt.sharing - 1) / (arb(_STEP) / tilt.scale).expm1()
            first, last = floor_of_middle(turn.lower()), floor_of_middle(turn.upper())
            self.peak = max(self._log_weight(s).upper() for s in range(first, last + 1))

    def _log_weight(self, rest: int) -> "arb":
        from flint import arb

        splits = arb(rest + self.tilt.sharing).lgamma() - arb(rest + 1).lgamma()
        return splits - arb(rest * _STEP) / self.tilt.scale

    def _chance(self, rest: int) -> "arb":
        return (self._log_weight(rest) - self.peak).exp()

    def __call__(self, generator: np.random.Generator, size: int) -> Drawn:
        source, (drawn, shared) = (
            long_integers(generator),
            np.split(self.cols, [-self.tilt.sharing]),
        )
        firsts, made = np.empty((size, len(self.cols)), self.cols.dtype), 0
        while made < size:
            most = _VARIATES_AT_ONCE // len(self.cols)
            tries = min(int((size - made) * self.tilt.tries), most) + 1
            # A geometric variate, taken modulo a width, keeps its ratio below that width.
            free = geometric(generator, self.tilt.scale, tries * len(drawn))
            for entries in free.reshape(tries, len(drawn)) % (drawn + 1):
                rest = self.row - int(entries.sum())
                if rest < 0 or not happens(partial(self._chance, rest), self.precision, source):
                    continue
                parts = np.array(_split(rest, len(shared), source), shared.dtype)
                if (parts <= shared).all():
                    firsts[made] = np.concatenate([entries, parts])
                    made += 1
                if made == size:
                    break
        return np.hstack([firsts, self.cols - firsts])


def _split(total: int, parts: int, source: random.Random) -> list[int]:
    """A uniform composition: its bars are a uniform subset, by Floyd's method."""
    bars: set[int] = set()
    for last in range(total, total + parts - 1):
        bar = source.randrange(last + 1)
        bars.add(last if bar in bars else bar)
    return [b - a - 1 for a, b in pairwise([-1, *sorted(bars), total + parts - 1])]


def geometric(generator: np.random.Generator, scale: int, count: int) -> Drawn:
    """Integers a ≥ 0 with weights exp(−a·_STEP/scale), from comparisons of integers alone.

    The method is Canonne, Kamath and Steinke's (The discrete Gaussian for differential privacy).
    """
    values = _below(generator, scale, count)
    live = np.arange(count)
    while len(live := live[~_survive(generator, values[live], scale)]):
        values[live] = _below(generator, scale, len(live))
    live, most = np.arange(count), scale
    while len(live := live[_survive(generator, np.ones(len(live), np.int64), 1)]):
        if (most := most + scale) >= 2**63:
            values = values.astype(object, copy=False)
        values[live] += scale
    return values // _STEP


def _survive(generator: np.random.Generator, tops: Drawn, scale: int) -> NDArray[np.bool_]:
    """Each is true with chance exp(−x), for x = top/scale ≤ 1: that a run of successes with chances
    x, x/2, x/3, … has even length.
    """
    even, live, k = np.ones(len(tops), bool), np.arange(len(tops)), 1
    while len(live := live[_below(generator, scale * k, len(live)) < tops[live]]):
        even[live], k = k % 2 == 0, k + 1
    return even


def _below(generator: np.random.Generator, bound: int, count: int) -> Drawn:
    if bound < _WORD_SCALE:
        return generator.integers(bound, size=count)
    below = long_integers(generator).randrange
    return np.array([below(bound) for _ in range(count)], object)
