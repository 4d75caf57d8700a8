"""Ideal uniform reals, of which only as much is decided as a program asks about.

A real is a·U + b, with U uniform on (0, 1). All that is known of U is an interval and, if it was
compared with others in that interval, its rank among them. Given that, they are the order
statistics of independent uniforms there, so every further question has rational odds.
"""

import math
import numbers
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
from gmpy2 import comb, mpq

from tablelaw.exact.numbers import Rational
from tablelaw.explore.chooser import Chooser

_ZERO, _ONE = mpq(0), mpq(1)


def exact_value(number: Any) -> Rational:
    """The rational that an integer, float, Fraction or Decimal is exactly."""
    if isinstance(number, int | float):
        return mpq(number)
    if isinstance(number, numbers.Integral | np.bool_):
        return mpq(int(number))
    if isinstance(number, np.ndarray) and number.ndim == 0:
        return exact_value(number.item())
    if not hasattr(number, "as_integer_ratio"):
        raise TypeError(f"expected a number, not {type(number).__name__}")
    return mpq(*number.as_integer_ratio())


def whole_weights(weights: Sequence[Any]) -> list[int]:
    """Integers in exactly the proportions of `weights`."""
    if all(type(weight) is int for weight in weights):
        return list(weights)
    exact = [exact_value(weight) for weight in weights]
    scale = math.lcm(*(weight.denominator for weight in exact))
    return [int(weight * scale) for weight in exact]


