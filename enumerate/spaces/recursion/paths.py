"""Sums over the paths of the graph: the count, and the mass below each node and on each edge."""

from collections.abc import Iterator
from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np
from gmpy2 import mpz
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.methods import Method
from tablelaw.enumerate.spaces.recursion.graph import Recursion, recursions
from tablelaw.enumerate.spaces.recursion.layers import (
    EDGES_PER_CALL,
    FIRST,
    LEAST,
    NEED,
    RUN,
    Layer,
)
from tablelaw.enumerate.spaces.space import Space
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.exact.arrays import Indices, Integers, sum_by
from tablelaw.runtime.costs import COMPILED_STEP, LIBRARY_CALL, PYTHON_STEP, Cost
from tablelaw.runtime.progress import track
from tablelaw.runtime.short_loops import loop_for, loop_helper

_LIMB_BITS = 32
_LIMB_MASK = 2**_LIMB_BITS - 1
_LAYER_CALLS, _EDGE_STEPS = 15, 3  # of a sum over one layer, in arrays of objects


@loop_helper
def ways_to_choose(binomials: WordArray, run: int, amount: int) -> int:
    """The partial tables that an edge stands for."""
    return binomials[run, amount] if run > 1 else 1


def counts_by_recursion(space: Space) -> Iterator[Method[int]]:
    for recursion in recursions(space):
        (memory, seconds), size = recursion.building, recursion.size
        limbs = size.bits / _LIMB_BITS / 2 + 2  # halfway through
        cost = Cost(memory + 8 * limbs * size.widest, seconds + _adding_seconds(recursion))
        yield Method(cost, partial(count_paths, recursion))


def _adding_seconds(recursion: Recursion) -> float:
    return COMPILED_STEP.seconds(recursion.size.edges * (5 + recursion.size.bits / _LIMB_BITS / 2))


def count_paths(recursion: Recursion) -> int:
    """Forwards, so that only two layers are held at a time."""
    counts, limbs, binomials = np.ones((1, 1), np.uint32), 1, recursion.schedule.binomials
    add_along = loop_for(_add_along, _adding_seconds(recursion))
    for layer in recursion.layers():
        following, longest, at = np.zeros((layer.following, limbs + 2), np.uint32), 1, 0
        while at < len(counts):
            at, used = add_along(
                layer.nodes, layer.children, at, binomials, counts, limbs, following
            )
            longest = max(longest, used)
        counts, limbs = following, longest
    return int.from_bytes(counts.astype("<u4").tobytes(), "little")


def _add_along(
    nodes: HalfWordArray,
    children: HalfWordArray,
    start: int,
    binomials: WordArray,
    counts: NDArray[np.uint32],
    limbs: int,
    following: NDArray[np.uint32],
) -> tuple[int, int]:
    """Add each count to its children's. Gives the node to go on from, and the most limbs used."""
    used, length = limbs, np.uint64(limbs)
    for node in range(np.uint64(start), np.uint64(len(counts))):
        first = nodes[node, FIRST]
        if first - nodes[start, FIRST] > EDGES_PER_CALL:
            return int(np.int64(node)), used
        for edge in range(first, nodes[np.int64(node) + 1, FIRST]):
            weight = ways_to_choose(binomials, nodes[node, RUN], nodes[node, LEAST] + edge - first)
            child, carry = np.uint64(children[edge]), np.int64(0)
            for k in range(length):
                carry += np.int64(counts[node, k]) * weight + np.int64(following[child, k])
                following[child, k] = carry & _LIMB_MASK
                carry >>= _LIMB_BITS
            top = limbs
            while carry:
                carry += np.int64(following[child, top])
                following[child, top] = carry & _LIMB_MASK
                carry >>= _LIMB_BITS
                top += 1
            used = max(used, top)
    return len(counts), used


class Edges(NamedTuple):
    """A layer's edges. A path's weights multiply to the mass of the tables that it stands for."""

    parents: Indices
    amounts: Indices
    weights: Integers


def edges_of(layer: Layer, binomials: WordArray, uniform: bool) -> Edges:
    """A hypergeometric mass is the product of the rows' multinomial coefficients."""
    nodes = layer.nodes.astype(np.int64)
    parents = np.repeat(np.arange(len(nodes) - 1), np.diff(nodes[:, FIRST]))
    amounts = np.arange(len(parents)) + (nodes[:, LEAST] - nodes[:, FIRST])[parents]
    runs = nodes[parents, RUN]
    weights = binomials[runs, amounts * (runs > 1)].astype(object)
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


def masses_below(layers: list[Layer], binomials: WordArray, uniform: bool) -> list[Integers]:
    """For each layer and the end, the total weight of the paths from each node."""
    masses: list[Integers] = [np.full(1, mpz(1), object)]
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
