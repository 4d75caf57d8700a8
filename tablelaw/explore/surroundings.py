"""The randomness that a function can reach without its `rng`.

The generators behind the functions of `random` and `numpy.random` can be seeded, or replaced by
stand-ins. Any other is watched: a law from paths means nothing if one of them was drawn from.
"""

import gc
import os
import random
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType

import numpy as np

from tablelaw.explore.chooser import Chooser, Hindrance, Obstacle, SpareRandom
from tablelaw.explore.numpy_rng import RandomStateStandIn, SpareBits
from tablelaw.explore.python_rng import RandomStandIn

Namespace = dict[str, object]
Source = random.Random | np.random.BitGenerator

_PYTHON: random.Random = vars(random)["_inst"]
_NUMPY: np.random.RandomState = vars(np.random.mtrand)["_rand"]


def shared_sources() -> list[Source]:
    return [_PYTHON, np.random.mtrand.get_bit_generator()]


def all_sources() -> list[Source]:
    """Every generator that exists in this process, but for the explorer's own."""
    kinds = random.Random, np.random.BitGenerator
    stateless = SpareRandom, SpareBits, RandomStandIn, random.SystemRandom
    # `type`, since isinstance would wake every lazy proxy in the process.
    found = [thing for thing in gc.get_objects() if issubclass(type(thing), kinds)]
    return [source for source in found if not isinstance(source, stateless)]


def source_state(source: Source) -> object:
    if isinstance(source, random.Random):
        return random.Random.getstate(source)
    if source.seed_seq is None and not isinstance(source, np.random.MT19937):
        return None  # its construction failed, and it has no state to read
    state = source.state
    words = [
        np.asarray(part).tobytes() if np.ndim(part) else part for part in state["state"].values()
    ]
    return words, state.get("has_uint32"), state.get("buffer_pos")


@contextmanager
def shared_sources_seeded(seed: int) -> Iterator[None]:
    """Seed `random` and `numpy.random`, apart from each other, and put them back afterwards."""
    python, numpy = random.getstate(), np.random.get_state(legacy=False)
    random.seed(f"module {seed}")
    np.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)


def _compiled_sources() -> list[tuple[ModuleType, int]]:
    """Handles to numba's copies of those two, if it is loaded. There is no public way to them."""
    helper = sys.modules.get("numba._helperlib")
    if helper is None:
        return []
    return [(helper, helper.rnd_get_py_state_ptr()), (helper, helper.rnd_get_np_state_ptr())]


def _compiled_states() -> list[object]:
    return [helper.rnd_get_state(handle) for helper, handle in _compiled_sources()]


@contextmanager
def compiled_sources_seeded(seed: int) -> Iterator[None]:
    seeds = random.Random(f"numba {seed}")
    with ExitStack() as undo:
        for helper, handle in _compiled_sources():
            undo.callback(helper.rnd_set_state, handle, helper.rnd_get_state(handle))
            helper.rnd_seed(handle, seeds.getrandbits(32))
        yield


class Surroundings:
    """`namespace` holds the function's globals, in which its own generators have their names."""

    def __init__(self, chooser: Chooser, sources: list[Source], namespace: Namespace) -> None:
        self._chooser, self._sources, self._namespace = chooser, sources, namespace
        self._stand_ins: dict[int, object] = {}  # by the identity of what each replaces
        self._aliases: list[tuple[Namespace, str]] = []
        self._states: list[object] = []
        self._compiled_states: list[object] = []

    def stand_in_for_modules(self) -> None:
        """From now on, follow `random` and `numpy.random` too, under any module-level name."""
        stand_ins = self._stand_ins
        if stand_ins:
            return
        for module, shared, stand_in in (
            (random, _PYTHON, RandomStandIn(self._chooser)),
            (np.random, _NUMPY, RandomStateStandIn(self._chooser)),
        ):
            stand_ins[id(shared)] = stand_in
            for name, function in vars(module).items():
                if getattr(function, "__self__", None) is shared:
                    stand_ins[id(function)] = getattr(stand_in, name)
        for namespace in (self._namespace, *_module_namespaces()):
            for name, value in list(namespace.items()):
                if id(value) in stand_ins and namespace is not globals():
                    self._aliases.append((namespace, name))

    @contextmanager
    def watched(self) -> Iterator[None]:
        """The block in which paths are run. Ask `intruder` afterwards."""
        self._states = list(map(source_state, self._sources))
        self._compiled_states = _compiled_states()
        seed = random.Random.seed

        def seed_watched(rng: random.Random, a: int | None = None, version: int = 2) -> None:
            if a is None:
                self._chooser.leave(Hindrance.ELSEWHERE, "a new random.Random")
            seed(rng, a, version)

        # This private name lies under secrets, SystemRandom and every unseeded NumPy generator.
        traps = [
            (vars(random), "_urandom", self._entropy("a new generator, or the module secrets")),
            (vars(os), "urandom", self._entropy("os.urandom")),
        ]
        swaps = [
            (namespace, name, self._stand_ins[id(namespace[name])])
            for namespace, name in self._aliases
            if id(namespace.get(name)) in self._stand_ins
        ]
        with ExitStack() as undo:
            for namespace, name, replacement in (*swaps, *traps):
                undo.callback(namespace.__setitem__, name, namespace[name])
                namespace[name] = replacement
            undo.callback(setattr, random.Random, "seed", seed)
            random.Random.seed = seed_watched  # type: ignore[method-assign, assignment]
            yield

    def intruder(self) -> Obstacle | None:
        """A generator that was drawn from in the last `watched` block."""
        for source, state in zip(self._sources, self._states, strict=True):
            if source_state(source) != state:
                return Obstacle(Hindrance.ELSEWHERE, self._name(source))
        if self._compiled_states and self._compiled_states != _compiled_states():
            return Obstacle(Hindrance.NUMBA)
        return None

    def _entropy(self, what: str) -> Callable[[int], bytes]:
        urandom = os.urandom

        def watched(size: int) -> bytes:
            self._chooser.leave(Hindrance.ELSEWHERE, what)
            return urandom(size)

        return watched

    def _name(self, source: Source) -> str:
        library = "random" if isinstance(source, random.Random) else "numpy.random"
        if source in shared_sources():
            return f"the module {library}, through compiled code or a stored reference"
        for name, value in self._namespace.items():
            is_numpy = isinstance(value, np.random.Generator | np.random.RandomState)
            if source is (value._bit_generator if is_numpy else value):  # type: ignore[attr-defined]
                return f"its own generator `{name}`"
        return f"its own generator from {library}"


def _module_namespaces() -> Iterable[Namespace]:
    modules = list(sys.modules.values())
    return [object.__getattribute__(m, "__dict__") for m in modules if isinstance(m, ModuleType)]
