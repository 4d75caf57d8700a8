"""Stand-ins for NumPy's `Generator` and `RandomState`.

Each function here is handed what the real method returned, and the same arguments, which NumPy
has already accepted. `NumpyResult` is a number or an array, as those arguments decide.
"""

from collections.abc import Callable, MutableSequence
from copy import copy
from math import prod
from typing import SupportsInt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tablelaw.explore import discrete
from tablelaw.explore.chooser import LARGEST_BATCH, Chooser, Hindrance
from tablelaw.explore.discrete import arrangement, exact_value, whole_weights
from tablelaw.explore.ideal import Real, uniform_real
from tablelaw.explore.stand_in import equip

Array = NDArray[np.generic]
NumpyResult = Array | np.generic | int | float
Size = int | tuple[int, ...] | None


class SpareBits(np.random.PCG64):
    """The explorer's own, whose use is no sign of randomness from elsewhere."""


class _NumpyStandIn:
    _chooser: Chooser
    _real: np.random.Generator | np.random.RandomState

    @property
    def _bit_generator(self) -> np.random.BitGenerator:
        self._chooser.leave(Hindrance.COMPILED, "rng.bit_generator")
        return self._real._bit_generator  # type: ignore[union-attr]

    def shuffle(self, x: Array | MutableSequence[object], *axis: int, **named: int) -> None:
        if not self._chooser.following:
            return self._real.shuffle(x, *axis, **named)  # type: ignore[arg-type]
        is_read_only = isinstance(x, np.ndarray) and not x.flags.writeable
        self._real.shuffle(x if is_read_only else copy(x), *axis, **named)  # type: ignore[arg-type]
        if isinstance(x, np.ndarray):
            x[...] = _permutation(self._chooser, None, x, *axis, **named)
        else:
            items = [x[k] for k in range(len(x))]
            for place, item in enumerate(arrangement(self._chooser, items, len(items))):
                x[place] = item
        return None

    def __repr__(self) -> str:
        return repr(self._real)

    __str__ = __repr__


class GeneratorStandIn(_NumpyStandIn, np.random.Generator):
    def __init__(self, chooser: Chooser) -> None:
        super().__init__(np.random.PCG64(0))
        self._chooser, self._real = chooser, np.random.Generator(SpareBits(1))

    @property
    def bit_generator(self) -> np.random.BitGenerator:
        return self._bit_generator


class RandomStateStandIn(_NumpyStandIn, np.random.RandomState):  # type: ignore[override, misc]
    def __init__(self, chooser: Chooser) -> None:
        super().__init__(np.random.PCG64(0))
        self._chooser, self._real = chooser, np.random.RandomState(SpareBits(2))


def _entries(
    real: NumpyResult, draw: Callable[..., object], *parameters: ArrayLike
) -> list[object]:
    """One draw for each entry of the result, with the parameters broadcast to its shape."""
    if not isinstance(real, np.ndarray):
        return [draw(*parameters)]
    if real.size > LARGEST_BATCH:
        raise ValueError("too many entries to follow")
    columns = [np.broadcast_to(x, real.shape).ravel().tolist() for x in parameters]
    return [draw(*(column[k] for column in columns)) for k in range(real.size)]


def _counts(real: NumpyResult, draw: Callable[..., int], *parameters: ArrayLike) -> NumpyResult:
    entries = _entries(real, draw, *parameters)
    if isinstance(real, np.ndarray):
        return np.array(entries, real.dtype).reshape(real.shape)
    return type(real)(entries[0])  # type: ignore[call-overload, arg-type]


def _reals(real: NumpyResult, draw: Callable[..., object], *parameters: ArrayLike) -> object:
    entries = _entries(real, draw, *parameters)
    if not isinstance(real, np.ndarray):
        return entries[0]
    are_floats = not any(isinstance(entry, Real) for entry in entries)
    return np.fromiter(entries, real.dtype if are_floats else object).reshape(real.shape)


def _integers(
    chooser: Chooser,
    real: NumpyResult,
    low: ArrayLike,
    high: ArrayLike | None = None,
    size: Size = None,
    dtype: object = None,
    endpoint: bool = False,
) -> NumpyResult:
    def draw(least: SupportsInt, top: SupportsInt) -> int:
        return int(least) + chooser.below(int(top) + bool(endpoint) - int(least))

    return _counts(real, draw, *((0, low) if high is None else (low, high)))


def _random_integers(
    chooser: Chooser,
    real: NumpyResult,
    low: ArrayLike,
    high: ArrayLike | None = None,
    size: Size = None,
) -> NumpyResult:
    least, top = (1, low) if high is None else (low, high)
    return _integers(chooser, real, least, top, endpoint=True)


def _bytes(chooser: Chooser, real: bytes, length: int) -> bytes:
    return chooser.below(256 ** len(real)).to_bytes(len(real), "little")


def _random(chooser: Chooser, real: NumpyResult, *arguments: object, **named: object) -> object:
    if any(real is given for given in (*arguments, *named.values())):
        raise ValueError("an array of floats, given as out, cannot hold ideal reals")
    return _reals(real, lambda: uniform_real(chooser))


def _uniform(
    chooser: Chooser, real: NumpyResult, low: ArrayLike = 0, high: ArrayLike = 1, size: Size = None
) -> object:
    def draw(a: float, b: float) -> object:
        u = uniform_real(chooser)
        if not isinstance(u, Real):
            return u * (float(b) - float(a)) + float(a)
        return u * (exact_value(b) - exact_value(a)) + a

    return _reals(real, draw, low, high)


