"""Many trials of the dense sampler at once, in NumPy, by looking its steps up in a table."""

from typing import NamedTuple

import numpy as np

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.exact.arrays import Indices
from tablelaw.sampler.rules import listed_bin_moves, offset_width

_MOST_ENTRIES = 2**15  # of a table
_MOST_BINS = 2**12


class Steps(NamedTuple):
    """For each bin and each string of `width` bits: the bin reached, and the bits really read."""

    width: int
    targets: Indices
    bits: Indices

    def then(self, later: "Steps") -> "Steps":
        """`later` reads the low bits of the string."""
        bins = len(self.targets)
        bits = self.bits[:, :, None] + later.bits[self.targets]
        targets = later.targets[self.targets]
        return Steps(self.width + later.width, targets.reshape(bins, -1), bits.reshape(bins, -1))


class Batches:
    """The same law, and the same count of bits, as trials made one by one."""

    def __init__(self, bins: Bins, parameters: Parameters, step: Steps) -> None:
        self.bins, self._step = bins, step
        self._corners = np.array(bins.corners(bins.side))
        self._kappas = [offset_width(width, parameters.offset_bits) for width in bins.widths]
        self._stride, length = step, 1
        while len(self._corners) << self._stride.width + step.width <= _MOST_ENTRIES:
            self._stride, length = self._stride.then(step), length + 1
        self._strides, self._rest = divmod(parameters.H, length)

    @classmethod
    def if_small(cls, bins: Bins, parameters: Parameters) -> "Batches | None":
        """None unless the bins are few, and an offset's arithmetic fits in a word."""
        count, widest = bins.side**bins.dimension, max(bins.widths)
        offset_bits = offset_width(widest, parameters.offset_bits) + bins.side.bit_length()
        if count > _MOST_BINS or offset_bits + widest.bit_length() > 62:
            return None
        moves = listed_bin_moves(bins, bins.side).moves
        q, spare = parameters.q_bin, max(zeros for row in moves for _, zeros in row)
        if q + spare > 20 or count << q + spare > 8 * _MOST_ENTRIES:
            return None
        # A string is a proposal's code, and then enough bits for any test of acceptance.
        targets = np.arange(count)[:, None, None] + np.zeros((1 << q, 1 << spare), np.int64)
        bits = np.full(targets.shape, q)
        for source, row in enumerate(moves):
            for code, (target, zeros) in enumerate(row):
                targets[source, code, : 1 << spare - zeros] = target
                bits[source, code] += zeros
        return cls(
            bins, parameters, Steps(q + spare, targets.reshape(count, -1), bits.reshape(count, -1))
        )

    def trials(self, generator: np.random.Generator, size: int) -> tuple[Indices, Indices]:
        """Each trial's values of the free cells, and the bits that it read."""
        places, bits = np.zeros(size, np.int64), np.full(size, sum(self._kappas))
        for steps, repeats in ((self._stride, self._strides), (self._step, self._rest)):
            for _ in range(repeats):
                entries = places << steps.width | generator.integers(1 << steps.width, size=size)
                places = steps.targets.take(entries)
                bits += steps.bits.take(entries)
        widths, kappas = np.array(self.bins.widths), np.array(self._kappas)
        offsets = widths * generator.integers(1 << kappas, size=(size, len(kappas))) >> kappas
        return widths * self._corners[places] + offsets, bits
