"""Ideal uniform reals, of which only as much is decided as a program asks about.

A real is a·U + b, with U uniform on (0, 1). All that is known of U is an interval and, if it was
compared with others in that interval, its rank among them. Given that, they are the order
statistics of independent uniforms there, so every further question has rational odds. Any other
use leaves the path, and goes on with a float.
"""

import math
import operator
import sys
from collections.abc import Callable
from functools import wraps
from itertools import pairwise
from typing import TypeVar

import numpy as np
from gmpy2 import mpq

from tablelaw.explore.chooser import LARGEST_BATCH, Chooser, Hindrance, TooWide
from tablelaw.explore.discrete import binomial_weights, exact_value, whole_weights

Answer = TypeVar("Answer")

_ZERO, _ONE = mpq(0), mpq(1)


def uniform_real(chooser: Chooser) -> "Real | float":
    """What `random()` returns: an ideal real, or a float if the run has no use for one."""
    if len(chooser.reals) >= LARGEST_BATCH:
        chooser.leave(Hindrance.LOOP)
    if not chooser.following:
        return chooser.spare_float()
    if chooser.floats is not None:
        return next(chooser.floats, 0.5)
    chooser.reals.append(uniform := _Uniform(chooser))
    return Real(uniform, _ONE, _ZERO)


class _Uniform:
    """U, in (low, high). `peers` lists those ranked with it, in increasing order."""

    __slots__ = ("chooser", "high", "low", "peers")

    def __init__(self, chooser: Chooser) -> None:
        self.chooser, self.low, self.high, self.peers = chooser, _ZERO, _ONE, [self]

    def example(self) -> float:
        share = mpq(self.peers.index(self) + 1, len(self.peers) + 1)
        return float(self.low + (self.high - self.low) * share)

    def choose(self, weights: list[int]) -> int:
        return self.chooser.weighted(weights, about_a_real=True)

    def is_below(self, point: mpq) -> bool:
        if self.low < point < self.high:
            peers = self.peers
            chance = (point - self.low) / (self.high - self.low)
            k = self.choose(binomial_weights(len(peers), chance))
            lower, upper = peers[:k], peers[k:]
            for peer in lower:
                peer.high, peer.peers = point, lower
            for peer in upper:
                peer.low, peer.peers = point, upper
        return self.high <= point

    def precedes(self, other: "_Uniform") -> bool:
        if self.low == self.high:
            return not other.is_below(self.low)
        while (self.low, self.high) != (other.low, other.high):
            if self.is_below(other.low) or not other.is_below(self.high):
                return True
            if other.is_below(self.low) or not self.is_below(other.high):
                return False
        if self.peers is not other.peers:
            sides, merged = (self.peers[::-1], other.peers[::-1]), []
            while any(sides):  # every interleaving is equally likely
                merged.append(sides[self.choose([len(side) for side in sides])].pop())
            for peer in merged:
                peer.peers = merged
        return self.peers.index(self) < self.peers.index(other)


class _Inexact(Exception):
    """An operation has no rational odds. `args[0]` says what it is."""


def _operator(method: Callable[["Real", object], Answer]) -> Callable[["Real", object], Answer]:
    """Do on floats what is inexact, and leave arrays and the like to their own operators."""

    @wraps(method)
    def operate(self: "Real", other: object) -> Answer:
        is_array = isinstance(other, np.ndarray) and other.ndim > 0
        if is_array or not hasattr(other, "__float__") or hasattr(other, "iloc"):
            return NotImplemented  # type: ignore[no-any-return]
        try:
            return method(self, other)
        except _Inexact as inexact:
            value = self.as_float(inexact.args[0])
            answer: Answer = getattr(value, method.__name__)(float(other))
            return answer

    return operate


def _constant(other: object, operation: str) -> mpq:
    if isinstance(other, Real):
        raise _Inexact(f"{operation} two random reals")
    if isinstance(other, float | np.floating) and not math.isfinite(other):
        raise _Inexact(f"{operation} a random real and {other}")
    return exact_value(other)


def _on_floats(name: str, what: str) -> Callable[..., object]:
    def method(self: "Real", *others: object) -> object:
        return getattr(self.as_float(what), name)(*(_plain(other) for other in others))

    return method


def _plain(value: object) -> object:
    return float(value) if isinstance(value, Real) else value


