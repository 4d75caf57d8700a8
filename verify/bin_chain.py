"""The bin chain of one block, analysed without walking it: its weight, gap and ideal trial."""

from collections import Counter
from dataclasses import replace
from functools import cached_property
from math import prod

import numpy as np
from flint import arb
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.paper.layers import Layers
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.paper.unlisted import UnlistedBins
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.enclosure import (
    Ball,
    Enclosure,
    Value,
    ball,
    precise,
    scaled,
    surely_below,
    two_to,
)
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing_bounds import FirstSuccessBounds, Mixing
from tablelaw.markov.network import Network
from tablelaw.markov.spectral import certified_gap, tree_gap
from tablelaw.runtime.budget import fits, require, roughly
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import bin_kernel, listed_tables, offset_distance

_MOST_LISTED_ON_A_PATH = 256
_MOST_FOR_A_SHARP_GAP = 1100
_ALWAYS_LISTED = 300_000  # bins
_FINE_SCALE = 100  # from this B on, counts bound Z_B closely
_MOST_TABLES_LOCATED = 300_000


def listing_cost(bins: int, free_cells: int) -> Cost:
    """Of listing one block's bin chain and bounding its gap."""
    moves = 2 * free_cells * bins
    return Cost(400 * moves, PYTHON_STEP.seconds(50 * (moves + (300 if free_cells else 0))))


def bin_chains(blocks: list[Margins], parameters: Parameters) -> "list[BinChain]":
    """One for each block that has a free cell."""
    return [BinChain(block, parameters) for block in blocks if block.free_cells]


class BinChain:
    """Depends on B, A, allowance and q_bin, but not on the schedule."""

    def __init__(self, block: Margins, parameters: Parameters) -> None:
        self.bins, self.q_bin = Bins(block, parameters), parameters.q_bin
        self.size = self.bins.side**self.bins.dimension

    @cached_property
    def layers(self) -> Layers | None:
        return Layers(self.bins) if self.bins.dimension == 1 else None

    @cached_property
    def unlisted(self) -> UnlistedBins | None:
        """What stands in for a list of the bins, with two or more free cells."""
        if self.layers or self.size <= _ALWAYS_LISTED:
            return None
        if self.bins.B < _FINE_SCALE and fits(*listing_cost(self.size, self.bins.dimension)):
            return None
        return UnlistedBins(self.bins)

    @cached_property
    def listing(self) -> tuple[list[Bin], Integers, Kernel]:
        require(
            f"the chain on {roughly(self.size)} bins", *listing_cost(self.size, self.bins.dimension)
        )
        return bin_kernel(self.bins, self.q_bin, self.bins.side)

    @cached_property
    def weights(self) -> Integers:
        """W, times a power of two."""
        exponents = self.listing[1]
        require("writing out the bins' weights", memory=self.size * int(exponents.max()))
        heaviest = mpz(1) << exponents.max()
        return integers(heaviest >> exponent for exponent in exponents)

    @cached_property
    def network(self) -> Network:
        return Network.of_chain(self.listing[2], self.weights)

    @cached_property
    def total_weight(self) -> Value:
        """Z_B."""
        if summed := self.layers or self.unlisted:
            return summed.total_weight()
        return mpq(self.weights.sum(), mpz(1) << self.listing[1].max())

    @cached_property
    def tables(self) -> int:
        return count_tables(self.bins.block)

    @cached_property
    def ideal_success(self) -> Value:
        """The chance that an ideal trial succeeds."""
        share = scaled(self._weight_of_tables(), mpq(1, prod(self.bins.widths)))
        if not isinstance(share, Enclosure) and not isinstance(self.total_weight, Enclosure):
            return mpq(share) / self.total_weight
        top, bottom = Enclosure.around(share), Enclosure.around(self.total_weight)
        with precise():
            return Enclosure.between(top.low / bottom.high, (top.high / bottom.low).min(1))

    def _weight_of_tables(self) -> Value:
        """Σ over the block's tables of the W of their bins."""
        bins = self.bins
        if bins.tables_weigh_one():
            return self.tables
        if self.tables > _MOST_TABLES_LOCATED:
            lightest = two_to(-bins.greatest_exponent(bins.least_entries_under_a_table))
            return Enclosure.between(lightest, 1).scaled(self.tables)
        corners = Counter(bins.locate(table)[0] for table in listed_tables(bins.block, self.tables))
        exponents = bins.exponents(list(corners))
        return sum(mpq(n, 1 << E) for n, E in zip(corners.values(), exponents, strict=True))

    @cached_property
    def mixing(self) -> Mixing:
        """From bin 0."""
        with precise():
            start = two_to(-self.bins.exponent((0,) * self.bins.dimension))
            start /= Enclosure.around(self.total_weight).high
            return Mixing(self.q_bin, self._gap(), 2 * self.bins.dimension, start)

    @property
    def mixing_from_lightest(self) -> Mixing:
        """From any bin. The lightest is where some cell is least, at a vertex of the cube."""
        bins = self.bins
        least = bins.origin + (bins.side - 1) * np.minimum(bins.slopes, 0).sum(axis=0)
        with precise():
            lightest = two_to(-bins.greatest_exponent(least))
            return replace(
                self.mixing, start_mass=lightest / Enclosure.around(self.total_weight).high
            )

    def _gap(self) -> Ball:
        if self.layers and self.size > _MOST_LISTED_ON_A_PATH:
            # Lemma 5.4 gives κ²/2. Its proof gives κ²/(2·the chance of moving), here 2·2^(−q_bin).
            return Enclosure.around(self.layers.least_cut_ratio()).low ** 2 / 4
        if self.unlisted:
            return ball(self.unlisted.least_gap).lower()
        gap = (certified_gap if self.size <= _MOST_FOR_A_SHARP_GAP else tree_gap)(self.network)
        return gap.low * two_to(self.q_bin)

    @precise()
    def offset_error(self, spare_bits: int) -> Ball:
        kappas = ((width, offset_width(width, spare_bits)) for width in self.bins.widths)
        return sum((ball(offset_distance(w, k)) * two_to(-k) for w, k in kappas), arb(0))

    @precise()
    def success_ball(self) -> Ball:
        ends = Enclosure.around(self.ideal_success)
        success = ends.low.union(ends.high)
        if not surely_below(0, success):
            raise OverBudget(
                f"the {roughly(self.size)} bins of {self.bins.block} are over budget to list, and "
                "too coarse to bound by counts; raise B, or --max-memory and --max-seconds"
            )
        return success

    @precise()
    def bounds(self, parameters: Parameters) -> FirstSuccessBounds:
        """On the dense law, for the schedule H, J_D and offset_bits."""
        if not self.bins.tables_weigh_one():
            raise OverBudget(
                "the exact dense law is over budget, and it cannot be enclosed with so small an "
                "allowance; set allowance ≥ e, or raise --max-memory and --max-seconds"
            )
        error = self.mixing.distance(parameters.H) + self.offset_error(parameters.offset_bits)
        return FirstSuccessBounds(self.tables, self.success_ball(), parameters.J_D, error)
