"""Prove an inequality between the parameters' formulas for all sizes, or find where it is false.

The sizes are d ≥ 14, b ≥ d, k ≥ 1, h ≥ 1 and N ≥ 0. An inequality is a function of `Sizes`, and
has its logarithms on its lesser side. It is read in two ways:

- **To prove it**, the sizes are variables, and each logarithm is replaced by something greater.
  Write d = 14 + x, b = d + y, and so on. A rational function whose numerator and denominator then
  have no negative coefficient is nonnegative. If that fails, small d are taken one at a time.
- **To refute it**, the sizes are numbers, and each logarithm is replaced by something smaller.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

from gmpy2 import mpq

from tablelaw.enumerate.paper.formulas import Formula
from tablelaw.enumerate.paper.parameters import PAPER_FORMULAS, Formulas, dense_accuracy
from tablelaw.exact.enclosure import Enclosure, ball, precise
from tablelaw.exact.numbers import Rational, lg
from tablelaw.runtime.errors import InputError

LEAST_D = 14
LN2_BELOW, LN2_ABOVE = mpq(693_147, 10**6), mpq(693_148, 10**6)

_SPLITS = (64, 512)  # below each in turn, d is taken one value at a time
_TRIED_D = (*range(LEAST_D, 65), *(3 << n for n in range(5, 12)), *(1 << n for n in (16, 32, 128)))
_FAR = (2**12, 2**512)
_ROUNDINGS = 12  # the most that one inequality may hold
_HIGHEST_POWER = 2000


class Sides(NamedTuple):
    """left ≤ right, left < right or left = right. The sides are numbers, or sympy's fractions."""

    left: Any
    relation: str
    right: Any


class Sizes:
    """d, b, k, h and N, with each parameter as an attribute that is worked out when asked for."""

    d: Any
    b: Any
    k: Any
    h: Any
    N: Any
    ln2: Any

    def __init__(self, formulas: Formulas) -> None:
        self.formulas = formulas

    def __getattr__(self, name: str) -> Any:
        if name not in PAPER_FORMULAS:
            raise AttributeError(name)
        given = self.formulas.get(name)
        if isinstance(given, Formula):
            value = self._value_of(given)
        else:
            value = PAPER_FORMULAS[name](self) if given is None else given
        setattr(self, name, value + 0 * self.d)
        return getattr(self, name)

    def _value_of(self, formula: Formula) -> Any:
        raise NotImplementedError

    def lg(self, value: Any) -> Any:
        raise NotImplementedError

    def log2(self, value: Any) -> Any:
        raise NotImplementedError

    def log_q(self, value: Any) -> Any:
        """To the base d + b + k + 2."""
        raise NotImplementedError


Inequality = Callable[[Sizes], Sides]


class _Numbers(Sizes):
    ln2 = LN2_BELOW

    def __init__(self, formulas: Formulas, sizes: dict[str, int]) -> None:
        super().__init__(formulas)
        vars(self).update(sizes)
        self.h = sizes.get("h") or dense_accuracy(self)

    def _value_of(self, formula: Formula) -> int:
        return formula(self)

    def lg(self, value: int) -> int:
        return lg(value)

    @precise()
    def log2(self, value: Rational) -> mpq:
        return Enclosure.around(ball(max(1, int(value))).log_base(2)).rationals()[0]

    def log_q(self, value: Rational) -> mpq:
        return self.log2(value) / (self.log2(self.d + self.b + self.k + 2) + mpq(1, 2**100))


class _NotPolynomial(Exception):
    pass


