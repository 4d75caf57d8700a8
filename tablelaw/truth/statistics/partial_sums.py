"""Lists of partial keys, grown from both ends of a network until they meet.

Each node has a sorted list of the distinct keys of the paths that reach it. A key that is too high
for any way on is dropped. Keys that are too low for any way on to matter are merged into one. No
weight is carried here: each `Merger` records what came from what, and `weighing.py` replays that.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost
from tablelaw.runtime.errors import OutOfReach
from tablelaw.runtime.progress import track
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.network import FAR
from tablelaw.truth.statistics.scales import Keys, Scale
from tablelaw.truth.statistics.step import Step

Places = NDArray[np.int32 | np.int64]

_LINK_BYTES, _LINK_SCRATCH, _LINK_PASSES = 16, 48, 20


@dataclass(frozen=True)
class Merger:
    """How the entries of one layer come from those of the last: by links, each along an edge."""

    step: Step
    source: Places  # an entry of the last layer, for each link
    edge: Places
    starts: Indices  # of each new entry's links


@dataclass(frozen=True)
class Meeting:
    """The two halves' histories, and how each entry of the front half fares in the back half.

    With the back half's entries from its node's first up to `less_end`, it makes a table below the
    observed one. Up to `close_end`, the keys are too close to tell.
    """

    front: list[Merger]
    back: list[Merger]
    front_nodes: list[Indices]  # where each node's entries start, in each layer
    back_nodes: list[Indices]
    first: Indices
    less_end: Indices
    close_end: Indices
    keys: Keys


def meet(steps: list[Step], scale: Scale, keys: Keys, meter: Meter) -> Meeting:
    """Grow whichever end has the cheaper next step, and then pair the two ends' lists."""
    # A node and a key share one machine word.
    bits = 62 - max(step.targets for step in steps).bit_length()
    network = _Trimmed(steps, keys)
    while (spare := network.widest.bit_length() - bits) > 0:
        network = _Trimmed(network.steps, scale.keys(network.keys.coarser + spare))
    front, back = (_Lists.at_end(network, way, bits) for way in (0, 1))
    for done in track(range(len(steps)), "partial sums", len(steps)):
        cheaper = min(front, back, key=lambda lists: lists.plan.links)
        links = cheaper.plan.links
        if links >= 2**31:
            raise OutOfReach("finding the tails is out of reach: a step has over 2³¹ partial sums")
        cost = Cost(links * _LINK_BYTES, ARRAY_ENTRY.seconds(links * _LINK_PASSES))
        meter.add(cost, links * _LINK_SCRATCH, times=1 + (len(steps) - done) // 3)
        front, back = (front.grown(), back) if cheaper is front else (front, back.grown())

    nodes = front.codes >> bits
    floors = nodes << bits
    highest = floors + network.room(len(front.history))[nodes] - (front.codes - floors)
    lowest = np.maximum(highest - 2 * network.keys.blur, floors)
    less_end = np.searchsorted(back.codes, lowest)
    close_end = less_end.copy()
    close = np.flatnonzero(back.codes.take(less_end, mode="clip") <= highest)
    close_end[close] = np.searchsorted(back.codes, highest[close], "right")
    first = back.nodes[-1][nodes]
    return Meeting(
        front.history,
        back.history,
        front.nodes,
        back.nodes,
        first,
        less_end,
        close_end,
        network.keys,
    )


class _Trimmed:
    """A network with only the edges that some path uses without passing the observed key.

    `least[way][layer]` has the least key from the first (way 0) or last (way 1) node to each node
    of a layer, and `most` the greatest.
    """

    def __init__(self, steps: list[Step], keys: Keys) -> None:
        self.keys, self.steps = keys, steps
        self.edge_keys = [step.keys(keys) for step in steps]
        self.least = ahead, behind = [self._extremes(np.minimum, FAR, way) for way in (0, 1)]
        kept = [
            ahead[t][step.source] + key + behind[t + 1][step.target] <= keys.highest_tie
            for t, (step, key) in enumerate(zip(steps, self.edge_keys, strict=True))
        ]
        self.steps = [step.only(each) for step, each in zip(steps, kept, strict=True)]
        self.edge_keys = [key[each] for key, each in zip(self.edge_keys, kept, strict=True)]
        self.widest = int(self.room(0)[0])

    @cached_property
    def most(self) -> list[list[Indices]]:
        return [self._extremes(np.maximum, -FAR, way) for way in (0, 1)]

    def _extremes(self, pick: np.ufunc, none: int, way: int) -> list[Indices]:
        layers = [np.full(size, none) for size in (1, *(step.targets for step in self.steps))]
        layers[-way][0] = 0
        for t in range(len(self.steps))[:: -1 if way else 1]:
            old, new = self.ends(t, way)
            pick.at(layers[t + 1 - way], new, layers[t + way][old] + self.edge_keys[t])
        return layers

    def ends(self, t: int, way: int) -> tuple[Indices, Indices]:
        step = self.steps[t]
        return (step.target, step.source) if way else (step.source, step.target)

    def room(self, layer: int) -> Indices:
        """How far above the least a path through each node may be."""
        return self.keys.highest_tie - self.least[0][layer] - self.least[1][layer]

    def floor(self, layer: int, way: int) -> Indices:
        """How far above the least a partial key may be, and still end below the observed one."""
        safe = self.keys.lowest_tie - 1 - self.most[1 - way][layer]
        return np.minimum(safe, self.most[way][layer]) - self.least[way][layer]


@dataclass(frozen=True)
class _Plan:
    """The edges of a step by their new ends, with the run of old entries that each can extend."""

    edges: Indices
    firsts: Indices
    lengths: Indices
    shifts: Indices  # from an old code to a new one
    links: int


@dataclass(frozen=True)
class _Lists:
    """One end's lists. A code is a node, and below it `bits` for a key less the node's least."""

    network: _Trimmed
    way: int
    bits: int
    codes: Indices
    nodes: list[Indices]  # where each node's entries start, in each layer so far
    history: list[Merger]

    @classmethod
    def at_end(cls, network: _Trimmed, way: int, bits: int) -> "_Lists":
        return cls(network, way, bits, np.zeros(1, np.int64), [np.array([0, 1])], [])

    @property
    def _next(self) -> int:
        return len(self.network.steps) - 1 - len(self.history) if self.way else len(self.history)

    @cached_property
    def plan(self) -> _Plan:
        network, t, way = self.network, self._next, self.way
        (old, new), least = network.ends(t, way), network.least[way]
        rise = least[t + way][old] + network.edge_keys[t] - least[t + 1 - way][new]
        firsts = self.nodes[-1][old]
        if len(self.codes) == np.count_nonzero(np.diff(self.nodes[-1])):
            lengths = np.ones_like(old)  # the least key always fits
        else:
            limits = (old << self.bits) + network.room(t + 1 - way)[new] - rise
            lengths = np.searchsorted(self.codes, limits, "right") - firsts
        shifts = ((new - old) << self.bits) + rise
        links = int(lengths.sum())
        if way:
            return _Plan(np.arange(len(old)), firsts, lengths, shifts, links)
        edges = np.argsort(new)
        return _Plan(edges, firsts[edges], lengths[edges], shifts[edges], links)

    def grown(self) -> "_Lists":
        network, plan, t, way = self.network, self.plan, self._next, self.way
        new, floor = network.ends(t, way)[1][plan.edges], network.floor(t + 1 - way, way)
        floors = (new << self.bits) + floor[new]
        node_edges = ragged.offsets(np.bincount(new, minlength=len(floor)))
        has_floors, is_merging = floor[new].max() > 0, np.diff(node_edges).max() > 1
        edge_links = ragged.offsets(plan.lengths)
        source, edge = np.empty((2, plan.links), np.int32)
        codes, starts = [], []
        for first_node, end_node in ragged.blocks(edge_links[node_edges]):
            part = slice(node_edges[first_node], node_edges[end_node])
            links = slice(edge_links[part.start], edge_links[part.stop])
            along = ragged.owners(plan.lengths[part])
            entries = (plan.firsts[part] - edge_links[part])[along]
            entries += np.arange(links.start, links.stop)
            found = self.codes[entries] + plan.shifts[part][along]
            if has_floors:
                np.maximum(found, floors[part][along], out=found)
            order = np.argsort(found) if is_merging else slice(None)
            found = found[order]
            begins = np.flatnonzero(ragged.changes(found))
            source[links], edge[links] = entries[order], plan.edges[part][along[order]]
            codes.append(found[begins])
            starts.append(begins + links.start)
        merger = Merger(network.steps[t], source, edge, np.concatenate([*starts, [plan.links]]))
        merged = np.concatenate(codes)
        node_starts = np.searchsorted(merged, np.arange(len(floor) + 1) << self.bits)
        return _Lists(
            network, way, self.bits, merged, [*self.nodes, node_starts], [*self.history, merger]
        )
