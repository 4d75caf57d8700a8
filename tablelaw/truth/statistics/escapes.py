"""The hypergeometric weight of the tables that a search cut off, as a sum of positive terms.

When it is tiny, the total less the rest would lose all its digits. Without bounds, a cell's count
at a node is the overlap of two random sets. So the weights of all ways on from two neighbouring
counts have a known ratio, and those of missing edges follow from their neighbours'.
"""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Indices
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.partial_sums import Meeting, Merger
from tablelaw.truth.statistics.step import Step
from tablelaw.truth.statistics.weighing import HARDWARE_BITS, Masses, Weigher

_AT_ONCE = 8  # counts of a tail
_LEFT_OFF = 512  # the most that is left off a tail, in roundings of its sum


def weight_above(meeting: Meeting, weigher: Weigher) -> mpq:
    """Of the tables whose keys are above those close to the observed one, in hardware floats."""
    # From the last node back: the weight of all ways on from each node, and of those that the
    # network lacks. `lost` adds those that the back half's lists have dropped.
    onward, lost = np.ones(1, np.longdouble), np.zeros(1, np.longdouble)
    back = _suffixes(weigher, meeting.back, meeting.back_nodes)
    for merger, beyond in zip(meeting.back, back, strict=False):
        step, weights = merger.step, weigher.of_edges(merger.step)
        dropped = weights * (beyond.after(step.target, _taken(merger)) + lost[step.target])
        onward, escaping = _one_back(step, onward, weigher)
        lost = escaping + _by_source(step, dropped, weigher)

    *front, middle = _suffixes(weigher, meeting.front, meeting.front_nodes)
    at = ragged.owners(np.diff(meeting.front_nodes[-1]))
    too_high = next(back).after(at, meeting.close_end - meeting.first)
    total = weigher.dot(middle.masses, too_high + lost[at])
    for merger, beyond in zip(meeting.front[::-1], front[::-1], strict=True):
        step = merger.step
        dropped = weigher.of_edges(step) * beyond.after(step.source, _taken(merger))
        total += weigher.dot(dropped, onward[step.target])
        onward, escaping = _one_back(step, onward, weigher)
        nodes = np.arange(len(escaping))
        total += weigher.dot(beyond.after(nodes, np.zeros_like(nodes)), escaping)
    return total


class _Suffixes:
    """For each node of a layer, the weight of its entries from some place on."""

    def __init__(self, masses: Masses, nodes: Indices, weigher: Weigher) -> None:
        self.masses, self._nodes, self._weigher = masses, nodes, weigher

    @cached_property
    def _sums(self) -> Masses:
        ends = np.zeros(len(self.masses), bool)
        ends[self._nodes[1:] - 1] = True
        return self._weigher.running_sums(self.masses[::-1], ends[::-1])[::-1].copy()

    def after(self, nodes: Indices, skipped: Indices) -> Masses:
        at = self._nodes[nodes] + skipped
        return np.where(at < self._nodes[nodes + 1], self._sums.take(at, mode="clip"), 0)


def _suffixes(weigher: Weigher, history: list[Merger], nodes: list[Indices]) -> Iterator[_Suffixes]:
    for masses, starts in zip(weigher.layers(history), nodes, strict=True):
        yield _Suffixes(masses, starts, weigher)


def _taken(merger: Merger) -> Indices:
    """How many entries went along each edge."""
    return np.bincount(merger.edge, minlength=len(merger.step.source))


def _by_source(step: Step, terms: Masses, weigher: Weigher) -> Masses:
    sums, firsts = np.zeros(len(step.urns[0]), np.longdouble), np.flatnonzero(step.leading)
    sums[step.source[firsts]] = weigher.sums(terms, firsts)
    return sums


def _one_back(step: Step, onward: Masses, weigher: Weigher) -> tuple[Masses, Masses]:
    """For each source, the weight of all ways on, and of those that begin with no edge."""
    along, count = weigher.of_edges(step) * onward[step.target], step.excesses[0] + step.low
    first, last = step.leading, np.append(step.leading[1:], True)
    missing = np.zeros_like(along)

    # Above each edge, up to the next one or to the end.
    gaps = np.diff(count, append=0) - step.widths
    edges = np.flatnonzero(last | (gaps > 0))
    marked, others, drawn = (urn[step.source[edges]] for urn in step.urns)
    lengths = np.where(last[edges], np.minimum(marked, drawn) - count[edges], gaps[edges])
    missing[edges] = _tails(np.array([marked, others, drawn]), count[edges], lengths, weigher)

    # Below the first edge: fewer marked things are more of the others.
    marked, others, drawn = (urn[step.source[first]] for urn in step.urns)
    unmarked = drawn - count[first]
    lengths = np.minimum(others, drawn) - unmarked
    missing[first] += _tails(np.array([others, marked, drawn]), unmarked, lengths, weigher)

    escaping = _by_source(step, along * missing, weigher)
    return _by_source(step, along, weigher) + escaping, escaping


def _tails(urns: Indices, counts: Indices, lengths: Indices, weigher: Weigher) -> Masses:
    """The chance of the next `lengths` counts of marked things, over that of the given count."""
    which, examples = ragged.numbered(ragged.codes([*urns, counts, lengths]))
    sums = np.zeros(len(examples), np.longdouble)
    longest = 0
    for start in range(0, len(examples), ragged.BLOCK // _AT_ONCE):
        live = np.arange(start, min(start + ragged.BLOCK // _AT_ONCE, len(examples)))
        term, done = np.ones(len(live), np.longdouble), 0
        while len(live):
            at = examples[live]
            (marked, others, drawn), ahead = urns[:, at], done + np.arange(_AT_ONCE)[:, None]
            x = counts[at] + ahead
            up = np.where(ahead < lengths[at], (marked - x) * (drawn - x), 0)
            terms = np.divide(up, (x + 1) * (others - drawn + x + 1), dtype=np.longdouble)
            falling, part = terms[-1] <= 1, sums[live]
            for ratio in terms:
                term *= ratio
                part += term
            sums[live], done = part, done + _AT_ONCE
            # The ratios only fall, so once they are at most 1 no later term is above this one.
            rest = term * np.maximum(lengths[at] - done, 0)
            goes_on = ~falling | (rest * 2.0**HARDWARE_BITS > part * _LEFT_OFF)
            live, term = live[goes_on], term[goes_on]
        longest = max(longest, done)
    weigher.deepen(5 * longest + _LEFT_OFF)
    return sums[which]
