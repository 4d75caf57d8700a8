"""Integers and rationals of any size: small helpers, and their text forms."""

from collections.abc import Iterable
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from math import ceil, floor
from numbers import Integral
from numbers import Rational as RationalNumber

from gmpy2 import bit_scan1, context, mpfr, mpq, mpz

# Dividing one of these by another may give a float, which mypy then refuses. Write mpq(a, b).
Rational = int | mpq

_DECIMAL_LIMIT = mpz(10) ** 4000  # Python's int() refuses decimals much longer than this


def exact_number(number: object) -> Rational:
    """An integer or a rational of any library. A float is refused, so that none can decide."""
    if isinstance(number, int | mpz | mpq):
        return number
    if isinstance(number, Integral):
        return int(number)
    if isinstance(number, RationalNumber):
        return mpq(int(number.numerator), int(number.denominator))
    raise TypeError(f"{number!r} is not exact; use an integer or a Fraction")


def lg(x: int) -> int:
    """⌈log₂ x⌉, for x ≥ 1."""
    return (x - 1).bit_length()


def integer_text(x: int) -> str:
    """Text that `int(text, 0)` reads: decimal, or hexadecimal beyond 4,000 digits."""
    return str(x) if abs(x) < _DECIMAL_LIMIT else hex(x)


def rational_text(x: Rational) -> str:
    return f"{integer_text(x.numerator)}/{integer_text(x.denominator)}"


def parse_integer(text: str | int) -> int:
    """Undo `integer_text` or `json_integer`."""
    return int(text, 0) if isinstance(text, str) else int(mpz(str(text)))


def parse_rational(text: str) -> Rational:
    numerator, _, denominator = text.partition("/")
    return mpq(parse_integer(numerator), parse_integer(denominator or 1))


def number_text(x: Rational) -> str:
    """An integer as an integer, and any other rational as `p/q`."""
    return integer_text(x) if isinstance(x, int) else rational_text(x)


def parse_number(text: str) -> Rational:
    return parse_rational(text) if "/" in text else parse_integer(text)


def json_integer(x: int) -> int | str:
    """A cell or margin for JSON: a number while every reader holds it exactly, else text."""
    return int(x) if abs(x) < 2**53 else integer_text(x)


def approximate(numerator: int, denominator: int) -> float:
    """The ratio as a float, for display, without a gcd or a long division."""
    if denominator.bit_length() < 1000 and numerator.bit_length() < 1000:
        return int(numerator) / int(denominator)
    with context():
        return float(mpfr(mpz(numerator), 80) / mpfr(mpz(denominator), 80))


def ratio_text(numerator: int, denominator: int, figures: int) -> str:
    """The ratio to so many significant figures, however far beyond a float's range it is."""
    with context():
        return f"{mpfr(mpz(numerator), 80) / mpfr(mpz(denominator), 80):.{figures}g}".removesuffix(
            ".0"
        )


def brief(x: Rational) -> str:
    """An integer or rational for people: exact if short, else ≈ six figures."""
    top, bottom = mpz(x.numerator), mpz(x.denominator)
    if bottom == 1 and top.bit_length() <= 64:
        return f"{int(top):,}"
    if top.bit_length() + bottom.bit_length() <= 44:
        return f"{top}/{bottom}"
    return f"≈{mpfr(top, 80) / mpfr(bottom, 80):.6g}"


def upward(x: Rational, figures: int = 6) -> str:
    """A decimal that is at least x, for an upper bound or an "at most"."""
    return _rounded(x, figures, ROUND_CEILING)


def downward(x: Rational, figures: int = 6) -> str:
    return _rounded(x, figures, ROUND_FLOOR)


def _rounded(x: Rational, figures: int, rounding: str) -> str:
    if not x:
        return "0"
    # Scale to an integer with spare figures first, since Decimal is slow on long numbers.
    bits = x.numerator.bit_length() - x.denominator.bit_length()
    power = bits * 30103 // 100_000 - figures - 3 - abs(bits) // 10**7
    scaled = mpq(x) / mpq(10) ** power
    whole = ceil(scaled) if rounding == ROUND_CEILING else floor(scaled)
    digits = Context(figures, rounding, MIN_EMIN, MAX_EMAX)
    value = Decimal(int(whole)).scaleb(power, digits).normalize(digits)
    if -5 < value.adjusted() < figures:
        return f"{value:f}"
    return f"{value.scaleb(-value.adjusted(), digits):f}e{value.adjusted():+03d}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{brief(number)} {noun if number == 1 else plural or noun + 's'}"


def cancel_twos(numerators: Iterable[int], denominator: int) -> tuple[list[int], int]:
    """Remove the common power of two, which is all that a dyadic law needs, with no gcd."""
    numerators = list(numerators)
    shift = min(bit_scan1(x) for x in (*numerators, denominator) if x)
    return [mpz(x) >> shift for x in numerators], mpz(denominator) >> shift


def outcome_text(outcome: object) -> str:
    """A number as itself, tuples as `1,0 / 0,1`, and a named tuple as `x=1,0 q=0,1`."""
    if hasattr(outcome, "_asdict"):
        return " ".join(f"{name}={outcome_text(part)}" for name, part in outcome._asdict().items())
    if isinstance(outcome, tuple):
        nested = bool(outcome) and isinstance(outcome[0], tuple)
        return (" / " if nested else ",").join(map(outcome_text, outcome))
    return str(mpz(outcome)) if isinstance(outcome, int) else str(outcome)
