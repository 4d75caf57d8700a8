"""Run a program along every path of its random choices, and add up its law.

The paths are walked depth first, and each is run from the start. Only a path that was really run
to its end adds mass, so what is found is a lower bound, and the law itself if it adds up to 1.
Endless paths are followed down to ever smaller masses, for as long as that pays.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, cycle, islice
from math import inf, prod
from sys import maxsize
from typing import Generic, NamedTuple, TypeVar

from gmpy2 import mpq

from tablelaw.explore.chooser import Chooser, Fork, Hindrance, Obstacle
from tablelaw.explore.stopwatch import Stopwatch
from tablelaw.runtime.progress import track

__all__ = ["Chooser", "Exploration", "PathLimits", "exact_outcomes", "explore"]

Outcome = TypeVar("Outcome", bound=Hashable)

DEEPEST = 200  # a path with more choices than this is taken as a sign of a loop
_CHOICES_PER_PATH = 64  # a longer run is charged to the limit as several paths
_FORECAST_AFTER = 4096  # paths
_DESCENTS = 200  # random paths, from which the number of all paths is estimated
_ALL_REPLAYED = 128  # paths; of the later ones, one in `_REPLAYED_EVERY`
_REPLAYED_EVERY = 64
_SURE_REPLAYS = 24  # whatever the time: a hidden fair coin passes with chance 2^−24
_TRIAL_PATHS = 1500  # that a loop may take, however slowly its mass shrinks
_FINE, _FINEST = mpq(1, 2**48), mpq(1, 2**128)  # unexplored masses at which a loop is left alone


class PathLimits(NamedTuple):
    """`replays` paths are run again, as time allows, to catch hidden state and randomness."""

    paths: int
    seconds: float = inf
    replays: int = _SURE_REPLAYS


@dataclass(frozen=True)
class Exploration(Generic[Outcome]):
    """Lower bounds on the outcomes' probabilities, which are exact if there is no `obstacle`."""

    masses: dict[Outcome, mpq]
    paths: int
    obstacle: Obstacle | None = None

    @cached_property
    def unexplored(self) -> mpq:
        return 1 - sum(self.masses.values(), mpq(0))


def exact_outcomes(program: Callable[[Chooser], Outcome]) -> dict[Outcome, mpq]:
    """The exact law of `program`, all of whose paths must end.

    >>> exact_outcomes(lambda chooser: chooser.below(2) + chooser.weighted([1, 2]))
    {0: mpq(1,6), 1: mpq(1,2), 2: mpq(1,3)}
    """
    chooser = Chooser()
    found = _Search(lambda: program(chooser), chooser, PathLimits(maxsize, replays=0)).walk()
    if found.obstacle:
        raise RuntimeError(f"a path could not be followed: {found.obstacle.kind}")
    return found.masses


def explore(
    program: Callable[[], Outcome],
    chooser: Chooser,
    limits: PathLimits,
    is_suspect: Callable[[Outcome], bool] | None = None,
) -> Exploration[Outcome]:
    """The law of `program`, which draws from `chooser`, or bounds on it.

    An outcome that `is_suspect`, such as an error, counts only if it also comes about with floats
    in the place of ideal reals. If a path gives two outcomes, no mass at all is claimed.
    """
    search = _Search(program, chooser, limits, is_suspect)
    chooser.widest, chooser.deepest, chooser.floor_bits = limits.paths, DEEPEST, None
    try:
        found = search.walk()
        if found.obstacle and found.obstacle.kind is Hindrance.LOOP:
            found = search.deepen(found)
        search.replay(
            min(limits.replays, _SURE_REPLAYS) if found.unexplored > _FINE else limits.replays
        )
    except _Unrepeatable:
        return Exploration({}, search.spent, Obstacle(Hindrance.UNREPEATABLE))
    return replace(found, paths=search.spent)


class _Unrepeatable(Exception):
    """The same choices led to different runs."""


