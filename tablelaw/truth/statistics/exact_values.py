"""Split the entries that keys have merged by their exact values.

That settles tables whose keys are close to the observed one. On a whole network, it gives the
whole distribution.
"""

from dataclasses import dataclass

import numpy as np

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost, product_seconds
from tablelaw.runtime.progress import track
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.partial_sums import Merger
from tablelaw.truth.statistics.scales import Exacts, Keys, Scale

_LINK_BYTES, _LINK_SCRATCH, _LINK_PASSES = 24, 72, 40
_OBJECT_BYTES, _OBJECT_OPERATIONS = 100, 3


@dataclass(frozen=True)
class Split:
    """A history whose last entries each have one exact value."""

    history: list[Merger]
    values: Exacts
    starts: Indices  # of the parts of each entry that was asked for


def signatures_of(history: list[Merger], wanted: Indices, words: list[Keys]) -> Indices:
    """Each word for each `wanted` entry, and a last row that is 0 if its paths all agree."""
    signed, mixed = [np.zeros(1, np.int64) for _ in words], np.zeros(1, bool)
    for merger in _leading_to(history, wanted):
        firsts = merger.starts[:-1]
        differs = mixed.take(merger.source)
        for k, word in enumerate(words):
            found = signed[k].take(merger.source) + merger.step.keys(word).take(merger.edge)
            jumps = ragged.changes(found)
            jumps[firsts] = False
            differs |= jumps
            signed[k] = found[firsts]
        mixed = np.zeros(len(firsts), bool)
        mixed[np.searchsorted(firsts, np.flatnonzero(differs), "right") - 1] = True
    return np.array([*signed, mixed], np.int64)


def split_by_value(history: list[Merger], wanted: Indices, scale: Scale, meter: Meter) -> Split:
    """Split the `wanted` entries of the last layer, which are in rising order."""
    values = np.full(1, scale.combine.identity, np.int64 if scale.in_words else object)
    starts = np.array([0, 1])
    finer: list[Merger] = []
    for merger in track(_leading_to(history, wanted), "exact values", len(history)):
        lengths = np.diff(starts)[merger.source]
        ahead = 1 + (len(history) - len(finer)) // 3
        _count(int(lengths.sum()), 0 if scale.in_words else scale.bits, meter, ahead)
        source = ragged.ranges(starts[merger.source], lengths)
        links = ragged.owners(lengths)
        entries = ragged.owners(np.diff(merger.starts))[links]
        step, edge = merger.step, merger.edge[links]
        values = values[source]
        for kind, excesses in zip(step.kinds, step.excesses, strict=True):
            values = scale.combine(values, scale.exact(kind, excesses[edge]))
        begins = ragged.changes(entries)
        if (ragged.changes(values) & ~begins).any():
            ranks = _ranks(values)
            order = np.argsort(ragged.codes([entries, ranks]))
            source, edge, values = source[order], edge[order], values[order]
            begins |= ragged.changes(ranks[order])
        firsts = np.flatnonzero(begins)
        finer.append(Merger(step, source, edge, np.append(firsts, len(source))))
        values, starts = values[firsts], ragged.offsets(np.bincount(entries[firsts]))
    return Split(finer, values, starts)


def _leading_to(history: list[Merger], wanted: Indices) -> list[Merger]:
    """The history with only the links that lead to these entries, and its entries numbered anew."""
    kept = []
    for merger in reversed(history):
        lengths = merger.starts[wanted + 1] - merger.starts[wanted]
        links = ragged.ranges(merger.starts[wanted], lengths)
        source, wanted = ragged.renumbered(merger.source.take(links))
        kept.append(Merger(merger.step, source, merger.edge.take(links), ragged.offsets(lengths)))
    return kept[::-1]


def _ranks(values: Exacts) -> Indices:
    """Small integers that are equal just where the values are."""
    if values.dtype != object:
        return np.unique(values, return_inverse=True)[1]
    seen: dict[int, int] = {}
    return np.fromiter(map(seen.setdefault, values, range(len(values))), np.int64, len(values))


def _count(links: int, bits: int, meter: Meter, times: int) -> None:
    seconds, scratch = ARRAY_ENTRY.seconds(links * _LINK_PASSES), _LINK_SCRATCH
    if bits:
        seconds += product_seconds(links * _OBJECT_OPERATIONS, bits, bits // 8)
        scratch += _OBJECT_BYTES + bits // 4
    meter.add(Cost(links * _LINK_BYTES, seconds), links * scratch, times)
