"""Run a program along every path of its random choices, and add up its law.

The paths are walked depth first, and each is replayed from the start. A program with endless
paths gets lower bounds instead: its loops are summed as geometric series where they can be seen
to repeat (see `loops`), and what remains is followed down to ever smaller masses.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import count, cycle, islice
from types import CodeType
from typing import Any, NamedTuple

from gmpy2 import mpq

from tablelaw.exact.numbers import Rational
from tablelaw.explore.chooser import Abort, Chooser, Cut, Repeat, Step, Stop, TooWide, unrepeatable
from tablelaw.explore.loops import loop_tracer
from tablelaw.explore.snapshot import Snapshot
from tablelaw.runtime.progress import track

__all__ = ["Chooser", "Exploration", "Explorer", "Special", "exact_outcomes"]

Program = Callable[[Chooser], Hashable]
Ledger = defaultdict[tuple[Any, int], Any]  # (outcome, denominator) → numerator

_SHALLOW = 64  # a path with more choices than this is taken as a sign of a loop
_FINEST_BITS = 128  # an enclosure is not tightened beyond 2^−128
_MOST_FUTURES = 1000
_CHOICES_PER_PATH = 64  # a longer path is charged to the budget as several


class Special(Enum):
    ENDLESS = "the outcome of a run that provably never returns"
    UNEXPLORED = "the outcome of a path that was cut"


@dataclass(frozen=True)
class _Return:
    depth: int


@dataclass(eq=False)
class _Future:
    """The law of what follows a state of the whole program, once that has been explored."""

    state: Snapshot
    masses: dict[Any, Rational] | None = None


class _Replay(NamedTuple):
    path: list[Step]
    outcome: Any


@dataclass(frozen=True)
class Exploration:
    """Lower bounds on the outcomes' probabilities. Exact if nothing is `unexplored`."""

    masses: dict[Any, Rational]
    paths: int
    all_outcomes_seen: bool
    too_wide: int = 0  # the options of a choice that was too wide to follow

    @cached_property
    def unexplored(self) -> Rational:
        return 1 - sum(self.masses.values(), mpq(0))


def exact_outcomes(program: Program) -> dict[Any, Rational]:
    """The exact law of `program`, all of whose paths must end.

    >>> exact_outcomes(lambda chooser: chooser.below(2) + chooser.weighted([1, 2]))
    {0: mpq(1,6), 1: mpq(1,2), 2: mpq(1,3)}
    """
    found = Explorer().walk(program, Chooser(), sys.maxsize)
    if found.unexplored:
        raise RuntimeError("a path of the program did not end")
    return found.masses


