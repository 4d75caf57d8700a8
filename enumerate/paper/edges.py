"""The edges between listed states: by any rule, or the paper's (`Layout.neighbours`) all at once.

Two states differ by a unit exchange exactly when adding one unit to each gives the same vector
with a single positive cell, or (for two defects) taking one from each gives the same vector
with a single negative cell. So each state gets a few integer keys, and sorting finds the cliques.
"""

from collections.abc import Callable
from itertools import accumulate
from operator import mul
from typing import NamedTuple

import numpy as np

from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.paper.states import NONE, States
from tablelaw.exact.arrays import Indices
from tablelaw.exact.numbers import outcome_text
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track

NeighbourRule = Callable[[Layout, Views], list[Views]]


class GraphEdges(NamedTuple):
    """Edge k joins `heads[k]` < `tails[k]`. The first `exchanges` edges are unit exchanges."""

    heads: Indices
    tails: Indices
    exchanges: int


def papers_edges(states: States) -> GraphEdges:
    keys = StateKeys(states)
    exchanges, repairs = unit_exchanges(states, keys), distant_repairs(states, keys)
    heads, tails = map(np.concatenate, zip(exchanges, repairs, strict=True))
    return GraphEdges(heads, tails, len(exchanges[0]))


def edges_by_rule(states: States, rule: NeighbourRule) -> GraphEdges:
    """For a rule that gives feasible states. It must give each edge from both ends."""
    steps = 40 * len(states) * (len(states.layout.small_cells) + 1) ** 2
    require(f"asking {len(states):,} states for their neighbours", 0, PYTHON_STEP.seconds(steps))
    views, index = states.views, states.index
    asked = track(enumerate(views), "neighbours", len(views))
    moves = {(x, index[other]) for x, state in asked for other in rule(states.layout, state)}
    if one_way := [(x, y) for x, y in moves if (y, x) not in moves]:
        source, target = (outcome_text(views[end]) for end in min(one_way))
        raise InputError(
            f"on {states.layout.margins}, the variant's neighbours are one-way: {target} is a "
            f"neighbour of {source}, but not the other way round"
        )
    pairs = np.array(sorted((x, y) for x, y in moves if x < y), np.int64).reshape(-1, 2)
    doubled = np.hstack(states.offsets)
    is_exchange = abs(doubled[pairs[:, 0]] - doubled[pairs[:, 1]]).sum(axis=1) == 2
    heads, tails = pairs[np.argsort(~is_exchange, kind="stable")].T
    return GraphEdges(heads, tails, int(is_exchange.sum()))


class StateKeys:
    """Mixed-radix keys that tell apart all vectors within one unit of a base, times a cell."""

    def __init__(self, states: States) -> None:
        cells = len(states.layout.small_cells)
        least = states.bases.min(axis=0)
        spans = (states.bases.max(axis=0) - least + 2).tolist()
        *places, whole = accumulate([cells, *reversed(spans)], mul)
        self.dtype = np.int64 if whole < 2**63 else object
        self.place = np.array(places[::-1], self.dtype)
        self.nonzero = states.bases[: states.transversals] > least
        self.base = ((states.bases - least).astype(self.dtype) @ self.place)[states.base]


def unit_exchanges(states: States, keys: StateKeys) -> tuple[Indices, Indices]:
    count, cells = states.transversals, len(keys.place)
    common, s, t = keys.base[count:], states.negative[count:], states.positive[count:]
    defects = np.tile(np.arange(count, len(states)), 2)
    # Filling x_s or y_s of a defect leaves t positive; so does raising x_t or y_t of a transversal.
    raised = keys.base[:count, None] + np.arange(cells)
    owners = np.repeat(np.arange(count), cells)
    filled = common + t
    above = _cliques(
        [raised.ravel(), (raised - keys.place)[keys.nonzero], filled, filled + keys.place[s]],
        np.concatenate([owners, owners[keys.nonzero.ravel()], defects]),
    )
    emptied = common + s
    below = _cliques([emptied, emptied + keys.place[t]], defects)
    heads, tails = zip(*above, *below, strict=True)
    return np.concatenate(heads), np.concatenate(tails)


def _cliques(parts: list[Indices], owners: Indices) -> list[tuple[Indices, Indices]]:
    """All pairs of owners whose keys are equal."""
    # The owner goes in a key's low bits, so that a plain sort does the work of an argsort.
    keys, spare = np.concatenate(parts), int(owners.max(initial=0)).bit_length()
    if keys.dtype == object or int(keys.max(initial=0)) << spare >= 2**63:
        keys = np.unique(keys, return_inverse=True)[1]
    packed = keys << spare | owners
    packed.sort()
    owners = packed & ((1 << spare) - 1)
    packed >>= spare
    same = np.append(packed[1:] == packed[:-1], False)
    pairs, at, distance = [], np.flatnonzero(same), 1
    while True:
        pairs.append((owners[at], owners[at + distance]))
        at = at[same[at + distance]]
        distance += 1
        if not len(at):
            return pairs


def distant_repairs(states: States, keys: StateKeys) -> tuple[Indices, Indices]:
    """The repair edges that are not unit exchanges: the receiver is a third small cell."""
    layout, count = states.layout, states.transversals
    cells = len(layout.small_cells)
    receivers = np.full((cells, cells), NONE)
    for pairs in states.kinds.values():
        for s, t in pairs:
            receiver = layout.number.get(layout.receiver(s, t), NONE)
            receivers[s, t] = NONE if receiver in (s, t) else receiver
    receiver_of = receivers[states.negative[count:], states.positive[count:]]
    defects = np.flatnonzero(receiver_of != NONE)
    wanted = keys.base[count:][defects] + keys.place[receiver_of[defects]]
    found = np.minimum(np.searchsorted(keys.base[:count], wanted), count - 1)
    listed = keys.base[found] == wanted  # Lemma 2.1 says always; its check must be able to see not
    return found[listed], defects[listed] + count
