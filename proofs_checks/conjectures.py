"""Users' own claims: a decorated function of an `Instance`."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from numbers import Number

import numpy as np

from tablelaw.enumerate.paper.layout import Views
from tablelaw.exact.enclosure import Enclosure, Value, comparable, is_at_most, show
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import LAYOUT, Part, statement_of
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.errors import InputError, NoCase, OverBudget
from tablelaw.runtime.storage import PathLike
from tablelaw.runtime.user_code import UserFile, blaming


@dataclass(frozen=True)
class Comparison:
    """value ≤ bound if `upper`, else value ≥ bound. As a condition, it is true if that is."""

    value: Value
    bound: Value
    upper: bool
    witness: object

    def __bool__(self) -> bool:
        less, more = (self.value, self.bound) if self.upper else (self.bound, self.value)
        true = is_at_most(less, more)
        if true is None:
            raise OverBudget(f"the enclosures cannot tell whether {show(less)} ≤ {show(more)}")
        return true


def at_most(value: Value, bound: Value, witness: object = None) -> Comparison:
    """For a conjecture to return, so that its slack is reported. Floats are refused."""
    return Comparison(comparable(value), comparable(bound), True, witness)


def at_least(value: Value, bound: Value, witness: object = None) -> Comparison:
    return Comparison(comparable(value), comparable(bound), False, witness)


@dataclass(frozen=True)
class Conjectured:
    """The check of a conjecture that was made in this process."""

    function: Callable[[Instance], object]

    @property
    def file(self) -> UserFile | None:
        return UserFile.of(self.function)

    def __call__(self, instance: Instance, tally: Tally) -> Result:
        idle = "it gave no case"
        try:
            with blaming(f"{tally.id} on {instance.margins}"):
                for case in _cases(self.function(instance)):
                    _record(tally, case)
        except NoCase as nothing:
            idle = str(nothing)
        result = tally.result(idle=idle)
        # A witness has to travel between processes, where the user's own classes are unknown.
        return (
            result
            if _is_portable(result.witness)
            else replace(result, witness=jsonable(result.witness))
        )


def _is_portable(witness: object) -> bool:
    if isinstance(witness, dict):
        witness = list(witness.items())
    if type(witness) in (tuple, list, Views) and isinstance(witness, Iterable):
        return all(map(_is_portable, witness))
    return witness is None or isinstance(witness, Number | str | Enclosure)


def _cases(answer: object) -> Iterator[object]:
    if isinstance(answer, Generator):
        yield from _cases((yield from answer))  # what a generator returns counts too
    elif isinstance(answer, Iterable):
        yield from answer
    else:
        yield answer


def _record(tally: Tally, case: object) -> None:
    if isinstance(case, Comparison):
        compare = tally.at_most if case.upper else tally.at_least
        compare(case.value, case.bound, case.witness)
    elif isinstance(case, bool | np.bool_):
        tally.that(case)
    elif case is not None:
        raise TypeError(f"it gave {case!r}, not a bool, at_most(…) or at_least(…)")


def conjecture(function: Callable[[Instance], object]) -> Part:
    """Make a claim of a function that takes an `Instance`.

    It returns a bool, `at_most(value, bound)` or `at_least(value, bound)`, or yields several of
    them. Returning None says that the instance gives no case. Its docstring is the statement.
    """
    if not (callable(function) and hasattr(function, "__name__")):
        raise InputError(f"@conjecture goes on a function, not on {function!r}")
    name = function.__name__.replace("_", "-")
    return Part(name, statement_of(function), "any values", LAYOUT, Conjectured(function))


@dataclass(frozen=True)
class FromFile:
    """The check of a conjecture that each worker process loads for itself."""

    file: UserFile
    position: int

    def __call__(self, instance: Instance, tally: Tally) -> Result:
        return _parts_in(self.file)[self.position].check(instance, tally)


def _parts_in(file: UserFile) -> list[Part]:
    return list(dict.fromkeys(part for part in file.names().values() if isinstance(part, Part)))


def load_conjectures(path: PathLike) -> list[Part]:
    file = UserFile.read(path)
    if not (parts := _parts_in(file)):
        raise InputError(f"{path} has no function decorated with @tablelaw.conjecture")
    return [replace(part, check=FromFile(file, k)) for k, part in enumerate(parts)]
