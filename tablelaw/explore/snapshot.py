"""A record of everything that some Python values can reach, to tell whether any of it changed."""

import dis
import gc
import sys
from collections import deque
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, partial
from itertools import takewhile
from logging import Logger
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.runtime.user_code import is_library

_VALUES = {int, bool, str, bytes, range, type(None), Fraction, mpq, mpz}
_CONTAINERS = {list, dict, set, np.ndarray}
_HEAP_TYPE = 1 << 9
_CACHED = type(cache(len))
_LIBRARY_CALLABLES = (np.ufunc, type(np.sum), type(np.random.default_rng))


class Stateless:
    """Marks a class whose instances carry nothing that a program's future depends on."""


class Snapshot:
    """Two are equal if they reach the same mutable objects, with the same contents.

    Installed libraries are taken to keep no state. `complete` is false if something else could
    not be looked into, such as an iterator or a file.
    """

    def __init__(self, roots: Iterable[Any]) -> None:
        self.complete = True
        self._seen: dict[int, Any] = {}  # holds the objects, so that no id is used twice
        self._record: list[Any] = []
        self._container_ids: list[int] = []  # their positions in the record
        pending = list(roots)
        while pending:
            thing = pending.pop()
            kind = type(thing)
            if kind in _VALUES:
                self._record += kind, thing
            elif kind is float or isinstance(thing, np.number | np.bool_):
                self._record += kind, repr(thing)
            elif kind is tuple:
                self._record += kind, len(thing)
                pending += thing
            else:
                if kind in _CONTAINERS:
                    self._container_ids.append(len(self._record))
                self._record.append(id(thing))
                if id(thing) not in self._seen:
                    self._seen[id(thing)] = thing
                    parts = self._parts(thing)
                    self._record.append(len(parts))
                    pending += parts

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self._record == other._record

    def pattern(self) -> tuple[Any, ...]:
        """A key that a copy shares, if only plain containers were copied. Keep `self` with it."""
        record = self._record.copy()
        numbers: dict[int, int] = {}
        for place in self._container_ids:
            address = record[place]
            record[place] = type(self._seen[address]), numbers.setdefault(address, len(numbers))
        return tuple(record)

    def _parts(self, thing: Any) -> list[Any]:
        if isinstance(thing, list | tuple | set | frozenset | deque | bytearray):
            return [*thing, *getattr(thing, "__dict__", {}).items()]
        if isinstance(thing, dict):
            extra = getattr(thing, "default_factory", None), *getattr(thing, "__dict__", {}).items()
            return [*thing.items(), *extra]
        if isinstance(thing, (Stateless, Logger, *_LIBRARY_CALLABLES)):
            return []
        if isinstance(thing, np.ndarray):
            base = thing.base if isinstance(thing.base, np.ndarray) else thing
            offset = 0 if base is thing else thing.ctypes.data - base.ctypes.data
            layout = thing.shape, thing.strides, thing.dtype.str, offset, base
            return [layout, *(thing.flat if thing.dtype == object else [thing.tobytes()])]
        if isinstance(thing, FunctionType):
            if is_library(thing.__code__.co_filename):
                return [vars(thing).get("__wrapped__")]
            own = thing.__closure__, thing.__defaults__, thing.__kwdefaults__, vars(thing)
            return [*own, *globals_read(thing.__code__, thing.__globals__)]
        if isinstance(thing, BuiltinFunctionType):
            return [thing.__self__]
        if isinstance(thing, ModuleType):
            return [] if _is_installed(thing) else _attributes(thing)
        if isinstance(thing, type):
            return [] if _is_library_class(thing) else [*thing.__bases__, *_attributes(thing)]
        if isinstance(
            thing, CellType | MethodType | partial | property | staticmethod | classmethod | _CACHED
        ) or all(
            base.__flags__ & _HEAP_TYPE and not _is_library_class(base)
            for base in type(thing).__mro__[:-1]
        ):
            getattr(thing, "__dict__", None)  # made on first use, which would look like a change
            return gc.get_referents(thing)
        self.complete = False
        return []


def _attributes(holder: Any) -> list[Any]:
    return [
        value
        for name, value in vars(holder).items()
        if not name.startswith("__") or isinstance(value, FunctionType)
    ]


def _is_installed(module: ModuleType) -> bool:
    file = vars(module).get("__file__")
    return is_library(file) if file else module.__name__ in sys.builtin_module_names


def _is_library_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return module is not None and _is_installed(module)


def globals_read(code: CodeType, namespace: dict[str, Any]) -> list[Any]:
    """The values of the globals that `code` names, and the modules that it imports.

    Of `module.name` only that attribute is taken, since the rest may be beyond looking into.
    """
    chains, modules = _global_names(code)
    values = [*map(sys.modules.get, modules)]
    for first, *attributes in chains:
        value = namespace.get(first)
        for name in attributes:
            if not isinstance(value, ModuleType) or _is_installed(value):
                break
            value = vars(value).get(name, value)
        values.append(value)
    return values


@cache
def _global_names(code: CodeType) -> tuple[list[tuple[str, ...]], list[str]]:
    steps = list(dis.get_instructions(code))
    chains = set()
    for k, step in enumerate(steps):
        if step.opname.endswith(("_GLOBAL", "LOAD_NAME")):
            dotted = takewhile(lambda s: s.opname in ("LOAD_ATTR", "LOAD_METHOD"), steps[k + 1 :])
            chains.add((step.argval, *(each.argval for each in dotted)))
    modules = {step.argval for step in steps if step.opname == "IMPORT_NAME"}
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            inner_chains, inner_modules = _global_names(inner)
            chains.update(inner_chains)
            modules.update(inner_modules)
    return sorted(chains), sorted(modules)
