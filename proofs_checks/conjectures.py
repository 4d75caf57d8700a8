"""Users' own claims: a decorated function of an `Instance`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from numbers import Rational as RationalNumber
from pathlib import Path
from typing import Any

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.enclosure import Enclosure, Value
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import LAYOUT, Part, statement_of
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.errors import InputError, TablelawError
from tablelaw.runtime.storage import PathLike, read_text
from tablelaw.runtime.user_code import describe_error, load_module


@dataclass(frozen=True)
class Comparison:
    value: Value
    bound: Value
    upper: bool
    witness: Any


def _exact(number: Any) -> Value:
    if isinstance(number, Enclosure):
        return number
    if not isinstance(number, RationalNumber):
        raise TypeError(f"{number!r} is not exact; use an integer or a Fraction")
    return mpq(int(number.numerator), int(number.denominator))


def at_most(value: Value, bound: Value, witness: Any = None) -> Comparison:
    """For a conjecture to return, so that its slack is reported. Floats are refused."""
    return Comparison(_exact(value), _exact(bound), True, witness)


def at_least(value: Value, bound: Value, witness: Any = None) -> Comparison:
    return Comparison(_exact(value), _exact(bound), False, witness)


@dataclass(frozen=True)
class _UserCheck:
    function: Callable[[Instance], Any]

    def __call__(self, instance: Instance, tally: Tally) -> Result:
        try:
            answer = self.function(instance)
            for case in answer if isinstance(answer, Iterable) else [answer]:
                if isinstance(case, Comparison):
                    compare = tally.at_most if case.upper else tally.at_least
                    compare(case.value, case.bound, case.witness)
                elif isinstance(case, bool | np.bool_):
                    tally.that(bool(case))
                elif case is not None:
                    raise TypeError(f"it gave {case!r}, not a bool, at_most(…) or at_least(…)")
        except TablelawError:
            raise
        except Exception as error:
            raise InputError(
                f"{tally.id} on {instance.margins}: {describe_error(error)}"
            ) from error
        return tally.result()


def conjecture(function: Callable[[Instance], Any]) -> Part:
    """Make a claim of a function that takes an `Instance`.

    It returns a bool, `at_most(value, bound)` or `at_least(value, bound)`, or yields several of
    them. Returning None says that the instance gives no case. Its docstring is the statement.
    """
    name = function.__name__.replace("_", "-")
    return Part(name, statement_of(function), "any values", LAYOUT, _UserCheck(function))


@dataclass(frozen=True)
class FromFile:
    """A conjecture that a worker process loads for itself."""

    path: str
    source: str

    def __call__(self, instance: Instance, tally: Tally) -> Result:
        return _loaded(self.path, self.source)[tally.id].check(instance, tally)


@lru_cache(8)
def _loaded(path: str, source: str) -> dict[str, Part]:
    """`source` is part of the key, so that an edited file is read again."""
    return {part.id: part for part in vars(load_module(path)).values() if isinstance(part, Part)}


def load_conjectures(path: PathLike) -> list[Part]:
    check = FromFile(str(Path(path).resolve()), read_text(path))
    parts = _loaded(check.path, check.source).values()
    if not parts:
        raise InputError(f"{path} has no function decorated with @tablelaw.conjecture")
    return [Part(part.id, part.statement, part.needs, part.uses, check) for part in parts]