def binomial(chooser: Chooser, n: int, p: Rational) -> int:
    """The number of successes in n trials of chance p."""
    yes, no = p.numerator, p.denominator - p.numerator
    if n == 1:
        return chooser.weighted([no, yes])
    if not (yes and no):
        return chooser.below(1) + (n if yes else 0)
    chooser.admit((n + 1) * (1 + n // 64))  # the weights have n digits each
    return chooser.weighted([comb(n, k) * yes**k * no ** (n - k) for k in range(n + 1)])


class _Uniform:
    """U, in (low, high). `peers` lists those ranked with it, in increasing order."""

    __slots__ = ("chooser", "high", "low", "peers")

    def __init__(self, chooser: Chooser) -> None:
        self.chooser, self.low, self.high, self.peers = chooser, _ZERO, _ONE, [self]

    def is_below(self, point: Rational) -> bool:
        if self.low < point < self.high:
            peers = self.peers
            k = binomial(self.chooser, len(peers), (point - self.low) / (self.high - self.low))
            lower, upper = peers[:k], peers[k:]
            for peer in lower:
                peer.high, peer.peers = point, lower
            for peer in upper:
                peer.low, peer.peers = point, upper
        return bool(self.high <= point)

    def precedes(self, other: "_Uniform") -> bool:
        while (self.low, self.high) != (other.low, other.high):
            if self.is_below(other.low) or not other.is_below(self.high):
                return True
            if other.is_below(self.low) or not self.is_below(other.high):
                return False
        if self.peers is not other.peers:
            sides, merged = (self.peers[::-1], other.peers[::-1]), []
            while any(sides):  # every interleaving is equally likely
                merged.append(sides[self.chooser.weighted([len(side) for side in sides])].pop())
            for peer in merged:
                peer.peers = merged
        return self.peers.index(self) < self.peers.index(other)


def _refused(what: str) -> Callable[..., NoReturn]:
    def method(self: "Real", *arguments: Any) -> NoReturn:
        self._refuse(what)

    return method


def _not_for_arrays(method: Callable[["Real", Any], Any]) -> Callable[["Real", Any], Any]:
    """Leave an array operand to NumPy, which comes back with each of its entries."""

    def checked(self: "Real", other: Any) -> Any:
        return NotImplemented if isinstance(other, np.ndarray) else method(self, other)

    return checked


class Real:
    """An ideal real. It can be shifted, scaled, compared and rounded; all else is refused."""

    __slots__ = ("_a", "_b", "_u")

    def __init__(self, u: _Uniform, a: Rational, b: Rational) -> None:
        self._u, self._a, self._b = u, a, b

    @classmethod
    def uniform(cls, chooser: Chooser) -> "Real":
        chooser.has_reals = True
        return cls(_Uniform(chooser), _ONE, _ZERO)

    def _refuse(self, what: str) -> NoReturn:
        self._u.chooser.refuse(f"{what} cannot be made exact")

    def _with(self, a: Rational, b: Rational) -> Any:
        return Real(self._u, a, b) if a else b

    def _constant(self, other: Any, operation: str) -> Rational:
        if isinstance(other, Real):
            self._refuse(f"{operation} two random reals")
        if isinstance(other, float | np.floating) and not math.isfinite(other):
            self._refuse(f"{operation} a random real and {other}")
        return exact_value(other)

    @_not_for_arrays
    def __add__(self, other: Any) -> Any:
        if isinstance(other, Real) and other._u is self._u:
            return self._with(self._a + other._a, self._b + other._b)
        return Real(self._u, self._a, self._b + self._constant(other, "adding"))

    @_not_for_arrays
    def __mul__(self, other: Any) -> Any:
        factor = self._constant(other, "multiplying")
        return self._with(self._a * factor, self._b * factor)

    @_not_for_arrays
    def __truediv__(self, other: Any) -> Any:
        return self * (1 / self._constant(other, "dividing"))

    def __neg__(self) -> "Real":
        return Real(self._u, -self._a, -self._b)

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def __sub__(self, other: Any) -> Any:
        return -(-self + other)

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    @_not_for_arrays
    def __floordiv__(self, other: Any) -> Any:
        return float(math.floor(self / other))

    @_not_for_arrays
    def __mod__(self, other: Any) -> Any:
        return self - math.floor(self / other) * exact_value(other)

    def _side(self, other: Any) -> int:
        """The sign of self − other, and 0 if they are the same or cannot be ordered."""
        if isinstance(other, Real):
            if other._u is self._u:
                gap = self - other
                return int(gap > 0) - int(gap < 0)
            if (self._a, self._b) != (other._a, other._b):
                self._refuse("comparing two random reals on different scales")
            below = self._u.precedes(other._u)
        elif isinstance(other, float | np.floating) and not math.isfinite(other):
            return int(other < 0) - int(other > 0)
        else:
            below = self._u.is_below((exact_value(other) - self._b) / self._a)
        return -1 if below == (self._a > 0) else 1

    @_not_for_arrays
    def __lt__(self, other: Any) -> bool:
        return self._side(other) < 0

    @_not_for_arrays
    def __gt__(self, other: Any) -> bool:
        return self._side(other) > 0

    @_not_for_arrays
    def __le__(self, other: Any) -> bool:
        return bool(self == other or self < other)

    @_not_for_arrays
    def __ge__(self, other: Any) -> bool:
        return bool(self == other or self > other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real):
            return NotImplemented
        return (self._u, self._a, self._b) == (other._u, other._a, other._b)

    def __floor__(self) -> int:
        u, a, b = self._u, self._a, self._b
        low, high = sorted((a * u.low + b, a * u.high + b))
        first, last = int(math.floor(low)), int(math.ceil(high)) - 1  # noqa: RUF046 (from mpz)
        u.chooser.admit(last - first + 1)
        if len(u.peers) > 1:
            return next(k for k in range(first, last + 1) if self < k + 1)
        if low == first and high == last + 1:
            k = first + u.chooser.below(last - first + 1)
        else:
            cuts = [low, *range(first + 1, last + 1), high]
            k = first + u.chooser.weighted(whole_weights([y - x for x, y in pairwise(cuts)]))
        u.low, u.high = sorted(((max(low, k) - b) / a, (min(high, k + 1) - b) / a))
        return k

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __int__(self) -> int:
        k = self.__floor__()
        return k + (k < 0)

    def __round__(self, digits: int | None = None) -> Any:
        if digits is None:
            return math.floor(self + mpq(1, 2))
        scale = mpq(10) ** digits
        return float(round(self * scale) / scale)

    def __deepcopy__(self, memo: Any) -> "Real":
        return self

    def __repr__(self) -> str:
        return "<ideal real>"

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __getattr__(self, name: str) -> Any:
        # NumPy applies np.log and its like to an object through the method of that name.
        if isinstance(getattr(np, name, None), np.ufunc):
            self._refuse(f"numpy.{name} of a random real")
        raise AttributeError(f"an ideal real has no attribute {name!r}")

    __radd__, __rmul__, __trunc__ = __add__, __mul__, __int__
    __float__ = _refused("a random real as a float, as in float(), math.log or a float array,")
    __pow__ = __rpow__ = _refused("a power with a random real")
    __rtruediv__ = __rfloordiv__ = __rmod__ = _refused("dividing by a random real")
    __hash__ = _refused("a random real as a key of a set or dict")
