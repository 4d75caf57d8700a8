"""One way to do a job, with its cost. Counts, draws, marginals and walks choose among such."""

from collections.abc import Callable, Iterable
from typing import Generic, NamedTuple, NoReturn, TypeVar

from tablelaw.runtime.budget import cheapest, require
from tablelaw.runtime.costs import NEVER, Cost
from tablelaw.runtime.errors import OutOfReach
from tablelaw.runtime.progress import showing_progress, track

Answer = TypeVar("Answer", covariant=True)

UNAVAILABLE = Cost(0, NEVER)  # of a method that does not apply
# Charged to compiled methods, so that the smallest jobs never use them.
COMPILED_CALL_SECONDS = 0.005


class Method(NamedTuple, Generic[Answer]):
    cost: Cost
    run: Callable[[], Answer]


def no_method() -> Method[NoReturn]:
    def refuse() -> NoReturn:
        raise OutOfReach("this is out of reach: no method applies")

    return Method(UNAVAILABLE, refuse)


def best_method(methods: Iterable[Method[Answer]], good_enough: float = 0) -> Method[Answer]:
    """The cheapest, or the first below `good_enough` seconds: later estimates would not pay."""
    seen: list[Method[Answer]] = []
    for method in methods:
        seen.append(method)
        if method.cost.seconds < good_enough:
            break
    return cheapest(seen or [no_method()], lambda method: method.cost)


def in_turn(costs: Iterable[Cost]) -> Cost:
    """Of jobs that follow one another, each giving back its memory."""
    listed = list(costs)
    return Cost(max((c.memory for c in listed), default=0), sum(c.seconds for c in listed))


def run_in_turn(methods: list[Method[Answer]]) -> list[Answer]:
    """Several parts share one line of progress, since each one's own would start again at 0."""
    if len(methods) == 1:
        return [methods[0].run()]
    answers = []
    for method in track(methods, "going through independent parts", len(methods)):
        with showing_progress(None):
            answers.append(method.run())
    return answers


def carry_out(work: str, method: Method[Answer]) -> Answer:
    require(work, *method.cost)
    return method.run()
