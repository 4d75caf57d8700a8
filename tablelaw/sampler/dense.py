"""The dense sampler of section 5: a nearly uniform table of one block."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import chain, islice, repeat

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.sampler.bits import BitSource, SeededBits
from tablelaw.sampler.dense_batches import Batches
from tablelaw.sampler.rules import bin_moves, offset_width

_REMEMBERED = 4096  # tables of a block
_BEFORE_BATCHES, _BATCH = 32, 2048  # trials


class DenseSampler:
    """Draws from a block that has at least one free cell."""

    def __init__(self, block: Margins, parameters: Parameters) -> None:
        self.bins, self._parameters = Bins(block, parameters), parameters
        exponent = cache(self.bins.exponent)
        self._moves = cache(lambda corner: bin_moves(corner, self.bins.side, exponent))
        self._table = lru_cache(_REMEMBERED)(self._table_if_nonnegative)
        self._stream = lru_cache(1)(self._batched_trials)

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

    def _trials(self, bits: BitSource) -> Iterator[Table | None]:
        while True:
            yield self.trial(bits)

    def _batched_trials(self, bits: SeededBits) -> Iterator[Table | None]:
        """One by one at first, and then in batches if the block allows."""
        yield from islice(self._trials(bits), _BEFORE_BATCHES)
        if (batches := Batches.if_small(self.bins, self._parameters)) is None:
            yield from self._trials(bits)
            return
        for size in chain([_BATCH // 8], repeat(_BATCH)):
            values, counts = batches.trials(bits.generator, size)
            for table, count in zip(
                map(self._table, *values.T.tolist()), counts.tolist(), strict=True
            ):
                bits.bits_read += count
                yield table

    def draw(self, bits: BitSource) -> Table:
        trials = self._stream(bits) if isinstance(bits, SeededBits) else self._trials(bits)
        for _ in range(self._parameters.J_D):
            if (table := next(trials)) is not None:
                return table
        return self.bins.block.greedy_table()
