"""The small chain: the ideal kernel P from counts, and the implemented kernel Q from dense laws."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from math import lcm

import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import Integers, integers, sum_by
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational, cancel_twos
from tablelaw.laws.law import Law
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require
from tablelaw.runtime.progress import track
from tablelaw.sampler.rules import Shift, accepts, lowering, shift


class SmallChain:
    """Move k goes from `sources[k]` to `targets[k]`: every edge forward, then every edge back.

    Moves between the same two blocks behave alike. Each such pair is one of the `passages`.
    """

    def __init__(self, graph: ExchangeGraph) -> None:
        self.graph = graph
        self.sources = np.concatenate([graph.heads, graph.tails])
        self.targets = np.concatenate([graph.tails, graph.heads])
        count = len(graph.blocks)
        keys = graph.block_of[self.sources] * count + graph.block_of[self.targets]
        distinct, self.passage_of = np.unique(keys, return_inverse=True)
        self.passages = [divmod(key, count) for key in distinct.tolist()]
        self.shifts = [shift(graph.blocks[x], graph.blocks[y]) for x, y in self.passages]
        self.ideal_kernel = cache(self._ideal_kernel)

    def _per_move(self, value: Callable[[int, Shift], int]) -> Integers:
        pairs = track(zip(self.passages, self.shifts, strict=True), "moves", len(self.shifts))
        return integers(value(source, change) for (source, _), change in pairs)[self.passage_of]

    def _count_accepting(self, block: Margins, change: Shift) -> int:
        """A completion accepts when it has at least −D in each cell, which can be taken off."""
        for cell, amount in change.items():
            block = lowered_margins(block, cell, max(0, -amount))
        return self.graph.count(block)

    @cached_property
    def accepting(self) -> Integers:
        """For each move, how many completions of its source accept it."""
        require("counting accepted moves", seconds=self.graph.counting_seconds(len(self.passages)))
        return self._per_move(lambda x, change: self._count_accepting(self.graph.blocks[x], change))

    def _ideal_kernel(self, q_s: int) -> Kernel:
        """P."""
        common = lcm(*map(int, self.graph.fiber_sizes))
        require("writing out the kernel", len(self.sources) * (common.bit_length() + q_s) // 4)
        numerators = self.accepting * (common // self.graph.weights)[self.sources]
        return self._kernel(numerators, common, q_s)

    def implemented_kernel(self, q_s: int, dense_laws: Sequence[Law]) -> Kernel:
        """Q of (6.7), given μ for each of the graph's blocks."""
        common = max(law.denominator for law in dense_laws)

        @cache
        def accepted(block: int, lowered: tuple[tuple[tuple[int, int], int], ...]) -> int:
            law, change = dense_laws[block], dict(lowered)
            pairs = zip(law.outcomes, law.numerators, strict=True)
            return sum(n for a, n in pairs if accepts(a, change)) * (common // law.denominator)

        numerators = self._per_move(lambda x, change: accepted(x, tuple(lowering(change).items())))
        return self._kernel(numerators, common, q_s)

    def _kernel(self, numerators: Integers, common: int, q_s: int) -> Kernel:
        reduced, denominator = cancel_twos(numerators, mpz(common) << q_s)
        size = len(self.graph.states)
        return Kernel(size, self.sources, self.targets, integers(reduced), denominator)

    @cached_property
    def network(self) -> Network:
        """Of P with certain proposals, so its gap is 2^q_s times P's.

        The lesser of an edge's two counts is used. Proposition 6.1 says that they are equal.
        """
        conductances = np.minimum(*np.split(self.accepting, 2))
        graph = self.graph
        core = np.arange(graph.states.transversals)
        return Network(graph.weights, graph.heads, graph.tails, conductances, core)

    @property
    def is_reversible(self) -> bool:
        forward, back = np.split(self.accepting, 2)
        return np.array_equal(forward, back)

    @cached_property
    def gap(self) -> Enclosure:
        """2^q_s times the spectral gap of P, for two or more states."""
        from tablelaw.markov.spectral import certified_gap

        return certified_gap(self.network)

    @cached_property
    def busiest(self) -> Rational:
        """2^q_s times the greatest chance that P leaves a state."""
        leaving = sum_by(self.sources, self.accepting, len(self.graph.states))
        return max(map(mpq, leaving, self.graph.weights))
