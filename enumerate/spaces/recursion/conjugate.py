"""Layers for plain 0-1 matrices, with no search.

Describe the needs by their conjugate: c_v rows need v or more. The turn of the rows that need v
lowers c_v, and changes no other coordinate. So nodes that differ only in c_v, a *line*, share one
interval of children. If a layer is sorted with c_v last, its lines are contiguous; and dealing the
children into buckets by their new c_v leaves the next layer sorted with c_(v+1) last.
"""

from collections.abc import Iterator

import numpy as np

from tablelaw.enumerate.spaces.recursion.layers import (
    FIRST,
    HALF_WORD,
    LEAST,
    NEED,
    PLACE,
    RUN,
    Layer,
    new_children,
)
from tablelaw.enumerate.spaces.recursion.schedule import Schedule
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.runtime.short_loops import loop_for, loop_helper

# A node is a line of words. The first holds two running sums, and the rest the packed coordinates.
_LACK_BITS = 31  # what the column lacks; above it, the sum of c_v and all later coordinates
_WORD, _SHIFT, _MASK = range(3)  # where a coordinate is
_STOP, _LOW, _HIGH = range(3)  # of a line: its end among the nodes, and its children's c_v


def conjugate_layers(schedule: Schedule, seconds: float) -> Iterator[Layer]:
    """`seconds` estimates the whole work."""
    m = len(schedule.rows)
    fields, keys = _packed(m - np.searchsorted(schedule.rows, np.arange(1, schedule.rows[-1] + 2)))
    find_lines, deal = loop_for(_find_lines, seconds / 2), loop_for(_deal_children, seconds / 2)
    for turn in schedule.turns:
        t, v = turn.step, turn.need
        if v == 1:
            keys[:, 0] = schedule.totals[t] << _LACK_BITS | schedule.cols[t]
        nodes, lines = np.empty((len(keys) + 1, 5), np.int32), np.empty((len(keys), 3), np.int32)
        buckets = np.zeros(m + 2, np.int64)
        edges = find_lines(keys, fields, v, schedule.room[t + 1], nodes, lines, buckets)
        children, following = new_children(edges), np.empty((buckets[-1], keys.shape[1]), np.int64)
        deal(keys, fields, v, lines, buckets, children, following)
        keys = following
        yield Layer(nodes, children, len(keys))


def _packed(conjugate: WordArray) -> tuple[WordArray, WordArray]:
    """Where each c_v is, from v = 1, and the first layer."""
    fields, key, shift = [], [0, 0], 0
    for value in conjugate.tolist():
        if shift + value.bit_length() > 63:
            key, shift = [*key, 0], 0
        fields.append((len(key) - 1, shift, (1 << value.bit_length()) - 1))
        key[-1] |= value << shift
        shift += value.bit_length()
    return np.array(fields), np.array([key])


@loop_helper
def _coordinate(keys: WordArray, node: int, word: int, shift: int, mask: int) -> int:
    return int(keys[np.uint64(node), np.uint64(word)] >> shift & mask)


def _find_lines(
    keys: WordArray,
    fields: WordArray,
    v: int,
    room: WordArray,
    nodes: HalfWordArray,
    lines: HalfWordArray,
    buckets: WordArray,
) -> int:
    """Fill in `nodes`, `lines` and where the `buckets` start, and give the number of edges."""
    word, shift, mask = fields[v - 1, _WORD], fields[v - 1, _SHIFT], fields[v - 1, _MASK]
    m, start, line, edges = len(room) - 1, 0, 0, 0
    while start < len(keys):
        stop = start + 1
        while stop < len(keys):
            unlike = 0
            for k in range(1, keys.shape[1]):
                others = ~(mask << shift) if k == word else -1
                unlike |= (keys[np.uint64(stop), k] ^ keys[np.uint64(start), k]) & others
            if unlike:
                break
            stop += 1
        own = _coordinate(keys, start, word, shift, mask)
        above = _coordinate(keys, start, fields[v, _WORD], fields[v, _SHIFT], fields[v, _MASK])
        # A child c lacks c − `full`, which only the rows above can take. That leaves its c
        # neediest rows with `excess` + (v − 1) c, and the later columns must have room for it.
        full = own - (keys[start, 0] & HALF_WORD)
        excess = (keys[start, 0] >> _LACK_BITS) - own + full
        low = max(above, full)
        high = min(_coordinate(keys, stop - 1, word, shift, mask), above + full)
        while high >= low and excess + (v - 1) * high > room[m - high]:
            high -= 1
        while low <= high and excess + (v - 1) * low > room[m - low]:
            low += 1
        for c in range(low, high + 1):
            buckets[np.uint64(c + 1)] += 1
        for node in range(start, stop):
            own, at = _coordinate(keys, node, word, shift, mask), np.uint64(node)
            nodes[at, PLACE], nodes[at, RUN], nodes[at, NEED] = m - own, own - above, v
            nodes[at, LEAST], nodes[at, FIRST] = max(0, own - high), edges & HALF_WORD
            edges += max(0, min(own, high) - low + 1)
        lines[line, _STOP], lines[line, _LOW], lines[line, _HIGH] = stop, low, high
        start, line = stop, line + 1
    nodes[-1, FIRST] = edges & HALF_WORD
    for c in range(m + 1):
        buckets[c + 1] += buckets[c]
    return edges


def _deal_children(
    keys: WordArray,
    fields: WordArray,
    v: int,
    lines: HalfWordArray,
    buckets: WordArray,
    children: HalfWordArray,
    following: WordArray,
) -> None:
    word, shift, mask = fields[v - 1, _WORD], fields[v - 1, _SHIFT], fields[v - 1, _MASK]
    start = line = edge = 0
    while start < len(keys):
        stop, low, high = lines[line, _STOP], lines[line, _LOW], lines[line, _HIGH]
        for node in range(start, stop):
            for c in range(min(_coordinate(keys, node, word, shift, mask), high), low - 1, -1):
                children[np.uint64(edge)] = buckets[np.uint64(c)]
                edge += 1
        own, first = _coordinate(keys, start, word, shift, mask), np.uint64(start)
        for c in range(low, high + 1):
            child = np.uint64(buckets[np.uint64(c)])
            buckets[np.uint64(c)] += 1
            following[child, 0] = keys[first, 0] - (own << _LACK_BITS) - (own - c)
            for k in range(1, keys.shape[1]):
                following[child, k] = keys[first, k] + ((c - own) << shift if k == word else 0)
        start, line = stop, line + 1
