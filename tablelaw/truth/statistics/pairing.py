"""Pair the two halves of a search: which tables are below the observed one, and which tie."""

from dataclasses import dataclass

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.costs import Cost
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.exact_values import Split, signatures_of, split_by_value
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.partial_sums import Meeting
from tablelaw.truth.statistics.scales import Scale
from tablelaw.truth.statistics.weighing import Weigher

_PAIR_BYTES = 150

Pairs = Indices  # a row of entries of the front half, above one of the back half


@dataclass(frozen=True)
class _Settled:
    """Pairs of entries that have one exact value each, and how each compares with the observed."""

    halves: list[Split]
    pairs: Pairs
    signs: Indices


class Pairing:
    """Pairs whose keys are close are proved to tie by signatures, or else compared exactly."""

    def __init__(self, meeting: Meeting, scale: Scale, meter: Meter) -> None:
        self.meeting, self._scale, self._meter = meeting, scale, meter
        self.histories = [meeting.front, meeting.back]
        close = np.flatnonzero(meeting.close_end > meeting.less_end)
        lengths = (meeting.close_end - meeting.less_end)[close]
        meter.add(Cost(int(lengths.sum()) * _PAIR_BYTES))
        pairs = np.array(
            [np.repeat(close, lengths), ragged.ranges(meeting.less_end[close], lengths)]
        )
        tied = self._surely_tied(pairs)
        self._ties = pairs[:, tied]
        self._settled = None if tied.all() else self._settle(pairs[:, ~tied])
        if self._settled:
            self.histories += [half.history for half in self._settled.halves]

    def _surely_tied(self, pairs: Pairs) -> NDArray[np.bool_]:
        shows_ties = self.meeting.keys.shows_ties
        if shows_ties or not (words := self._scale.signatures):
            return np.full(pairs.shape[1], shows_ties)
        left = np.array([*(word.observed for word in words), 0])[:, None]
        for history, entries in zip(self.histories, pairs, strict=True):
            ranks, distinct = ragged.renumbered(entries)
            left = left - signatures_of(history, distinct, words)[:, ranks]
        return np.logical_not(left.any(axis=0))

    def _settle(self, pairs: Pairs) -> _Settled:
        scale, halves, firsts, parts = self._scale, [], [], []
        for history, entries in zip(self.histories, pairs, strict=True):
            ranks, distinct = ragged.renumbered(entries)
            halves.append(split_by_value(history, distinct, scale, self._meter))
            firsts.append(halves[-1].starts[ranks])
            parts.append(np.diff(halves[-1].starts)[ranks])
        lengths = parts[0] * parts[1]
        self._meter.add(Cost(int(lengths.sum()) * (_PAIR_BYTES + scale.bits // 8)))
        pair = ragged.owners(lengths)
        places = np.divmod(ragged.ranges(np.zeros_like(lengths), lengths), parts[1][pair])
        exact = np.array([first[pair] + at for first, at in zip(firsts, places, strict=True)])
        values = scale.combine(halves[0].values[exact[0]], halves[1].values[exact[1]])
        observed = int(scale.observed_exact())
        return _Settled(halves, exact, (values > observed).astype(np.int64) - (values < observed))

    def weighed(self, weigher: Weigher) -> tuple[mpq, mpq, mpq]:
        """The weights of the smaller tables, the equal ones, and the close but greater ones."""
        meeting, settled = self.meeting, self._settled
        front, back = weigher.replay(meeting.front), weigher.replay(meeting.back)
        begins = np.zeros(len(back) + 1, bool)
        begins[meeting.back_nodes[-1]] = True
        below = weigher.running_sums(back, begins[:-1])
        some = np.flatnonzero(meeting.less_end > meeting.first)
        less = weigher.dot(front.take(some), below.take(meeting.less_end[some] - 1))
        equal = weigher.dot(front[self._ties[0]], back[self._ties[1]])
        if settled is None:
            return less, equal, mpq(0)
        front, back = (weigher.replay(half.history) for half in settled.halves)
        chosen = (settled.pairs[:, settled.signs == sign] for sign in (-1, 0, 1))
        under, level, over = (weigher.dot(front[ours], back[theirs]) for ours, theirs in chosen)
        return less + under, equal + level, over
