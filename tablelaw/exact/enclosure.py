"""Rigorous bounds on a real number, with exponents of any size.

Arithmetic is done on Arb's balls. An `Enclosure` keeps the two ends of a result apart, since a
ball cannot hold a tiny lower end together with a much larger upper one.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from threading import RLock

from flint import arb, ctx, fmpq
from gmpy2 import mpq, mpz

from tablelaw.exact.numbers import (
    Rational,
    brief,
    downward,
    exact_number,
    integer_text,
    parse_integer,
    upward,
)

Ball = arb
Dyadic = tuple[int, int]  # mantissa · 2^exponent

PRECISION = 256
_PRECISION_LOCK = RLock()  # FLINT has one precision for all threads
_FIGURES = 5


@contextmanager
def precise(extra_bits: int = 0) -> Iterator[None]:
    """A context, or decorator, in which ball arithmetic carries enough bits."""
    with _PRECISION_LOCK, ctx.workprec(max(ctx.prec, PRECISION + extra_bits)):
        yield


def surely_below(x: Ball | int, y: Ball | int) -> bool:
    """Whether every number in `x` is below every number in `y`. False proves nothing."""
    return bool(x < y)


def surely_at_most(x: Ball | int, y: Ball | int) -> bool:
    return bool(x <= y)


def ball(numerator: Rational, denominator: int = 1) -> Ball:
    """A ball around numerator/denominator. Only the leading bits of huge integers are read."""
    return _leading(numerator.numerator) / (_leading(numerator.denominator) * _leading(denominator))


def _leading(x: int) -> Ball:
    spare = x.bit_length() - 2 * ctx.prec
    if spare <= 0:
        return arb(int(x))
    return arb((int(x >> spare), spare), (1, spare))


def two_to(exponent: int) -> Ball:
    return arb((1, int(exponent)))


def to_fmpq(x: Rational) -> fmpq:
    return fmpq(int(x.numerator), int(x.denominator))


def from_fmpq(x: fmpq) -> mpq:
    return mpq(int(x.p), int(x.q))


def _dyadic(point: Ball) -> Dyadic:
    mantissa, exponent = point.man_exp()
    return int(mantissa), int(exponent)


def floor_of_middle(x: Ball) -> int:
    mantissa, exponent = _dyadic(x.mid())
    return mantissa << exponent if exponent >= 0 else mantissa >> -exponent


@dataclass(frozen=True)
class Enclosure:
    """A real number known to lie between two dyadic ends."""

    low_end: Dyadic
    high_end: Dyadic

    @classmethod
    def between(cls, low: Ball | Rational, high: Ball | Rational) -> "Enclosure":
        with precise():
            lower, upper = (x if isinstance(x, arb) else ball(exact_number(x)) for x in (low, high))
            return cls(_dyadic(lower.lower()), _dyadic(upper.upper()))

    @classmethod
    def around(cls, value: "Ball | Rational | Enclosure") -> "Enclosure":
        return value if isinstance(value, Enclosure) else cls.between(value, value)

    @property
    def low(self) -> Ball:
        return arb(self.low_end)

    @property
    def high(self) -> Ball:
        return arb(self.high_end)

    def rationals(self) -> tuple[mpq, mpq]:
        """The two ends written out, which is only sensible while their exponents are moderate."""
        low, high = (mpq(m) * mpq(2) ** e for m, e in (self.low_end, self.high_end))
        return low, high

    def nonnegative(self) -> "Enclosure":
        """The same number, known not to be negative."""
        return self if self.low_end[0] >= 0 else Enclosure((0, 0), self.high_end)

    def scaled(self, factor: Rational) -> "Enclosure":
        """This number times a nonnegative rational."""
        with precise():
            return Enclosure.between(self.low * ball(factor), self.high * ball(factor))

    def __add__(self, other: "Enclosure | Rational") -> "Enclosure":
        other = Enclosure.around(comparable(other))
        with precise():
            return Enclosure.between(self.low + other.low, self.high + other.high)

    __radd__ = __add__

    def reciprocal(self) -> "Enclosure":
        """1/x, for an enclosure above zero."""
        with precise():
            return Enclosure.between(1 / self.high, 1 / self.low)

    def overlaps(self, other: "Enclosure") -> bool:
        return bool(self.low <= other.high and other.low <= self.high)

    def __contains__(self, value: Rational) -> bool:
        value, near = exact_number(value), Enclosure.around(value)
        if self.low <= near.low and near.high <= self.high:
            return True
        if not self.overlaps(near):
            return False
        low, high = self.rationals()
        return low <= value <= high

    def __float__(self) -> float:
        """The middle, for display and for fits."""
        with precise():
            return float((self.low + self.high) / 2)

    def log2(self) -> tuple[str, str]:
        """Decimal strings, rounded outward, that enclose log₂ of a nonnegative number."""
        return _log2_text(self.low_end, up=False), _log2_text(self.high_end, up=True)

    def to_json(self) -> dict[str, dict[str, str]]:
        return {
            name: {"mantissa": integer_text(mantissa), "exponent": integer_text(exponent)}
            for name, (mantissa, exponent) in (("low", self.low_end), ("high", self.high_end))
        }

    @classmethod
    def from_json(cls, saved: dict[str, dict[str, str]]) -> "Enclosure":
        low, high = (
            (parse_integer(saved[name]["mantissa"]), parse_integer(saved[name]["exponent"]))
            for name in ("low", "high")
        )
        return cls(low, high)

    def __repr__(self) -> str:
        """`[low, high]`, rounded outward; or `≈x`, if all of it rounds to the same x."""
        low, high = _outward_text(self.low_end, False), _outward_text(self.high_end, True)
        if low == high:
            return low
        nearest = _nearest_text(self.low_end)
        return f"≈{nearest}" if nearest == _nearest_text(self.high_end) else f"[{low}, {high}]"


def _log2_text(end: Dyadic, up: bool) -> str:
    mantissa, exponent = end
    if mantissa <= 0:
        return "-inf"
    with precise():
        micro = arb(mantissa).log_base(2) * 10**6
        rounded = micro.upper().ceil() if up else micro.lower().floor()
    whole_micro, shift = _dyadic(rounded)
    total = mpz(whole_micro << shift) + exponent * 10**6
    whole, fraction = divmod(abs(total), 10**6)
    return f"{'-' if total < 0 else ''}{whole}.{int(fraction):06d}"


def _size(end: Dyadic) -> int:
    return end[0].bit_length() + end[1] if end[0] else 0


def _nearest_text(end: Dyadic) -> str:
    sign, size = "-" if end[0] < 0 else "", _size(end)
    if abs(size) < 1000:
        return f"{float(arb(end)):.{_FIGURES}g}"
    if abs(size) >= 2**53:
        return f"{sign}2^({brief(size).lstrip('≈')})"
    return f"{sign}2^{Decimal(_log2_text((abs(end[0]), end[1]), up=True)):,.1f}"


def _outward_text(end: Dyadic, up: bool) -> str:
    (mantissa, exponent), rounded = end, upward if up else downward
    if mantissa < 0:
        return "-" + _outward_text((-mantissa, exponent), not up)
    if abs(_size(end)) < 1000:
        return rounded(mantissa * mpq(2) ** exponent, _FIGURES)
    power = mpq(int(_log2_text(end, up).replace(".", "")), 10**6)
    if abs(power) >= 2**53:
        return f"2^({rounded(power)})"
    tenths = -(-power * 10 // 1) if up else power * 10 // 1
    return f"2^{Decimal(int(tenths)).scaleb(-1):,}"


Value = Rational | Enclosure


def comparable(value: object) -> Value:
    """What may be compared: an enclosure, or an exact number. A float raises `TypeError`."""
    return value if isinstance(value, Enclosure) else exact_number(value)


def is_at_most(value: Value, bound: Value) -> bool | None:
    """Whether value ≤ bound, or None if enclosures cannot tell."""
    value, bound = comparable(value), comparable(bound)
    if not isinstance(value, Enclosure) and not isinstance(bound, Enclosure):
        return value <= bound
    value, bound = Enclosure.around(value), Enclosure.around(bound)
    if value.high <= bound.low:
        return True
    return False if value.low > bound.high else None


def show(value: Value) -> str:
    return repr(value) if isinstance(value, Enclosure) else brief(value)


def halvings(count: int) -> Value:
    """2^(−count), exactly: as a rational unless that would be too long to write."""
    return mpq(1, 1 << count) if count <= 4000 else Enclosure((1, -count), (1, -count))


def scaled(value: Value, factor: Rational) -> Value:
    """value·factor, for a nonnegative factor."""
    return value.scaled(factor) if isinstance(value, Enclosure) else value * factor


def greatest(values: Sequence[Value]) -> Value:
    exact = [value for value in values if not isinstance(value, Enclosure)]
    if len(exact) == len(values):
        return max(exact)
    ends = [Enclosure.around(value) for value in values]
    return Enclosure.between(max(end.low for end in ends), max(end.high for end in ends))
