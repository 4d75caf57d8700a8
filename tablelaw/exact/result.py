"""Verdicts, and the results that carry them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from tablelaw.exact.enclosure import Value
from tablelaw.exact.json_forms import jsonable, parameters_json, value_json
from tablelaw.exact.numbers import json_integer
from tablelaw.runtime.planted import planted_now


class Verdict(StrEnum):
    HOLDS = "holds"
    FAILS = "fails"
    VACUOUS = "vacuous"
    OUTSIDE = "outside"
    CONSISTENT = "consistent"
    UNDECIDED = "undecided"

    def __repr__(self) -> str:
        return repr(self.value)


@dataclass(frozen=True, repr=False)
class Result:
    """The verdict on one statement for one instance.

    `value` was compared with `bound` in the tightest of the `cases`, which `witness` describes.
    `possible` is the number of cases that exist, when not all of them were tried.
    """

    id: str
    verdict: Verdict
    cases: int
    summary: str = ""
    value: Value | None = None
    bound: Value | None = None
    log2_slack: float | None = None  # for display: how many doublings lie between the two
    witness: Any = None
    possible: int | None = None
    instance: Mapping[str, Any] | None = None
    parameters: Mapping[str, int] = field(default_factory=dict)
    stand_in: bool = False  # whether some `parameters` stood in for the instance's own
    where: str = ""  # the instance, in a few words
    repeat: str | None = None  # a command that gives this result again
    variant: str | None = None  # the change to the algorithm that it is about
    fault: str | None = field(default_factory=planted_now)

    def __bool__(self) -> bool:
        """As for a report: whether the status is 0."""
        return exit_status([self.verdict]) == 0

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "verdict": self.verdict.value,
            "cases": json_integer(self.cases),
            "possible": jsonable(self.possible),
            "summary": self.summary,
            "value": value_json(self.value),
            "bound": value_json(self.bound),
            "log2_slack": self.log2_slack,
            "witness": jsonable(self.witness),
            "instance": jsonable(self.instance),
            "parameters": parameters_json(self.parameters),
            "repeat": self.repeat,
            **alterations_json(self.variant, self.fault),
        }

    def __repr__(self) -> str:
        altered = alterations_text(self.variant, self.fault)
        return f"{self.id}{altered}: {self.verdict}. {self.summary}".rstrip()


def alterations_text(variant: str | None, fault: str | None) -> str:
    """Words to follow the name of anything that was not made by the paper's own algorithm."""
    text = f", for the variant {variant}" if variant else ""
    return f"{text}, UNDER THE PLANTED FAULT {fault!r}" if fault else text


def alterations_json(variant: str | None, fault: str | None) -> dict[str, str]:
    named = {"variant": variant, "planted_fault": fault}
    return {key: name for key, name in named.items() if name}


def exit_status(verdicts: Iterable[Verdict], require_holds: bool = False) -> int:
    """0 if nothing failed, 1 if something did, 3 if something was undecided."""
    seen = set(verdicts)
    if Verdict.FAILS in seen or (require_holds and seen != {Verdict.HOLDS}):
        return 1
    return 3 if Verdict.UNDECIDED in seen else 0
