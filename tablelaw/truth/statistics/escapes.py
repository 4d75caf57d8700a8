"""The hypergeometric mass of the tables that a search cut off, as a sum of positive terms.

When it is tiny, one minus the rest would lose all its digits. Without bounds, a cell's count at a
node is the overlap of two random sets, so each edge has a known chance, and so has taking none.
"""

import numpy as np
from flint import arb
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.exact.enclosure import Ball, ball
from tablelaw.runtime.costs import ARRAY_ENTRY
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.network import Step
from tablelaw.truth.statistics.partial_sums import Meeting, Merger
from tablelaw.truth.statistics.weighing import HARDWARE_BITS, sum_depth, sum_runs

Masses = NDArray[np.longdouble]

_PASSES = 15
_MOST_OPERATIONS_BITS = 64  # each of which may lose the smallest float to underflow


def escape_seconds(steps: list[Step]) -> float:
    counts = sum(len(step.urns[0]) * int(step.urns[0].max()) for step in steps)
    return ARRAY_ENTRY.seconds(_PASSES * counts)


def mass_above(meeting: Meeting) -> Ball:
    """The chance of a key above those that are close to the observed one."""
    with np.errstate(all="ignore"):
        return _Escapes(meeting).mass()


class _Escapes:
    def __init__(self, meeting: Meeting) -> None:
        self._meeting, self._depth = meeting, 0

    def mass(self) -> Ball:
        meeting, parts = self._meeting, []
        front = np.ones(1, np.longdouble)
        for merger, nodes in zip(meeting.front, meeting.front_nodes, strict=False):
            step, beyond = merger.step, self._suffix_sums(front, nodes)
            chances, escapes = self._chances(step)
            parts.append(self._sum(beyond.whole * escapes))
            parts.append(self._sum(chances * beyond.after(step.source, _taken(merger))))
            front = self._merged(front, chances, merger)

        # Backward, masses are conditional on their node, and so is the mass `lost` from it.
        back, lost = np.ones(1, np.longdouble), np.zeros(1, np.longdouble)
        for merger, nodes in zip(meeting.back, meeting.back_nodes, strict=False):
            step, beyond = merger.step, self._suffix_sums(back, nodes)
            chances, escapes = self._chances(step)
            dropped = chances * (beyond.after(step.target, _taken(merger)) + lost[step.target])
            firsts = np.flatnonzero(ragged.changes(step.source))
            lost = escapes
            lost[step.source[firsts]] += self._runs(dropped, firsts)
            back = self._merged(back, chances, merger)

        beyond = self._suffix_sums(back, meeting.back_nodes[-1])
        at = ragged.owners(np.diff(meeting.front_nodes[-1]))
        parts.append(
            self._sum(front * (beyond.after(at, meeting.close_end - meeting.first) + lost[at]))
        )
        underflow = arb(0, (1, np.finfo(np.longdouble).minexp + _MOST_OPERATIONS_BITS))
        return ball(sum(parts, mpq(0))) * arb(1, (self._depth + 4, 1 - HARDWARE_BITS)) + underflow

    def _merged(self, masses: Masses, chances: Masses, merger: Merger) -> Masses:
        self._depth += 4
        return self._runs(
            masses.take(merger.source) * chances.take(merger.edge), merger.starts[:-1]
        )

    def _runs(self, terms: Masses, firsts: Indices) -> Masses:
        self._depth += sum_depth(int(np.diff(firsts, append=len(terms)).max()))
        return sum_runs(terms, firsts)

    def _sum(self, terms: Masses) -> mpq:
        return mpq(*self._runs(terms, np.zeros(1, np.int64))[0].as_integer_ratio())

    def _suffix_sums(self, masses: Masses, nodes: Indices) -> "_Suffixes":
        self._depth += 2 * len(masses).bit_length()
        return _Suffixes(masses, nodes)

    def _chances(self, step: Step) -> tuple[Masses, Masses]:
        """The chance of each edge at its source, and at each source that of none of its edges."""
        count = step.excesses[0] + step.low
        firsts = np.flatnonzero(ragged.changes(step.source))
        nodes, lasts = step.source[firsts], np.append(firsts[1:], len(count)) - 1
        urn_of_node, examples = ragged.numbered(ragged.codes([each[nodes] for each in step.urns]))
        urn = np.repeat(urn_of_node, lasts - firsts + 1)
        urns = np.array([each[nodes[examples], None] for each in step.urns])
        marked, others, drawn = urns
        least = int(np.maximum(drawn - others, 0).min())
        counts = np.arange(least, int(np.minimum(marked, drawn).max()) + 1)
        self._depth += 12 * len(counts)

        # Edges leave gaps only where the terms are not convex.
        inside = np.ones(len(count), bool)
        inside[firsts] = False
        gaps = np.where(inside, np.diff(count, prepend=0) - 1, 0)
        gap_edges, gap_counts = ragged.owners(gaps), ragged.ranges(count - gaps, gaps)

        chances, escapes = (
            np.empty(len(count), np.longdouble),
            np.zeros(len(step.urns[0]), np.longdouble),
        )
        at_once = max(1, max(8 * ragged.BLOCK, len(count)) // len(counts))
        for start in range(0, len(examples), at_once):
            law = _overlap_laws(urns[:, start : start + at_once], counts)
            below, above = np.zeros_like(law), np.zeros_like(law)
            np.cumsum(law[:, :-1], axis=1, out=below[:, 1:])
            np.cumsum(law[:, :0:-1], axis=1, out=above[:, -2::-1])
            here = (start <= urn) & (urn < start + at_once)
            chances[here] = law[urn[here] - start, count[here] - least]
            first, last = firsts[here[firsts]], lasts[here[firsts]]
            escapes[step.source[first]] = (
                below[urn[first] - start, count[first] - least]
                + above[urn[last] - start, count[last] - least]
            )
            edges, missed = gap_edges[here[gap_edges]], gap_counts[here[gap_edges]]
            np.add.at(escapes, step.source[edges], law[urn[edges] - start, missed - least])
        return chances, escapes


class _Suffixes:
    """For each node, the mass of its entries from some place on."""

    def __init__(self, masses: Masses, nodes: Indices) -> None:
        ends = np.zeros(len(masses), bool)
        ends[nodes[1:] - 1] = True
        self._sums, self._nodes = ragged.running_sums(masses[::-1], ends[::-1])[::-1], nodes
        every = np.arange(len(nodes) - 1)
        self.whole = self.after(every, np.zeros_like(every))

    def after(self, nodes: Indices, skipped: Indices) -> Masses:
        at = self._nodes[nodes] + skipped
        return np.where(at < self._nodes[nodes + 1], self._sums.take(at, mode="clip"), 0)


def _taken(merger: Merger) -> Indices:
    """How many entries went along each edge."""
    return np.bincount(merger.edge, minlength=len(merger.step.source))


def _overlap_laws(urns: Indices, counts: Indices) -> Masses:
    """For each urn, the chance of each count of marked things among those drawn.

    The ratio of one chance to the last falls, so both ways from the mode it is a product of factors
    that are at most 1, and cannot overflow.
    """
    (marked, others, drawn), x = urns, counts[:-1]
    up = (np.maximum(marked - x, 0) * np.maximum(drawn - x, 0)).astype(np.longdouble)
    down = ((x + 1) * np.maximum(others - drawn + x + 1, 0)).astype(np.longdouble)
    rising = up > down
    ratios = np.minimum(up, down) / np.maximum(np.maximum(up, down), 1)
    law = np.ones((len(marked), len(counts)), np.longdouble)
    np.cumprod(np.where(rising, 1, ratios), axis=1, out=law[:, 1:])
    law[:, :-1] *= np.cumprod(np.where(rising, ratios, 1)[:, ::-1], axis=1)[:, ::-1]
    law /= law.sum(axis=1, keepdims=True)
    return law
