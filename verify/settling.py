"""Where a variant's chain settles from X₀, however wrong that is, and what the output is then."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.distribution import excess
from tablelaw.exact.numbers import Rational
from tablelaw.laws.law import Law
from tablelaw.verify.dense_law import listed_tables
from tablelaw.verify.kernels import SmallChain


class Settling:
    """Of Q with the completion laws `draws`, or of P if there are none. All of it is exact."""

    def __init__(self, chain: SmallChain, q_s: int, draws: Sequence[Law] | None = None) -> None:
        from tablelaw.markov.limits import Limit  # which loads SciPy and networkx

        self.graph, self.draws = chain.graph, draws
        self.kernel = chain.implemented_kernel(q_s, draws) if draws else chain.ideal_kernel(q_s)
        self.pi = [mpq(weight, self.graph.total_mass) for weight in self.graph.weights]
        self.limit = Limit(self.kernel, self.graph.states.start, self.pi)

    @cached_property
    def is_reversible(self) -> bool:
        """For π."""
        rows, pi = self.kernel.rows, self.pi
        moves = ((x, y, p) for x, row in enumerate(rows) for y, p in row.items())
        return all(pi[x] * p == pi[y] * rows[y].get(x, 0) for x, y, p in moves)

    @cached_property
    def chain_distance(self) -> mpq:
        """Of the limit from π."""
        return excess(self.limit.law, dict(enumerate(self.pi)))

    @cached_property
    def trial(self) -> Law:
        """Of a trial that starts from the limit."""
        graph = self.graph
        masses: dict[Table, Rational] = dict.fromkeys(listed_tables(graph.margins, graph.tables), 0)
        for state in range(graph.states.transversals):
            for completion, chance in self._completions(graph.block_of[state]).items():
                if (table := graph.layout.unpad(graph.states.views[state], completion)) is not None:
                    masses[table] += self.limit.law.get(state, 0) * chance
        return Law.from_probabilities(masses)

    def _completions(self, block: int) -> Law:
        if self.draws:
            return self.draws[block]
        fiber = listed_tables(self.graph.blocks[block])
        return Law(fiber, [1] * len(fiber), len(fiber))

    @property
    def success(self) -> mpq:
        return 1 - self.trial.missing

    @cached_property
    def output_distance(self) -> mpq:
        """From uniform, once T and J_o grow without end."""
        if not self.success:  # so the fallback is all that comes out
            return 1 - mpq(1, len(self.trial))
        return Law(
            self.trial, self.trial.numerators, sum(self.trial.numerators)
        ).distance_from_uniform()

    def finding(self) -> "LongRunFinding":
        return LongRunFinding(
            self.limit.is_connected,
            len(self.limit.reached),
            self.is_reversible,
            self.chain_distance,
            self.output_distance,
        )


class LongRunFinding(NamedTuple):
    """What remains of a variant's error once T and J_o grow without end."""

    connected: bool
    reached: int  # states, from X₀
    reversible: bool  # for π
    chain_distance: mpq
    output_distance: mpq
