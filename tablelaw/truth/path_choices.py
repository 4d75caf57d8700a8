"""Random paths through the graph of partial tables, each as likely as its tables together.

For the uniform law no count is needed. Give each node a weight W = M·2^E, with M short, that is
more than the sum of its edges' ways times their children's weights. Each edge gets its share in
units of 2^E, rounded down, and one more; M is the number of these slots. A walk picks a slot. In an
edge's last slot it goes on only with the chance that the rounding lost, and otherwise starts again.
So it takes each edge with chance ways·W(child)/W(node), and makes each table with chance 1/W(root).
"""

from math import frexp

import numpy as np
from gmpy2 import mpz

from tablelaw.enumerate.spaces.recursion.graph import MOST_LINES, Recursion
from tablelaw.enumerate.spaces.recursion.layers import FIRST, HALF_WORD, LEAST, PLACE, RUN, WORK
from tablelaw.enumerate.spaces.recursion.paths import edges_of, masses_below
from tablelaw.enumerate.spaces.recursion.schedule import WAY_BITS, WAY_MASK
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import COMPILED_STEP, NEVER, Cost
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import loop_for, loop_helper
from tablelaw.truth.drawing import RandomWords, long_integers, uniform_below, with_words

# A move gives an AMOUNT to some ROWS: the first position times MOST_LINES, plus their number.
# An edge also has its LOWEST slot, and its child's first edge and number of slots.
ROWS, AMOUNT, _LOWEST, _CHILD, _SLOTS = range(5)
_ENTRY, _MANTISSA, _EXPONENT = range(3)  # of a node: its first edge, M and E
_EDGE, _BOUND, _MOVES, _FETCHED = range(4)  # of a walk; the last is read only to fill the cache

SLOT_BITS = 26
_SIDE_BY_SIDE = 32
_EDGE_BYTES, _EDGE_STEPS, _WALK_STEPS = 24, 40, 15
_CHUNK_BITS = 16


def slots_cost(recursion: Recursion) -> Cost:
    (memory, seconds), edges = recursion.building, recursion.size.edges
    return Cost(
        memory + recursion.graph_bytes + edges * _EDGE_BYTES,
        seconds + COMPILED_STEP.seconds(edges * _EDGE_STEPS),
    )


class UniformPaths:
    def __init__(self, recursion: Recursion) -> None:
        layers, self.longest = list(recursion.layers()), recursion.size.layers
        most = sum(len(layer.children) for layer in layers)
        require(WORK, most * _EDGE_BYTES if most <= HALF_WORD else NEVER)
        self.edges, self.shifts = np.empty((most + 2, 5), np.int32), np.empty(most, np.int32)
        self.ways = recursion.schedule.ways
        share = loop_for(share_slots, COMPILED_STEP.seconds(most * _EDGE_STEPS))
        weights, written = np.array([[-1, 1, 0]]), 0
        for _ in track(range(len(layers)), "weighing partial tables", len(layers)):
            nodes, children, _ = layers.pop()
            below, weights = weights, np.zeros((len(nodes) - 1, 3), np.int64)
            given = (nodes, children, self.ways, below, SLOT_BITS)
            written = share(*given, weights, self.edges, self.shifts, written)
        self.root = weights[0]

    def draw(self, generator: np.random.Generator, size: int) -> HalfWordArray:
        paths = np.empty((size, self.longest, 2), np.int32)
        walk = loop_for(walk_slots, COMPILED_STEP.seconds(size * self.longest * _WALK_STEPS))
        with_words(
            generator,
            size,
            self.longest,
            lambda done, words: walk(
                self.root, self.edges, self.shifts, self.ways, words, paths[done:]
            ),
        )
        return paths


@loop_helper
def _bits(ways: WordArray, run: int, amount: int, factor: int, lowest: int, width: int) -> int:
    """Up to 31 bits, from the `lowest`, of an edge's ways times a short factor."""
    chosen = amount if run > 1 else 0
    found = carry = 0
    for k in range(ways[run, chosen, 0] + 1):
        if k < ways[run, chosen, 0]:
            carry += ways[run, chosen, k + 1] * factor
        place = WAY_BITS * k - lowest
        if -WAY_BITS < place < width:
            found |= (carry & WAY_MASK) << max(place, 0) >> max(-place, 0)
        carry >>= WAY_BITS
    return found & (1 << width) - 1


def share_slots(
    nodes: HalfWordArray,
    children: HalfWordArray,
    ways: WordArray,
    below: WordArray,
    bits: int,
    weights: WordArray,
    edges: HalfWordArray,
    shifts: HalfWordArray,
    written: int,
) -> int:
    """Weigh one layer's nodes, and write their live edges, those with the highest slots first.

    A float only picks the unit 2^E, and any unit gives the same law.
    """
    for node in range(len(weights)):
        first, stop, run = nodes[node, FIRST], nodes[node + 1, FIRST], nodes[node, RUN]
        offset, top, live, last = nodes[node, LEAST] - first, -HALF_WORD, 0, 0
        for edge in range(first, stop):
            child, chosen = children[edge], offset + edge if run > 1 else 0
            if below[child, _MANTISSA]:
                limbs = ways[run, chosen, 0]
                leading = frexp(float((ways[run, chosen, limbs] + 1) * below[child, _MANTISSA]))[1]
                top = max(top, leading + WAY_BITS * (limbs - 1) + below[child, _EXPONENT])
                live, last = live + 1, edge
        if live == 1 and offset + last == 0:  # nothing is given, and there is no choice
            for k in range(3):
                weights[node, k] = below[children[last], k]
            continue
        exponent, slots, at = top - max(1, bits - frexp(float(live))[1]), 0, written + live
        for edge in range(first, stop):
            child, amount = children[edge], offset + edge
            if below[child, _MANTISSA]:
                at -= 1
                edges[at, ROWS], edges[at, AMOUNT] = nodes[node, PLACE] * MOST_LINES + run, amount
                edges[at, _LOWEST], edges[at, _CHILD] = slots, below[child, _ENTRY]
                edges[at, _SLOTS] = below[child, _MANTISSA]
                shifts[at] = shift = exponent - below[child, _EXPONENT]
                slots += _bits(ways, run, amount, below[child, _MANTISSA], shift, WAY_BITS) + 1
        weights[node, _ENTRY], weights[node, _MANTISSA] = written, slots
        weights[node, _EXPONENT] = exponent
        written += live
    return written