class Real:
    """An ideal real. It can be shifted, scaled, compared and rounded exactly."""

    __slots__ = ("_a", "_b", "_u")

    def __init__(self, u: _Uniform, a: mpq, b: mpq) -> None:
        self._u, self._a, self._b = u, a, b

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """So that a program takes the branches of `isinstance` that it would with a float."""
        # A Fraction would read a float's digits, where it leaves a stranger to compare itself.
        return Real if sys._getframe(1).f_globals.get("__name__") == "fractions" else float

    def as_float(self, what: str) -> float:
        """Leave the path, on account of `what`."""
        u = self._u
        u.chooser.leave(Hindrance.INEXACT_CALL, what)
        if len(u.peers) == 1:  # a true draw, since the program may keep it for a later call
            u.low = u.high = u.low + (u.high - u.low) * mpq(u.chooser.spare_float())
        return float(self._a) * u.example() + float(self._b)

    def _with(self, a: mpq, b: mpq) -> "Real | float":
        return Real(self._u, a, b) if a else float(b)

    def _plus(self, other: object, sign: int) -> "Real | float":
        if isinstance(other, Real) and other._u is self._u:
            return self._with(self._a + sign * other._a, self._b + sign * other._b)
        return Real(self._u, self._a, self._b + sign * _constant(other, "adding"))

    def _over(self, other: object) -> "Real":
        divisor = _constant(other, "dividing")
        if not divisor:
            raise _Inexact("dividing a random real by zero")
        return Real(self._u, self._a / divisor, self._b / divisor)

    @_operator
    def __add__(self, other: object) -> "Real | float":
        return self._plus(other, 1)

    @_operator
    def __sub__(self, other: object) -> "Real | float":
        return self._plus(other, -1)

    @_operator
    def __rsub__(self, other: object) -> "Real | float":
        return (-self)._plus(other, 1)

    @_operator
    def __mul__(self, other: object) -> "Real | float":
        factor = _constant(other, "multiplying")
        return self._with(self._a * factor, self._b * factor)

    @_operator
    def __truediv__(self, other: object) -> "Real":
        return self._over(other)

    @_operator
    def __floordiv__(self, other: object) -> float:
        return float(math.floor(self._over(other)))

    @_operator
    def __mod__(self, other: object) -> "Real | float":
        return self._plus(math.floor(self._over(other)) * exact_value(other), -1)

    def __divmod__(self, other: object) -> tuple[float, "Real | float"]:
        return self // other, self % other

    def __neg__(self) -> "Real":
        return Real(self._u, -self._a, -self._b)

    def __pos__(self) -> "Real":
        return self

    def __abs__(self) -> "Real":
        return -self if self < 0 else self

    def _is(self, relation: Callable[[float, int], bool], other: object) -> bool:
        """Whether self − other stands in this relation to 0."""
        if isinstance(other, Real):
            if other._u is self._u:
                gap = self._plus(other, -1)
                return gap._is(relation, 0) if isinstance(gap, Real) else relation(gap, 0)
            if (self._a, self._b) != (other._a, other._b):
                raise _Inexact("comparing two random reals on different scales")
            below = self._u.precedes(other._u)
        elif isinstance(other, float | np.floating) and not math.isfinite(other):
            return relation(-float(other), 0)
        else:
            below = self._u.is_below((exact_value(other) - self._b) / self._a)
        return relation(-1 if below == (self._a > 0) else 1, 0)

    @_operator
    def __lt__(self, other: object) -> bool:
        return self._is(operator.lt, other)

    @_operator
    def __gt__(self, other: object) -> bool:
        return self._is(operator.gt, other)

    @_operator
    def __le__(self, other: object) -> bool:
        return self._is(operator.le, other)

    @_operator
    def __ge__(self, other: object) -> bool:
        return self._is(operator.ge, other)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Real):
            return NotImplemented
        return (self._u, self._a, self._b) == (other._u, other._a, other._b)

    def __hash__(self) -> int:
        return hash(self.as_float("a random real as a key, or as an output"))

    def __floor__(self) -> int:
        u, a, b = self._u, self._a, self._b
        low, high = sorted((a * u.low + b, a * u.high + b))
        if low == high:
            return int(math.floor(low))  # noqa: RUF046 (from mpz)
        first, last = int(math.floor(low)), int(math.ceil(high)) - 1  # noqa: RUF046 (from mpz)
        try:
            u.chooser.admit(last - first + 1)
        except TooWide:
            return math.floor(float(self))
        if len(u.peers) > 1:
            return next(k for k in range(first, last + 1) if self < k + 1)
        if low.denominator == high.denominator == 1:
            k = first + u.chooser.below(last - first + 1, about_a_real=True)
        else:
            cuts = [low, *map(mpq, range(first + 1, last + 1)), high]
            k = first + u.choose(whole_weights(y - x for x, y in pairwise(cuts)))
        u.low, u.high = sorted(((max(low, mpq(k)) - b) / a, (min(high, mpq(k + 1)) - b) / a))
        return k

    def __ceil__(self) -> int:
        return self.__floor__() + 1

    def __int__(self) -> int:
        k = self.__floor__()
        return k + 1 if k < 0 else k

    def __round__(self, digits: int | None = None) -> float:
        scale = mpq(10) ** (digits or 0)
        nearest = math.floor(Real(self._u, self._a * scale, self._b * scale + mpq(1, 2)))
        return nearest if digits is None else float(nearest / scale)

    def __float__(self) -> float:
        return self.as_float("a random real as a float, as in float() or math.log")

    def __deepcopy__(self, memo: object) -> "Real":
        return self

    def __repr__(self) -> str:
        return "<ideal real>"

    def __format__(self, specification: str) -> str:
        return repr(self)

    def __getattr__(self, name: str) -> Callable[..., object]:
        # NumPy applies np.log and its like to an object through the method of that name.
        function = getattr(np, name, None)
        if not isinstance(function, np.ufunc):
            raise AttributeError(f"an ideal real has no attribute {name!r}")
        what = f"numpy.{name} of a random real"
        return lambda *others: function(self.as_float(what), *map(_plain, others))

    __radd__, __rmul__, __trunc__ = __add__, __mul__, __int__
    __pow__ = _on_floats("__pow__", "a power of a random real")
    __rpow__ = _on_floats("__rpow__", "a power with a random real")
    __rtruediv__ = _on_floats("__rtruediv__", "dividing by a random real")
    __rfloordiv__ = _on_floats("__rfloordiv__", "dividing by a random real")
    __rmod__ = _on_floats("__rmod__", "dividing by a random real")