class _Search(Generic[Outcome]):
    def __init__(
        self,
        program: Callable[[], Outcome],
        chooser: Chooser,
        limits: PathLimits,
        is_suspect: Callable[[Outcome], bool] | None = None,
    ) -> None:
        self.program, self.chooser, self.limits = program, chooser, limits
        self.is_suspect = is_suspect
        self.spent = 0
        self._watch = Stopwatch()
        self._has_forecast = limits.paths == maxsize
        self._kept: list[tuple[list[Fork], Outcome]] = []
        self._confirmed: set[Outcome] = set()

    def walk(self) -> Exploration[Outcome]:
        """One pass. Without a floor on the mass, it ends at the first sign of a loop."""
        chooser, path = self.chooser, list[Fork]()
        numerators: defaultdict[tuple[Outcome, int], int] = defaultdict(int)
        obstacle, left, next_look = None, 0, 1
        for run in track(count(1), "paths", self.limits.paths + 1):
            outcome = self._run(path)
            self.spent += 1 + (len(path) + chooser.free_choices) // _CHOICES_PER_PATH
            numerator, denominator = chooser.mass()
            hindered = chooser.obstacle or (self._doubt(outcome) if chooser.reals else None)
            if hindered is None:
                numerators[outcome, denominator] += numerator
                if self.limits.replays and (run <= _ALL_REPLAYED or not run % _REPLAYED_EVERY):
                    self._keep(path, outcome)
            elif hindered.kind is Hindrance.LOOP and chooser.floor_bits is None:
                obstacle = hindered
                break
            else:
                obstacle, left = obstacle or hindered, left + 1
            if not _advance(path):
                break
            if run >= next_look or self.spent >= self.limits.paths:
                next_look = run + 1 + run // 8
                mostly_left = chooser.floor_bits is None and 2 * left > run > _ALL_REPLAYED
                if halt := obstacle if mostly_left else self._reason_to_halt(run):
                    obstacle = obstacle or halt
                    break
        masses: dict[Outcome, mpq] = {}
        for (outcome, denominator), numerator in numerators.items():
            masses[outcome] = masses.get(outcome, 0) + mpq(numerator, denominator)
        return Exploration(masses, run, obstacle)

    def deepen(self, best: Exploration[Outcome]) -> Exploration[Outcome]:
        """Walk again and again, each time down to a smaller mass."""
        self.chooser.deepest, self._has_forecast = inf, True
        limits, bits, stride, last_paths = self.limits, 4, 2, 0
        start = self.spent
        while best.unexplored > _FINEST and bits < 8 * DEEPEST:
            spent = self.spent - start
            # A million paths reach 10⁻⁹ only if the mass falls faster than paths^−1.5.
            pays = best.unexplored > _FINE and best.unexplored**2 * spent**3 < 1
            allowed = min(limits.paths, start + (4 * spent if pays else 0) + _TRIAL_PATHS)
            self.limits = limits._replace(paths=allowed)
            if self._reason_to_halt(1):
                break
            self.chooser.floor_bits = bits
            found = self.walk()
            if found.unexplored < best.unexplored:
                best = replace(found, obstacle=found.obstacle and best.obstacle)
            # Each pass starts afresh, so each should cost a few times the one before.
            stride = 2 * stride if found.paths < 2 * last_paths else max(2, stride // 2)
            bits, last_paths = bits + stride, found.paths
        self.chooser.floor_bits = None
        return best

    def replay(self, times: int) -> None:
        """Run the paths that were kept once more, and require the same outcomes."""
        watch = Stopwatch()
        for done, (path, outcome) in enumerate(islice(cycle(reversed(self._kept)), times)):
            again = self._run(list(path))
            if again != outcome or self.chooser.obstacle or self.chooser.depth != len(path):
                raise _Unrepeatable
            if done >= _SURE_REPLAYS and not done % 8 and watch.seconds() > self.limits.seconds / 8:
                break

    def _run(self, path: list[Fork]) -> Outcome:
        chooser = self.chooser
        chooser.start(path)
        try:
            outcome = self.program()
        finally:
            chooser.finish()
        obstacle = chooser.obstacle
        if chooser.depth != len(path) or (obstacle and obstacle.kind is Hindrance.UNREPEATABLE):
            raise _Unrepeatable
        return outcome

    def _keep(self, path: list[Fork], outcome: Outcome) -> None:
        copies = [Fork(f.taken, f.options, f.weights, f.mass, f.about_a_real) for f in path]
        self._kept.append((copies, outcome))

    def _doubt(self, outcome: Outcome) -> Obstacle | None:
        """Whether the ideal reals of the last run may be what caused its outcome."""
        if not (self.is_suspect and self.is_suspect(outcome)) or outcome in self._confirmed:
            return None
        chooser = self.chooser
        floats = [real.example() for real in chooser.reals]
        chooser.start([fork for fork in chooser.path if not fork.about_a_real], iter(floats))
        try:
            with_floats = self.program()
        finally:
            chooser.finish()
        if with_floats != outcome:
            return Obstacle(Hindrance.STAND_IN, str(outcome))
        self._confirmed.add(outcome)
        return None

    def _reason_to_halt(self, runs: int) -> Obstacle | None:
        limits, elapsed = self.limits, self._watch.seconds()
        if self.spent >= limits.paths:
            return Obstacle(Hindrance.MANY)
        if elapsed > 1.25 * limits.seconds:
            return Obstacle(Hindrance.SLOW)
        if self._has_forecast or (runs < _FORECAST_AFTER and elapsed < limits.seconds / 16):
            return None
        self._has_forecast = True
        self.replay(_SURE_REPLAYS)
        paths = self._estimated_paths(min(runs, _DESCENTS))
        if paths > 2 * limits.paths:
            return Obstacle(Hindrance.MANY, size=paths)
        if paths * elapsed / runs > limits.seconds:
            return Obstacle(Hindrance.SLOW, size=paths)
        return None

    def _estimated_paths(self, descents: int) -> int:
        """Knuth's estimate: the mean, over random paths, of the product of their options."""
        total, self.chooser.wandering = 0, True
        try:
            for _ in range(descents):
                self._run(path := list[Fork]())
                total += prod(fork.options for fork in path)
        finally:
            self.chooser.wandering = False
        return total // descents


def _advance(path: list[Fork]) -> bool:
    """Turn a path into the start of the next one, or return False if it was the last."""
    while path and path[-1].taken + 1 == path[-1].options:
        path.pop()
    if path:
        path[-1].taken += 1
    return bool(path)
