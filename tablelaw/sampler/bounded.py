"""The bounded sampler of section 6: within 2^(−k) of uniform, in a fixed number of bits."""

from collections.abc import Callable
from functools import cache, cached_property

from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.rules import Shift, accepts, lowering, shift


class _Place:
    """A state, linked to its neighbours once the walk has been there."""

    def __init__(self, state: Views, layout: Layout, place_of: Callable[[Views], "_Place"]) -> None:
        self.state, self.block = state, layout.block(state)
        self._layout, self._place_of = layout, place_of

    @cached_property
    def moves(self) -> list[tuple["_Place", Shift]]:
        others = map(self._place_of, self._layout.neighbours(self.state))
        return [(other, lowering(shift(self.block, other.block))) for other in others]


class BoundedSampler:
    """Finds each state's neighbours when it first gets there. No state has over `max_degree`."""

    def __init__(self, layout: Layout, parameters: Parameters, max_degree: int) -> None:
        self.layout, self.parameters, self._max_degree = layout, parameters, max_degree
        self._dense = cache(lambda block: DenseSampler(block, parameters))
        self._place: Callable[[Views], _Place] = cache(lambda x: _Place(x, layout, self._place))

    def complete(self, block: Margins, bits: BitSource) -> Table:
        return self._dense(block).draw(bits) if block.free_cells else block.greedy_table()

    def walk(self, state: Views, steps: int, bits: BitSource) -> Views:
        place = self._place(state)
        degree = len(place.moves)
        for code in bits.codes_below(self._max_degree, self.parameters.q_s, steps):
            if code < degree:
                other, change = place.moves[code]
                # A shift that lowers no entry is accepted whatever the completion would be.
                if not change or accepts(self.complete(place.block, bits), change):
                    place, degree = other, len(other.moves)
        return place.state

    def trial(self, bits: BitSource) -> Table | None:
        state = self.walk(self.layout.start, self.parameters.T, bits)
        return self.layout.unpad(state, self.complete(self._place(state).block, bits))

    def draw(self, bits: BitSource) -> Table:
        if not self.layout.margins.is_trivial:
            for _ in range(self.parameters.J_o):
                if (table := self.trial(bits)) is not None:
                    return table
        return self.layout.margins.greedy_table()