class _Variables(Sizes):
    """With d ≥ `least`, or d = `least` if it is `fixed`. Each rounding is a variable in [0, 1]."""

    def __init__(self, formulas: Formulas, free_h: bool, least: int, fixed: bool) -> None:
        from sympy import QQ, field

        super().__init__(formulas)
        names = ["d", "b", "k", "h", "N", *(f"u{n}" for n in range(_ROUNDINGS))]
        self._field, d, self.b, self.k, h, self.N, *self._unused = field(names, QQ)
        self.d = self._number(least) if fixed else d
        self.h = h if free_h else dense_accuracy(self)
        self.ln2, self._least, self._fixed = self._number(LN2_ABOVE), least, fixed
        self._logs: dict[str, Any] = {}

    def _number(self, value: Rational) -> Any:
        return self._field(int(value.numerator)) / int(value.denominator)

    def _share(self) -> Any:
        if not self._unused:
            raise _NotPolynomial
        return self._unused.pop()

    def _value_of(self, formula: Formula) -> Any:
        known = {name: getattr(self, name) for name in formula.variables}
        value = formula.evaluate(known, self._number, self._power, self.lg)
        is_whole = value.denom == 1 and all(c.denominator == 1 for c in value.numer.coeffs())
        return value if is_whole or value in self._logs.values() else value + self._share()

    def _power(self, base: Any, exponent: Any) -> Any:
        if exponent.denom != 1 or not exponent.numer.is_ground:
            raise _NotPolynomial
        power = int(exponent.numer.LC)
        if abs(power) > _HIGHEST_POWER and not base.numer.is_ground:
            raise _NotPolynomial
        return base**power

    def lg(self, value: Any) -> Any:
        if value.denom == 1 and value.numer.is_ground:
            return self._number(lg(int(value.numer.LC)))
        if (text := str(value)) not in self._logs:  # so that equal roundings cancel
            self._logs[text] = (self.log2(value) + 1) * self._share()
        return self._logs[text]

    def _terms(self, value: Any) -> tuple[int, list[tuple[int, ...]]]:
        """A bound on Σ|coefficient|, and each term's powers of d, b, k, h and N."""
        if not value.denom.is_ground:
            raise _NotPolynomial
        total = int(sum(map(abs, value.numer.coeffs())) / abs(value.denom.LC)) + 1
        return total, [powers[:5] for powers in value.numer.monoms()] or [(0,) * 5]

    def log2(self, value: Any) -> Any:
        """Through the tangent log₂ v ≤ lg a + 3(v − a)/(2a), at each variable's least value a."""
        total, terms = self._terms(value)
        variables = (self.d, self.b, self.k, self.h, self.N + 1)
        bound = self._number(lg(total))
        for k, (v, a) in enumerate(
            zip(variables, (self._least, self._least, 1, 1, 1), strict=True)
        ):
            bound += max(term[k] for term in terms) * (lg(a) + 3 * (v - a) / (2 * a))
        return bound

    def log_q(self, value: Any) -> Any:
        """q is at least each of d, b and k, and at least 2d + 3."""
        total, terms = self._terms(value)
        if any(h or N for *_, h, N in terms):
            raise _NotPolynomial
        spare = next(n for n in range(total + 1) if (2 * self._least + 3) ** n >= total)
        return self._number(max(map(sum, terms)) + spare)

    def proves(self, inequality: Inequality) -> bool:
        try:
            left, relation, right = inequality(self)
        except _NotPolynomial:
            return False
        gap = self._field(right - left)
        if relation == "=":
            return bool(gap == 0)
        top, bottom = self._shifted(gap.numer), self._shifted(gap.denom)
        signs = all(c >= 0 for polynomial in (top, bottom) for c in polynomial.coeffs())
        return bool(signs and bottom.coeff(1) > 0 and (relation == "≤" or top.coeff(1) > 0))

    def _shifted(self, polynomial: Any) -> Any:
        """In variables that range over all values from 0 up. A share u becomes u/(1 + u)."""
        ring = polynomial.ring
        d, b, k, h, _, *shares = ring.gens
        for place, u in enumerate(shares, 5):
            if (degree := polynomial.degree(u)) > 0:
                terms = (
                    ring({m: c}) * (1 + u) ** (degree - m[place]) for m, c in polynomial.terms()
                )
                polynomial = sum(terms, ring.zero)
        least_b, least_d = d + b, ring(self._least) if self._fixed else self._least + d
        for variable, value in ((k, 1 + k), (h, 1 + h), (b, least_b), (d, least_d)):
            polynomial = polynomial.compose(variable, value)
        return polynomial


def decide(
    inequality: Inequality, formulas: Formulas, free_h: bool
) -> tuple[bool | None, dict[str, int]]:
    """True if it is proved, False with sizes at which it is false, or None if neither was found.

    With `free_h`, h is any integer from 1 up. Otherwise it is the paper's d⁴(k+b)².
    """

    def proved(least: int, fixed: bool = False) -> bool:
        return _Variables(formulas, free_h, least, fixed).proves(inequality)

    def counterexample(values_of_d: Iterable[int]) -> dict[str, int] | None:
        points = (sizes for d in values_of_d for sizes in _points(d, free_h))
        return next((at for at in points if _is_false(inequality, formulas, at)), None)

    if proved(LEAST_D):
        return True, {}
    if found := counterexample(_TRIED_D):
        return False, found
    for split in _SPLITS:
        if proved(split):
            unproved = [d for d in range(LEAST_D, split) if not proved(d, fixed=True)]
            if not unproved:
                return True, {}
            found = counterexample(unproved)
            break
    return (False, found) if found else (None, {})


def _points(d: int, free_h: bool) -> Iterator[dict[str, int]]:
    """The least sizes, and then each of the others far out."""
    least = {"d": d, "b": d, "k": 1, "N": 0, **({"h": 1} if free_h else {})}
    yield least
    for far, name in product(_FAR, [name for name in least if name != "d"]):
        yield least | {name: least[name] + far}


def _is_false(inequality: Inequality, formulas: Formulas, sizes: dict[str, int]) -> bool:
    try:
        left, relation, right = inequality(_Numbers(formulas, sizes))
    except InputError:  # a formula that has no value there, or too long a one
        return False
    return bool({"≤": left > right, "<": left >= right, "=": left != right}[relation])
