"""Intervals whose ends are m·2^e for integers m and e of any size. Every rounding is outward."""

from fractions import Fraction
from math import isqrt
from typing import NamedTuple

End = tuple[int, int]
_BITS = 768


def _minus(a: End) -> End:
    return -a[0], a[1]


def magnitude(a: End) -> int:
    """|a| is below 2 to this power."""
    return a[0].bit_length() + a[1]


def _floor_sum(a: End, b: End) -> End:
    unit = max((magnitude(end) for end in (a, b) if end[0]), default=0) - _BITS
    return sum(m << e - unit if e > unit else m >> unit - e for m, e in (a, b) if m), unit


def _floor_product(a: End, b: End) -> End:
    return _floor_sum((a[0] * b[0], a[1] + b[1]), (0, 0))


def _floor_ratio(top: int, bottom: int, exponent: int = 0) -> End:
    spare = _BITS + bottom.bit_length()
    return _floor_sum(((top << spare) // bottom, exponent - spare), (0, 0))


def _ordered(a: End, b: End) -> bool:
    """True only if a ≤ b."""
    return _floor_sum(b, _minus(a))[0] >= 0


class Span(NamedTuple):
    low: End
    high: End

    @staticmethod
    def of(low: "Number", high: "Number | None" = None) -> "Span":
        """From the lower end of `low` to the upper end of `high`, which defaults to `low`."""
        high = low if high is None else high
        return Span(
            low.low if isinstance(low, Span) else _floor_ratio(*low.as_integer_ratio()),
            high.high if isinstance(high, Span) else _minus(Span.of(-high, _ZERO).low),
        )

    def plus(self, other: "Number") -> "Span":
        low, high = Span.of(other)
        upper = _minus(_floor_sum(_minus(self.high), _minus(high)))
        return Span(_floor_sum(self.low, low), upper)

    def minus(self, other: "Number") -> "Span":
        low, high = Span.of(other)
        return self.plus(Span(_minus(high), _minus(low)))

    def nonnegative(self) -> "Span":
        """The same number, known not to be negative. All that follows is for such numbers."""
        return self if self.low[0] >= 0 else Span((0, 0), self.high)

    def times(self, other: "Number") -> "Span":
        low, high = Span.of(other)
        upper = _minus(_floor_product(_minus(self.high), high))
        return Span(_floor_product(self.low, low), upper)

    def inverse(self) -> "Span":
        (m, e), (n, f) = self
        return Span(_floor_ratio(1, n, -f), _minus(_floor_ratio(-1, m, -e)))

    def power(self, exponent: int) -> "Span":
        result = Span.of(1)
        for digit in f"{exponent:b}":
            result = result.times(result)
            result = result.times(self) if digit == "1" else result
        return result

    def up_to_root(self) -> "Span":
        """From 0 to the square root of the upper end."""
        m, e = self.high
        root = isqrt((m << 2 * _BITS + e % 2) - 1) + 1 if m else 0
        return Span((0, 0), (root, e // 2 - _BITS))


Number = int | Fraction | Span
_ZERO = Span((0, 0), (0, 0))


def between(low: Fraction, high: Fraction) -> Number:
    return low if low == high else Span.of(low, high)


def power_of_half(exponent: int) -> Number:
    return Fraction(1, 2**exponent) if exponent < 10**4 else Span((1, -exponent), (1, -exponent))


def halved(number: int | Fraction, times: int) -> Number:
    unit = power_of_half(times)
    return unit.times(number) if isinstance(unit, Span) else unit * number


def not_above(a: Number, b: Number) -> bool | None:
    """Whether a ≤ b, or None if the intervals cannot tell."""
    if not isinstance(a, Span) and not isinstance(b, Span):
        return a <= b
    a, b = Span.of(a), Span.of(b)
    if _ordered(a.high, b.low):
        return True
    return False if _floor_sum(a.low, _minus(b.high))[0] > 0 else None


def lies_in(found: Number, stated: Number) -> bool:
    """Whether all of `found` is within `stated`. An exact figure must be met exactly."""
    if not isinstance(stated, Span):
        return found == stated
    low, high = Span.of(found)
    return _ordered(stated.low, low) and _ordered(high, stated.high)


def capped(a: Number, cap: Number) -> Span:
    """From 0 to the lesser of two upper ends."""
    ends = Span.of(a).high, Span.of(cap).high
    return Span((0, 0), ends[0] if _ordered(*ends) else ends[1])


def largest(numbers: list[Number]) -> Number:
    best = numbers[0]
    for number in numbers[1:]:
        if not_above(best, number):
            best = number
        elif not not_above(number, best):
            a, b = Span.of(best), Span.of(number)
            low = b.low if _ordered(a.low, b.low) else a.low
            best = Span(low, b.high if _ordered(a.high, b.high) else a.high)
    return best
