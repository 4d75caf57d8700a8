"""Hypergeometric tables within bounds: deal the columns' units to the rows until a cell overflows.

All 0-1 matrices have the same hypergeometric mass, so for them this is the uniform law. It suits
sparse tables of any size. The largest rows go first, since they are the likeliest to fail.
"""

from functools import partial

import numpy as np

from tablelaw.enumerate.spaces.space import Space
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.runtime.costs import COMPILED_STEP, Cost
from tablelaw.runtime.methods import Method, no_method
from tablelaw.runtime.short_loops import loop_for
from tablelaw.truth.drawing import (
    Draw,
    Drawn,
    RandomWords,
    by_attempts,
    random_words,
    uniform_below,
)

_UNIT_SECONDS = COMPILED_STEP.seconds(8)
_MOST_UNITS = 10**7


def method(space: Space, size: int, rival: Cost) -> Method[Draw]:
    if space.total > _MOST_UNITS:
        return no_method()
    n, rows, most = len(space.cols), np.array(space.rows), space.common_cap
    caps = np.array(space.caps if most is None else [[most] * n], np.int32)
    attempt = partial(_attempt, rows, np.argsort(-rows, kind="stable"), space.cols, caps)
    return by_attempts(attempt, _UNIT_SECONDS, 2 * space.total + 8, size, rival)


def _attempt(
    rows: WordArray,
    order: WordArray,
    cols: tuple[int, ...],
    caps: HalfWordArray,
    generator: np.random.Generator,
    size: int,
    words: int,
) -> tuple[Drawn, int]:
    units = np.repeat(np.arange(len(cols), dtype=np.int32), cols)
    kind = np.int8 if caps.max() < 128 else np.int32
    out = np.zeros((min(size, words // len(units) + 1), len(rows), len(cols)), kind)
    deal = loop_for(deal_units, words * _UNIT_SECONDS)
    made, used = deal(rows, order, caps, units, random_words(generator, words), out)
    return out[:made].reshape(made, len(rows) * len(cols)), used


def deal_units(
    rows: WordArray,
    order: WordArray,
    caps: HalfWordArray,
    units: HalfWordArray,
    words: RandomWords,
    out: Drawn,
) -> tuple[int, int]:
    """Fill the zeroed `out`; `caps` may be one row for all. Gives the tables made and words used.

    The words that a whole deal takes do not depend on its table, so running out biases nothing.
    """
    held = np.zeros(out.shape[2], np.int32)
    made = used = 0
    while made < len(out) and used < len(words):
        at, good = 0, True
        for i in order:
            first, own = at, min(i, len(caps) - 1)
            while good and at < first + rows[i]:
                pick, used = uniform_below(words, used, len(units) - at)
                j = units[at + pick]
                units[at + pick], units[at] = units[at], j
                held[j] += 1
                good = held[j] <= caps[own, j]
                at += 1
            for k in range(first, at):
                held[units[k]] = 0
            if not good:
                break
        if good and used <= len(words):
            at = 0
            for i in order:
                for k in range(at, at + rows[i]):
                    out[made, i, units[k]] += 1
                at += rows[i]
            made += 1
    return made, used
