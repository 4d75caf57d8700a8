"""Integers and rationals of any size: small helpers, and their text forms."""

from typing import Any, TypeAlias

from gmpy2 import context, mpfr, mpq, mpz

Rational: TypeAlias = Any  # a gmpy2.mpq, which has no usable type hints

_DECIMAL_LIMIT = mpz(10) ** 4000  # Python's int() refuses decimals much longer than this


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
    return mpq(*(parse_integer(part) for part in text.split("/")))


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


def brief(x: Rational) -> str:
    """An integer or rational for people: exact if short, else ≈ six figures."""
    top, bottom = mpz(x.numerator), mpz(x.denominator)
    if bottom == 1 and top.bit_length() <= 64:
        return f"{int(top):,}"
    if top.bit_length() + bottom.bit_length() <= 44:
        return f"{top}/{bottom}"
    return f"≈{mpfr(top, 80) / mpfr(bottom, 80):.6g}"


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{brief(number)} {noun if number == 1 else plural or noun + 's'}"
