"""Values for the schedules that the user left unset.

The *safe* schedule comes from certified gaps, and is sure to reach the accuracy. Where exact
digits are within reach, floats then look for a *lean* one, since numerators grow with T·J_D·H.
Nothing here decides a verdict: the chosen schedule is checked like any other.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from flint import arb

from tablelaw.enumerate.paper.parameters import (
    DENSE_SCHEDULE,
    SCHEDULES,
    Parameters,
    Settings,
)
from tablelaw.exact.enclosure import Ball, ball, precise, two_to
from tablelaw.exact.numbers import approximate, lg
from tablelaw.laws.law import Law
from tablelaw.markov.mixing_bounds import ceiling, trials_for
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.budget import fits
from tablelaw.runtime.errors import OverBudget, ParameterError
from tablelaw.verify.bin_chain import BinChain, bin_chains
from tablelaw.verify.enclosed_stages import least_mass, small_chain_mixing
from tablelaw.verify.exact_stages import ExactStages, check_chain_parameters
from tablelaw.verify.kernels import SmallChain
from tablelaw.verify.settling import Settling
from tablelaw.verify.starting import quickly, starting_values

_MOST_LEAN_STATES = 1500
_MOST_LEAN_ACCURACY = 36  # floats cannot guide the search further


@precise()
def dense_schedule(chains: list[BinChain], distance: Ball) -> dict[str, int]:
    """H, J_D and offset_bits that are sure to bring every block within `distance` of uniform."""
    schedule = {"H": 0, "J_D": 1, "offset_bits": 0}
    for chain in chains:
        success = chain.success_ball().lower()
        error = distance * success / 4
        needs = {
            "H": chain.mixing.steps_for(error),
            "J_D": trials_for(success, distance * 0.49),
            "offset_bits": ceiling((chain.bins.dimension / error / 4).log_base(2)),
        }
        schedule = {name: max(value, needs[name]) for name, value in schedule.items()}
    return schedule


@dataclass
class Tuner:
    small_chain: SmallChain
    accuracy: int | None
    settings: Settings

    @cached_property
    def constants(self) -> Parameters:
        graph = self.small_chain.graph
        layout = graph.layout
        chosen = {"U": layout.U, "L": layout.L, "C": layout.least_capacity}
        chosen["q_s"] = lg(max(1, 2 * graph.max_degree))
        start = starting_values(
            graph.margins,
            graph.tables,
            layout.free_cells,
            self.accuracy,
            chosen | {**self.settings},
        )
        check_chain_parameters(self.small_chain, start)
        return start

    @cached_property
    def bin_chains(self) -> list[BinChain]:
        try:
            return bin_chains(self.small_chain.graph.blocks, self.constants)
        except ParameterError:
            if "complete" in self.small_chain.algorithm.changed:  # then they may go unused
                return []
            raise

    def _are_set(self, names: Iterable[str]) -> bool:
        return all(name in self.settings for name in names)

    def stages(self) -> ExactStages:
        if self._are_set(SCHEDULES if self.bin_chains else ("T", "J_o")):
            return ExactStages(self.small_chain, self.constants)
        safe = ExactStages(self.small_chain, self._safe())
        try:
            with quickly(), one_thread():
                return self._lean(safe) or safe
        except OverBudget:
            return safe

    def _with(self, schedule: dict[str, int], distance: Ball) -> Parameters:
        if not self._are_set(DENSE_SCHEDULE):
            schedule = schedule | dense_schedule(self.bin_chains, distance)
        return self.constants.with_values(schedule | {**self.settings})

    @precise()
    def _safe(self) -> Parameters:
        graph = self.small_chain.graph
        success, goal = ball(graph.tables, graph.total_mass), two_to(-self.constants.k)
        if not self.small_chain.settles_on_pi:
            return self._to_settle(goal)
        # The fallback takes a quarter of the goal. The rest is kept far smaller, so that the
        # enclosure of the final law is sharp at both ends.
        error = goal * success / 1024
        schedule, lingers = {"J_o": trials_for(success, goal / 4)}, arb(0)
        needs_mixing = "T" not in self.settings or self.bin_chains
        if len(graph.states) > 1 and needs_mixing:
            mixing = small_chain_mixing(self.small_chain, self.constants.q_s)
            schedule["T"] = mixing.steps_for(error)
            lingers = min(arb(schedule["T"]), mixing.memory(least_mass(self.small_chain)))
        return self._with(schedule, error / (1 + lingers))

    def _to_settle(self, goal: Ball) -> Parameters:
        """For a variant that settles elsewhere than on π: enough to get there."""
        settling, states = (
            Settling(self.small_chain, self.constants.q_s),
            len(self.small_chain.graph.states),
        )
        success = ball(settling.success or 1)
        error, halving = goal * success / 1024, settling.limit.halving_time or states
        schedule = {
            "J_o": trials_for(success, goal / 4),
            "T": halving * ceiling(-error.log_base(2)),
        }
        return self._with(schedule, error / (1 + 2 * halving))

    def _lean(self, safe: ExactStages) -> ExactStages | None:
        graph, accuracy = safe.graph, safe.parameters.k
        if len(graph.states) > _MOST_LEAN_STATES or accuracy > _MOST_LEAN_ACCURACY:
            return None
        longest = safe.parameters.T
        tunes_dense = self.bin_chains and not self._are_set(DENSE_SCHEDULE)
        for spare in range(8 if tunes_dense else 1):
            values = self._with(
                {"J_o": safe.parameters.J_o, "T": longest // 4}, two_to(-accuracy - spare)
            )
            stages = ExactStages(self.small_chain, values)
            if not fits(*stages.hoped_cost(stages.step_bits, lumping=3)):
                return None
            for steps, error in _float_errors(stages, longest):
                if error <= 2.0**-accuracy:
                    steps = self.settings.get("T", steps)
                    stages.parameters = replace(values, T=steps)
                    return stages if fits(*stages.propagation.cost) else None
        return None


def _float_errors(stages: ExactStages, longest: int) -> Iterator[tuple[int, float]]:
    """In floats, for T up to `longest`: the worse of the chain's and the final law's errors."""
    graph = stages.graph
    masses = [law.approximations() for law in stages.dense]
    rounded = [
        Law(law.outcomes, (int(mass * 2**52) for mass in approx), 2**52)
        for law, approx in zip(stages.dense, masses, strict=True)
    ]
    matrix = stages.small_chain.implemented_kernel(stages.parameters.q_s, rounded).float_matrix()
    stride = 1 << (longest // 400).bit_length()
    matrix = np.linalg.matrix_power(matrix, stride)
    pairs = stages.successes()
    states = np.array([state for state, _, _ in pairs])
    chances = np.array([masses[graph.block_of[state]][position] for state, position, _ in pairs])
    stationary = np.array([approximate(weight, graph.total_mass) for weight in graph.weights])
    law = (np.arange(len(stationary)) == graph.states.start).astype(float)
    for steps in range(0, longest + 1, stride):
        trial = law[states] * chances
        final = np.abs(trial / trial.sum() - 1 / len(trial)).sum() / 2 if trial.any() else 1
        yield steps, max(np.abs(law - stationary).sum() / 2 / 0.95, final / 0.7)
        law = law @ matrix
