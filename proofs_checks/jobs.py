"""A job is some parts on one instance. It is the unit that workers run and baselines record."""

import shlex
from dataclasses import dataclass, field, replace
from os.path import relpath
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from tablelaw.enumerate.paper.parameters import Settings
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.result import Result, Verdict
from tablelaw.proofs_checks.claim import EVERYTHING, LAYOUT, Part
from tablelaw.proofs_checks.conjectures import FromFile
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.proofs_checks.registry import PARTS
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.progress import track
from tablelaw.verify.report import repeat_options


class Outcome(NamedTuple):
    results: tuple[Result, ...]
    resolved: Settings  # what the tuner chose


@dataclass(frozen=True, repr=False)
class Job:
    """`margins` is None for parts that need no instance. `pinned` holds a baseline's values."""

    parts: tuple[Part, ...]
    margins: Margins | None = None
    settings: Settings = field(default_factory=dict)
    accuracy: int | None = None
    paper: bool = False
    effort: int = DEFAULT_EFFORT
    pinned: Settings = field(default_factory=dict)

    def _options(self, settings: Settings) -> str:
        if self.margins is None:
            return ""
        words = repeat_options(self.margins, settings, self.accuracy) + " --paper" * self.paper
        return words + f" --effort {self.effort}" * (self.effort != DEFAULT_EFFORT)

    @property
    def key(self) -> str:
        return self._options(self.settings) or self.parts[0].id

    def __repr__(self) -> str:
        return f"Job({self.key})"

    def instance(self) -> Instance | None:
        if self.margins is None:
            return None
        settings = {**self.pinned, **self.settings}
        return Instance(self.margins, settings, self.accuracy, self.paper, self.effort)

    def run(self) -> Outcome:
        instance = self.instance()
        # Threads would change the last bits of the floats that guide a search.
        with threadpool_limits(1):
            parts = track(self.parts, "claims", len(self.parts))
            results = tuple(self.result(part, instance) for part in parts)
        return Outcome(results, instance.resolved() if instance else {})

    def result(self, part: Part, instance: Instance | None) -> Result:
        try:
            result = part.run(instance)
            return self._placed(part, result, self._values(part, instance))
        except OverBudget as refusal:
            return self.undecided(part, str(refusal))

    def undecided(self, part: Part, reason: str) -> Result:
        return self._placed(part, Result(part.id, Verdict.UNDECIDED, 0, reason), self.settings)

    def _values(self, part: Part, instance: Instance | None) -> Settings:
        if instance is None or not part.uses:
            return {}
        if part.uses == LAYOUT:
            return {"U": instance.layout.U, "L": instance.layout.L}
        resolved = instance.parameters if part.uses == EVERYTHING else instance.constants
        return resolved.values(part.uses)

    def _placed(self, part: Part, result: Result, values: Settings) -> Result:
        # U and L are never tuned here, and setting U would change which box is listed.
        tuned = {} if self.paper else {k: v for k, v in values.items() if k not in LAYOUT}
        given = {k: v for k, v in self.settings.items() if k in (*values, "C") or part not in PARTS}
        words = ["tablelaw check", part.id, self._options(given | tuned)]
        if isinstance(part.check, FromFile):
            words.append(f"--claims {shlex.quote(relpath(part.check.path))}")
        instance = self.margins.to_json() if self.margins else None
        return replace(
            result, instance=instance, parameters=values, repeat=" ".join(filter(None, words))
        )
