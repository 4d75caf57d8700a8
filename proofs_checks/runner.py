"""Run jobs on this machine's cores, or on a Dask cluster. Results do not depend on where."""

import logging
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import (
    AbstractContextManager,
    ExitStack,
    contextmanager,
    nullcontext,
    redirect_stdout,
)
from dataclasses import replace

from joblib import Parallel, cpu_count, delayed, parallel_config

from tablelaw.enumerate.spaces.margins import as_count
from tablelaw.proofs_checks.claim import Part
from tablelaw.proofs_checks.jobs import Job, Outcome
from tablelaw.proofs_checks.journal import Journal
from tablelaw.proofs_checks.registry import PARTS
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.budget import Budget, budget, current_budget
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.garbage import collecting_afterwards
from tablelaw.runtime.interrupts import cleaning_up_on_interrupt
from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.progress import track
from tablelaw.runtime.storage import PathLike

_log = logging.getLogger("tablelaw")
_NUMBERS = {id(part): number for number, part in enumerate(PARTS)}
_DIED = "the worker died while running this job, perhaps for want of memory; lower --jobs"


def _packed(job: Job) -> tuple[Job, list[int | Part]]:
    """The paper's claims travel as their numbers, which spares pickling them for every job."""
    return replace(job, parts=()), [_NUMBERS.get(id(part), part) for part in job.parts]


def _work(number: int, job: Job, parts: list[int | Part], limits: Budget) -> tuple[int, Outcome]:
    job = replace(job, parts=tuple(PARTS[p] if isinstance(p, int) else p for p in parts))
    with (
        collecting_afterwards(),
        budget(limits.memory, limits.seconds),
        redirect_stdout(sys.stderr),
    ):
        return number, job.run()


@contextmanager
def _backend(scheduler: str | None) -> Iterator[tuple[type[BaseException], ...]]:
    """Yields the errors by which the back end reports a dead worker."""
    if scheduler is None:
        yield (BrokenExecutor,)
        return
    expect(scheduler, str, "the scheduler", "an address")
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise InputError("--scheduler needs Dask; install tablelaw's `cluster` extra") from error
    with ExitStack() as stack:
        try:
            stack.enter_context(Client(scheduler, timeout=10))
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
        stack.enter_context(parallel_config(backend="dask"))
        yield (KilledWorker,)


def worker_count(jobs: int | None) -> int:
    if jobs is not None and as_count(jobs, "--jobs") < 1:
        raise InputError("--jobs must be at least 1")
    return int(jobs or cpu_count())


def run_jobs(
    jobs: Sequence[Job],
    workers: int | None = None,
    scheduler: str | None = None,
    journal: PathLike | None = None,
) -> list[Outcome]:
    """Each job's outcome, in order. A job that kills its worker is undecided, never a pass."""
    workers = worker_count(workers)
    if planted_now():  # a fault exists only in this process, and its results are not for keeping
        workers, scheduler, journal = 1, None, None
    record = Journal(journal, jobs) if journal is not None and len(jobs) > 1 else None
    done = record.finished() if record else {}
    if done:
        _log.warning(f"resuming an interrupted sweep: {len(done)} of {len(jobs)} jobs are done")

    def keep(number: int, outcome: Outcome) -> None:
        done[number] = outcome
        if record:
            record.record(number, outcome)

    count = -1 if scheduler else min(workers, max(1, len(jobs)))
    with _backend(scheduler) as deaths:
        while pending := [number for number in range(len(jobs)) if number not in done]:
            try:
                _run(jobs, pending, count, keep)
            except deaths:
                # The culprit is among the first jobs not done. Alone, each can only lose itself.
                for number in [n for n in pending if n not in done][: 2 * max(count, 2)]:
                    try:
                        _run(jobs, [number], count, keep)
                    except deaths:
                        job = jobs[number]
                        done[number] = Outcome(
                            tuple(job.undecided(p, _DIED) for p in job.parts), {}
                        )
    if record:
        record.discard()
    return [done[number] for number in range(len(jobs))]


def _run(
    jobs: Sequence[Job], numbers: list[int], workers: int, keep: Callable[[int, Outcome], None]
) -> None:
    parallel = Parallel(n_jobs=workers, return_as="generator_unordered", batch_size=1)
    with stopping_workers(workers), warnings.catch_warnings():
        # joblib replaces a worker whose memory has grown, between jobs. Nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while")
        outcomes = parallel(delayed(_work)(n, *_packed(jobs[n]), current_budget()) for n in numbers)
        for number, outcome in track(outcomes, "instances", len(numbers)):
            keep(number, outcome)


def stopping_workers(workers: int) -> AbstractContextManager[None]:
    """joblib has to see Ctrl-C to stop its workers."""
    return nullcontext() if workers == 1 else cleaning_up_on_interrupt()
