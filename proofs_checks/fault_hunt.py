"""`check --faults`: plant each fault in turn, and find a claim that it makes fail."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

from joblib import Parallel, delayed

from tablelaw.exact.result import Result, Verdict
from tablelaw.proofs_checks.faults import FAULTS, Fault, RuleFault
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.registry import PARTS, select
from tablelaw.proofs_checks.runner import stopping_workers, worker_count
from tablelaw.proofs_checks.sweeps import named_sweep, narrowed
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track

_HEADER = ("planted fault", "caught by", "on")


def first_catch(fault: Fault | RuleFault, jobs: Sequence[Job]) -> Result | None:
    """Only a verdict of `fails` counts. A crash of the broken code does not."""
    suspects = select([fault.suspect])
    others = [part for part in PARTS if part not in suspects]
    with fault.planted():
        for job in [*narrowed(jobs, suspects), *narrowed(jobs, others)]:
            for result in _surviving_results(job):
                if result.verdict is Verdict.FAILS:
                    return result
    return None


def _surviving_results(job: Job) -> Iterator[Result]:
    instance = job.instance()
    for part in job.parts:
        try:
            yield job.result(part, instance)
        except Exception:
            continue


def _hunt(number: int, jobs: Sequence[Job]) -> Result | None:
    return first_catch(FAULTS[number], jobs)


@dataclass(frozen=True, repr=False)
class FaultReport(Shown):
    """Each fault's name, and the failure that it caused, or None if it went unnoticed."""

    catches: dict[str, Result | None]

    def __bool__(self) -> bool:
        return self.status() == 0

    def status(self) -> int:
        return int(None in self.catches.values())

    def to_json(self) -> dict[str, Any]:
        """A result for each fault, which holds if the fault was caught."""
        results = []
        for name, catch in self.catches.items():
            missed = Result(name, Verdict.FAILS, 1, "no claim caught it")
            result = replace(catch, id=name, verdict=Verdict.HOLDS) if catch is not None else missed
            results.append(result.to_json() | {"caught_by": None if catch is None else catch.id})
        return {"results": results}

    def view(self) -> View:
        rows = [
            (name, "NOT CAUGHT", "") if catch is None else (name, catch.id, catch.where)
            for name, catch in self.catches.items()
        ]
        caught = sum(catch is not None for catch in self.catches.values())
        return [Grid(_HEADER, rows), "", f"{caught} of {len(self.catches)} faults caught"]


def check_faults(work: Sequence[Job] | None = None, jobs: int | None = None) -> FaultReport:
    """Hunt every fault through `work`, the quick sweep by default, on `jobs` cores."""
    workers = worker_count(jobs)
    expect(work, list | tuple | None, "the work", "a list of jobs")
    work = named_sweep("quick") if work is None else work
    hunts = (delayed(_hunt)(number, work) for number in range(len(FAULTS)))
    with stopping_workers(workers):
        catches = Parallel(n_jobs=workers, return_as="generator", batch_size=1)(hunts)
        found = list(track(catches, "faults", len(FAULTS)))
    return FaultReport({fault.name: catch for fault, catch in zip(FAULTS, found, strict=True)})


def planted_fault(name: str) -> AbstractContextManager[None]:
    """A context in which one fault is planted, in this process. All that is made in it says so."""
    for fault in FAULTS:
        if fault.name == name:
            return fault.planted()
    raise InputError(f"there is no fault {name!r}; choose from {'; '.join(f.name for f in FAULTS)}")
