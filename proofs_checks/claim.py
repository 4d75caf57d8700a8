"""A claim is a few parts. Each part is one function, with its statement and its conditions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from inspect import cleandoc
from typing import TypeVar

from tablelaw.enumerate.paper.parameters import GRAPH, SETTABLE, Parameters, Settings
from tablelaw.exact.result import Result

Check = TypeVar("Check", bound=Callable[..., Result])

# The parameters that a part depends on, which its results report.
MARGINS_ONLY: tuple[str, ...] = ()
LAYOUT = ("U", "L")
SMALL_CHAIN = (*GRAPH, "q_s")
BIN_CHAIN = (*LAYOUT, "B", "A", "allowance", "q_bin")
EVERYTHING = SETTABLE

DENSE_SAMPLER = ("complete",)  # for `about`

PAPERS_VALUES = "the paper's values"


@dataclass(frozen=True)
class Part:
    """`uses` is None for a part that needs no instance: its check takes formulas in its place.

    `about` names the rules of a `Variant` without which the statement has no meaning.
    """

    id: str
    statement: str
    needs: str
    uses: tuple[str, ...] | None
    check: Callable[..., Result]
    about: tuple[str, ...] = ()

    @property
    def claim(self) -> str:
        return self.id.partition("/")[0]

    def is_named_by(self, name: str) -> bool:
        return is_named(self.id, name)


def is_named(id: str, name: str) -> bool:
    """Whether `name` is this part's id, or its claim's."""
    return name.lower() in (id.lower(), id.lower().partition("/")[0])


@dataclass
class Claim:
    id: str
    title: str
    about: tuple[str, ...] = ()
    parts: list[Part] = field(default_factory=list)

    def part(
        self,
        name: str = "",
        needs: str = "any values",
        uses: tuple[str, ...] | None = LAYOUT,
        about: tuple[str, ...] = (),
    ) -> Callable[[Check], Check]:
        """Register a check, whose docstring is the statement. A claim's only part has no name."""

        def register(check: Check) -> Check:
            id = f"{self.id}/{name}" if name else self.id
            self.parts.append(
                Part(id, statement_of(check), needs, uses, check, about or self.about)
            )
            return check

        return register


def statement_of(check: object) -> str:
    return " ".join(cleandoc(check.__doc__ or "").split())


def ran_at(result: Result, values: Settings) -> Result:
    """For a check that had to use other values than the instance's."""
    return replace(result, parameters=values, stand_in=True)


def missed(conditions: Mapping[str, bool]) -> list[str]:
    return [name for name, met in conditions.items() if not met]


def unless_papers(parameters: Parameters, names: Iterable[str] = SETTABLE) -> list[str]:
    wanted = PAPERS_VALUES if names is SETTABLE else f"the paper's {', '.join(names)}"
    return missed({wanted: parameters.are_the_papers(names)})