def _choice(
    chooser: Chooser,
    real: NumpyResult,
    a: ArrayLike,
    size: Size = None,
    replace: bool = True,
    p: ArrayLike | None = None,
    axis: int = 0,
    shuffle: bool = True,
) -> object:
    items = np.asarray(a)
    n = items.shape[axis] if items.ndim else int(items.item())
    wanted = 1 if size is None else int(np.prod(size))
    if p is not None:
        weights = whole_weights(np.asarray(p).tolist())
        if replace:
            picks = [chooser.weighted(weights) for _ in range(wanted)]
        else:
            picks = discrete.successive_picks(chooser, weights, wanted)
    elif replace:
        picks = [chooser.below(n) for _ in range(wanted)]
    elif shuffle:
        picks = _places(chooser, items, n, wanted)
    else:
        picks = discrete.floyd_subset(chooser, n, wanted)
    if size is None:
        return items.take(picks[0], axis) if items.ndim else _counts(real, picks.pop)
    chosen = np.array(picks, np.int64)
    values = items.take(chosen, axis) if items.ndim else chosen
    return values.reshape(np.shape(real)).astype(np.asarray(real).dtype)


def _places(chooser: Chooser, items: Array, n: int, k: int) -> list[int]:
    """k of n places in random order. A place stands for all that hold the same integer."""
    if items.ndim != 1 or items.dtype.kind not in "iubU":
        return arrangement(chooser, range(n), k)
    first: dict[object, int] = {}
    return arrangement(chooser, [first.setdefault(x, i) for i, x in enumerate(items.tolist())], k)


def _permutation(chooser: Chooser, real: Array | None, x: ArrayLike, axis: int = 0) -> Array:
    items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
    n = items.shape[axis]
    return items.take(np.array(_places(chooser, items, n, n), np.intp), axis)


def _permuted(
    chooser: Chooser, real: Array, x: ArrayLike, *, axis: int | None = None, out: object = None
) -> Array:
    # If `out` is `x`, NumPy has already shuffled it. Sorting undoes that, as far as it matters.
    items = np.asarray(x)
    if np.shares_memory(items, real):
        items = np.sort(items, axis)
    if axis is None:
        real[...] = _permutation(chooser, None, items.ravel()).reshape(real.shape)
    elif items.size:
        real[...] = np.apply_along_axis(lambda line: _permutation(chooser, None, line), axis, items)
    return real


def _binomial(
    chooser: Chooser, real: NumpyResult, n: ArrayLike, p: ArrayLike, size: Size = None
) -> NumpyResult:
    return _counts(real, lambda n, p: discrete.binomial(chooser, int(n), exact_value(p)), n, p)


def _negative_binomial(
    chooser: Chooser, real: NumpyResult, n: ArrayLike, p: ArrayLike, size: Size = None
) -> NumpyResult:
    if np.any(np.mod(np.asarray(n, float), 1)):
        raise ValueError("a fractional number of successes has no rational odds")
    return _counts(
        real, lambda n, p: discrete.failures_before(chooser, int(n), exact_value(p)), n, p
    )


def _geometric(chooser: Chooser, real: NumpyResult, p: ArrayLike, size: Size = None) -> NumpyResult:
    return _counts(real, lambda p: 1 + discrete.failures_before(chooser, 1, exact_value(p)), p)


def _hypergeometric(
    chooser: Chooser,
    real: NumpyResult,
    ngood: ArrayLike,
    nbad: ArrayLike,
    nsample: ArrayLike,
    size: Size = None,
) -> NumpyResult:
    def draw(*numbers: SupportsInt) -> int:
        return discrete.hypergeometric(chooser, *map(int, numbers))

    return _counts(real, draw, ngood, nbad, nsample)


def _multinomial(
    chooser: Chooser, real: Array, n: ArrayLike, pvals: ArrayLike, size: Size = None
) -> Array:
    trials = np.broadcast_to(n, real.shape[:-1]).ravel().tolist()
    chances = np.broadcast_to(pvals, real.shape).reshape(len(trials), -1).tolist()
    vectors = [
        discrete.category_counts(chooser, int(k), [exact_value(p) for p in line])
        for k, line in zip(trials, chances, strict=True)
    ]
    return np.array(vectors, real.dtype).reshape(real.shape)


def _multivariate_hypergeometric(
    chooser: Chooser,
    real: Array,
    colors: ArrayLike,
    nsample: int,
    size: Size = None,
    method: str = "",
) -> Array:
    colours, times = np.asarray(colors).tolist(), prod(real.shape[:-1])
    vectors = [discrete.colour_counts(chooser, colours, int(nsample)) for _ in range(times)]
    return np.array(vectors, real.dtype).reshape(real.shape)


# Each class takes the names that its library has.
_REDRAWS: dict[str, Callable[..., object]] = {
    "integers": _integers,
    "randint": _integers,
    "random_integers": _random_integers,
    "bytes": _bytes,
    "random": _random,
    "random_sample": _random,
    "rand": _random,
    "uniform": _uniform,
    "choice": _choice,
    "permutation": _permutation,
    "permuted": _permuted,
    "binomial": _binomial,
    "negative_binomial": _negative_binomial,
    "geometric": _geometric,
    "hypergeometric": _hypergeometric,
    "multinomial": _multinomial,
    "multivariate_hypergeometric": _multivariate_hypergeometric,
}
equip(GeneratorStandIn, np.random.Generator, _REDRAWS, inherited=("shuffle",))
equip(RandomStateStandIn, np.random.RandomState, _REDRAWS, inherited=("shuffle",))
