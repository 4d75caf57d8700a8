"""Split the entries that keys have merged by their exact values.

That settles tables whose keys are close to the observed one. On a whole network, it gives the
whole distribution.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost, product_seconds
from tablelaw.runtime.progress import track
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.partial_sums import Merger, Places
from tablelaw.truth.statistics.scales import Exacts, Keys, Scale
from tablelaw.truth.statistics.step import Step

_LINK_BYTES, _LINK_SCRATCH, _LINK_PASSES = 24, 80, 60
_OBJECT_BYTES, _OBJECT_OPERATIONS = 100, 6
_LINKS_A_VALUE = 3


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
    words = scale.signatures
    values = np.full(1, scale.combine.identity, np.int64 if scale.in_words else object)
    signed, starts = [np.zeros(1, np.int64) for _ in words], np.array([0, 1])
    finer: list[Merger] = []
    for merger in track(_leading_to(history, wanted), "exact values", len(history)):
        lengths = np.diff(starts)[merger.source]
        _count(int(lengths.sum()), scale, meter, times=1 + (len(history) - len(finer)) // 3)
        links = ragged.owners(lengths)
        entries = ragged.owners(np.diff(merger.starts))[links]
        step, edge = merger.step, merger.edge[links]
        source = ragged.ranges(starts[merger.source], lengths)
        if words:  # they tell values apart, so only one of each value need be multiplied out
            signed = [s[source] + step.keys(w)[edge] for s, w in zip(signed, words, strict=True)]
            order, firsts = _grouped(entries, signed)
            kept = order[firsts]
            signed = [each[kept] for each in signed]
            values = _extended(values[source[kept]], step, edge[kept], scale)
        else:
            values = _extended(values[source], step, edge, scale)
            order, firsts = _grouped(entries, [values])
            values = values[order[firsts]]
        finer.append(Merger(step, source[order], edge[order], np.append(firsts, len(order))))
        starts = ragged.offsets(np.bincount(entries[firsts]))
    return Split(finer, values, starts)


def _extended(values: Exacts, step: Step, edges: Places, scale: Scale) -> Exacts:
    """Each value, combined with that of the cells which its edge fills."""
    which, distinct = ragged.renumbered(edges)
    cells = zip(step.kinds, step.excesses, strict=True)
    own = reduce(scale.combine, (scale.exact(kind, each[distinct]) for kind, each in cells))
    extended: Exacts = scale.combine(values, own[which])
    return extended


def _grouped(entries: Indices, marks: Sequence[Exacts]) -> tuple[Indices, Indices]:
    """An order of the links that puts equal marks of one entry together, and where runs start."""
    codes = ragged.codes([entries, *map(_ranks, marks)])
    order = np.argsort(codes)
    return order, np.flatnonzero(ragged.changes(codes[order]))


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


def _count(links: int, scale: Scale, meter: Meter, times: int) -> None:
    seconds, scratch = ARRAY_ENTRY.seconds(links * _LINK_PASSES), _LINK_SCRATCH
    if not scale.in_words:
        multiplied = links // _LINKS_A_VALUE if scale.signatures else links
        seconds += product_seconds(multiplied * _OBJECT_OPERATIONS, scale.bits, scale.bits // 8)
        scratch += multiplied * (_OBJECT_BYTES + scale.bits // 4) // links
    meter.add(Cost(links * _LINK_BYTES, seconds), links * scratch, times)
