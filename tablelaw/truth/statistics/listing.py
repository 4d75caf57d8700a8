"""A statistic's whole distribution, by going through every table. It serves any statistic."""

from collections.abc import Iterable, Iterator
from math import lcm

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.listing import Entry, Tables, batch_size, iter_batches
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.numbers import Rational, counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import ARRAY_ENTRY, PYTHON_STEP
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import Weights, as_tuples
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.chances import Chances
from tablelaw.truth.statistics.definitions import ChiSquare, Statistic, TableFunction

_WORD_PASSES = 48  # to find and sort one table's value
_CALL_STEPS, _CELL_STEPS = 40, 1  # the same for a user's function
_TERM_STEPS = 40  # for a cell of any other statistic
_WORD_BYTES, _OBJECT_BYTES, _OUTCOME_BYTES = 64, 200, 250

Entries = NDArray[Entry]
Histogram = tuple[Entries, Entries]  # rising keys, and the weight on each


class Listing:
    def __init__(self, statistic: Statistic, space: Space, law: str) -> None:
        self._statistic, self._space, self._weights = statistic, space, Weights(space, law)
        tables, cells = self._weights.tables, space.cells
        work = f"listing {counted(tables, 'table')}"
        require(work, seconds=ARRAY_ENTRY.seconds(tables * (cells + _WORD_PASSES)))
        self._scale = _chi_square_scale(space) if isinstance(statistic, ChiSquare) else 0
        if self._scale:
            values = min(tables, self._scale * min(space.shape) + 1)
            each, seconds = _WORD_BYTES, ARRAY_ENTRY.seconds(tables * (cells + _WORD_PASSES))
        else:
            steps = _CELL_STEPS if isinstance(statistic, TableFunction) else _TERM_STEPS
            values, each = tables, _OBJECT_BYTES
            seconds = PYTHON_STEP.seconds(tables * (_CALL_STEPS + cells * steps))
        seconds += tables * self._weights.each.seconds
        require(work, values * (each + self._weights.each.memory), seconds)
        batches = track(iter_batches(space), "tables", tables // batch_size(space) + 2)
        parts = ((self._keys(batch), self._weights.of(batch)) for batch in batches)
        self._histogram = _tallied(parts)

    def _keys(self, batch: Tables) -> Entries:
        """Values, or for chi-square in words, Σ x²/(r c) over a common denominator."""
        if not self._scale:
            return np.fromiter(self._statistic.values(as_tuples(batch)), object, len(batch))
        space = self._space
        factors = [r and c and self._scale // (r * c) for r in space.rows for c in space.cols]
        counts = batch.reshape(len(batch), len(factors)).astype(np.int64)
        keys: Entries = (counts * counts) @ np.array(factors, np.int64)
        return keys

    def distribution(self) -> tuple[list[Rational], list[int]]:
        keys, masses = self._histogram
        require(f"writing out {counted(len(keys), 'value')}", len(keys) * _OUTCOME_BYTES)
        total, scale = self._space.total, self._scale
        values = (mpq(total * (key - scale), scale) if scale else mpq(key) for key in keys.tolist())
        return list(values), masses.tolist()

    def chances(self, observed: Table) -> Chances:
        keys, masses = self._histogram
        key = self._keys(np.array([observed], object).reshape(1, *self._space.shape))[0]
        at = int(np.searchsorted(keys, key))
        if at == len(keys) or keys[at] != key:
            name = self._statistic.name
            raise InputError(f"{name} gave two different values for the observed table")
        return Chances.exact(int(masses[:at].sum()), int(masses[at]), int(masses.sum()))


def _chi_square_scale(space: Space) -> int:
    """A common denominator for which keys fit a word, or 0."""
    rows, cols = (lcm(*filter(None, side)) for side in (space.rows, space.cols))
    return rows * cols if max(rows * cols * min(space.shape), space.total**2) < 2**62 else 0


def _tallied(parts: Iterator[Histogram]) -> Histogram:
    """Memory follows the number of distinct keys."""
    held: list[Histogram] = []
    for part in parts:
        held.append(_merged([part]))
        if sum(len(keys) for keys, _ in held) > 3 * len(held[0][0]):
            held = [_merged(held)]
    return _merged(held)


def _merged(parts: Iterable[Histogram]) -> Histogram:
    keys, weights = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(keys, kind="stable" if keys.dtype.hasobject else None)
    starts = np.flatnonzero(ragged.changes(keys[order]))
    return keys[order[starts]], np.add.reduceat(weights[order], starts)
