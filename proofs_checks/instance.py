"""What a check is handed: one instance, whose objects are each built at most once."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.parameters import (
    SCHEDULES,
    SETTABLE,
    Parameters,
    Settings,
    paper_values,
)
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.sampler.algorithm import Algorithm
from tablelaw.verify.bin_chain import BinChain, bin_chains
from tablelaw.verify.choices import Choices
from tablelaw.verify.kernels import SmallChain
from tablelaw.verify.plan import Plan, paper_plan, tuned_plan
from tablelaw.verify.starting import tuned_settings
from tablelaw.verify.tuning import Tuner

Item = TypeVar("Item")

DEFAULT_EFFORT = 100


@dataclass(eq=False, repr=False)
class Instance:
    """U and L are the paper's unless set. The rest is tuned, or with `paper` the paper's too.

    `effort` is about how many cases a check tries, where there are too many to exhaust.
    """

    margins: Margins
    choices: Choices = field(default_factory=Choices)
    effort: int = DEFAULT_EFFORT
    _shared: dict[object, Any] = field(default_factory=dict, init=False)

    @property
    def paper(self) -> bool:
        return self.choices.paper

    @property
    def accuracy(self) -> int | None:
        return self.choices.accuracy

    @property
    def algorithm(self) -> Algorithm:
        return self.choices.algorithm

    @cached_property
    def settings(self) -> Settings:
        """The value here of each parameter that was set."""
        formulas = self.choices.settings
        if self.paper:
            return paper_values(self.margins, self.accuracy, formulas).values(formulas)
        return tuned_settings(self.margins, self.choices, self._layout_for)

    def _layout_for(self, settings: Settings) -> Layout:
        values = paper_values(self.margins, 1, settings)
        return Layout(self.margins, values.U, values.L)

    @cached_property
    def layout(self) -> Layout:
        return self._layout_for(self.settings)

    @cached_property
    def graph(self) -> ExchangeGraph:
        return self.algorithm.graph(self.layout)

    @cached_property
    def chain(self) -> SmallChain:
        return SmallChain(self.graph, self.algorithm)

    @cached_property
    def _tuner(self) -> Tuner:
        return Tuner(self.chain, self.accuracy, self.settings)

    @cached_property
    def plan(self) -> Plan:
        if self.paper:
            return paper_plan(self.chain, self.accuracy, self.settings, self.bin_chains)
        return tuned_plan(self._tuner)

    @cached_property
    def constants(self) -> Parameters:
        """Every value but the `SCHEDULES`, which are dear to tune."""
        if self.paper:
            return paper_values(self.margins, self.accuracy, self.settings)
        return self._tuner.constants

    @property
    def parameters(self) -> Parameters:
        return self.plan.parameters

    @cached_property
    def bin_chains(self) -> list[BinChain]:
        """One for each distinct block that has a free cell."""
        if "complete" in self.algorithm.changed:
            return []
        if self.paper:
            return bin_chains(self.graph.blocks, self.constants)
        return self._tuner.bin_chains

    def resolved(self) -> dict[str, int]:
        """The values that tuning has chosen so far."""
        if self.paper or not {"plan", "constants"} & vars(self).keys():
            return {}
        if "plan" in vars(self):
            return self.parameters.values(SETTABLE)
        return self.constants.values(name for name in SETTABLE if name not in SCHEDULES)

    def shared(self, build: Callable[["Instance"], Item]) -> Item:
        """`build(self)`, computed once for all the checks that ask."""
        if build not in self._shared:
            self._shared[build] = build(self)
        built: Item = self._shared[build]
        return built

    def random(self, purpose: str) -> random.Random:
        """The same choices on every run."""
        return random.Random(f"{self.margins} {purpose}")

    def some(self, cases: Sequence[Item], most: int) -> Sequence[Item]:
        """All the cases if there are at most `most`, and otherwise that many, evenly spread."""
        most = max(1, most)
        return cases if len(cases) <= most else [cases[k * len(cases) // most] for k in range(most)]

    def __repr__(self) -> str:
        return f"Instance({self.margins}: {self.layout.describe()})"
