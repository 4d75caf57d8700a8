"""The bounded sampler of section 6: within 2^(−k) of uniform, in a fixed number of bits."""

from collections.abc import Callable
from functools import cache, cached_property, lru_cache, partial

from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.algorithm import PAPER, Algorithm
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.rules import lowering, shift, shift_matrix

_MOST_TRIES = 10**6
_REMEMBERED = 2**16  # answers of the acceptance rule


class _Place:
    """A state, linked to its neighbours once the walk has been there."""

    def __init__(self, state: Views, sampler: "BoundedSampler") -> None:
        self.state, self.block, self._sampler = state, sampler.layout.block(state), sampler
        self.complete = sampler.completer(self.block)

    @cached_property
    def moves(self) -> list[tuple["_Place", Table | None]]:
        """Each neighbour with its shift, or with None if any completion would accept it."""
        sampler, moves = self._sampler, []
        for state in sampler.algorithm.neighbours(sampler.layout, self.state):
            other = sampler.place(state)
            change = shift(self.block, other.block)
            certain = not lowering(change) and "accepts" not in sampler.algorithm.changed
            moves.append((other, None if certain else shift_matrix(change, self.block.shape)))
        return moves


class BoundedSampler:
    """Finds each state's neighbours when it first gets there. No state has over `max_degree`."""

    def __init__(
        self, layout: Layout, parameters: Parameters, max_degree: int, algorithm: Algorithm = PAPER
    ) -> None:
        self.layout, self.parameters, self.algorithm = layout, parameters, algorithm
        self._max_degree = max_degree
        self._dense = cache(lambda block: DenseSampler(block, parameters))
        self._chance = lru_cache(_REMEMBERED)(algorithm.chance)
        self.place: Callable[[Views], _Place] = cache(lambda state: _Place(state, self))

    def completer(self, block: Margins) -> Callable[[BitSource], Table]:
        """What draws a table of this block."""
        if "complete" in self.algorithm.changed and block.free_cells:
            return partial(self._by_the_variant, block)
        return self._dense_draw(block)

    def _dense_draw(self, block: Margins) -> Callable[[BitSource], Table]:
        if block.free_cells:
            return self._dense(block).draw
        only = block.greedy_table()
        return lambda _: only

    def _by_the_variant(self, block: Margins, bits: BitSource) -> Table:
        for _ in range(_MOST_TRIES):
            table = self.algorithm.try_completion(
                block, bits.rng, lambda m: self._dense_draw(m)(bits)
            )
            if table is not None:
                return table
        raise OverBudget(
            f"{self.algorithm.name}.complete gave None {_MOST_TRIES:,} times on {block}"
        )

    def walk(self, state: Views, steps: int, bits: BitSource) -> Views:
        place = self.place(state)
        degree = len(place.moves)
        for code in bits.codes_below(self._max_degree, self.parameters.q_s, steps):
            if code < degree:
                other, change = place.moves[code]
                if change is None or bits.coin(self._chance(place.complete(bits), change)):
                    place, degree = other, len(other.moves)
        return place.state

    def trial(self, bits: BitSource) -> Table | None:
        state = self.walk(self.layout.start, self.parameters.T, bits)
        return self.layout.unpad(state, self.place(state).complete(bits))

    def draw(self, bits: BitSource) -> Table:
        if not self.layout.margins.is_trivial:
            for _ in range(self.parameters.J_o):
                if (table := self.trial(bits)) is not None:
                    return table
        return self.layout.margins.greedy_table()
