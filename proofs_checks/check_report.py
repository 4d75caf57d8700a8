"""The results of `check`, and the status that they earn."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tablelaw.enumerate.paper.parameters import SETTABLE, Settings, paper_values
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.json_forms import parameters_json
from tablelaw.exact.result import Result, Verdict, alterations_json, exit_status
from tablelaw.proofs_checks.baseline import BASELINE
from tablelaw.proofs_checks.check_view import instance_view, sweep_view
from tablelaw.proofs_checks.claim import is_named
from tablelaw.proofs_checks.junit import save_junit
from tablelaw.proofs_checks.ordering import by_part, instance_size
from tablelaw.runtime.display import Shown, View
from tablelaw.runtime.storage import PathLike


@dataclass(frozen=True, repr=False)
class CheckReport(Shown):
    """`margins` and `accuracy` are set if one instance was checked, and None after a sweep.

    `swept` names the parts of a whole sweep. It is empty for a shard, and for one instance.
    """

    results: tuple[Result, ...]
    jobs: int
    margins: Margins | None = None
    accuracy: int | None = None
    swept: tuple[str, ...] = ()

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)

    def __getitem__(self, name: str) -> list[Result]:
        """The results of one claim, or of one part."""
        found = [result for result in self.results if is_named(result.id, name)]
        if not found:
            raise KeyError(name)
        return found

    def __bool__(self) -> bool:
        return self.status() == 0

    @property
    def failures(self) -> list[Result]:
        """Smallest instance first."""
        return sorted((r for r in self.results if r.verdict is Verdict.FAILS), key=instance_size)

    def not_holding(self) -> list[str]:
        """The parts that miss `--require holds`: in a whole sweep, those that hold nowhere."""
        if self.swept:
            held = {result.id for result in self.results if result.verdict is Verdict.HOLDS}
            return [id for id in self.swept if id not in held]
        short = (r.id for r in self.results if r.verdict is not Verdict.HOLDS and r.id != BASELINE)
        return list(dict.fromkeys(short))

    def status(self, require_holds: bool = False) -> int:
        if require_holds and (self.not_holding() or not self.results):
            return 1
        return exit_status(result.verdict for result in self.results)

    @property
    def parameters(self) -> Settings:
        """On one instance, its own values; or those that stood in, where no part used its own."""
        own = sorted(self.results if self.margins else (), key=lambda result: not result.stand_in)
        used = {name: value for result in own for name, value in result.parameters.items()}
        return {name: used[name] for name in SETTABLE if name in used}

    @property
    def alterations(self) -> tuple[str | None, str | None]:
        """The variant and the planted fault, if any."""
        return next(((r.variant, r.fault) for r in self.results), (None, None))

    def view(self) -> View:
        if not self.results:
            return ["This shard has no job, so nothing was checked."]
        if self.margins is None:
            return sweep_view(by_part(self.results), self.jobs, self.alterations)
        values = paper_values(self.margins, self.accuracy, self.parameters).text(self.parameters)
        return instance_view(self.results, self.margins, values, self.alterations)

    def to_json(self) -> dict[str, Any]:
        return {
            "parameters": parameters_json(self.parameters),
            **alterations_json(*self.alterations),
            "results": [result.to_json() for result in self.results],
        }

    def save_junit(self, path: PathLike) -> None:
        save_junit(by_part(self.results), path)
