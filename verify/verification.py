"""What `verify` found, and how it reads."""

from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq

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
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result, alterations_json, alterations_text, exit_status
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.verify.plan import Plan
from tablelaw.verify.settling import LongRunFinding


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

    @property
    def long_run(self) -> LongRunFinding | None:
        """For a variant: where its chain settles."""
        return self.plan.long_run

    def __bool__(self) -> bool:
        return self.status() == 0

    def status(self, require_holds: bool = False) -> int:
        return exit_status((result.verdict for result in self.results), require_holds)

    def to_json(self) -> dict[str, Any]:
        return {
            **parameters_about(self.parameters),
            **alterations_json(self.plan.graph.variant, self.plan.graph.fault),
            "results": [result.to_json() for result in self.results],
            "log2_tv": list(self.distance.log2()),
            **({"long_run": jsonable(self.long_run)} if self.long_run else {}),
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
        if self.plan.exact.algorithm.changed and not self.margins.is_trivial:
            rows.append(("in the end", "", _long_run_text(self.long_run, len(graph.states))))
        return [*lines, "", Grid((), rows, prose=True)]


def _long_run_text(found: LongRunFinding | None, states: int) -> str:
    if found is None:
        return "where the chain settles was over budget to work out"
    faults = []
    if not found.connected:
        faults.append(f"disconnected (X₀ reaches {found.reached:,} of {states:,} states)")
    if not found.reversible:
        faults.append("not reversible for π")
    kind = " and ".join(faults) or "connected and reversible"
    if not found.chain_distance and not found.output_distance:
        return f"the chain is {kind}; it settles on π, and the output on uniform"
    law = f"the wrong law, at TV {_exactly(found.chain_distance)} from π"
    return (
        f"the chain is {kind}; it settles on {law if found.chain_distance else 'π'}. "
        f"However large T and J_o are, the output tends to TV {_exactly(found.output_distance)} "
        "from uniform"
    )


def _exactly(distance: mpq) -> str:
    """In full, unless only the JSON has room for that."""
    return str(distance) if distance.denominator.bit_length() <= 100 else brief(distance)
