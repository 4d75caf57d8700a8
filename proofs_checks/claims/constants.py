"""The paper's numerical inequalities, proved for all d ≥ 14, b ≥ d, k ≥ 1 and h ≥ 1.

Write d = 14 + x, b = d + y, k = 1 + z and h = 1 + w. A rational function whose numerator and
denominator have no negative coefficient in x, y, z, w is nonnegative for all their values.
Logarithms and exponentials are first replaced through these bounds:

    11/16 ≤ ln 2 ≤ 7/10      ln v ≤ v − 1, so log₂ v ≤ 4 + v/11      eᵛ ≤ 1/(1 − v) for v < 1
"""

from math import comb
from types import SimpleNamespace
from typing import Any

from flint import arb

from tablelaw.enumerate.paper.parameters import PAPER_FORMULAS, bit_allowance, dense_accuracy
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim

claim = Claim("constants", "The paper's constants, for all sizes")

_PROVED = "proved for all d ≥ 14"


def _variables(names: str) -> list[Any]:
    from sympy import QQ, field

    return list(field(names, QQ)[1:])


def _paper(d: Any, b: Any, k: Any, h: Any = None) -> Any:
    """The paper's formulas as rational functions. lg v ≤ v only ever makes them larger."""
    p = SimpleNamespace(d=d, b=b, k=k, N=0, lg=lambda v: v)
    p.h = dense_accuracy(p) if h is None else h
    for name, formula in PAPER_FORMULAS.items():
        setattr(p, name, formula(p))
    return p


def _general(free_h: bool) -> Any:
    x, y, z, w = _variables("x,y,z,w")
    return _paper(14 + x, 14 + x + y, 1 + z, 1 + w if free_h else None)


def _is_nonnegative(value: Any, strictly: bool = False) -> bool:
    top, bottom = value.numer, value.denom
    signs = all(c >= 0 for polynomial in (top, bottom) for c in polynomial.coeffs())
    return bool(signs and bottom.coeff(1) > 0 and (not strictly or top.coeff(1) > 0))


def _prove(tally: Tally, steps: dict[str, tuple[Any, str, Any]]) -> Result:
    """A step with a negative coefficient is unproved, and counts as a failure of the proof."""
    tally.that(bool(11 / arb(16) < arb.const_log2() < 7 / arb(10)), "11/16 ≤ ln 2 ≤ 7/10")
    for name, (left, relation, right) in steps.items():
        gap = right - left
        tally.that(gap == 0 if relation == "=" else _is_nonnegative(gap, relation == "<"), name)
    return tally.result(_PROVED if tally.is_true else "a step is false, or not proved")


def _ln2_times(value: Any) -> Any:
    return 7 * value / 10


def _log2(value: Any) -> Any:
    return 4 + value / 11


@claim.part("small-chain", "none", uses=None)
def small_chain(tally: Tally) -> Result:
    """For 2.3, 4.3 and 6.1: 4Ld⁴/U, 40d⁵/L and (5d²+1)/(32d²) are below 1/2;
    (1+2d²)4d²(U+1)⁶ + 2 ≤ 770d⁴U⁶; and 128d²·770d⁴U⁶ = 98,560d¹²⁶ ≤ d¹⁶⁰."""
    p = _general(free_h=True)
    d, U, L = p.d, p.U, p.L
    return _prove(
        tally,
        {
            "4Ld⁴/U < 1/2": (8 * L * d**4, "<", U),
            "40d⁵/L < 1/2": (80 * d**5, "<", L),
            "(5d²+1)/(32d²) < 1/2": (2 * (5 * d**2 + 1), "<", 32 * d**2),
            "the Poincaré constant": (
                (1 + 2 * d**2) * 4 * d**2 * (U + 1) ** 6 + 2,
                "≤",
                770 * d**4 * U**6,
            ),
            "the inverse gap": (128 * d**2 * 770 * d**4 * U**6, "=", 98_560 * d**126),
            "98,560d¹²⁶ ≤ d¹⁶⁰": (98_560 * d**126, "≤", d**160),
        },
    )


