"""The long-run behaviour of a kernel that is known exactly, or up to a slack in each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import gcd, lcm

import networkx as nx
import numpy as np
from flint import fmpq_mat
from gmpy2 import mpq

from tablelaw.exact.arrays import integers
from tablelaw.exact.distribution import excess
from tablelaw.exact.enclosure import Enclosure, from_fmpq, to_fmpq
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing import mixing_time
from tablelaw.markov.network import Network
from tablelaw.markov.spectral import certified_gap
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import LIMB_PRODUCT

Moves = dict[int, mpq]  # a row of a kernel, or a law on its states
Interval = tuple[mpq, mpq]
_QUARTER = mpq(1, 4)
_SOLVE_PRODUCTS = 20  # of limbs, for each n³ of an exact linear system


@dataclass(frozen=True)
class LongRun:
    """Each of `rows` adds up to 1, and is within TV distance `slack` of the true row.

    `guess` is a law that may be stationary, which saves solving for one.
    """

    rows: Sequence[Moves]
    slack: mpq
    guess: Sequence[mpq]

    @cached_property
    def kernel(self) -> Kernel:
        return Kernel.from_rows(self.rows)

    @cached_property
    def graph(self) -> nx.DiGraph:
        return nx.DiGraph({x: list(row) for x, row in enumerate(self.rows)})

    @cached_property
    def connected(self) -> bool:
        return bool(nx.is_strongly_connected(self.graph))

    @cached_property
    def closed_classes(self) -> list[list[int]]:
        return sorted(map(sorted, nx.attracting_components(self.graph)))

    @cached_property
    def period(self) -> int:
        """The least common multiple of the closed classes' periods."""
        periods = []
        for states in self.closed_classes:
            level = nx.single_source_shortest_path_length(self.graph, states[0])
            periods.append(gcd(*(level[x] + 1 - level[y] for x in states for y in self.rows[x])))
        return lcm(*periods)

    @cached_property
    def stationary(self) -> Moves:
        """The stationary law. Of several, the one that is furthest from the guess."""
        guess = dict(enumerate(self.guess))
        return max(map(self._stationary_on, self.closed_classes), key=lambda p: excess(p, guess))

    def step(self, law: Moves) -> Moves:
        after: Moves = {}
        for x, mass in law.items():
            for y, p in self.rows[x].items():
                after[y] = after.get(y, 0) + mass * p
        return after

    def _stationary_on(self, states: list[int]) -> Moves:
        balanced = {states[0]: mpq(1)}  # right if the chain is reversible
        for x, y in nx.bfs_edges(self.graph, states[0]):
            balanced[y] = balanced[x] * self.rows[x][y] / self.rows[y].get(x, 1)
        for weights in ({x: self.guess[x] for x in states}, balanced):
            if self.step(weights) == weights:
                total = sum(weights.values(), mpq(0))
                return {x: weights[x] / total for x in states}
        n, words = len(states), self.kernel.denominator.bit_length() // 32 + 1
        require(
            f"the stationary law of {n:,} states",
            memory=100 * n * n * words,
            seconds=LIMB_PRODUCT.seconds(_SOLVE_PRODUCTS * n**3 * words**2),
        )
        place = {x: k for k, x in enumerate(states)}
        system = fmpq_mat(n, n)
        for k, x in enumerate(states):
            for y, p in self.rows[x].items():
                system[place[y], k] = to_fmpq(p)
            system[k, k] -= 1
            system[0, k] = 1  # one balance equation is spare, and gives way to Σπ = 1
        solution = system.solve(fmpq_mat(n, 1, [1] + [0] * (n - 1)))
        return dict(zip(states, map(from_fmpq, solution.entries()), strict=True))

    @cached_property
    def _masses(self) -> list[mpq]:
        return [self.stationary.get(x, mpq(0)) for x in range(len(self.rows))]

    @cached_property
    def stationary_error(self) -> mpq:
        """A bound on the TV distance between `stationary` and the true stationary law.

        The lazy chain has the same law and half the slack. If it mixes in t steps, those halve
        any difference between two laws and add at most t·slack/2 to it.
        """
        if not self.slack:
            return mpq(0)
        if len(self.closed_classes) > 1:
            return mpq(1)
        lazy = Kernel.from_rows([{y: p / 2 for y, p in row.items()} for row in self.rows])
        return min(mpq(1), max(1, mixing_time(lazy, self._masses, _QUARTER)) * self.slack)

    def distance_from_guess(self) -> Interval:
        guess = dict(enumerate(self.guess))
        distance, error = excess(self.stationary, guess), self.stationary_error
        # One step moves a law by at most twice its distance from a stationary one.
        drift = (excess(self.step(guess), guess) - self.slack) / 2 if error else mpq(0)
        return max(mpq(0), distance - error, drift), min(mpq(1), distance + error)

    @cached_property
    def _flows(self) -> dict[tuple[int, int], mpq]:
        moves = ((x, y, p) for x, row in enumerate(self.rows) for y, p in row.items() if x != y)
        return {(x, y): self._masses[x] * p for x, y, p in moves}

    def reversible(self) -> bool | None:
        """Whether detailed balance holds. Slack can refute it, but never confirm it."""
        flows = self._flows
        worst = max((abs(f - flows.get((y, x), 0)) for (x, y), f in flows.items()), default=0)
        if worst > 2 * (self.stationary_error + self.slack):
            return False
        return None if self.slack else True

    def gap(self) -> Enclosure | None:
        """1 − λ₂ of (P + P*)/2, which is P if it is reversible. For a connected chain."""
        if len(self.rows) < 2:
            return None
        edges: dict[tuple[int, int], mpq] = {}
        for (x, y), flow in self._flows.items():
            edge = min(x, y), max(x, y)
            edges[edge] = edges.get(edge, 0) + flow / 2
        scale = lcm(*{int(p.denominator) for p in (*self._masses, *edges.values())})
        heads, tails = np.array(list(edges), np.int64).T
        masses, conductances = (
            integers(p * scale for p in side) for side in (self._masses, edges.values())
        )
        gap = certified_gap(Network(masses, heads, tails, conductances))
        if not self.slack:
            return gap
        # For a function of variance 1, the true energy is within 2ρ and the variance within 2ρ.
        twice_rho = 2 * (self.stationary_error + self.slack) / min(self._masses)
        if twice_rho >= 1:
            return None
        low, high = gap.rationals()
        return Enclosure.between(
            max(mpq(0), low - twice_rho) / (1 + twice_rho), (high + twice_rho) / (1 - twice_rho)
        )

    def mixing_time(self) -> tuple[int, int] | None:
        """Bounds on the least t with TV ≤ 1/4 from every start. For a chain that converges."""
        if not self.slack:
            t = mixing_time(self.kernel, self._masses, _QUARTER)
            return t, t
        horizon = mixing_time(self.kernel, self._masses, _QUARTER / 2)
        error = horizon * self.slack + self.stationary_error
        if error >= _QUARTER / 2:
            return None
        low, high = (mixing_time(self.kernel, self._masses, _QUARTER + e) for e in (error, -error))
        return low, high
