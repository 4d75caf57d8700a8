"""One instance with its parameters resolved, and the choice between digits and enclosures."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from gmpy2 import mpq

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.parameters import (
    SETTABLE,
    GivenSettings,
    Parameters,
    Settings,
    paper_values,
)
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_margins
from tablelaw.exact.enclosure import Value, is_at_most
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.choices import Choices
from tablelaw.verify.enclosed_stages import EnclosedStages
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.kernels import SmallChain
from tablelaw.verify.settled_stages import SettledStages
from tablelaw.verify.settling import LongRunFinding, Settling
from tablelaw.verify.starting import choose_graph, quickly, tuned_settings
from tablelaw.verify.tuning import Tuner


class Found(NamedTuple):
    """A value, and whether it came from the exact law or an enclosed one."""

    value: Value
    kind: str
    advice: str = ""  # what to raise, if the value leaves the comparison open

    @property
    def note(self) -> str:
        return f"{self.kind}; {self.advice}" if self.advice else self.kind


def settle(exact: Callable[[], Value], enclosed: Callable[[], Value], bound: Value) -> Found:
    """Exact if that is quick; else enclosed if that decides; else exact within the whole budget."""
    try:
        with quickly():
            return Found(exact(), "exact")
    except OverBudget:
        pass
    try:
        value = enclosed()
    except OverBudget as refusal:
        try:
            return Found(exact(), "exact")
        except OverBudget:
            raise refusal from None
    if is_at_most(value, bound) is not None:
        return Found(value, "enclosed")
    try:
        return Found(exact(), "exact")
    except OverBudget as refusal:
        return Found(value, "enclosed", str(refusal))


@dataclass(repr=False)
class Plan:
    """`settings` holds only what the user set."""

    exact: ExactStages
    settings: Settings
    bin_chains: list[BinChain] | None = None

    @property
    def parameters(self) -> Parameters:
        return self.exact.parameters

    @property
    def graph(self) -> ExchangeGraph:
        return self.exact.graph

    @cached_property
    def enclosed(self) -> EnclosedStages:
        if self._settles_on_pi:
            return EnclosedStages(self.exact, self.bin_chains)
        return SettledStages(self.exact, self.settling, self.bin_chains)

    @cached_property
    def _settles_on_pi(self) -> bool:
        stages = self.exact
        is_biased = "complete" in stages.algorithm.changed and stages.dense_distance(0) != 0
        return stages.small_chain.settles_on_pi and not is_biased

    @cached_property
    def settling(self) -> Settling:
        """Of Q if the completion draw is a variant's, and else of P, which Q is tuned to follow."""
        stages = self.exact
        own_draws = stages.dense if "complete" in stages.algorithm.changed else None
        return Settling(stages.small_chain, self.parameters.q_s, own_draws)

    @cached_property
    def long_run(self) -> LongRunFinding | None:
        """For a variant, if it is within the budget."""
        if not self.exact.algorithm.changed or self.graph.margins.is_trivial:
            return None
        try:
            if self._settles_on_pi:
                return LongRunFinding(True, len(self.graph.states), True, mpq(0), mpq(0))
            return self.settling.finding()
        except OverBudget:
            return None

    def set_by_user(self, names: Iterable[str] = SETTABLE) -> list[str]:
        return [name for name in names if name in self.settings]

    def dense_distance(self, bound: Value) -> Found:
        """The greatest distance of a block's law from uniform."""
        return settle(
            lambda: self.exact.dense_distance(bound), lambda: self.enclosed.dense_distance, bound
        )

    def chain_distance(self, bound: Value) -> Found:
        return settle(
            lambda: self.exact.chain_distance,
            lambda: self.enclosed.chain.distance,
            bound,
        )

    def final_distance(self, bound: Value) -> Found:
        return settle(
            lambda: self.exact.final.distance_against(bound),
            lambda: self.enclosed.final.distance,
            bound,
        )

    @cached_property
    def for_correction(self) -> "Plan":
        """At the paper's values, the exact sampler runs the bounded one with k = 2D."""
        p = self.parameters
        if p.k >= 2 * p.D or not p.are_the_papers():
            return self
        return paper_plan(self.exact.small_chain, 2 * p.D, {}, self.enclosed.bin_chains)

    def __repr__(self) -> str:
        return f"Plan({self.graph.margins}, {self.parameters})"


def paper_plan(
    chain: SmallChain,
    accuracy: int | None,
    settings: Settings,
    bin_chains: list[BinChain] | None = None,
) -> Plan:
    parameters = paper_values(chain.graph.margins, accuracy, settings)
    return Plan(ExactStages(chain, parameters), settings, bin_chains)


def tuned_plan(tuner: Tuner) -> Plan:
    return Plan(tuner.stages(), tuner.settings, tuner.bin_chains)


def make_plan(margins: Margins, choices: Choices) -> Plan:
    algorithm, accuracy = choices.algorithm, choices.accuracy
    if choices.paper:
        values = paper_values(margins, accuracy, choices.settings)
        chain = SmallChain(algorithm.graph(Layout(margins, values.U, values.L)), algorithm)
        return paper_plan(chain, accuracy, values.values(choices.settings))
    settings = tuned_settings(
        margins, choices, lambda s: choose_graph(margins, s, algorithm).layout
    )
    chain = SmallChain(choose_graph(margins, settings, algorithm), algorithm)
    return tuned_plan(Tuner(chain, accuracy, settings))


def exchange_graph(
    rows: Margins | Lines,
    cols: Lines | None = None,
    settings: GivenSettings | None = None,
    variant: VariantLike | None = None,
) -> ExchangeGraph:
    """The graph of section 2, with the paper's U and L unless `settings` gives others.

    >>> len(exchange_graph([2, 2], [2, 2]).states)
    27
    """
    margins, choices = as_margins(rows, cols), Choices.checked(settings, variant=variant)
    values = paper_values(margins, None, choices.settings)
    return choices.algorithm.graph(Layout(margins, values.U, values.L))
