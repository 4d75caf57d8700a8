"""The dense sampler of section 5: a nearly uniform table of one block."""

from functools import cache, lru_cache

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.rules import bin_moves, offset_width

_REMEMBERED = 4096  # tables of a block


class DenseSampler:
    """Draws from a block that has at least one free cell."""

    def __init__(self, block: Margins, parameters: Parameters) -> None:
        self.bins, self._parameters = Bins(block, parameters), parameters
        exponent = cache(self.bins.exponent)
        self._moves = cache(lambda corner: bin_moves(corner, self.bins.side, exponent))
        self._table = lru_cache(_REMEMBERED)(self._table_if_nonnegative)

    def walk(self, corner: Bin, steps: int, bits: BitSource) -> Bin:
        moves_at = self._moves
        for code in bits.codes_below(2 * len(corner), self._parameters.q_bin, steps):
            target, zeros_needed = moves_at(corner)[code]
            if not (zeros_needed and bits.take(zeros_needed)):
                corner = target
        return corner

    def offset(self, width: int, bits: BitSource) -> int:
        kappa = offset_width(width, self._parameters.offset_bits)
        return width * bits.take(kappa) >> kappa

    def trial(self, bits: BitSource) -> Table | None:
        corner = self.walk((0,) * self.bins.dimension, self._parameters.H, bits)
        pairs = zip(self.bins.widths, corner, strict=True)
        return self._table(*[w * v + self.offset(w, bits) for w, v in pairs])

    def _table_if_nonnegative(self, *free_values: int) -> Table | None:
        table = self.bins.table(free_values)
        return table if min(map(min, table)) >= 0 else None

    def draw(self, bits: BitSource) -> Table:
        for _ in range(self._parameters.J_D):
            if (table := self.trial(bits)) is not None:
                return table
        return self.bins.block.greedy_table()
