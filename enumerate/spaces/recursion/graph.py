"""The recursions that a space offers, and what they cost."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import log

from tablelaw.enumerate.spaces.recursion.conjugate import conjugate_layers
from tablelaw.enumerate.spaces.recursion.estimate import GraphSize, graph_size
from tablelaw.enumerate.spaces.recursion.hashed import hashed_layers
from tablelaw.enumerate.spaces.recursion.layers import EDGE_BYTES, NODE_BYTES, WORK, Layer
from tablelaw.enumerate.spaces.recursion.schedule import MOST_TOTAL, Schedule, column_orders
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.costs import COMPILED_STEP, LIBRARY_CALL, Cost
from tablelaw.runtime.progress import track

_MOST_CELLS, MOST_LINES = 250_000, 2**15
_LAYER_CALLS = 10
_LINE_STEPS, _HASH_STEPS, _CACHE_MISS_STEPS = 15, 25, 100  # for one edge
_CACHE_BYTES, _SLOT_BYTES = 4 * 2**20, 12


@dataclass(frozen=True)
class Recursion:
    """A schedule for a space, or for its transpose, with its estimated size."""

    schedule: Schedule
    transposed: bool
    size: GraphSize

    @classmethod
    def of(cls, schedule: Schedule, transposed: bool) -> "Recursion":
        return cls(schedule, transposed, graph_size(schedule))

    @property
    def building(self) -> Cost:
        """Of making the layers, and keeping none."""
        size = self.size
        held = 50 if self.schedule.by_need else 50 + 3 * len(self.schedule.rows)
        return Cost(
            size.widest * (held + 2 * (NODE_BYTES + EDGE_BYTES * size.edges / size.nodes)),
            self._loop_seconds + LIBRARY_CALL.seconds(_LAYER_CALLS * size.layers),
        )

    @property
    def _loop_seconds(self) -> float:
        steps: float = _LINE_STEPS
        if not self.schedule.by_need:
            # A probe misses only in the share of the hash table that the cache cannot hold.
            m = len(self.schedule.rows)
            missed = max(0, 1 - _CACHE_BYTES / (self.size.widest * (_SLOT_BYTES + max(m, 8))))
            steps = _HASH_STEPS + m + _CACHE_MISS_STEPS * missed
        return COMPILED_STEP.seconds(self.size.edges * steps)

    @property
    def graph_bytes(self) -> float:
        return self.size.nodes * NODE_BYTES + self.size.edges * EDGE_BYTES

    def layers(self) -> Iterator[Layer]:
        make = conjugate_layers if self.schedule.by_need else hashed_layers
        return track(make(self.schedule, self._loop_seconds), WORK, self.size.layers)


def within_reach(space: Space) -> bool:
    return space.total < MOST_TOTAL and space.cells <= _MOST_CELLS and max(space.shape) < MOST_LINES


def _vectors(space: Space) -> float:
    """The logarithm of a crude count of the sorted needs."""
    return sum(log(1 + row / k) for k, row in enumerate(sorted(space.rows, reverse=True), 1))


def recursions(space: Space) -> Iterator[Recursion]:
    """The ways through a space with positive margins, the likeliest to be small first."""
    if not within_reach(space):
        return
    ways = [(False, space), (True, space.transposed())]
    ways.sort(key=lambda way: _vectors(way[1]))
    if ways[0][1] == ways[1][1]:
        ways.pop()
    orders = [column_orders(turned) for _, turned in ways]
    for k in range(max(map(len, orders))):
        for (transposed, turned), own in zip(ways, orders, strict=True):
            if k < len(own):
                yield Recursion.of(Schedule(turned, own[k]), transposed)
