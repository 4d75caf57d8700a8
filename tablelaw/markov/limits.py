"""The law on which any chain settles from one start, even if it is not connected."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import networkx as nx
from gmpy2 import mpq

from tablelaw.exact.numbers import Rational
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.long_run import LongRun, Moves
from tablelaw.markov.mixing import mixing_time


class Limit:
    """For a periodic chain, the limit is that of the averages. `guess` may be stationary."""

    def __init__(self, kernel: Kernel, start: int, guess: Sequence[mpq]) -> None:
        self._rows, self._start, self._guess = kernel.rows, start, guess
        moves = nx.DiGraph({x: list(row) for x, row in enumerate(self._rows)})
        self.reached = sorted({start, *nx.descendants(moves, start)})
        self.is_connected = bool(nx.is_strongly_connected(moves))
        self._closed = sorted(map(sorted, nx.attracting_components(moves.subgraph(self.reached))))

    def _on(self, states: Sequence[int], rows: Iterable[Mapping[int, Rational]]) -> LongRun:
        number = {x: k for k, x in enumerate(states)}
        moves = [{number[y]: mpq(p) for y, p in row.items()} for row in rows]
        return LongRun(moves, mpq(0), [self._guess[x] for x in states])

    def _shares(self) -> list[mpq]:
        """The chance of ending in each closed class: in proportion to the visits that it gets, if
        the walk starts again whenever it enters one."""
        if len(self._closed) == 1:
            return [mpq(1)]
        trapped = {x for states in self._closed for x in states}
        rows = ({self._start: 1} if x in trapped else self._rows[x] for x in self.reached)
        stationary = self._on(self.reached, rows).stationary
        visits = {self.reached[k]: mass for k, mass in stationary.items()}
        totals = [sum((visits.get(x, 0) for x in states), mpq(0)) for states in self._closed]
        return [mpq(total, sum(totals)) for total in totals]

    @cached_property
    def law(self) -> Moves:
        law: Moves = {}
        for states, share in zip(self._closed, self._shares(), strict=True):
            within = self._on(states, (self._rows[x] for x in states)).stationary
            law |= {states[k]: share * mass for k, mass in within.items()}
        return law

    @cached_property
    def halving_time(self) -> int | None:
        """Steps that at least halve the distance from the limit. None if there may be no such."""
        reached = self._on(self.reached, (self._rows[x] for x in self.reached))
        if len(self._closed) > 1 or reached.period > 1:
            return None
        target = [self.law.get(x, mpq(0)) for x in self.reached]
        return max(1, mixing_time(reached.kernel, target, mpq(1, 4)))
