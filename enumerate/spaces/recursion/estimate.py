"""How large a recursion will be, from the number of states between a few of its columns.

Those states are sorted needs with a known total, of which no top part is more than the later
columns can supply, or less than the earlier ones could leave. Floats count them, on a coarse grid.
"""

from math import lgamma, log
from typing import NamedTuple

import numpy as np

from tablelaw.enumerate.spaces.recursion.schedule import Schedule
from tablelaw.exact.arrays import Floats, Indices
from tablelaw.runtime.costs import NEVER

_STEPS_SAMPLED = 7
_FINEST_GRID = 40  # needs that are told apart
_MOST_ENTRIES = 10**8


class GraphSize(NamedTuple):
    layers: int
    nodes: float
    edges: float
    widest: float  # the nodes of one layer
    bits: float  # of the count, at most


def graph_size(schedule: Schedule) -> GraphSize:
    n, m = schedule.bounds.shape
    steps = np.unique(np.linspace(1, n - 1, _STEPS_SAMPLED).round().astype(np.int64))
    # A pivot is the least needy of its twins, which leaves the others fewer ways to be.
    twins = np.bincount(schedule.leaders[0, schedule.pivots[schedule.pivots >= 0]]).max(initial=0)
    sampled = np.clip(_states(schedule, steps) / max(1, twins / 4), 1, NEVER)
    states = np.exp(np.interp(np.arange(n + 1), [0, *steps, n], np.log([1, *sampled, 1])))
    turns = np.bincount([turn.step for turn in schedule.turns], minlength=n)

    # Within a column, a node also has what the column lacks; and the rows that have had their
    # turn range as they do after it, the others as before.
    entries = np.minimum(schedule.bounds, schedule.need_ranges[1][:-1])
    filled = np.minimum(schedule.cols, np.maximum(entries.sum(axis=1) - schedule.cols, 0))
    before, after = states[:-1], states[1:]
    width = np.sqrt(before * after) * (1 + filled / 2) + (before + after) / 4
    each = entries.sum(axis=1) / np.maximum(np.count_nonzero(entries, axis=1), 1)
    degree = 1 + np.minimum(each, 2 * filled / m) * np.maximum(m / turns, 1) / 3
    nats = sum(lgamma(c + m) - lgamma(c + 1) - lgamma(m) for c in schedule.cols.tolist())
    nodes = turns * width
    return GraphSize(
        len(schedule.turns), nodes.sum(), (nodes * degree).sum(), width.max(), nats / log(2)
    )


def _states(schedule: Schedule, steps: Indices) -> Floats:
    least, most = (side[steps] for side in schedule.need_ranges)
    most = np.maximum(most, least)
    m, unit = len(schedule.rows), int((most - least).max()) // _FINEST_GRID + 1
    # Each step's needs are measured from the least that their group can have.
    floor = np.take_along_axis(least, schedule.leaders[steps], axis=1)
    unit = max(unit, int((most - floor).max()) // (4 * _FINEST_GRID) + 1)
    floors = np.cumsum(floor[:, ::-1], axis=1)[:, ::-1]
    given = schedule.sorted_in_groups(np.tile(schedule.rows, (len(schedule.totals), 1)))[steps]
    taken = (schedule.room[0] - schedule.room[steps])[:, :m]
    lowest = np.cumsum(given[:, ::-1], axis=1)[:, ::-1] - taken
    lowest[:, 0] = schedule.totals[steps]
    highest = np.minimum(schedule.room[steps, :m], schedule.totals[steps, None])
    lowest, highest = ((side - floors + unit // 2) // unit for side in (lowest, highest))
    low, high = ((side - floor + unit // 2) // unit for side in (least, most))

    values, sums = np.arange(high.max() + 1), np.arange(max(highest.max(), 0) + 1)
    if len(steps) * len(values) * len(sums) * m > _MOST_ENTRIES:
        return np.full(len(steps), NEVER)
    allowed = (low[..., None] <= values) & (values <= high[..., None])
    possible = (lowest[..., None] <= sums) & (sums <= highest[..., None])
    alone = np.diff(schedule.leaders[steps], append=-1) != 0  # from the position after it
    # ways[step, v, s]: the positions so far total s, and the latest needs v or more.
    ways = np.zeros((len(steps), len(values), len(values) + len(sums)))
    ways[:, :, len(values)] = 1
    shifted = len(values) + sums - values[:, None]
    for p in range(m - 1, -1, -1):
        ways[alone[:, p]] = ways[alone[:, p], :1]
        exactly = ways[:, values[:, None], shifted] * allowed[:, p, :, None] * possible[:, p, None]
        ways[:, :, len(values) :] = np.minimum(exactly[:, ::-1].cumsum(axis=1)[:, ::-1], NEVER)
    finer = np.log(np.minimum(most - least + 1, unit)).sum(axis=1) - log(unit)
    counted: Floats = np.maximum(ways[:, 0].sum(axis=1), 1) * np.exp(np.minimum(finer, log(NEVER)))
    return counted
