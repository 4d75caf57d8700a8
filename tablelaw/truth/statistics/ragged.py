"""Many short lists, laid end to end in one array."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices

Number = TypeVar("Number", bound=np.generic)

BLOCK = 1 << 15  # entries that are worked on at once, so that they stay in the cache


def offsets(lengths: Indices) -> Indices:
    """Where each list starts, and then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def ranges(firsts: Indices, lengths: Indices) -> Indices:
    """first, first + 1, … for each first and length, end to end."""
    starts = offsets(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])


def owners(lengths: Indices) -> Indices:
    """For each entry, the number of its list."""
    return np.repeat(np.arange(len(lengths)), lengths)


def changes(values: NDArray[np.generic]) -> NDArray[np.bool_]:
    """Whether each entry begins a run of equal ones."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return begins


def blocks(starts: Indices, size: int = BLOCK) -> Iterator[tuple[int, int]]:
    """Runs of whole lists, of about `size` entries each, as a first list and one past the last."""
    cuts = np.searchsorted(starts, np.arange(size, starts[-1], size)).tolist()
    return pairwise(sorted({0, *cuts, len(starts) - 1}))


def codes(columns: Sequence[Indices]) -> Indices:
    """One integer for each position, which orders the positions as the columns do, in turn."""
    code, span = np.zeros(len(columns[0]), np.int64), 1
    for column in columns:
        least = int(column.min())
        width = int(column.max()) - least + 1
        if span * width >= 2**63:
            distinct, code = np.unique(code, return_inverse=True)
            span = len(distinct)
        if width > 1:
            code, span = code * width + (column - least), span * width
    return code


def running_sums(values: NDArray[Number], begins: NDArray[np.bool_]) -> NDArray[Number]:
    """Each list's cumulative sums, by pairs, so that each is 2 log₂ n additions deep at most."""
    sums = values.copy()
    if len(values) > 1:
        pairs, joined = values[1::2].copy(), ~begins[1::2]
        np.add(pairs, values[:-1:2], out=pairs, where=joined)
        sums[1::2] = running_sums(pairs, begins[1::2] | begins[:-1:2])
        np.add(sums[2::2], sums[1:-1:2], out=sums[2::2], where=~begins[2::2])
    return sums


def numbered(codes: Indices) -> tuple[Indices, Indices]:
    """The rank of each code among the distinct ones, and one position of each."""
    span = int(codes.max()) + 1
    if span <= 8 * len(codes):
        position = np.full(span, -1)
        position[codes] = np.arange(len(codes))
        present = np.flatnonzero(position >= 0)
        firsts = position[present]
        position[present] = np.arange(len(present))
        return position[codes], firsts
    order = np.argsort(codes)
    begins, ranks = changes(codes[order]), np.empty_like(order)
    ranks[order] = np.cumsum(begins) - 1
    return ranks, order[begins]


def renumbered(places: NDArray[np.int32 | np.int64]) -> tuple[Indices, Indices]:
    """The rank of each place in an array among the distinct ones, and those in order."""
    used = np.zeros(int(places.max()) + 1, bool)
    used[places] = True
    distinct, ranks = np.flatnonzero(used), np.empty(len(used), np.int64)
    ranks[distinct] = np.arange(len(distinct))
    return ranks.take(places), distinct