@loop_helper
def _goes_on(
    words: RandomWords, used: int, ways: WordArray, edges: HalfWordArray, edge: int, shift: int
) -> tuple[bool, int]:
    """Whether `shift` random bits are below those that the edge's share lost, from the top down."""
    run, amount, factor = edges[edge, ROWS] % MOST_LINES, edges[edge, AMOUNT], edges[edge, _SLOTS]
    while shift > 0:
        shift -= _CHUNK_BITS
        drawn, used = uniform_below(words, used, 1 << _CHUNK_BITS)
        lost = _bits(ways, run, amount, factor, shift, _CHUNK_BITS)
        if drawn != lost:
            return drawn < lost, used
    return False, used


def walk_slots(
    root: WordArray,
    edges: HalfWordArray,
    shifts: HalfWordArray,
    ways: WordArray,
    words: RandomWords,
    paths: HalfWordArray,
) -> tuple[int, int]:
    """Fill in `paths`. Gives how many were finished, and the words that went before the next.

    Some walks go side by side, so that they wait for memory together.
    """
    walks, used = np.empty((_SIDE_BY_SIDE, 4), np.int64), 0
    for made in range(0, len(paths), _SIDE_BY_SIDE):
        count, before = min(_SIDE_BY_SIDE, len(paths) - made), used
        for w in range(count):
            walks[w, _EDGE], walks[w, _BOUND], walks[w, _MOVES] = root[_ENTRY], root[_MANTISSA], 0
        unfinished = count
        while unfinished and used <= len(words):
            for w in range(count):
                at = np.uint64(max(walks[w, _EDGE], 0))
                walks[w, _FETCHED] = edges[at, _LOWEST] + edges[at + np.uint64(2), _LOWEST]
            for w in range(count):
                edge, slots, move = walks[w, _EDGE], walks[w, _BOUND], walks[w, _MOVES]
                if edge < 0:
                    continue
                slot, used = uniform_below(words, used, slots)
                while slot < edges[np.uint64(edge), _LOWEST]:
                    slots = edges[np.uint64(edge), _LOWEST]
                    edge += 1
                at, going = np.uint64(edge), True
                if slot == slots - 1:
                    going, used = _goes_on(words, used, ways, edges, edge, int(shifts[at]))
                if not going:
                    walks[w, _EDGE], walks[w, _BOUND] = root[_ENTRY], root[_MANTISSA]
                    walks[w, _MOVES] = 0
                    continue
                path, amount = np.uint64(made + w), edges[at, AMOUNT]
                paths[path, move, ROWS], paths[path, move, AMOUNT] = edges[at, ROWS], amount
                walks[w, _EDGE], walks[w, _BOUND] = edges[at, _CHILD], edges[at, _SLOTS]
                walks[w, _MOVES] = move + int(amount > 0)
                unfinished -= int(edges[at, _CHILD] < 0)
        if used > len(words):
            return made, before
    return len(paths), used


class WeightedPaths:
    """For the hypergeometric law. A random number below the total mass picks its way down."""

    def __init__(self, recursion: Recursion) -> None:
        self.layers, binomials = list(recursion.layers()), recursion.schedule.binomials
        masses = masses_below(self.layers, binomials, uniform=False)
        self.total, self.sums = int(masses[0][0]), []
        for layer, below in zip(self.layers, masses[1:], strict=True):
            weights = edges_of(layer, binomials, uniform=False).weights
            ends = np.cumsum(np.concatenate([[mpz(0)], weights * below[layer.children]]))
            self.sums.append((weights, ends))

    def draw(self, generator: np.random.Generator, size: int) -> HalfWordArray:
        source, paths = long_integers(generator), np.empty((size, len(self.layers), 2), np.int32)
        indices = np.fromiter((source.randrange(self.total) for _ in range(size)), object)
        at = np.zeros(size, np.int32)
        for move, (layer, (weights, ends)) in enumerate(zip(self.layers, self.sums, strict=True)):
            nodes = layer.nodes[at]
            targets = ends[nodes[:, FIRST]] + indices
            edges = np.searchsorted(ends, targets, "right") - 1
            indices, at = (targets - ends[edges]) // weights[edges], layer.children[edges]
            paths[:, move, ROWS] = nodes[:, PLACE] * MOST_LINES + nodes[:, RUN]
            paths[:, move, AMOUNT] = nodes[:, LEAST] + edges - nodes[:, FIRST]
        return paths
