"""Every stage of the bounded sampler on one instance, enclosed where its digits would not fit."""

from functools import cached_property

from flint import arb

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.enclosure import Ball, Enclosure, ball, greatest, precise, surely_below
from tablelaw.laws.law import EnclosedLaw
from tablelaw.laws.origin import Origin
from tablelaw.markov.mixing_bounds import FirstSuccessBounds, Mixing
from tablelaw.runtime.progress import track
from tablelaw.verify.bin_chain import BinChain, bin_chains
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.kernels import SmallChain


class EnclosedStages:
    """The same laws, from certified gaps. The cost does not depend on T, H, J_o or J_D."""

    def __init__(
        self,
        exact: ExactStages,
        chains: list[BinChain] | None = None,
    ) -> None:
        self._exact = exact
        self.graph, self.parameters = exact.graph, exact.parameters
        self.bin_chains = (
            (chains or bin_chains(self.graph.blocks, self.parameters)) if exact.bins else []
        )

    @cached_property
    def dense_distance(self) -> Enclosure:
        """ε: the greatest distance of a dense law from uniform."""
        if not self.bin_chains:  # so any draws are a variant's, with exact laws
            return Enclosure.around(self._exact.dense_distance(0))
        chains = track(self.bin_chains, "bin chains", len(self.bin_chains))
        distances = [chain.bounds(self.parameters).distance() for chain in chains]
        return Enclosure.around(greatest([0, *distances]))

    @cached_property
    def mixing(self) -> Mixing:
        return small_chain_mixing(self._exact.small_chain, self.parameters.q_s)

    @property
    @precise()
    def ideal_distance(self) -> Ball:
        """A bound on TV(Pᵀ(X₀,·), π)."""
        return self.mixing.distance(self.parameters.T) if len(self.graph.states) > 1 else arb(0)

    @cached_property
    def chain(self) -> EnclosedLaw:
        with precise():
            error = self.ideal_distance
            if surely_below(0, self.dense_distance.high) and len(self.graph.states) > 1:
                # Each step of Q is within ε of P's, and P then forgets the difference.
                lingers = self.mixing.memory(least_mass(self._exact.small_chain))
                error += self.dense_distance.high * min(arb(self.parameters.T), lingers)
            error = min(arb(1), error.upper())
            distance, each = Enclosure.between(0, error), Enclosure.between(-error, error)
        return EnclosedLaw(
            len(self.graph.states), "π", distance, each, (), self._exact.origin("chain")
        )

    @property
    def trial_target(self) -> str:
        return f"1/Λ on each table, with Λ = {self.graph.total_mass}"

    @cached_property
    def trial(self) -> EnclosedLaw:
        with precise():
            error = min(arb(1), (self.chain.distance.high + self.dense_distance.high).upper())
            distance, each = Enclosure.between(0, error), Enclosure.between(-error, error)
        target = self.trial_target
        return EnclosedLaw(
            self.graph.tables, target, distance, each, (), self._exact.origin("trial")
        )

    @cached_property
    def final(self) -> EnclosedLaw:
        tables, trials = self.graph.tables, self.parameters.J_o
        with precise(trials.bit_length()):
            success = ball(tables, self.graph.total_mass)
            bounds = FirstSuccessBounds(tables, success, trials, self.trial.distance.high)
            return enclosed_first_success(bounds, self.graph.margins, self._exact.origin("final"))


def enclosed_first_success(
    bounds: FirstSuccessBounds, margins: Margins, origin: Origin
) -> EnclosedLaw:
    fallback = ((margins.greedy_table(), bounds.fallback_difference()),)
    return EnclosedLaw(
        bounds.size, "uniform", bounds.distance(), bounds.other_difference(), fallback, origin
    )


@precise()
def small_chain_mixing(chain: SmallChain, q_s: int) -> Mixing:
    """Of P from X₀, for two or more states."""
    graph = chain.graph
    start = ball(graph.weights[graph.states.start], graph.total_mass)
    return Mixing(q_s, chain.gap.low, chain.busiest, start)


@precise()
def least_mass(chain: SmallChain) -> Ball:
    return ball(chain.graph.fiber_sizes.min(), chain.graph.total_mass)
