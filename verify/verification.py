"""What `verify` found, and how it reads."""

from dataclasses import dataclass
from typing import Any

from tablelaw.enumerate.paper.parameters import (
    CHAIN,
    DENSE,
    GRAPH,
    SETTABLE,
    Parameters,
    parameters_about,
)
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result, alterations_json, alterations_text, exit_status
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.verify.plan import Plan


@dataclass(frozen=True, repr=False)
class Verification(Shown):
    """`distance` encloses TV(final law, uniform). `verification["chain"]` is one stage's result."""

    plan: Plan
    results: tuple[Result, ...]
    distance: Enclosure

    @property
    def margins(self) -> Margins:
        return self.plan.graph.margins

    @property
    def parameters(self) -> Parameters:
        return self.plan.parameters

    def __getitem__(self, stage: str) -> Result:
        return {result.id: result for result in self.results}[stage]

    def status(self, require_holds: bool = False) -> int:
        return exit_status((result.verdict for result in self.results), require_holds)

    def to_json(self) -> dict[str, Any]:
        return {
            **parameters_about(self.parameters),
            **alterations_json(self.plan.graph.variant, self.plan.graph.fault),
            "results": [result.to_json() for result in self.results],
            "log2_tv": list(self.distance.log2()),
        }

    def view(self) -> View:
        p, graph = self.parameters, self.plan.graph
        whose = "the paper's own parameters" if p.are_the_papers() else "scaled parameters"
        scope = f"One instance at {whose}, not a proof of the theorem."
        if any(p.are_the_papers([name]) for name in SETTABLE):
            scope += " A star marks the paper's formula."
        altered = alterations_text(graph.variant, graph.fault)
        lines = [
            f"{self.margins}{altered}: {graph.layout.describe()}; accuracy 2^-{brief(p.k)}",
            scope,
            "  " + p.text((*GRAPH, *CHAIN, "D")),
        ]
        if self.plan.exact.bins:
            lines.append("  " + p.text(DENSE))
        rows = [(f"{k} {r.id}", r.verdict.value, r.summary) for k, r in enumerate(self.results, 1)]
        return [*lines, "", Grid((), rows, prose=True)]
