"""Time tablelaw beside its peers, and check that their answers agree.

    python benchmarks/harness.py [MODULE ...] [--seed S] [--only TEXT] [--timeout SECONDS]

A module in this folder gives `cases(seed)`, which yields `Case` objects. Each contender runs in a
forked process: once to warm up, then repeatedly for about a second, keeping its best time. A first
run that is long enough to dwarf any warming up is kept as it is. Times are CPU times, with all
threads and child processes counted.
"""

import argparse
import importlib
import multiprocessing
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from time import perf_counter, process_time
from typing import Any

MODULES = ["paper", "truth", "truth_bounds", "audit_speed"]
LONG_RUN_SECONDS, REPEAT_SECONDS, MOST_REPEATS = 10.0, 1.0, 20


class Missing(Exception):
    """Raised by a peer that is not installed."""


@dataclass(frozen=True)
class Contender:
    """`run` is timed. `answer` turns its result into something to compare, and is not timed."""

    run: Callable[[], Any]
    answer: Callable[[Any], Any] = lambda result: result


@dataclass(frozen=True)
class Recorded:
    """A peer that cannot be run here, with the seconds that it would take."""

    seconds: Callable[[], float]


@dataclass(frozen=True)
class Case:
    """A plain function will do for a contender whose result is its answer."""

    name: str
    ours: Contender | Callable[[], Any]
    peers: Mapping[str, Contender | Recorded | Callable[[], Any]] = field(default_factory=dict)
    patience: float = 1  # multiplies the timeout, where a slow peer is the yardstick


@dataclass(frozen=True)
class Outcome:
    seconds: float | None = None
    answer: Any = None
    peak_mib: float = 0
    trouble: str = ""
    clock: float | None = None


def run_command(*words: object) -> bytes:
    """What `tablelaw WORDS` prints, from a process of its own."""
    command = [sys.executable, "-m", "tablelaw", *map(str, words)]
    return subprocess.run(command, capture_output=True, check=True).stdout


def measure(contender: Contender | Recorded | Callable[[], Any], timeout: float) -> Outcome:
    if isinstance(contender, Recorded):
        return _guarded(lambda: Outcome(contender.seconds()))
    timed = contender if isinstance(contender, Contender) else Contender(contender)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)

    def work() -> None:
        os.setpgrp()  # so that a timeout also ends the programs that it starts
        sender.send(_guarded(lambda: _best_run(timed)))

    process = context.Process(target=work)
    process.start()
    sender.close()
    try:
        return receiver.recv() if receiver.poll(timeout) else Outcome(trouble=f"over {timeout:g} s")
    except EOFError:
        return Outcome(trouble="crashed")
    finally:
        if process.is_alive():
            os.killpg(process.pid, signal.SIGKILL)
        process.join()


def _guarded(work: Callable[[], Outcome]) -> Outcome:
    try:
        return work()
    except Missing:
        return Outcome(trouble="not installed")
    except Exception as error:
        return Outcome(trouble=f"{type(error).__name__}: {error}"[:80])


def _cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def _timed(run):
    """The result, and the seconds of CPU and of the clock."""
    cpu, clock = _cpu_seconds(), perf_counter()
    result = run()
    return result, (_cpu_seconds() - cpu, perf_counter() - clock)


def _best_run(contender: Contender) -> Outcome:
    result, first = _timed(contender.run)
    peak = max(
        resource.getrusage(who).ru_maxrss
        for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    answer, later = contender.answer(result), []
    del result
    while first[1] < LONG_RUN_SECONDS and len(later) < MOST_REPEATS:
        later.append(_timed(contender.run)[1])
        if sum(clock for _, clock in later) >= REPEAT_SECONDS:
            break
    cpu, clock = min([first, *later])
    return Outcome(cpu, answer, peak / (2**20 if sys.platform == "darwin" else 2**10), clock=clock)


def report(case: Case, timeout: float) -> tuple[list[str], bool]:
    """The case's line of the table, and whether we finished and no peer disagreed."""
    timeout *= case.patience
    ours = measure(case.ours, 6 * timeout)
    peers = {name: measure(peer, timeout) for name, peer in case.peers.items()}
    answers = [peer.answer for peer in peers.values() if peer.answer is not None]
    agree = not ours.trouble and all(answer == ours.answer for answer in answers)
    best = min((peer.seconds for peer in peers.values() if peer.seconds), default=None)
    return [
        case.name,
        _time(ours),
        _seconds(ours.clock) if ours.clock else "",
        f"{ours.peak_mib:,.0f}",
        "; ".join(f"{name} {_time(peer)}" for name, peer in peers.items()),
        f"{best / ours.seconds:,.2f}×" if best and ours.seconds else "",
        ("agree" if answers else "unchecked") if agree else "FAILED",
    ], agree


def _time(outcome: Outcome) -> str:
    if outcome.seconds is None:
        return f"({outcome.trouble})"
    return _seconds(outcome.seconds)


def _seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1e3:.3g} ms"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("modules", nargs="*", default=MODULES)
    parser.add_argument("--seed", type=int, default=0, help="for the generated inputs")
    parser.add_argument("--only", default="", help="run the cases whose names hold this text")
    parser.add_argument("--timeout", type=float, default=10, help="seconds for each peer")
    options = parser.parse_args()
    print("| case | tablelaw | its clock | peak MiB | peers | against the fastest | answers |")
    print("|---|---|---|---|---|---|---|", flush=True)
    status = 0
    for module in options.modules:
        for case in importlib.import_module(module).cases(options.seed):
            if options.only.lower() in case.name.lower():
                cells, agree = report(case, options.timeout)
                print(f"| {' | '.join(cells)} |", flush=True)
                status |= not agree
    return status


if __name__ == "__main__":
    # Case modules import this file by name, and must meet the same classes.
    sys.exit(importlib.import_module("harness").main())
