"""A saved run, to catch any change of an exact value, and any loss of coverage."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from tablelaw.enumerate.paper.parameters import checked_settings
from tablelaw.exact.enclosure import Enclosure, Value, show
from tablelaw.exact.json_forms import parameters_json
from tablelaw.exact.numbers import (
    counted,
    integer_text,
    parse_integer,
    parse_rational,
    rational_text,
)
from tablelaw.exact.result import Result, Verdict, alterations_json
from tablelaw.proofs_checks.claim import LAYOUT
from tablelaw.proofs_checks.jobs import Job, Outcome
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.storage import FORMAT, PathLike, parse_saved, read_text, write_text

BASELINE = "baseline"  # the id of a comparison's results
_KEPT_BITS = 64


def _text(value: Value | None) -> str:
    """A rational, or an enclosure rounded outward as `mantissa:exponent..mantissa:exponent`."""
    if not isinstance(value, Enclosure):
        return "-" if value is None else rational_text(value)
    ends = []
    for (mantissa, exponent), sign in ((value.low_end, 1), (value.high_end, -1)):
        cut = max(0, mantissa.bit_length() - _KEPT_BITS)
        ends.append(f"{sign * (sign * mantissa >> cut)}:{integer_text(exponent + cut)}")
    return "..".join(ends)


def _value(text: str) -> Value | None:
    if ".." not in text:
        return None if text == "-" else parse_rational(text)
    low_m, low_e, high_m, high_e = map(parse_integer, text.replace("..", ":").split(":"))
    return Enclosure((low_m, low_e), (high_m, high_e))


def _agree(old: Value | None, new: Value | None) -> bool:
    """Enclosures depend on floating-point guesses, so they agree if they can hold one number."""
    if old is None or new is None:
        return old is new
    if isinstance(old, Enclosure) or isinstance(new, Enclosure):
        return Enclosure.around(old).overlaps(Enclosure.around(new))
    return bool(old == new)


def save_baseline(path: PathLike, jobs: Sequence[Job], outcomes: Sequence[Outcome]) -> None:
    """A line for each job, with `verdict cases value bound` for each result that was tested."""
    lines = []
    for job, (results, resolved) in zip(jobs, outcomes, strict=True):
        saved = {
            r.id: f"{r.verdict} {integer_text(r.cases)} {_text(r.value)} {_text(r.bound)}"
            for r in results
            if r.verdict not in (Verdict.VACUOUS, Verdict.UNDECIDED)
        }
        marks = alterations_json(job.choices.algorithm.name, planted_now())
        entry = {"resolved": parameters_json(resolved), "results": saved, **marks}
        lines.append(f"{json.dumps(job.key)}: {json.dumps(entry)}")
    write_text(path, f'{{"format": {FORMAT}, "baseline": {{\n' + ",\n".join(lines) + "\n}}\n")


@dataclass(frozen=True)
class Baseline:
    path: PathLike
    resolved: dict[str, dict[str, int]]
    results: dict[tuple[str, str], Result]  # by job and part

    @classmethod
    def load(cls, path: PathLike) -> "Baseline":
        saved: dict[str, Any] = parse_saved(read_text(path), path)
        resolved, results = {}, {}
        try:
            for key, entry in saved["baseline"].items():
                resolved[key] = {name: parse_integer(v) for name, v in entry["resolved"].items()}
                checked_settings(resolved[key])
                for id, line in entry["results"].items():
                    verdict, cases, value, bound = line.split()
                    results[key, id] = Result(
                        id, Verdict(verdict), parse_integer(cases), "", _value(value), _value(bound)
                    )
        except (KeyError, ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
            raise InputError(f"{path} is not a baseline; make one with --save-baseline") from error
        return cls(path, resolved, results)

    def pin(self, jobs: Iterable[Job]) -> list[Job]:
        """The jobs with the values saved for them, so that a better tuner changes nothing."""

        def tuned(job: Job) -> dict[str, int]:
            return {k: v for k, v in self.resolved.get(job.key, {}).items() if k not in LAYOUT}

        return [replace(job, pinned=tuned(job)) for job in jobs]

    def compare(
        self, jobs: Sequence[Job], outcomes: Sequence[Outcome], expected: Sequence[tuple[str, str]]
    ) -> list[Result]:
        """A result on all the `expected` entries, and then one for each that differs."""
        pairs = zip(jobs, outcomes, strict=True)
        now = {(job.key, result.id): result for job, (results, _) in pairs for result in results}
        differences = []
        for key, id in expected:
            new = now.get((key, id))
            if change := _change(self.results[key, id], new):
                refused = new is not None and new.verdict is Verdict.UNDECIDED
                verdict = Verdict.UNDECIDED if refused else Verdict.FAILS
                found = Result(id, verdict, 0) if new is None else new
                summary = f"{id} on {key}: {change}"
                differences.append(
                    replace(found, id=BASELINE, verdict=verdict, summary=summary, log2_slack=None)
                )
        if not differences:
            idle = "this shard has no saved result"
            verdict = Verdict.HOLDS if expected else Verdict.VACUOUS
            summary = "no change and no lost coverage" if expected else idle
            return [Result(BASELINE, verdict, len(expected), summary)]
        failed = any(result.verdict is Verdict.FAILS for result in differences)
        summary = (
            f"{len(differences):,} of {counted(len(expected), 'saved result')} changed. "
            f"If that is meant, run again with --save-baseline {self.path}"
        )
        verdict = Verdict.FAILS if failed else Verdict.UNDECIDED
        return [Result(BASELINE, verdict, len(expected), summary), *differences]

    def unrelated(self) -> Result:
        summary = f"0 saved results belong to this run; make them with --save-baseline {self.path}"
        return Result(BASELINE, Verdict.FAILS, 0, summary)


def _change(old: Result, new: Result | None) -> str:
    if new is None:
        return "lost coverage: it is no longer run"
    if new.verdict != old.verdict:
        return f"was {old.verdict}, is {new.verdict}"
    if new.cases < old.cases:
        return f"lost coverage: {old.cases:,} cases became {new.cases:,}"
    for name, before, after in (("value", old.value, new.value), ("bound", old.bound, new.bound)):
        if not _agree(before, after):
            was, now = ("none" if v is None else show(v) for v in (before, after))
            return f"the {name} was {was}, is {now}"
    return ""
