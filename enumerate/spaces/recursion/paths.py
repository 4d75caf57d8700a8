"""Sums over the paths of the graph: the count, and the mass below each node and on each edge."""

from collections.abc import Iterable, Iterator
from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np
from gmpy2 import mpz

from tablelaw.enumerate.spaces.recursion.graph import Recursion, recursions
from tablelaw.enumerate.spaces.recursion.layers import (
    EDGES_PER_CALL,
    FIRST,
    LEAST,
    NEED,
    RUN,
    Layer,
)
from tablelaw.enumerate.spaces.recursion.schedule import WAY_BITS, WAY_MASK
from tablelaw.enumerate.spaces.space import Space
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.exact.arrays import Indices, Integers, sum_by
from tablelaw.runtime.costs import COMPILED_STEP, LIBRARY_CALL, PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import loop_for

_LAYER_CALLS, _EDGE_STEPS = 15, 3  # of a sum over one layer, in arrays of objects


def counts_by_recursion(space: Space) -> Iterator[Method[int]]:
    for recursion in recursions(space):
        (memory, seconds), size = recursion.building, recursion.size
        limbs = size.bits / WAY_BITS / 2 + 2  # halfway through
        cost = Cost(memory + 8 * limbs * size.widest, seconds + adding_seconds(recursion))
        yield Method(cost, partial(count_paths, recursion))


def adding_seconds(recursion: Recursion) -> float:
    schedule, size = recursion.schedule, recursion.size
    # A turn's rows are about a third of all, if they go by need.
    run = min(len(schedule.rows) // 3, 3 * int(schedule.cols.max())) if schedule.by_need else 1
    limbs = (1 + run // WAY_BITS) * size.bits / WAY_BITS / 2
    return COMPILED_STEP.seconds(size.edges * (5 + limbs))


def count_paths(recursion: Recursion) -> int:
    """Forwards, so that only two layers are held at a time."""
    return int(_carried(recursion, recursion.layers(), forwards=True)[0])


def paths_from(recursion: Recursion, layers: list[Layer]) -> Integers:
    """For the last few `layers`, the tables that follow each node of the first."""
    return _carried(recursion, reversed(layers), forwards=False)


def _carried(recursion: Recursion, layers: Iterable[Layer], forwards: bool) -> Integers:
    counts, limbs, ways = np.ones((1, 1), np.int32), 1, recursion.schedule.ways
    add_along = loop_for(_add_along, adding_seconds(recursion))
    for nodes, children, following in layers:
        spare = int(ways[nodes[:-1, RUN].max(initial=0), :, 0].max()) + 1
        sums = np.zeros((following if forwards else len(nodes) - 1, limbs + spare), np.int32)
        longest, at = 1, 0
        while at < len(nodes) - 1:
            at, used = add_along(nodes, children, at, forwards, ways, counts, limbs, sums)
            longest = max(longest, used)
        counts, limbs = sums, longest
    scales = np.fromiter((mpz(1) << WAY_BITS * k for k in range(limbs)), object)
    return np.asarray(counts[:, :limbs].astype(object) @ scales, object)


def _add_along(
    nodes: HalfWordArray,
    children: HalfWordArray,
    start: int,
    forwards: bool,
    ways: WordArray,
    counts: HalfWordArray,
    limbs: int,
    sums: HalfWordArray,
) -> tuple[int, int]:
    """Add the counts along the edges. Gives the node to go on from, and the most limbs used."""
    used = 1
    for node in range(start, len(nodes) - 1):
        at, first, run = np.uint64(node), nodes[node, FIRST], np.uint64(nodes[node, RUN])
        if first - nodes[start, FIRST] > EDGES_PER_CALL:
            return node, used
        for edge in range(first, nodes[node + 1, FIRST]):
            chosen = np.uint64(nodes[at, LEAST] + edge - first if run > 1 else 0)
            child, length = np.uint64(children[np.uint64(edge)]), limbs
            source, target = (at, child) if forwards else (child, at)
            while length > 1 and not counts[source, np.uint64(length - 1)]:
                length -= 1
            for shift in range(ways[run, chosen, 0]):
                weight, carry = ways[run, chosen, np.uint64(shift + 1)], np.int64(0)
                for k in range(length):
                    place = np.uint64(shift + k)
                    carry += counts[source, np.uint64(k)] * weight + sums[target, place]
                    sums[target, place] = carry & WAY_MASK
                    carry >>= WAY_BITS
                top = shift + length
                while carry:
                    carry += sums[target, np.uint64(top)]
                    sums[target, np.uint64(top)] = carry & WAY_MASK
                    carry >>= WAY_BITS
                    top += 1
                used = max(used, top)
    return len(nodes) - 1, used


class Edges(NamedTuple):
    """A layer's edges. A path's weights multiply to the mass of the tables that it stands for."""

    parents: Indices
    amounts: Indices
    weights: Integers


def edges_of(layer: Layer, binomials: Integers, uniform: bool) -> Edges:
    """A hypergeometric mass is the product of the rows' multinomial coefficients."""
    nodes = layer.nodes.astype(np.int64)
    parents = np.repeat(np.arange(len(nodes) - 1), np.diff(nodes[:, FIRST]))
    amounts = np.arange(len(parents)) + (nodes[:, LEAST] - nodes[:, FIRST])[parents]
    runs = nodes[parents, RUN]
    weights = binomials[runs, amounts * (runs > 1)]
    if not uniform and len(parents):
        span = int(amounts.max()) + 1
        codes = (nodes[parents, NEED] * span + amounts) * 2 + (runs > 1)
        distinct, which = np.unique(codes, return_inverse=True)
        factors = (
            _units(code // 2 // span, code // 2 % span, code % 2) for code in distinct.tolist()
        )
        weights *= np.fromiter(factors, object)[which]
    return Edges(parents, amounts, weights)


def _units(need: int, amount: int, one_each: bool) -> int:
    """The ways to say which of the rows' units are given."""
    return mpz(need) ** amount if one_each else mpz(comb(need, amount))


def masses_below(
    layers: list[Layer], binomials: Integers, uniform: bool, last: Integers | None = None
) -> list[Integers]:
    """For each layer and the end, the total weight of the paths from each node.

    `last` gives those after the last layer, if that is not the end of the graph.
    """
    masses: list[Integers] = [np.full(1, mpz(1), object) if last is None else last]
    for layer in track(layers[::-1], "weighing partial tables", len(layers)):
        parents, _, weights = edges_of(layer, binomials, uniform)
        masses.append(sum_by(parents, weights * masses[-1][layer.children], len(layer.nodes) - 1))
    return masses[::-1]


def weighing_cost(recursion: Recursion, uniform: bool) -> Cost:
    """Of building the graph, keeping it, and finding `masses_below`."""
    (memory, seconds), size = recursion.building, recursion.size
    m, total = len(recursion.schedule.rows), int(recursion.schedule.totals[0])
    bits = size.bits if uniform else size.bits + total * m.bit_length()
    steps = size.edges * (_EDGE_STEPS + bits / 1024) * (1 if uniform else 2)
    return Cost(
        memory + recursion.graph_bytes + size.nodes * (80 + bits / 16),
        seconds + PYTHON_STEP.seconds(steps) + LIBRARY_CALL.seconds(_LAYER_CALLS * size.layers),
    )
