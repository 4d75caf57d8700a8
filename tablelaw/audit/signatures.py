"""What a function's own definition says about how to call it."""

import inspect
import random
from collections.abc import Callable
from reprlib import repr as shortened

import numpy as np

from tablelaw.explore.flavours import Flavour
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import load_function

Function = Callable[..., object]


def as_function(function: object, parameters: tuple[str, ...]) -> Function:
    if isinstance(function, str):
        return load_function(function)
    if not callable(function):
        wanted = f"a function ({', '.join(parameters)}, rng) or FILE.py:NAME"
        raise InputError(f"expected {wanted}, not {shortened(function)}")
    return function


def takes_rng_by_name(function: Function, parameters: tuple[str, ...]) -> bool:
    """Raises `InputError` if it does not take `parameters` and an rng at all."""
    signature = _signature(function)
    if signature is None:
        return False
    own = signature.parameters
    is_keyword = "rng" in own and own["rng"].kind is inspect.Parameter.KEYWORD_ONLY
    by_name = is_keyword or "rng" in list(own)[len(parameters) + 1 :]
    try:
        signature.bind(*parameters, rng=None) if by_name else signature.bind(*parameters, None)
    except TypeError:
        takes, expected = ", ".join(own), ", ".join(parameters)
        raise InputError(f"the function takes ({takes}), but must take ({expected}, rng)") from None
    return by_name


def likeliest_flavour(function: Function) -> Flavour:
    """The generator to try first, from annotations and names. Trial calls have the last word."""
    signature = _signature(function)
    for parameter in signature.parameters.values() if signature else ():
        annotation = str(parameter.annotation)
        if "Generator" in annotation:
            return Flavour.GENERATOR
        if "RandomState" in annotation or parameter.name == "random_state":
            return Flavour.RANDOM_STATE
    code = getattr(inspect.unwrap(function), "__code__", None)
    names = set(code.co_names) if code else set()
    python, numpy = set(dir(random.Random)), set(dir(np.random.Generator))
    if not names & (numpy - python):
        return Flavour.RANDOM
    return Flavour.MIXED if names & (python - numpy) else Flavour.GENERATOR


def _signature(function: Function) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:
        return None
