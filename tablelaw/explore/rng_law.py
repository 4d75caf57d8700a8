"""The exact law of a function of `rng`, and the real generator on which it has that law.

`rng` has the methods of both `numpy.random.Generator` and `random.Random`.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import TypeVar, cast

from gmpy2 import mpq

from tablelaw.explore.chooser import Chooser, Hindrance
from tablelaw.explore.explorer import PathLimits, explore
from tablelaw.explore.flavours import Flavour, MixedRng, Rng
from tablelaw.explore.hangs import Watchdog
from tablelaw.explore.obstacles import obstacle_text, remedy_text
from tablelaw.explore.stand_in import StandIn
from tablelaw.explore.surroundings import Surroundings, shared_sources
from tablelaw.runtime.budget import current_budget, roughly
from tablelaw.runtime.errors import InputError, OverBudget, TablelawError
from tablelaw.runtime.user_code import describe_error

Outcome = TypeVar("Outcome", bound=Hashable)

MOST_PATHS = 1_000_000


@dataclass(frozen=True)
class _Raised:
    text: str

    def __str__(self) -> str:
        return self.text


def seeded_rng(seed: int | None) -> MixedRng:
    """A real generator, on which a function has the law that `exact_law` gives."""
    return MixedRng(seed)


def weighted_index(rng: object, weights: Sequence[int]) -> int:
    """For a function that `exact_law` is following: one choice, by weights of any length."""
    return cast(StandIn, rng)._chooser.weighted(weights)


def exact_law(
    function: Callable[[Rng], Outcome | None], name: str = "the function"
) -> dict[Outcome, mpq]:
    """The law of `function(rng)`, given that it does not return None, which rejects a try.

    Raises `InputError` if it can raise, always rejects or cannot be followed, and `OverBudget` if
    it has too many paths. The messages call it `name`.

    >>> exact_law(lambda rng: rng.randint(0, 3) or None)
    {1: mpq(1,3), 2: mpq(1,3), 3: mpq(1,3)}
    """
    chooser, watchdog = Chooser(), Watchdog()
    rng, surroundings = Flavour.MIXED.stand_in(chooser), Surroundings(chooser, shared_sources(), {})

    def program() -> Outcome | _Raised | None:
        try:
            return watchdog.call(function, rng)
        except OverBudget:
            raise
        except TablelawError as error:
            return _Raised(str(error))
        except (Exception, SystemExit) as error:
            return _Raised(f"{name} raised {describe_error(error)}")

    limits = PathLimits(MOST_PATHS, current_budget().seconds)
    with watchdog.awake(), surroundings.watched():
        found = explore(program, chooser, limits, lambda outcome: isinstance(outcome, _Raised))
    law: dict[Outcome, mpq] = {}
    for outcome, mass in found.masses.items():
        if isinstance(outcome, _Raised):
            raise InputError(outcome.text)
        if outcome is not None:
            law[outcome] = mass
    if obstacle := surroundings.intruder() or found.obstacle:
        if obstacle.kind in (Hindrance.MANY, Hindrance.SLOW, Hindrance.WIDE):
            paths = f"about {roughly(obstacle.size)}" if obstacle.size else "too many"
            raise OverBudget(f"{name} has {paths} paths; use a smaller instance")
        raise InputError(
            f"{name} has no exact law, since {obstacle_text(obstacle)}; {remedy_text(obstacle)}"
        )
    if not law:
        raise InputError(f"{name} returns None on every try")
    accepted = sum(law.values(), mpq(0))
    return {outcome: mass / accepted for outcome, mass in law.items()}
