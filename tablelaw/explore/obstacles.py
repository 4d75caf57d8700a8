"""In words: why paths gave no exact law, and the one change that would let them."""

from tablelaw.explore.chooser import Hindrance, Obstacle
from tablelaw.explore.explorer import DEEPEST
from tablelaw.runtime.budget import roughly

_NO_LOOP = "return None for a rejected try, instead of looping"
_PLAIN_DRAWS = "draw integers from rng, or compare rng.random() with a number"
_BEYOND_REACH = 10**9  # paths


def obstacle_text(obstacle: Obstacle) -> str:
    kind, what, size = obstacle
    paths = f"about {roughly(size)} paths" if size else "more paths"
    return {
        Hindrance.LOOP: f"a run can make over {DEEPEST} random choices, as in a loop",
        Hindrance.WIDE: f"{paths} would be needed for {what}",
        Hindrance.MANY: f"it has {paths}{', more' if size else ''} than the limit allows",
        Hindrance.SLOW: f"it has {paths}{', more' if size else ''} than run in a few seconds",
        Hindrance.OUTCOMES: "there are more tables than the limit on paths",
        Hindrance.INEXACT_CALL: f"paths cannot follow {what}",
        Hindrance.COMPILED: f"compiled code draws from {what}",
        Hindrance.NUMBA: "it draws from numba's own generator",
        Hindrance.ELSEWHERE: f"it draws from {what}",
        Hindrance.UNREPEATABLE: "the same choices gave different runs, so it keeps state between "
        "calls or has a generator of its own, as compiled code does",
        Hindrance.STAND_IN: f"it behaves differently with the stand-in for rng ({what})",
        Hindrance.DISAGREEMENT: "real runs do not have the law of its paths, so it keeps state "
        "between calls, or tells the stand-in for rng from a real generator",
        Hindrance.ANALYSIS: what,
    }[kind]


def remedy_text(obstacle: Obstacle) -> str:
    more = "use smaller margins" if obstacle.size > _BEYOND_REACH else "give a larger --max-paths"
    return {
        Hindrance.LOOP: _NO_LOOP,
        Hindrance.WIDE: f"draw only the range that is needed, and no seed; or {more}",
        Hindrance.MANY: f"{more}; if it retries, {_NO_LOOP}",
        Hindrance.SLOW: f"give --max-paths, which lifts the time limit; if it retries, {_NO_LOOP}",
        Hindrance.OUTCOMES: "use smaller margins",
        Hindrance.INEXACT_CALL: _PLAIN_DRAWS,
        Hindrance.COMPILED: "make the random choices in Python, with the methods of rng",
        Hindrance.ELSEWHERE: "draw from rng alone",
        Hindrance.NUMBA: "set NUMBA_DISABLE_JIT=1, so that it runs as plain Python",
        Hindrance.UNREPEATABLE: "draw from rng alone, in Python, and keep no state",
        Hindrance.STAND_IN: _PLAIN_DRAWS,
        Hindrance.DISAGREEMENT: "let the output depend only on the arguments and rng's draws",
        Hindrance.ANALYSIS: "raise that limit, or use smaller margins",
    }[obstacle.kind]
