"""A claim is a few parts. Each part is one function, with its statement and its conditions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from inspect import cleandoc
from typing import Any, TypeVar

from tablelaw.enumerate.paper.parameters import GRAPH, SETTABLE, Parameters
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.instance import Instance

Check = TypeVar("Check", bound=Callable[..., Result])

# The parameters that a part depends on, which its results report.
MARGINS_ONLY: tuple[str, ...] = ()
LAYOUT = ("U", "L")
SMALL_CHAIN = (*GRAPH, "q_s")
BIN_CHAIN = (*LAYOUT, "B", "A", "allowance", "q_bin")
EVERYTHING = SETTABLE

PAPERS_VALUES = "the paper's values"


@dataclass(frozen=True)
class Part:
    """`uses` is None for a part that needs no instance, whose check takes only the tally."""

    id: str
    statement: str
    needs: str
    uses: tuple[str, ...] | None
    check: Callable[..., Result]

    @property
    def claim(self) -> str:
        return self.id.partition("/")[0]

    def run(self, instance: Instance | None) -> Result:
        tally = Tally(self.id)
        return self.check(tally) if self.uses is None else self.check(instance, tally)


@dataclass
class Claim:
    id: str
    title: str
    parts: list[Part] = field(default_factory=list)

    def part(
        self, name: str = "", needs: str = "any values", uses: tuple[str, ...] | None = LAYOUT
    ) -> Callable[[Check], Check]:
        """Register a check, whose docstring is the statement. A claim's only part has no name."""

        def register(check: Check) -> Check:
            id = f"{self.id}/{name}" if name else self.id
            self.parts.append(Part(id, statement_of(check), needs, uses, check))
            return check

        return register


def statement_of(check: Any) -> str:
    return " ".join(cleandoc(check.__doc__ or "").split())


def missed(conditions: Mapping[str, Any]) -> list[str]:
    return [name for name, met in conditions.items() if not met]


def unless_papers(parameters: Parameters, names: Iterable[str] = SETTABLE) -> list[str]:
    wanted = PAPERS_VALUES if names is SETTABLE else f"the paper's {', '.join(names)}"
    return missed({wanted: parameters.are_the_papers(names)})
