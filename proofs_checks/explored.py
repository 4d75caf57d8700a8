"""The exact law of the running sampler, from every string of bits that it can read.

A subroutine reads fresh bits, so it is explored once for each input, and its callers then draw
from that law. No tabulated formula enters.
"""

from collections.abc import Callable, Mapping
from functools import cache, cached_property, partial
from typing import Any

from tablelaw.enumerate.paper.parameters import DENSE, Parameters
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import Rational, lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.explore.explorer import Chooser, exact_outcomes
from tablelaw.laws.law import Law
from tablelaw.proofs_checks.claim import ran_at
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.dense import DenseSampler
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.running import bounded_sampler

_STEPS_A_PATH = 500


class ChosenBits(BitSource):
    def __init__(self, chooser: Chooser) -> None:
        super().__init__(lambda width: chooser.below(1 << width))
        self.chooser = chooser

    def coin(self, chance: Rational) -> bool:
        """At once, since rejection on bits has paths without end."""
        if chance.denominator == 1:
            return super().coin(chance)
        return bool(
            self.chooser.weighted([chance.denominator - chance.numerator, chance.numerator])
        )


def law_of(routine: Callable[..., Any], *inputs: Any) -> Law:
    """Of `routine(*inputs, bits)`."""
    return Law.from_probabilities(exact_outcomes(lambda c: routine(*inputs, ChosenBits(c))))


def drawing_from(law_for: Callable[..., Law]) -> Callable[..., Any]:
    def routine(*arguments: Any) -> Any:
        law = law_for(*arguments[:-1])
        return law.outcomes[arguments[-1].chooser.weighted(law.numerators)]

    return routine


def collapse(sampler: object, *routines: str) -> None:
    for name in routines:
        running = getattr(sampler, name)
        setattr(sampler, name, drawing_from(cache(lambda *a, f=running: law_of(f, *a))))


def same_law(explored: Law, tabulated: Mapping[Any, Rational]) -> bool:
    return dict(explored) == {outcome: mass for outcome, mass in tabulated.items() if mass}


class Explored:
    """The instance at a schedule short enough to explore, both running and tabulated."""

    def __init__(self, instance: Instance) -> None:
        graph, given = instance.graph, instance.constants
        e = max(1, graph.layout.free_cells)
        q_s = lg(max(1, graph.max_degree))
        branches = (1 << q_s) + graph.max_degree * int(graph.fiber_sizes.max())
        self.parameters: Parameters = given.with_values(
            {
                "q_s": q_s,
                "T": max(t for t in (1, 2, 3) if t == 1 or branches**t <= 250 * instance.effort),
                "J_o": 2,
                "B": min(given.B, 2),
                "A": min(given.A, 2),
                "allowance": min(given.allowance, e),
                "q_bin": lg(2 * e),
                "H": 3 if e == 1 else 2,
                "J_D": 2,
                "offset_bits": 1,
                "D": min(given.D, 64),
            }
        )
        self.stages = ExactStages(instance.chain, self.parameters)
        self._paths = branches**self.parameters.T + 40 * e * int(graph.fiber_sizes.sum())
        self.dense = cache(self._dense)

    def _require_paths(self) -> None:
        seconds = PYTHON_STEP.seconds(_STEPS_A_PATH * self._paths)
        require("exploring the running sampler", seconds=seconds)

    @cached_property
    def sampler(self) -> BoundedSampler:
        self._require_paths()
        sampler = self.running()
        sampler.completer = lambda block: partial(drawing_from(self.dense), block)  # type: ignore[method-assign]
        collapse(sampler, "walk", "trial")
        return sampler

    def running(self) -> BoundedSampler:
        return bounded_sampler(self.stages.small_chain, self.parameters)

    def _dense(self, block: Margins) -> Law:
        self._require_paths()
        if not block.free_cells:
            return law_of(self.running().completer(block))
        if "complete" in self.stages.algorithm.changed:  # which was explored to tabulate it
            return self.stages.dense[self.stages.graph.blocks.index(block)]
        sampler = DenseSampler(block, self.parameters)
        collapse(sampler, "walk", "offset", "trial")
        return law_of(sampler.draw)

    def result(self, tally: Tally, note: str = "", possible: int | None = None) -> Result:
        """With the values at which it ran."""
        names = ["q_s", "T", "J_o", *(DENSE if self.stages.bins else ())]
        note = f"{note} at the short schedule {self.parameters.text(names)}".strip()
        return ran_at(tally.result(note, possible=possible), self.parameters.values(names))
