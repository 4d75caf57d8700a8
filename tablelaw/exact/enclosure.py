"""Rigorous bounds on a real number, with exponents of any size.

Arithmetic is done on Arb's balls. An `Enclosure` keeps the two ends of a result apart, since a
ball cannot hold a tiny lower end together with a much larger upper one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from flint import arb, ctx, fmpq
from gmpy2 import mpq, mpz

from tablelaw.exact.numbers import Rational, brief, integer_text, parse_integer

Ball = arb
Dyadic = tuple[int, int]  # mantissa · 2^exponent

PRECISION = 256


@contextmanager
def precise(extra_bits: int = 0) -> Iterator[None]:
    """A context, or decorator, in which ball arithmetic carries enough bits."""
    with ctx.workprec(max(ctx.prec, PRECISION + extra_bits)):
        yield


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


def to_fmpq(x: Rational) -> Any:
    return fmpq(int(x.numerator), int(x.denominator))


def from_fmpq(x: Any) -> Rational:
    return mpq(int(x.p), int(x.q))


def _dyadic(point: Ball) -> Dyadic:
    mantissa, exponent = point.man_exp()
    return int(mantissa), int(exponent)


@dataclass(frozen=True)
class Enclosure:
    """A real number known to lie between two dyadic ends."""

    low_end: Dyadic
    high_end: Dyadic

    @classmethod
    def between(cls, low: Ball | Rational, high: Ball | Rational) -> "Enclosure":
        with precise():
            low, high = (x if isinstance(x, arb) else ball(x) for x in (low, high))
            return cls(_dyadic(low.lower()), _dyadic(high.upper()))

    @classmethod
    def around(cls, value: "Ball | Rational | Enclosure") -> "Enclosure":
        return value if isinstance(value, Enclosure) else cls.between(value, value)

    @property
    def low(self) -> Ball:
        return arb(self.low_end)

    @property
    def high(self) -> Ball:
        return arb(self.high_end)

    def rationals(self) -> tuple[Rational, Rational]:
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

    def reciprocal(self) -> "Enclosure":
        """1/x, for an enclosure above zero."""
        with precise():
            return Enclosure.between(1 / self.high, 1 / self.low)

    def overlaps(self, other: "Enclosure") -> bool:
        return bool(self.low <= other.high and other.low <= self.high)

    def __contains__(self, value: Rational) -> bool:
        low, high = self.rationals()
        return bool(low <= value <= high)

    def log2(self) -> tuple[str, str]:
        """Decimal strings, rounded outward, that enclose log₂ of a nonnegative number."""
        return _log2_text(self.low_end, upward=False), _log2_text(self.high_end, upward=True)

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
        low, high = _end_text(self.low_end), _end_text(self.high_end)
        if low != high:
            return f"[{low}, {high}]"
        return low if self.low_end == self.high_end else f"≈{low}"


def _log2_text(end: Dyadic, upward: bool) -> str:
    mantissa, exponent = end
    if mantissa <= 0:
        return "-inf"
    with precise():
        micro = arb(mantissa).log_base(2) * 10**6
        rounded = (micro.upper().ceil() if upward else micro.lower().floor()).unique_fmpz()
    total = mpz(int(rounded)) + exponent * 10**6
    whole, fraction = divmod(abs(total), 10**6)
    return f"{'-' if total < 0 else ''}{whole}.{int(fraction):06d}"


def _end_text(end: Dyadic) -> str:
    mantissa, exponent = end
    size = mantissa.bit_length() + exponent
    if mantissa == 0 or abs(size) < 1000:
        return f"{float(arb(end)):.5g}"
    sign = "-" if mantissa < 0 else ""
    if abs(size) >= 2**53:
        return f"{sign}2^({brief(size).lstrip('≈')})"
    return f"{sign}2^{float(_log2_text((abs(mantissa), exponent), upward=True)):,.1f}"


Value = Rational | Enclosure


def at_most(value: Value, bound: Value) -> bool | None:
    """Whether value ≤ bound, or None if enclosures cannot tell."""
    if not isinstance(value, Enclosure) and not isinstance(bound, Enclosure):
        return bool(value <= bound)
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


def greatest(values: list[Value]) -> Value:
    if not any(isinstance(value, Enclosure) for value in values):
        return max(values)
    ends = [Enclosure.around(value) for value in values]
    return Enclosure.between(max(end.low for end in ends), max(end.high for end in ends))
