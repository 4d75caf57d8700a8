"""The compiled loop of `halves.py`.

A half is two rows with given column sums, so it is fixed by its first row. Indices are unsigned in
the inner loops, where numba would otherwise test each one for being negative.
"""

import numpy as np
from numpy import uint64

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.compiled import compiled

_NONE = (1 << 63) - 1  # the key of no half
_STEEPEST = 1 << 58  # of a tilt times a count
_UNROLLED = 3  # keys of a bucket that are compared without a branch

# Rows of a half's `work`, with an entry for each column. Its terms follow, a row for each column.
_LOW, _HIGH, _LOW_AFTER, _HIGH_AFTER, _CHOSEN, _LEFT, _KEY, _TERMS = range(8)


@compiled
def _prepare(keys: Indices, tops: Indices, sums: Indices, need: int, work: Indices) -> int:
    """Return a lower bound on the half's key, and write terms ≥ 0 that add up to the rest.

    The first row's sum is fixed at `need`, so its terms may be tilted. They are made level where
    it takes its share of each column.
    """
    n, total, slope = len(sums), 1, 0.0
    for j in range(n):
        total += sums[j]
    for j in range(n):
        low, high = max(0, sums[j] - tops[1, j]), min(sums[j], tops[0, j])
        if low > high:
            return _NONE
        work[_LOW, j], work[_HIGH, j] = low, high
        for x in range(low, high + 1):
            work[_TERMS + j, x] = keys[0, j, x] + keys[1, j, sums[j] - x]
        if low < high:
            x = min(max(need * sums[j] // total, low), high - 1)
            slope += (work[_TERMS + j, x + 1] - work[_TERMS + j, x]) * (sums[j] / total)
    tilt = int(max(-_STEEPEST / total, min(slope, _STEEPEST / total)))
    bound = tilt * need
    for j in range(n):
        least = _NONE
        for x in range(work[_LOW, j], work[_HIGH, j] + 1):
            least = min(least, work[_TERMS + j, x] - tilt * x)
        for x in range(work[_LOW, j], work[_HIGH, j] + 1):
            work[_TERMS + j, x] -= tilt * x + least
        bound += least
    return bound


@compiled
def _list_half(work: Indices, n: int, need: int, limit: int, out: Indices) -> int:
    """Write the half's sums of terms that are at most `limit`, and return how many there are."""
    low_after = high_after = 0
    for j in range(n - 1, -1, -1):
        while work[_TERMS + j, work[_LOW, j]] > limit:
            work[_LOW, j] += 1
        while work[_TERMS + j, work[_HIGH, j]] > limit:
            work[_HIGH, j] -= 1
        work[_LOW_AFTER, j], work[_HIGH_AFTER, j] = low_after, high_after
        low_after, high_after = low_after + work[_LOW, j], high_after + work[_HIGH, j]

    count, j = uint64(0), 0
    work[_LEFT, 0], work[_KEY, 0], work[_CHOSEN, 0] = need, 0, -1
    while j >= 0:
        left, key = work[_LEFT, j], work[_KEY, j]
        first = max(work[_LOW, j], left - work[_HIGH_AFTER, j], work[_CHOSEN, j] + 1)
        last = min(work[_HIGH, j], left - work[_LOW_AFTER, j])
        if first > last or key > limit:
            j -= 1
        elif j < n - 2:
            work[_CHOSEN, j], work[_CHOSEN, j + 1] = first, -1
            work[_LEFT, j + 1], work[_KEY, j + 1] = left - first, key + work[_TERMS + j, first]
            j += 1
        else:
            this, that = uint64(_TERMS + j), uint64(_TERMS + j + 1)
            for x in range(first, last + 1):
                found = key + work[this, uint64(x)] + work[that, uint64(left - x)]
                out[count] = found
                count += uint64(found <= limit)
            j -= 1
    return int(np.int64(count))


@compiled
def _count_pairs(
    ours: Indices, theirs: Indices, lowest: int, highest: int, starts: Indices, ordered: Indices
) -> tuple[int, int]:
    """How many sums of one key from each list are below `lowest`, and how many up to `highest`.

    All keys are from 0 to `highest`. Ours go into about as many buckets, by a counting sort.
    """
    size, shift, blur = len(ours), 0, highest - lowest
    while highest >> shift >= 3 * size:
        shift += 1
    buckets = (highest >> shift) + 1
    for bucket in range(buckets + 2):
        starts[bucket] = 0
    for k in range(size):
        starts[uint64((ours[k] >> shift) + 2)] += 1
    before = 0
    for bucket in range(buckets + 2):
        before += starts[bucket]
        starts[bucket] = before
    for k in range(size):
        at = uint64((ours[k] >> shift) + 1)
        ordered[uint64(starts[at])] = ours[k]
        starts[at] += 1
    for k in range(_UNROLLED + 1):
        ordered[size + k] = _NONE

    below = close = 0
    for k in range(len(theirs)):
        high = highest - theirs[k]
        low = high - blur
        first = starts[uint64(max(low, 0) >> shift)]
        end = starts[uint64((high >> shift) + 1)]
        less = up_to = 0
        for step in range(_UNROLLED):
            key = ordered[uint64(first + step)]
            less, up_to = less + (key < low), up_to + (key <= high)
        at = uint64(first + _UNROLLED)
        while at < uint64(end):
            less, up_to = less + (ordered[at] < low), up_to + (ordered[at] <= high)
            at += uint64(1)
        below, close = below + first + less, close + up_to - less
    return below, below + close


def count_splits(
    keys: Indices,
    tops: Indices,
    rows: Indices,
    cols: Indices,
    ties: Indices,
    first: int,
    room: int,
    out: Indices,
) -> None:
    """For splits from the `first`, the tables below `ties[0]` and those up to `ties[1]`.

    A split's number has the upper rows' sums in all columns but the last as its digits.
    """
    n = len(cols)
    upper_work = np.empty((_TERMS + n, max(n, keys.shape[2])), np.int64)
    lower_work, sums, rest = np.empty_like(upper_work), np.empty_like(cols), np.empty_like(cols)
    upper = np.empty(room + _UNROLLED + 1, np.int64)
    lower, ordered = np.empty_like(upper), np.empty_like(upper)
    starts = np.empty(3 * room + 2, np.int32)
    for split in range(len(out)):
        digits, sums[n - 1] = first + split, rows[0] + rows[1]
        for j in range(n - 1):
            digits, sums[j] = divmod(digits, cols[j] + 1)
            sums[n - 1] -= sums[j]
        if not 0 <= sums[n - 1] <= cols[n - 1]:
            continue
        for j in range(n):
            rest[j] = cols[j] - sums[j]
        least_above = _prepare(keys[:2], tops[:2], sums, rows[0], upper_work)
        least_below = _prepare(keys[2:], tops[2:], rest, rows[2], lower_work)
        if max(least_above, least_below) == _NONE or least_above + least_below > ties[1]:
            continue
        limit = ties[1] - least_above - least_below
        ours = upper[: _list_half(upper_work, n, rows[0], limit, upper)]
        theirs = lower[: _list_half(lower_work, n, rows[2], limit, lower)]
        if len(ours) > len(theirs):
            ours, theirs = theirs, ours
        if len(ours):
            lowest = limit - (ties[1] - ties[0])
            out[split, 0], out[split, 1] = _count_pairs(
                ours, theirs, lowest, limit, starts, ordered
            )
