"""The bin chain of one block, analysed without walking it: its weight, gap and ideal trial."""

from dataclasses import replace
from functools import cached_property
from itertools import product
from math import prod

from flint import arb
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.paper.layers import Layers
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.enclosure import Ball, Enclosure, Value, ball, precise, two_to
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing_bounds import FirstSuccessBounds, Mixing
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import bin_kernel, offset_distance

_MOST_LISTED_ON_A_PATH = 256
_MOST_FOR_A_SHARP_GAP = 1100
_NEVER_LISTED = 10**9


class Unlisted(OverBudget):
    """The bins of a block with several free cells are too many to list."""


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
    def listing(self) -> tuple[list[Bin], Integers, Kernel]:
        if self.size > _NEVER_LISTED:
            raise Unlisted(
                f"a block with {self.bins.dimension} free cells has {roughly(self.size)} bins, too "
                "many to list, so Propositions 5.2 and 5.5 would have to be assumed"
            )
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
        if self.layers:
            return self.layers.total_weight()
        return mpq(self.weights.sum(), mpz(1) << self.listing[1].max())

    @cached_property
    def tables(self) -> int:
        return count_tables(self.bins.block)

    @cached_property
    def ideal_success(self) -> Value:
        """The chance that an ideal trial succeeds, provided that every table's bin has W = 1."""
        share = mpq(self.tables, prod(self.bins.widths))
        if isinstance(self.total_weight, Enclosure):
            return self.total_weight.reciprocal().scaled(share)
        return share / self.total_weight

    @cached_property
    def mixing(self) -> Mixing:
        """From bin 0."""
        with precise():
            start = two_to(-self.bins.exponent((0,) * self.bins.dimension))
            start /= Enclosure.around(self.total_weight).high
            return Mixing(self.q_bin, self._gap(), 2 * self.bins.dimension, start)

    @property
    def mixing_from_lightest(self) -> Mixing:
        """From any bin. The penalty is convex, so the lightest is at a vertex of the cube."""
        vertices = list(product((0, self.bins.side - 1), repeat=self.bins.dimension))
        with precise():
            lightest = two_to(-self.bins.exponents(vertices).max())
            return replace(
                self.mixing, start_mass=lightest / Enclosure.around(self.total_weight).high
            )

    def _gap(self) -> Ball:
        if self.layers and self.size > _MOST_LISTED_ON_A_PATH:
            # Lemma 5.4 gives κ²/2. Its proof gives κ²/(2·the chance of moving), here 2·2^(−q_bin).
            return Enclosure.around(self.layers.least_cut_ratio()).low ** 2 / 4
        from tablelaw.markov.spectral import certified_gap, tree_gap

        gap = (certified_gap if self.size <= _MOST_FOR_A_SHARP_GAP else tree_gap)(self.network)
        return gap.low * two_to(self.q_bin)

    @precise()
    def offset_error(self, spare_bits: int) -> Ball:
        kappas = ((width, offset_width(width, spare_bits)) for width in self.bins.widths)
        return sum((ball(offset_distance(w, k)) * two_to(-k) for w, k in kappas), arb(0))

    @precise()
    def success_ball(self) -> Ball:
        ends = Enclosure.around(self.ideal_success)
        return ends.low.union(ends.high)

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
