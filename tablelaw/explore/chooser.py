"""The source of choices for one run of an explored program, and the ways a run is stopped."""

import sys
import traceback
from collections.abc import Sequence
from types import FrameType
from typing import Any, NoReturn

from tablelaw.explore.snapshot import Stateless
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import OWN_SOURCE, user_line

# One branching choice of a path: [option taken, number of options, weights or None, mass before].
Step = list[Any]

_MOST_FORCED = 20_000


class NotExact(InputError):
    """A program whose law cannot be found by following its choices."""


class Stop(BaseException):
    """Ends a run from within. It is no `Exception`, so that a program's handlers let it pass."""


class Cut(Stop):
    """The rest of this path is left unexplored."""


class TooWide(Cut):
    """A single choice has more options than there are paths to spend."""


class Repeat(Stop):
    """The program is in a state that it had before. `args[0]` stands for its future from there."""


class Abort(Stop):
    """The whole exploration ends, with the error `args[0]`."""


class Chooser(Stateless):
    """The only randomness that an explored program may use. It replays a path, then extends it.

    It cuts a path at a choice deeper than `deepest`, wider than `widest`, or reached with a mass
    below 2^−`floor_bits`.
    """

    def __init__(self, widest: float = float("inf"), deepest: float = float("inf")) -> None:
        self.widest, self.deepest = widest, deepest
        self.floor_bits: int | None = None
        self.start([])

    def start(self, path: list[Step]) -> None:
        self.path = path
        self.known = len(path)
        self.depth = self.forced = 0
        self.stopped: Stop | None = None
        self.has_reals = False

    def below(self, n: int) -> int:
        """A uniform choice from range(n), for n ≥ 1."""
        if n == 1:
            self.forced += 1
            if self.forced > _MOST_FORCED:
                self.stop(Cut())
            return 0
        depth = self.depth
        step = self.path[depth] if depth < self.known else self._extend(n, None)
        if step[1] != n or step[2] is not None:
            self.diverge()
        self.depth = depth + 1
        return step[0]

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, with chance proportional to its nonnegative integer weight."""
        if 0 in weights:
            support = [index for index, weight in enumerate(weights) if weight]
            return support[self.weighted([weights[index] for index in support])]
        if len(weights) == 1:
            return self.below(1)
        depth, weights = self.depth, list(weights)
        step = self.path[depth] if depth < self.known else self._extend(len(weights), weights)
        if step[2] != weights:
            self.diverge()
        self.depth = depth + 1
        return step[0]

    def mass(self) -> tuple[int, int]:
        """The chance of the whole path, as an unreduced numerator and denominator."""
        if not self.path:
            return 1, 1
        taken, options, weights, (numerator, denominator) = self.path[-1]
        if weights is None:
            return numerator, denominator * options
        return numerator * weights[taken], denominator * sum(weights)

    def admit(self, options: int) -> None:
        """Cut the path here if a choice among this many options could not be followed."""
        if options > self.widest:
            self.stop(TooWide(options))

    def _extend(self, options: int, weights: list[int] | None) -> Step:
        if self.stopped:
            self.stop(self.stopped)
        self.admit(options)
        numerator, denominator = mass = self.mass()
        if self.depth >= self.deepest or (
            self.floor_bits is not None and numerator << self.floor_bits < denominator
        ):
            self.stop(Cut())
        step = [0, options, weights, mass]
        self.path.append(step)
        return step

    def stop(self, reason: Stop) -> NoReturn:
        """End the run. The first reason stands, whatever the program does with the exception."""
        if self.stopped:
            _break_out(self.stopped)
        self.stopped = self.stopped or reason
        self.known = 0
        raise self.stopped

    def refuse(self, what: str) -> NoReturn:
        """End the exploration, naming the call that cannot be made exact and the user's line."""
        self.stop(Abort(NotExact(what + user_line(traceback.extract_stack()))))

    def diverge(self) -> NoReturn:
        self.stop(Abort(unrepeatable()))


def unrepeatable() -> NotExact:
    return NotExact(
        "the same random choices led to different runs, so the function keeps state between "
        "calls or has randomness that does not come from rng"
    )


def _break_out(reason: Stop) -> None:
    """A bare `except` swallowed the stop: raise it again from the handler's own first line."""

    def raise_again(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            raise reason
        return raise_again

    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code.co_name != "_run_once":
        if not frame.f_code.co_filename.startswith(OWN_SOURCE):
            frame.f_trace = raise_again
        frame = frame.f_back
    sys.settrace(lambda frame, event, argument: None)