@claim.part("dense", "none", uses=None)
def dense(tally: Tally) -> Result:
    """For 5.2, 5.5 and (5.18): the dense conditions; 4d³/B ≤ 1/2; the sum over layers is at most
    32; 2(10⁵d²K₀)² = 3.2·10¹¹d²⁰ ≤ d³²; 4d⁵ln 2 + d·ln(4d⁸) ≤ 4d⁵; H/d³² − 4d⁵ ≥ 4(h+d)ln 2; and
    (63/64)^J_D + J_D(1+d)·2^(−4(h+d)) ≤ 2^(−h)."""
    p = _general(free_h=True)
    d, h, A, B = p.d, p.h, p.A, p.B
    # The j-th layer is exp(first)·(exp(step)/2)^j, a geometric series.
    step, first = 2 * d**2 / A, 2 * d**2 / A + 2 * d**3 / B
    ratio = 1 / (2 * (1 - step))
    return _prove(
        tally,
        {
            "allowance = d": (p.allowance, "=", d),
            "every block margin ≥ L ≥ 2B": (2 * B, "≤", p.L),
            "B ≥ 8d³, so 4d³/B ≤ 1/2": (8 * d**3, "≤", B),
            "Ad ≤ B": (A * d, "≤", B),
            "2d²/A + 2d³/B ≤ 1/4": (4 * first, "≤", 1),
            "the layers' series converges": (ratio, "<", 1),
            "the layers' series": (4 / (1 - first) / (1 - ratio), "≤", 32),
            "the bin chain's K": (2 * (10**5 * d**2 * 4 * B) ** 2, "=", 32 * 10**10 * d**20),
            "3.2·10¹¹d²⁰ ≤ d³²": (32 * 10**10 * d**20, "≤", d**32),
            "the lightest bin": (_ln2_times(4 * A * d + d * (2 + 8 * _log2(d))), "≤", 4 * d**5),
            "H is enough": (_ln2_times(4 * (h + d)), "≤", p.H / d**32 - 4 * d**5),
            "(63/64)^J_D ≤ 2^(−h−1)": (_ln2_times(h + 1), "≤", p.J_D / 64),
            "J_D(1+d) ≤ 2d⁵(h+1)": (p.J_D * (1 + d), "≤", 2 * d**5 * (h + 1)),
            "the walks' error": (1 + 5 * _log2(d) + _log2(h + 1) - p.offset_bits, "≤", -h - 1),
        },
    )


@claim.part("schedule", "none", uses=None)
def schedule(tally: Tally) -> Result:
    """For 6.2: each of exp(−J_o/(2(1+d²))), J_o·2^(2db)·exp(−T/d¹⁶⁰) and J_o(T+1)·2^(−h) is at most
    2^(−k−2). For 6.3 and 6.4: R ≤ (d+b+k+2)²⁹⁰ and D ≥ 500db."""
    p = _general(free_h=False)
    d, b, k = p.d, p.b, p.k
    # R has no negative coefficient in d, b and k, so it only grows if each becomes q = d+b+k+2.
    q = 31 + _variables("x")[0]
    return _prove(
        tally,
        {
            "the fallback": (_ln2_times(k + 2) * 2 * (1 + d**2), "≤", p.J_o),
            "the walks": (_ln2_times(_log2(p.J_o) + 2 * d * b + k + 2) * d**160, "≤", p.T),
            "J_o(T+1) ≤ 2d²⁰⁴(k+b)³": (p.J_o * (p.T + 1), "≤", 2 * d**204 * (k + b) ** 3),
            "the dense draws": (1 + 204 * _log2(d) + 3 * _log2(k + b) + k + 2, "≤", p.h),
            "R grows with d, b and k": (0, "≤", bit_allowance(_paper(*_variables("d,b,k")))),
            "R ≤ q²⁹⁰": (bit_allowance(_paper(q, q, q)), "≤", q**290),
            "D ≥ 500db": (500 * d * b, "≤", p.D),
        },
    )


@claim.part("identities", "none", uses=None)
def identities(tally: Tally) -> Result:
    """The algebra behind (3.8), (3.9) and (4.6), as identities of polynomials."""
    u0, u1, u2, g0, g1, g2, hVh, j, D = _variables("u0,u1,u2,g0,g1,g2,hVh,j,D")
    # M_j of (3.6) on the basis (h, e_a, e_b), using (3.10); and v = (h, g_j, −g_j).
    before, after = u1 * g1 - u0 * g0, u2 * g2 - u1 * g1
    matrix, v = [[hVh, before, after], [before, u0, u1], [after, u1, u2]], [1, g1, -g1]
    Mv = [sum(entry * x for entry, x in zip(row, v, strict=True)) for row in matrix]
    squares = u0 * (g1 - g0) ** 2 + u2 * (g2 - g1) ** 2
    # A pair (i, U−2−i) comes from child i + a by a removals of x; g0 stands for g_i.
    g = [g0, g1, g2, 0 * g0]
    from_children = sum(comb(2, a) * g[a] ** a * (-g[a + 1]) ** (2 - a) for a in range(2)) + g2**2
    steps = {
        "vᵀM·e_a": (Mv[1], u0 * (g1 - g0)),
        "vᵀM·e_b": (Mv[2], u2 * (g2 - g1)),
        "(3.8)": (
            sum(x * y for x, y in zip(v, Mv, strict=True)) - squares,
            hVh + 2 * u1 * g1**2 - u0 * g0**2 - u2 * g2**2,
        ),
        "(3.9)": (2 * j * (D - j) - (j - 1) * (D - j + 1) - (j + 1) * (D - j - 1), 2),
        "(4.6)": (from_children, (g2 - g1) ** 2),
    }
    for name, (left, right) in steps.items():
        tally.that(left - right == 0, name)
    return tally.result("identities of polynomials")