class Explorer:
    """Explores programs one after another. `chooser` and `runs` tell a watcher where it is."""

    def __init__(self) -> None:
        self.chooser = Chooser()
        self.runs = 0
        self.running = False
        self._spent = 0
        self._replays: list[_Replay] = []
        self._saw_repeat = self._gave_up = False
        self._outermost: CodeType | None = None
        self._futures: dict[Any, _Future] = {}
        self._open_futures: dict[int, _Future] = {}  # by depth, along the current path

    def explore(
        self, program: Program, max_paths: int, replays: int = 0, wrapped: Any = None
    ) -> Exploration:
        """The law of `program`, or bounds on it, from about `max_paths` runs at most.

        At least `replays` paths are then run again, and must give what they gave before.
        `wrapped` is the function that does the work, if `program` only calls it and reports.
        """
        self._outermost = getattr(program if wrapped is None else wrapped, "__code__", None)
        self._spent, self._replays, self._saw_repeat = 0, [], False
        for traced in (False, True):
            best = self.walk(program, Chooser(max_paths, _SHALLOW), max_paths, traced)
            if not self._gave_up:
                break
        else:
            best = self._deepen(program, max_paths, best)
        if replays:
            again = islice(cycle(reversed(self._replays)), max(replays, len(self._replays)))
            for path, outcome in again:
                self.chooser = Chooser(deepest=len(path))
                now = self._run_once(program, path, traced=False)
                if now != outcome and repr(now) != repr(outcome):  # NaN differs from itself
                    raise unrepeatable()
        return Exploration(best.masses, self._spent, best.all_outcomes_seen, best.too_wide)

    def _deepen(self, program: Program, max_paths: int, best: Exploration) -> Exploration:
        bits, stride, last_cost = 4, 2, 0
        while self._spent < max_paths and best.unexplored * 2**_FINEST_BITS > 1:
            chooser = Chooser(max_paths)
            chooser.floor_bits = bits
            traced = self._saw_repeat or self._spent < 2000
            found = self.walk(program, chooser, max_paths, traced)
            best = min(found, best, key=lambda each: each.unexplored)
            if found.all_outcomes_seen or bits > 64 * _FINEST_BITS:
                break
            # Each pass starts afresh, so each should cost a few times the one before.
            stride = 2 * stride if found.paths < 2 * last_cost else max(2, stride // 2)
            bits, last_cost = bits + stride, found.paths
        return best

    def walk(
        self, program: Program, chooser: Chooser, max_paths: int, traced: bool = False
    ) -> Exploration:
        """One pass, depth first. It gives up at a path deeper than the chooser allows."""
        self.chooser, self._gave_up = chooser, False
        self._futures, self._open_futures = {}, {}
        path: list[Step] = []
        # With loops in view, each choice of the path keeps its own account of what lies below it.
        ledgers: list[Ledger] = [defaultdict(int)]
        all_seen, too_wide, spent_before = True, 0, self._spent
        for run in track(count(1), "paths", max_paths + 1):
            outcome = self._run_once(program, path, traced)
            self._spent += 1 + len(path) // _CHOICES_PER_PATH
            if chooser.stopped is None:
                if not run & (run - 1):
                    self._replays.append(_Replay([step.copy() for step in path], outcome))
            elif isinstance(chooser.stopped, Cut):
                all_seen = False
                if isinstance(chooser.stopped, TooWide):
                    too_wide = chooser.stopped.args[0]
                elif chooser.floor_bits is None:
                    self._gave_up = True
            if traced:
                ledgers += (defaultdict(int) for _ in range(len(ledgers), len(path) + 1))
                self._open_futures.pop(len(path), None)
            numerator, denominator = chooser.mass()
            ledgers[-1][outcome, denominator] += numerator
            last = self._gave_up or self._spent >= max_paths
            while path and (last or path[-1][0] + 1 == path[-1][1]):
                taken, options, _, mass = path.pop()
                all_seen &= taken + 1 == options
                if traced:
                    self._close(ledgers, mpq(*mass), max_paths)
            if not path:
                break
            path[-1][0] += 1
        masses = _spelled_out(_totals(ledgers[0]))
        masses.pop(Special.UNEXPLORED, None)
        return Exploration(masses, self._spent - spent_before, all_seen, too_wide)

    def _close(self, ledgers: list[Ledger], mass: Rational, rounds: int) -> None:
        """Pass the account of a finished choice, reached with chance `mass`, to the one above."""
        depth = len(ledgers) - 2
        masses = _sum_loop(_totals(ledgers.pop()), _Return(depth), mass, rounds)
        for outcome, share in masses.items():
            ledgers[-1][outcome, 1] += share
        future = self._open_futures.pop(depth, None)
        if future and not any(isinstance(x, _Return) or x is Special.UNEXPLORED for x in masses):
            future.masses = {x: share / mass for x, share in _spelled_out(masses).items()}

    def _run_once(self, program: Program, path: list[Step], traced: bool) -> Any:
        chooser = self.chooser
        chooser.start(path)
        self.runs += 1
        outer_tracer = sys.gettrace()
        try:
            self.running = True
            if traced:
                sys.settrace(loop_tracer(self._clock, self._repeat, self._outermost, self._arrive))
            outcome = program(chooser)
        except Stop:
            pass
        finally:
            self.running = False
            if traced or chooser.stopped:
                sys.settrace(outer_tracer)
        stopped = chooser.stopped
        if isinstance(stopped, Abort):
            raise stopped.args[0] from None
        if chooser.depth != len(path):
            raise unrepeatable()
        if isinstance(stopped, Repeat):
            return stopped.args[0]
        return Special.UNEXPLORED if stopped else outcome

    def _clock(self) -> tuple[int, int]:
        return self.chooser.depth, self.chooser.forced

    def _is_replaying(self) -> bool:
        """If so, an earlier run went on from here, perhaps while a cache was filling."""
        return self.chooser.depth < self.chooser.known

    def _repeat(self, depth: int) -> None:
        if not self._is_replaying():
            self._saw_repeat = True
            endless = depth == self.chooser.depth
            self.chooser.stop(Repeat(Special.ENDLESS if endless else _Return(depth)))

    def _arrive(self, place: int, state: Snapshot) -> None:
        if self._is_replaying():
            return
        key = place, state.pattern()
        if key not in self._futures:
            if len(self._futures) < _MOST_FUTURES:
                self._futures[key] = self._open_futures[self.chooser.depth] = _Future(state)
        elif self._futures[key].masses is not None:
            self.chooser.stop(Repeat(self._futures[key]))


def _totals(ledger: Ledger) -> dict[Any, Rational]:
    masses: dict[Any, Rational] = {}
    for (outcome, denominator), numerator in ledger.items():
        masses[outcome] = masses.get(outcome, 0) + mpq(numerator) / denominator
    return masses


def _spelled_out(masses: dict[Any, Rational]) -> dict[Any, Rational]:
    """Replace each `_Future` by its outcomes."""
    plain = {x: mass for x, mass in masses.items() if not isinstance(x, _Future)}
    for future, mass in masses.items():
        if isinstance(future, _Future) and future.masses:
            for outcome, share in future.masses.items():
                plain[outcome] = plain.get(outcome, 0) + mass * share
    return plain


def _sum_loop(
    masses: dict[Any, Rational], back: _Return, mass: Rational, rounds: int
) -> dict[Any, Rational]:
    """The outcomes below a choice of chance `mass`, with the paths that come `back` to it summed.

    If a round repeats with chance r, the first `rounds` of them multiply every other outcome's
    mass by (1 − r^rounds)/(1 − r).
    """
    r = masses.pop(back, 0) / mass
    if r == 0:
        return masses
    if r == 1:
        return {Special.ENDLESS: mass}
    # r^rounds ≤ exp(−rounds·(1−r)) ≤ 2^−⌊rounds·(1−r)⌋, and one round is always counted.
    bits = min(int(rounds * (1 - r)), _FINEST_BITS)
    factor = max(1, (1 - mpq(1, 1 << bits)) / (1 - r))
    return {outcome: share * factor for outcome, share in masses.items()}
