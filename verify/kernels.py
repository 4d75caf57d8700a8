"""The small chain: the ideal kernel P from counts, and the implemented kernel Q from dense laws."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, reduce
from math import lcm

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.arrays import Integers, integers, sum_by
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational, cancel_twos
from tablelaw.laws.law import Law
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.network import Network
from tablelaw.markov.spectral import certified_gap
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.errors import Inapplicable, NoCase
from tablelaw.runtime.progress import track
from tablelaw.sampler.algorithm import PAPER, Algorithm
from tablelaw.sampler.rules import Shift, lowering, shift, shift_matrix
from tablelaw.verify.dense_law import listed_tables


class SmallChain:
    """Move k goes from `sources[k]` to `targets[k]`: every edge forward, then every edge back.

    Moves between the same two blocks behave alike. Each such pair is one of the `passages`.
    """

    def __init__(self, graph: ExchangeGraph, algorithm: Algorithm = PAPER) -> None:
        self.graph, self.algorithm = graph, algorithm
        self.sources = np.concatenate([graph.heads, graph.tails])
        self.targets = np.concatenate([graph.tails, graph.heads])
        count = len(graph.blocks)
        keys = graph.block_of[self.sources] * count + graph.block_of[self.targets]
        distinct, self.passage_of = np.unique(keys, return_inverse=True)
        self.passages = [divmod(key, count) for key in distinct.tolist()]
        self.shifts = [shift(graph.blocks[x], graph.blocks[y]) for x, y in self.passages]
        self.ideal_kernel = cache(self._ideal_kernel)

    def _per_move(self, value: Callable[[int, Shift], Rational]) -> tuple[Integers, int]:
        """Each move's `value` of its source's block and its shift, over a common denominator."""
        pairs = track(zip(self.passages, self.shifts, strict=True), "moves", len(self.shifts))
        values = [value(source, change) for (source, _), change in pairs]
        common = lcm(*{int(each.denominator) for each in values})
        return integers(each * common for each in values)[self.passage_of], common

    def _accepting_margins(self, source: int, change: Shift) -> Margins:
        """The paper's rule, by a count: a completion needs −D in each cell, which is taken off."""
        block = self.graph.blocks[source]
        for cell, amount in lowering(change).items():
            block = lowered_margins(block, cell, -amount)
        return block

    def _accepted_mass(self, laws: Sequence[Law]) -> Callable[[int, Shift], Rational]:
        """For a block and a shift: Σ over its completions of numerator × chance of accepting."""

        @cache
        def total(block: int, change: Table) -> Rational:
            pairs = zip(laws[block].outcomes, laws[block].numerators, strict=True)
            return sum(mass * self.algorithm.chance(table, change) for table, mass in pairs)

        def accepted(block: int, change: Shift) -> Rational:
            deciding = change if "accepts" in self.algorithm.changed else lowering(change)
            return total(block, shift_matrix(deciding, self.graph.blocks[block].shape))

        return accepted

    @cached_property
    def _accepting(self) -> tuple[Integers, int]:
        graph = self.graph
        if "accepts" not in self.algorithm.changed:
            sources = (source for source, _ in self.passages)
            distinct = set(map(self._accepting_margins, sources, self.shifts))
            require("counting accepted moves", seconds=graph.counting_seconds(len(distinct)))
            return self._per_move(lambda x, change: graph.count(self._accepting_margins(x, change)))
        calls = sum(graph.fiber_sizes[source] for source, _ in self.passages)
        work = f"asking the acceptance rule {roughly(calls)} times"
        require(work, 500 * graph.fiber_sizes.sum(), PYTHON_STEP.seconds(100 * calls))
        fibers = map(listed_tables, graph.blocks)
        return self._per_move(self._accepted_mass([Law(f, [1] * len(f), len(f)) for f in fibers]))

    @property
    def accepting(self) -> Integers:
        """For each move, how many completions of its source accept it, times `scale`."""
        return self._accepting[0]

    @property
    def scale(self) -> int:
        """1, unless a variant accepts with chances between 0 and 1."""
        return self._accepting[1]

    def _ideal_kernel(self, q_s: int) -> Kernel:
        """P."""
        common = lcm(*map(int, self.graph.fiber_sizes))
        require("writing out the kernel", len(self.sources) * (common.bit_length() + q_s) // 4)
        numerators = self.accepting * (common // self.graph.weights)[self.sources]
        return self._kernel(numerators, common * self.scale, q_s)

    def implemented_kernel(self, q_s: int, dense_laws: Sequence[Law]) -> Kernel:
        """Q of (6.7), given μ for each of the graph's blocks."""
        common, accepted = common_denominator(dense_laws), self._accepted_mass(dense_laws)
        factors = [common // law.denominator for law in dense_laws]
        numerators, scale = self._per_move(lambda x, change: accepted(x, change) * factors[x])
        return self._kernel(numerators, common * scale, q_s)

    def _kernel(self, numerators: Integers, common: int, q_s: int) -> Kernel:
        reduced, denominator = cancel_twos(numerators, mpz(common) << q_s)
        size = len(self.graph.states)
        return Kernel(size, self.sources, self.targets, integers(reduced), denominator)

    @cached_property
    def network(self) -> Network:
        """Of P with certain proposals, so its gap is 2^q_s times P's."""
        if not self.is_reversible:
            raise Inapplicable("P is not reversible for π, so it has no such gap")
        graph, forward = self.graph, np.split(self.accepting, 2)[0]
        core = np.arange(graph.states.transversals)
        return Network(graph.weights * self.scale, graph.heads, graph.tails, forward, core)

    @property
    def is_reversible(self) -> bool:
        forward, back = np.split(self.accepting, 2)
        return np.array_equal(forward, back)

    @cached_property
    def is_connected(self) -> bool:
        """Whether moves that can be accepted both ways join all the states."""
        graph, both_ways = self.graph, np.minimum(*np.split(self.accepting, 2))
        return not Network(graph.weights, graph.heads, graph.tails, both_ways).components().any()

    @property
    def settles_on_pi(self) -> bool:
        """Whether P is reversible and connected. For the paper's rules, the gap finds that out."""
        return not self.algorithm.changed or (self.is_reversible and self.is_connected)

    @cached_property
    def gap(self) -> Enclosure:
        """2^q_s times the spectral gap of P."""
        if len(self.graph.states) == 1:
            raise NoCase("one state, so no spectral gap")
        return certified_gap(self.network)

    @cached_property
    def busiest(self) -> mpq:
        """2^q_s times the greatest chance that P leaves a state."""
        leaving = sum_by(self.sources, self.accepting, len(self.graph.states))
        pairs = zip(leaving, self.graph.weights, strict=True)
        return max(mpq(amount, weight) for amount, weight in pairs) / self.scale


def common_denominator(laws: Sequence[Law]) -> int:
    return reduce(gmpy2.lcm, (law.denominator for law in laws))
