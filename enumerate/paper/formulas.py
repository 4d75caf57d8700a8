"""Parameter values written as formulas, such as `47*d^5` or `lg(32*d^2)`."""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import Any, TypeVar

from gmpy2 import mpq

from tablelaw.exact.numbers import brief, lg
from tablelaw.runtime.errors import InputError

Number = TypeVar("Number")

VARIABLES = ("d", "b", "k", "h", "N")
_MOST_BITS = 2**20
_NUMERAL = re.compile(r"(?<![\w.])(0[xX][0-9a-fA-F]+|\d[\d_]*(?:\.\d+)?(?:[eE]\d{1,4}(?!\d))?)")
_ARITHMETIC: dict[type[ast.operator], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


@dataclass(frozen=True)
class Formula:
    """Numbers and variables, joined by + - * / ^ and lg(…). Its value is rounded up."""

    text: str
    allowed: tuple[str, ...] = VARIABLES

    @cached_property
    def _tree(self) -> ast.expr:
        # Numerals are quoted, so that Python reads none as a float; and 47d is 47*d.
        source = _NUMERAL.sub(r'"\1"', self.text.strip()).replace("^", "**").replace("·", "*")
        source = re.sub(r'((?:"[^"]*")|\))\s*(?=[A-Za-z(])', r"\1*", source)
        try:
            return ast.parse(source, mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self._unreadable() from None

    def _unreadable(self) -> InputError:
        return InputError(
            f"cannot read {self.text!r}; write a nonnegative integer, or a formula in "
            f"{', '.join(self.allowed)} with + - * / ^ and lg(…)"
        )

    @cached_property
    def variables(self) -> frozenset[str]:
        names = {node.id for node in ast.walk(self._tree) if isinstance(node, ast.Name)} - {"lg"}
        if not names <= set(self.allowed):
            raise self._unreadable()
        return frozenset(names)

    def evaluate(
        self,
        variables: Mapping[str, Number],
        number: Callable[[mpq], Number],
        power: Callable[[Number, Number], Number],
        log: Callable[[Number], Number],
    ) -> Number:
        """The value, before rounding, in any field: of rationals, or of rational functions."""

        def walk(node: ast.expr) -> Number:
            match node:
                case ast.Constant(str(numeral)) if _NUMERAL.fullmatch(numeral):
                    return number(_numeral_value(numeral))
                case ast.Name(name) if name in variables:
                    return variables[name]
                case ast.BinOp(left, ast.Pow(), right):
                    return power(walk(left), walk(right))
                case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                    value: Number = _ARITHMETIC[type(sign)](walk(left), walk(right))
                    return value
                case ast.Call(ast.Name("lg"), [argument], []):
                    return log(walk(argument))
            raise self._unreadable()

        try:
            return walk(self._tree)
        except ZeroDivisionError:
            raise InputError(f"{self.text} divides by zero") from None
        except RecursionError:
            raise self._unreadable() from None

    def __call__(self, known: object) -> int:
        """The value, for the variables that `known` has as attributes."""
        variables = {name: mpq(getattr(known, name)) for name in self.variables}
        value = self.evaluate(variables, mpq, self._power, self._lg)
        if value < 0:
            raise InputError(f"{self.text} is {brief(value)} here, which is negative")
        if not self.variables and value.denominator != 1:
            raise InputError(f"{self.text} is not a whole number")
        return int(ceil(value))  # noqa: RUF046 (from mpz)

    def _power(self, base: mpq, exponent: mpq) -> mpq:
        if exponent.denominator != 1:
            raise InputError(f"{self.text} has a power that is not a whole number")
        length = max(base.numerator.bit_length(), base.denominator.bit_length())
        if abs(exponent) * length > _MOST_BITS:
            raise InputError(f"{self.text} is too large: a value may have {_MOST_BITS:,} bits")
        return base ** int(exponent)

    def _lg(self, value: mpq) -> mpq:
        if value < 1:
            raise InputError(f"{self.text} takes lg of a number below 1")
        return mpq(lg(ceil(value)))

    def __str__(self) -> str:
        return "".join(self.text.split())


def _numeral_value(numeral: str) -> mpq:
    if numeral[:2].lower() == "0x":
        return mpq(int(numeral, 16))
    digits, _, power = numeral.replace("_", "").lower().partition("e")
    return mpq(digits) * mpq(10) ** int(power or 0)
