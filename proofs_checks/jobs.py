"""A job is some parts on one instance. It is the unit that workers run and baselines record."""

import shlex
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tablelaw.enumerate.paper.parameters import Settings
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result, Verdict
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import EVERYTHING, LAYOUT, Part
from tablelaw.proofs_checks.conjectures import Conjectured, FromFile
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.budget import budget
from tablelaw.runtime.errors import Inapplicable, OverBudget, ParameterError
from tablelaw.runtime.progress import track
from tablelaw.verify.choices import Choices, command_line


class Outcome(NamedTuple):
    results: tuple[Result, ...]
    resolved: Settings  # what the tuner chose


@dataclass(frozen=True, repr=False)
class Job:
    """`margins` is None for parts that need no instance. `pinned` holds a baseline's values.

    In a sweep, parameters that leave the algorithm undefined here are `outside`, and no error.
    """

    parts: tuple[Part, ...]
    margins: Margins | None = None
    choices: Choices = field(default_factory=Choices)
    effort: int = DEFAULT_EFFORT
    pinned: Settings = field(default_factory=dict)
    in_sweep: bool = True

    def _effort_options(self) -> list[str]:
        return [] if self.effort == DEFAULT_EFFORT else ["--effort", str(self.effort)]

    @property
    def key(self) -> str:
        options = self.choices.options(self.margins, portable=True)
        if self.margins is None:
            return shlex.join([self.parts[0].id, *options])
        return shlex.join([*options, *self._effort_options()])

    def __repr__(self) -> str:
        return f"Job({self.key})"

    def instance(self) -> Instance | None:
        if self.margins is None:
            return None
        choices = self.choices.with_settings({**self.pinned, **self.choices.settings})
        return Instance(self.margins, choices, self.effort)

    def run(self) -> Outcome:
        """Within the limits. If they stop it, the results so far stand."""
        instance, results = self.instance(), []
        try:
            # Threads would change the last bits of the floats that guide a search.
            with budget(stop=True), one_thread():
                for part in track(self.parts, "claims", len(self.parts)):
                    results.append(self.result(part, instance))
        except OverBudget as stop:
            results += [self.undecided(part, str(stop)) for part in self.parts[len(results) :]]
        return Outcome(tuple(results), instance.resolved() if instance else {})

    def result(self, part: Part, instance: Instance | None) -> Result:
        tally = Tally(part.id)
        try:
            if changed := self.choices.algorithm.changed.intersection(part.about):
                raise Inapplicable(f"it is about the paper's rule for `{min(changed)}`")
            result = part.check(instance or self.choices.settings, tally)
            return self._placed(part, result, _values(part, instance))
        except OverBudget as refusal:
            if tally.has_failed:  # a counterexample stands, whatever came after it
                return self._placed(part, tally.result(), {})
            return self.undecided(part, str(refusal))
        except (Inapplicable, ParameterError) as reason:
            if isinstance(reason, ParameterError) and not self.in_sweep:
                raise
            return self._placed(part, Result(part.id, Verdict.OUTSIDE, 0, str(reason)), {})

    def undecided(self, part: Part, reason: str) -> Result:
        return self._placed(part, Result(part.id, Verdict.UNDECIDED, 0, reason), {})

    def _placed(self, part: Part, result: Result, values: Settings) -> Result:
        given = self._given if part.uses else {}
        return replace(
            result,
            instance=self._margins_json,
            parameters={**(values or given), **result.parameters},
            where=self._where,
            repeat=self._repeat(part, values),
            variant=self.choices.algorithm.name,
        )

    @cached_property
    def _given(self) -> Settings:
        return {name: v for name, v in self.choices.settings.items() if isinstance(v, int)}

    @cached_property
    def _margins_json(self) -> dict[str, object] | None:
        return self.margins.to_json() if self.margins else None

    @cached_property
    def _where(self) -> str:
        if self.margins is None:
            return ""
        settings = self.choices.settings
        words = [short_margins(self.margins)]
        for name in LAYOUT:
            if (value := settings.get(name)) is not None:
                words.append(f"{name}={brief(value) if isinstance(value, int) else value}")
        return " ".join([*words, "--paper"] if self.choices.paper else words)

    def _repeat(self, part: Part, values: Settings) -> str:
        command = command_line("check", part.id)
        if isinstance(part.check, Conjectured | FromFile):
            file = shlex.join(["--claims", str(part.check.file or "FILE.py")])
            return " ".join(
                filter(None, [command, self._options(values, every_setting=True), file])
            )
        if (key := tuple(values.items())) not in self._known_options:
            self._known_options[key] = self._options(values, every_setting=not values)
        return f"{command} {self._known_options[key]}".rstrip()

    @cached_property
    def _known_options(self) -> dict[object, str]:
        return {}

    def _options(self, values: Settings, every_setting: bool) -> str:
        settings = dict(self.choices.settings)
        if not every_setting and len(self._given) == len(settings):  # a formula may use the others
            settings = {name: v for name, v in settings.items() if name in (*values, "C")}
        if not self.choices.paper:
            # U and L are never tuned here, and setting U would change which box is listed.
            settings |= {name: value for name, value in values.items() if name not in LAYOUT}
        words = self.choices.with_settings(settings).options(self.margins)
        return shlex.join([*words, *self._effort_options()] if self.margins else words)


def _values(part: Part, instance: Instance | None) -> Settings:
    if instance is None or not part.uses:
        return {}
    if part.uses == LAYOUT:
        return {"U": instance.layout.U, "L": instance.layout.L}
    resolved = instance.parameters if part.uses == EVERYTHING else instance.constants
    return resolved.values(part.uses)


def short_margins(margins: Margins) -> str:
    def short(margin: int) -> str:
        return brief(margin).replace(",", "").replace("+", "")

    return ";".join(f"({','.join(map(short, side))})" for side in (margins.rows, margins.cols))
