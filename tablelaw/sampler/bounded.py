"""The bounded sampler of section 6: within 2^(−k) of uniform, in a fixed number of bits."""

from functools import cache

from tablelaw.enumerate.layout import Layout
from tablelaw.enumerate.margins import Margins, Table
from tablelaw.enumerate.parameters import Parameters
from tablelaw.exact.bits import BitSource
from tablelaw.exact.law import Views
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.rules import Shift, accepts, shift


class BoundedSampler:
    """Finds each state's neighbours when it first gets there. No state has over `max_degree`."""

    def __init__(self, layout: Layout, parameters: Parameters, max_degree: int) -> None:
        self.layout, self.parameters, self._max_degree = layout, parameters, max_degree
        self._dense = cache(lambda block: DenseSampler(block, parameters))
        self._moves = cache(self._find_moves)

    def _find_moves(self, state: Views) -> tuple[Margins, list[tuple[Views, Shift]]]:
        block, neighbours = self.layout.block(state), self.layout.neighbours(state)
        return block, [(other, shift(block, self.layout.block(other))) for other in neighbours]

    def complete(self, block: Margins, bits: BitSource) -> Table:
        return self._dense(block).draw(bits) if block.free_cells else block.greedy_table()

    def walk(self, state: Views, steps: int, bits: BitSource) -> Views:
        block, moves = self._moves(state)
        for code in bits.codes_below(self._max_degree, self.parameters.q_s, steps):
            if code < len(moves):
                other, change = moves[code]
                # A shift that lowers no entry is accepted whatever the completion would be.
                lowers = change and min(change.values()) < 0
                if not lowers or accepts(self.complete(block, bits), change):
                    state, (block, moves) = other, self._moves(other)
        return state

    def trial(self, bits: BitSource) -> Table | None:
        state = self.walk(self.layout.start, self.parameters.T, bits)
        return self.layout.unpad(state, self.complete(self._moves(state)[0], bits))

    def draw(self, bits: BitSource) -> Table:
        if not self.layout.margins.is_trivial:
            for _ in range(self.parameters.J_o):
                if (table := self.trial(bits)) is not None:
                    return table
        return self.layout.margins.greedy_table()
