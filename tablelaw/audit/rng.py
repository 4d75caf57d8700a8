"""The `rng` that an audited function is handed: both libraries' methods, on explored choices."""

import math
import random
from collections.abc import Callable, Sequence
from itertools import pairwise
from operator import index
from typing import Any, NoReturn

import numpy as np
from gmpy2 import comb, mpq

from tablelaw.explore.chooser import Chooser
from tablelaw.explore.ideal import Real, binomial, exact_value, whole_weights
from tablelaw.explore.snapshot import Stateless

_INTERCHANGEABLE = {int, str, bool}  # equal values of one of these types cannot be told apart
_SUM_TOLERANCE = 2.0**-26  # what NumPy allows of probabilities that should add up to 1


class ExploredRng(np.random.Generator, Stateless):
    """The discrete methods of `random.Random` and `numpy.random.Generator`.

    It is a `Generator`, so that `default_rng(rng)` and SciPy pass it on. Every inherited method
    that is not redefined here refuses the audit.
    """

    def __init__(self) -> None:
        super().__init__(np.random.PCG64(0))
        self._chooser = Chooser()

    def follow(self, chooser: Chooser) -> None:
        self._chooser = chooser

    def _refuse(self, call: str) -> NoReturn:
        self._chooser.refuse(f"{call} cannot be made exact")

    def __repr__(self) -> str:
        return "<explored rng>"

    __str__ = __repr__

    def __reduce__(self) -> NoReturn:
        self._refuse("copying rng")

    @property
    def bit_generator(self) -> NoReturn:
        self._refuse("rng.bit_generator, from which compiled code draws,")

    _bit_generator = bit_generator

    # Methods of random.Random alone

    def getrandbits(self, k: int) -> int:
        return self._chooser.below(1 << index(k))

    def randbytes(self, n: int) -> bytes:
        return self.getrandbits(8 * n).to_bytes(n, "little")

    def randrange(self, start: int, stop: int | None = None, step: int = 1) -> int:
        start, stop = (0, index(start)) if stop is None else (index(start), index(stop))
        options = stop - start if step == 1 else -((start - stop) // index(step))
        if options <= 0:
            raise ValueError(f"empty range for randrange({start}, {stop})")
        return start + step * self._chooser.below(options)

    def randint(self, a: int, b: int | None = None, *more: Any, **named: Any) -> int:
        if b is None or more or named:
            self._chooser.refuse(
                "rng.randint is random.Random's, with two inclusive ends, but is called as "
                "NumPy's RandomState.randint; write rng.integers"
            )
        a, b = index(a), index(b)
        if b < a:
            raise ValueError(f"empty range for randint({a}, {b})")
        return a + self._chooser.below(b - a + 1)

    def choices(
        self, population: Any, weights: Any = None, *, cum_weights: Any = None, k: int = 1
    ) -> list[Any]:
        if cum_weights is not None:
            if weights is not None:
                raise TypeError("cannot specify both weights and cumulative weights")
            weights = [y - x for x, y in pairwise([0, *whole_weights(list(cum_weights))])]
        if weights is None:
            return [self._element(population) for _ in range(k)]
        weights = whole_weights(list(weights))
        if len(weights) != len(population) or sum(weights) <= 0:
            raise ValueError("the weights must match the population, and have a positive total")
        if min(weights) < 0:
            self._refuse("rng.choices with a negative weight")
        return [population[self._chooser.weighted(weights)] for _ in range(k)]

    def sample(self, population: Any, k: int, *, counts: Any = None) -> list[Any]:
        if not isinstance(population, Sequence):
            raise TypeError("population must be a sequence")
        if counts is not None:
            population = [x for x, n in zip(population, counts, strict=True) for _ in range(n)]
        return self._arrangement(population, k)

    def binomialvariate(self, n: int = 1, p: Any = 0.5) -> int:
        if n < 0:
            raise ValueError("n < 0")
        return binomial(self._chooser, index(n), self._probability(p))

    # Methods of both

    def random(self, size: Any = None, dtype: Any = None, out: Any = None) -> Any:
        if out is not None:
            self._refuse("rng.random(out=…)")
        if size is None:
            return Real.uniform(self._chooser)
        return _broadcast(self.random, (), size, object)

    def uniform(self, low: Any = 0, high: Any = 1, size: Any = None, **ends: Any) -> Any:
        def draw(a: Any, b: Any) -> Any:
            a, b = (x if isinstance(x, Real) else exact_value(x) for x in (a, b))
            return self.random() * (b - a) + a

        return _broadcast(draw, (ends.get("a", low), ends.get("b", high)), size, object)

    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        if size is None and p is None and isinstance(a, Sequence):
            return self._element(a)
        items = np.asarray(a)
        n = index(items.item()) if items.ndim == 0 else items.shape[axis]
        wanted = 1 if size is None else int(np.prod(size))
        if n <= 0 and wanted:
            raise ValueError("a cannot be empty unless no samples are taken")
        if p is not None:
            picks = self._weighted_picks(list(p), n, wanted, replace)
        elif replace:
            picks = [self._chooser.below(n) for _ in range(wanted)]
        elif shuffle or wanted <= 1:
            picks = self._arrangement(range(n), wanted)
        else:
            self._refuse("the order of rng.choice(…, replace=False, shuffle=False)")
        chosen = picks[0] if size is None else np.array(picks, np.int64).reshape(size)
        return chosen if items.ndim == 0 else items.take(chosen, axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        if isinstance(x, np.ndarray):
            x[...] = self.permutation(x, axis)
        else:
            for place, item in enumerate(self._arrangement(x, len(x))):
                x[place] = item

    # Methods of numpy.random.Generator alone

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        def draw(a: Any, b: Any) -> int:
            return self.randrange(int(a), int(b) + endpoint)

        drawn = _broadcast(draw, (0, low) if high is None else (low, high), size, dtype)
        return dtype(drawn) if type(drawn) is int and callable(dtype) else drawn

    def bytes(self, length: int) -> Any:
        return self.randbytes(length)

    def permutation(self, x: Any, axis: int = 0) -> Any:
        items = np.arange(x) if isinstance(x, int | np.integer) else np.asarray(x)
        if items.ndim == 1 and items.dtype.kind in "iub":
            return np.array(self._arrangement(items.tolist(), len(items)), items.dtype)
        n = items.shape[axis]
        return items.take(np.array(self._arrangement(range(n), n), np.intp), axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        items = np.asarray(x)
        if axis is None:
            result = self.permutation(items.ravel()).reshape(items.shape)
        else:
            result = np.apply_along_axis(self.permutation, axis, items)
        if out is None:
            return result
        out[...] = result
        return out

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        return _broadcast(lambda n, p: self.binomialvariate(int(n), p), (n, p), size)

    def geometric(self, p: Any, size: Any = None) -> Any:
        return self.negative_binomial(1, p, size) + 1

    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        def draw(n: Any, p: Any) -> int:
            if n <= 0 or self._probability(p) == 0:
                raise ValueError("n and p must be positive")
            if n != int(n):
                self._refuse("rng.negative_binomial with a fractional n")
            failures = 0
            while n:
                success = self.binomialvariate(1, p)
                n, failures = n - success, failures + 1 - success
            return failures

        return _broadcast(draw, (n, p), size)

    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        return _broadcast(self._hypergeometric, (ngood, nbad, nsample), size)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> Any:
        if np.ndim(n) or np.ndim(pvals) != 1:
            self._refuse("rng.multinomial with an array of n or of pvals")
        # NumPy ignores the last probability, and gives that category what the others leave.
        chances = [self._probability(p) for p in pvals][:-1]
        if n < 0 or sum(chances) > 1 + 1e-12:
            raise ValueError("n < 0 or sum(pvals[:-1]) > 1.0")

        def draw() -> list[int]:
            counts, left, rest = [], int(n), mpq(1)
            for p in chances:
                counts.append(binomial(self._chooser, left, p / rest if p < rest else mpq(1)))
                left, rest = left - counts[-1], rest - p
            return [*counts, left]

        return _vectors(draw, len(pvals), size)

    def multivariate_hypergeometric(
        self, colors: Any, nsample: int, size: Any = None, method: str = "marginals"
    ) -> Any:
        colors = [index(color) for color in colors]

        def draw() -> list[int]:
            counts, left, others = [], index(nsample), sum(colors)
            for color in colors:
                others -= color
                counts.append(self._hypergeometric(color, others, left))
                left -= counts[-1]
            return counts

        return _vectors(draw, len(colors), size)

    def _probability(self, p: Any) -> Any:
        if isinstance(p, Real):
            self._refuse("a random real as a probability")
        if not 0 <= p <= 1:
            raise ValueError("p < 0, p > 1 or p is NaN")
        return exact_value(p)

    def _element(self, population: Any) -> Any:
        if not len(population):
            raise IndexError("cannot choose from an empty sequence")
        return population[self._chooser.below(len(population))]

    def _hypergeometric(self, good: int, bad: int, drawn: int) -> int:
        good, bad, drawn = index(good), index(bad), index(drawn)
        if min(good, bad, drawn) < 0 or drawn > good + bad:
            raise ValueError("a negative argument, or ngood + nbad < nsample")
        values = range(max(0, drawn - bad), min(good, drawn) + 1)
        self._chooser.admit(len(values) * (1 + len(values) // 64))
        weights = [comb(good, k) * comb(bad, drawn - k) for k in values]
        return values[self._chooser.weighted(weights)]

    def _weighted_picks(self, p: list[Any], n: int, wanted: int, replace: bool) -> list[int]:
        weights = whole_weights(p)
        if len(p) != n or min(weights) < 0:
            raise ValueError("p must be nonnegative, and of the same size as a")
        narrow = isinstance(p[0], np.float32)
        if abs(math.fsum(p) - 1) > (2.0**-11.5 if narrow else _SUM_TOLERANCE):
            raise ValueError("probabilities do not sum to 1")
        if not replace and n - weights.count(0) < wanted:
            raise ValueError("fewer non-zero entries in p than size")
        picks = []
        for _ in range(wanted):
            picks.append(self._chooser.weighted(weights))
            if not replace:
                weights[picks[-1]] = 0
        return picks

    def _arrangement(self, population: Any, k: int) -> list[Any]:
        """k of the items, in random order. Equal labels share one path, which saves most."""
        if not 0 <= k <= len(population):
            raise ValueError("sample larger than population, or negative")
        if isinstance(population, range):
            self._chooser.admit(len(population))
        items = list(population)
        kinds = set(map(type, items))
        if len(kinds) == 1 and kinds <= _INTERCHANGEABLE and len(set(items)) < len(items):
            labels = list(dict.fromkeys(items))
            left, arranged = [items.count(label) for label in labels], []
            for _ in range(k):
                pick = self._chooser.weighted(left)
                arranged.append(labels[pick])
                left[pick] -= 1
                if not left[pick]:
                    del labels[pick], left[pick]
            return arranged
        below = self._chooser.below
        return [items.pop(below(len(items))) for _ in range(k)]


def _broadcast(
    draw: Callable[..., Any], parameters: tuple[Any, ...], size: Any, dtype: Any = np.int64
) -> Any:
    """One draw for each entry of the result, by NumPy's rules for `size` and array parameters."""
    if size is None and all(
        isinstance(x, int | float | np.generic) or np.ndim(x) == 0 for x in parameters
    ):
        return draw(*parameters)
    result = np.empty(
        np.broadcast_shapes(*map(np.shape, parameters)) if size is None else size, dtype
    )
    columns = [np.broadcast_to(x, result.shape).ravel().tolist() for x in parameters]
    result.ravel()[:] = [draw(*(column[k] for column in columns)) for k in range(result.size)]
    return result


def _vectors(draw: Callable[[], list[int]], length: int, size: Any) -> Any:
    shape = () if size is None else tuple(np.atleast_1d(size))
    return np.array([draw() for _ in range(math.prod(shape))], np.int64).reshape(*shape, length)


def _refusing(name: str) -> Callable[..., NoReturn]:
    def method(self: ExploredRng, *arguments: Any, **named: Any) -> NoReturn:
        self._refuse(f"rng.{name}")

    return method


for _library in (random.Random, np.random.Generator):
    for _name in dir(_library):
        if _name[0].islower() and _name not in vars(ExploredRng):
            setattr(ExploredRng, _name, _refusing(_name))
