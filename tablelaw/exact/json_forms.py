"""Exact values in the JSON forms that lose nothing."""

from collections.abc import Mapping
from numbers import Integral
from numbers import Rational as RationalNumber
from typing import Any

from gmpy2 import mpq

from tablelaw.exact.enclosure import Enclosure, Value
from tablelaw.exact.numbers import integer_text, json_integer, rational_text


def value_json(value: Value | None) -> object:
    if value is None:
        return None
    return value.to_json() if isinstance(value, Enclosure) else rational_text(value)


def parameters_json(parameters: Mapping[str, int]) -> dict[str, str]:
    return {name: integer_text(value) for name, value in parameters.items()}


def jsonable(thing: object) -> Any:
    """A witness or an outcome, as `json.dumps` takes it."""
    if thing is None or isinstance(thing, bool | str | float):
        return thing
    if isinstance(thing, Integral):
        return json_integer(int(thing))
    if isinstance(thing, RationalNumber):
        return rational_text(mpq(thing))
    if isinstance(thing, Enclosure):
        return thing.to_json()
    if hasattr(thing, "_asdict"):
        thing = thing._asdict()
    if isinstance(thing, Mapping):
        return {str(key): jsonable(item) for key, item in thing.items()}
    if hasattr(thing, "tolist"):
        return jsonable(thing.tolist())
    return [jsonable(item) for item in thing] if isinstance(thing, list | tuple) else str(thing)
