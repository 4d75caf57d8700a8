"""The compiled loop of `halves.py`."""

import numpy as np

from tablelaw.exact.arrays import Indices
from tablelaw.runtime.compiled import compiled

_ABOVE_ALL = 1 << 62
_COUNTERS = 7  # rows of the work array, above those of the columns' terms
_UNROLLED = 4  # keys of a bucket that are compared without a branch


@compiled
def _list_half(
    keys: Indices, tops: Indices, sums: Indices, need: int, limit: int, work: Indices, out: Indices
) -> tuple[int, int]:
    """Write the keys up to `limit` of two rows with these column sums, of which the first sums to
    `need`. Return how many there are, and the least."""
    n = len(sums)
    low, high, low_after, high_after = work[0], work[1], work[2], work[3]
    chosen, left, key, terms = work[4], work[5], work[6], work[_COUNTERS:]
    low_after[n - 1] = high_after[n - 1] = 0
    for j in range(n - 1, -1, -1):
        low[j], high[j] = max(0, sums[j] - tops[1, j]), min(sums[j], tops[0, j])
        if low[j] > high[j]:
            return 0, _ABOVE_ALL
        for x in range(low[j], high[j] + 1):
            # The last column is held backward, so that the inner loop reads both forward.
            terms[j, x if j < n - 1 else high[j] - x] = keys[0, j, x] + keys[1, j, sums[j] - x]
        if j:
            low_after[j - 1], high_after[j - 1] = low_after[j] + low[j], high_after[j] + high[j]

    count, least, j = 0, _ABOVE_ALL, 0
    left[0], key[0], chosen[0] = need, 0, -1
    while j >= 0:
        first = max(low[j], left[j] - high_after[j], chosen[j] + 1)
        last = min(high[j], left[j] - low_after[j])
        if first > last:
            j -= 1
        elif j < n - 2:
            chosen[j], chosen[j + 1] = first, -1
            left[j + 1], key[j + 1] = left[j] - first, key[j] + terms[j, first]
            j += 1
        else:
            these, those = terms[j, first:], terms[j + 1, high[j + 1] - left[j] + first :]
            before = key[j]
            for x in range(last - first + 1):
                found = before + these[x] + those[x]
                out[np.uint64(count)] = found
                count += found <= limit
                least = min(least, found)
            j -= 1
    return count, least


@compiled
def _count_pairs(
    ours: Indices, theirs: Indices, lowest: int, highest: int, starts: Indices, ordered: Indices
) -> tuple[int, int]:
    """How many sums of one key from each list are below `lowest`, and how many up to `highest`."""
    least = most = ours[0]
    for key in ours:
        least, most = min(least, key), max(most, key)
    shift = 0
    while (most - least) >> shift >= 2 * len(ours):
        shift += 1
    buckets = ((most - least) >> shift) + 1
    for bucket in range(buckets + 2):
        starts[bucket] = 0
    for key in ours:
        starts[np.uint64(((key - least) >> shift) + 2)] += 1
    for bucket in range(2, buckets + 2):
        starts[bucket] += starts[bucket - 1]
    for key in ours:
        at = np.uint64(((key - least) >> shift) + 1)
        ordered[np.uint64(starts[at])] = key
        starts[at] += 1
    for k in range(_UNROLLED):
        ordered[len(ours) + k] = _ABOVE_ALL

    below = up_to = 0
    for key in theirs:
        low, high = lowest - key, highest - key
        first = starts[np.uint64(min(max(low - least, 0) >> shift, buckets))]
        end = starts[np.uint64(min((max(high - least, 0) >> shift) + 1, buckets))]
        below, up_to = below + first, up_to + first
        for k in range(_UNROLLED):
            below += ordered[np.uint64(first + k)] < low
            up_to += ordered[np.uint64(first + k)] <= high
        for k in range(first + _UNROLLED, end):
            below += ordered[k] < low
            up_to += ordered[k] <= high
    return below, up_to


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
    work = np.empty((_COUNTERS + n, max(n, keys.shape[2]) + 1), np.int64)
    upper = np.empty(room + _UNROLLED, np.int64)
    lower, ordered = np.empty_like(upper), np.empty_like(upper)
    starts, sums = np.empty(2 * room + 2, np.int64), np.empty(n, np.int64)
    for split in range(len(out)):
        digits, sums[n - 1] = first + split, rows[0] + rows[1]
        for j in range(n - 1):
            digits, sums[j] = divmod(digits, cols[j] + 1)
            sums[n - 1] -= sums[j]
        if not 0 <= sums[n - 1] <= cols[n - 1]:
            continue
        above, least_above = _list_half(
            keys[:2], tops[:2], sums, rows[0], np.int64(_ABOVE_ALL), work, upper
        )
        if not above:
            continue
        limit = ties[1] - least_above
        for j in range(n):
            sums[j] = cols[j] - sums[j]
        below, least_below = _list_half(keys[2:], tops[2:], sums, rows[2], limit, work, lower)
        if not below:
            continue
        kept = 0
        for key in upper[:above]:
            upper[np.uint64(kept)] = key
            kept += key <= ties[1] - least_below
        ours, theirs = upper[:kept], lower[:below]
        if kept > below:
            ours, theirs = theirs, ours
        out[split, 0], out[split, 1] = _count_pairs(ours, theirs, ties[0], ties[1], starts, ordered)
