"""Layers for any schedule, with a hash table to merge the children that are equal.

Needs are short integers, padded with zeros to whole words, so that a node is copied, hashed and
compared a word at a time. Unsigned indices spare the compiled code a test for negative ones.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.recursion.layers import (
    EDGES_PER_CALL,
    FIRST,
    HALF_WORD,
    LEAST,
    NEED,
    PLACE,
    RUN,
    WORK,
    Layer,
    new_children,
)
from tablelaw.enumerate.spaces.recursion.schedule import ANY_NEED, Schedule
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.runtime.budget import require
from tablelaw.runtime.short_loops import loop_for, loop_helper

Needs = NDArray[np.int8 | np.int32]
Packed = NDArray[np.uint64]

_EMPTY, _UNFILED = -1, -2
_MIXER, _HALF = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)


def hashed_layers(schedule: Schedule, seconds: float) -> Iterator[Layer]:
    """`seconds` estimates the whole work."""
    m = len(schedule.rows)
    found = _Found(1, m, np.dtype(np.int8 if schedule.rows.max() < 128 else np.int32))
    found.needs[0, :m], found.size = schedule.rows, 1
    open_nodes, link = loop_for(_open_nodes, seconds / 2), loop_for(_link, seconds / 2)
    bounds = np.minimum(schedule.bounds, schedule.rows.max()).astype(found.needs.dtype)
    for turn in schedule.turns:
        t, parents = turn.step, found
        needs, nodes = parents.needs[: parents.size], np.empty((parents.size + 1, 5), np.int32)
        limits = (
            int(schedule.totals[t + 1]),
            bounds[t],
            schedule.future[t + 1],
            schedule.room[t + 1],
        )
        children = new_children(open_nodes(needs, turn.start, turn.stop, turn.need, *limits, nodes))
        leaders: tuple[WordArray, WordArray]
        leaders = (schedule.leaders[t], schedule.leaders[t + turn.ends_column])
        found, at = _Found(min(len(children), 2 * parents.size), m, needs.dtype), 0
        while at < parents.size:
            if found.size == len(found.needs):
                found.grow()
            with np.errstate(over="ignore"):  # hashes wrap round
                at, found.size = link(
                    parents.words,
                    nodes,
                    at,
                    *leaders,
                    children,
                    found.needs,
                    found.words,
                    found.slots,
                    found.size,
                )
        yield Layer(nodes, children, found.size)


class _Found:
    """A layer's nodes so far, and a hash table of their numbers."""

    def __init__(self, capacity: int, m: int, kind: np.dtype[np.int8 | np.int32]) -> None:
        self.size = 0
        self.words: Packed = np.empty((capacity + 1, -(-m * kind.itemsize // 8)), np.uint64)
        self.words[0] = 0
        self.needs: Needs = self.words.view(kind)
        self.slots = np.full(3 * len(self.words), _EMPTY, np.int32)

    def grow(self) -> None:
        require(WORK, 4 * (self.words.nbytes + self.slots.nbytes))
        self.words = np.concatenate([self.words, np.empty_like(self.words)])
        self.needs = self.words.view(self.needs.dtype)
        self.slots = np.full(3 * len(self.words), _EMPTY, np.int32)
        self.slots[0] = _UNFILED


def _open_nodes(
    needs: Needs,
    start: int,
    stop: int,
    wanted: int,
    left: int,
    bounds: Needs,
    future: WordArray,
    room: WordArray,
    nodes: HalfWordArray,
) -> int:
    """Fill in `nodes`, and give the number of edges. `left` is the total after this column.

    The rows take at least what the later rows, and later columns, cannot; and they leave the later
    rows enough for the later columns to finish them.
    """
    edges, bound = 0, np.int64(bounds[start])
    for node in range(len(needs)):
        place, end, need = start, stop, np.int64(wanted)
        if wanted == ANY_NEED:
            need = np.int64(needs[node, start])
        else:
            end = start
            for p in range(np.uint64(start), np.uint64(stop)):
                place += int(needs[node, p] < need)
                end += int(needs[node, p] <= need)
        earlier = later = capacity = np.int64(0)
        for k in range(len(bounds)):
            own = needs[node, k] if k >= end else 0
            earlier += needs[node, k] - own
            later += own
            capacity += min(own, bounds[k])
        lack, run = earlier + later - left, end - place
        least = int(max(np.int64(0), lack - capacity, run * (need - future[start])))
        most = int(min(lack, run * min(need, bound), room[end] + lack - later))
        nodes[node, PLACE], nodes[node, RUN], nodes[node, NEED] = place, run, need
        nodes[node, LEAST], nodes[node, FIRST] = least & HALF_WORD, edges & HALF_WORD
        edges += max(0, most - least + 1)
    nodes[-1, FIRST] = edges & HALF_WORD
    return edges


@loop_helper
def _slot(words: Packed, node: np.uint64, slots: HalfWordArray) -> np.uint64:
    """Where this node is in the hash table, or would be."""
    code = np.uint64(0)
    for k in range(words.shape[1]):
        code = (code ^ (code >> _HALF) ^ words[node, k]) * _MIXER
    code = (code ^ (code >> _HALF)) * _MIXER
    slot = (code >> _HALF) * np.uint64(len(slots)) >> _HALF
    while slots[slot] != _EMPTY:
        other, unlike = np.uint64(slots[slot]), np.uint64(0)
        for k in range(words.shape[1]):
            unlike |= words[node, k] ^ words[other, k]
        if not unlike:
            break
        slot = np.uint64(np.int64(slot) + 1 if np.int64(slot) + 1 < len(slots) else 0)
    return slot


@loop_helper
def _sink(needs: Needs, node: np.uint64, place: int, leader: int, need: int) -> None:
    """Give the row at `place` a need, and move it down past any in its group that need more."""
    while place > leader and needs[node, np.uint64(place - 1)] > need:
        needs[node, np.uint64(place)] = needs[node, np.uint64(place - 1)]
        place -= 1
    needs[node, np.uint64(place)] = need


def _link(
    parents: Packed,
    nodes: HalfWordArray,
    start: int,
    leaders: WordArray,
    next_leaders: WordArray,
    children: HalfWordArray,
    needs: Needs,
    words: Packed,
    slots: HalfWordArray,
    size: int,
) -> tuple[int, int]:
    """Find the children of the nodes from `start`, for a while or until `words` is full.

    Gives the node to go on from, and how many different children there are so far.
    """
    if slots[0] == _UNFILED:
        slots[0] = _EMPTY
        for child in range(size):
            slots[_slot(words, np.uint64(child), slots)] = child
    regroup = False
    for p in range(len(leaders)):
        regroup |= next_leaders[p] < leaders[p]
    for node in range(start, len(nodes) - 1):
        first, place, run = nodes[node, FIRST], nodes[node, PLACE], nodes[node, RUN]
        if first - nodes[start, FIRST] > EDGES_PER_CALL:
            return node, size
        for edge in range(first, nodes[node + 1, FIRST]):
            if size == len(words):
                return node, size
            new = np.uint64(size)
            for k in range(words.shape[1]):
                words[new, k] = parents[np.uint64(node), k]
            amount = nodes[node, LEAST] + edge - first
            lowered = nodes[node, NEED] - (amount if run == 1 else 1)
            for p in range(place, place + min(run, amount)):
                _sink(needs, new, p, leaders[p], lowered)
            if regroup:
                for p in range(len(leaders)):
                    _sink(needs, new, p, next_leaders[p], needs[new, p])
            slot = _slot(words, new, slots)
            if slots[slot] == _EMPTY:
                slots[slot] = size
                size += 1
            children[edge] = slots[slot]
    return len(nodes) - 1, size
