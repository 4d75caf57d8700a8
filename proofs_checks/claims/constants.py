"""The paper's numerical inequalities, for all sizes, with the paper's formulas or the user's.

Each is written with its denominators cleared, and with powers of 2 and of e as logarithms.
"""

from collections.abc import Mapping
from math import comb

from flint import arb

from tablelaw.enumerate.paper.parameters import PAPER_FORMULAS, Formulas, bit_allowance
from tablelaw.exact.enclosure import Enclosure, is_at_most, precise
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.for_all_sizes import (
    LEAST_D,
    LN2_ABOVE,
    LN2_BELOW,
    Inequality,
    Sides,
    Sizes,
    decide,
)

claim = Claim("constants", "The paper's constants, for all sizes")


def _prove(
    tally: Tally, formulas: Formulas, steps: Mapping[str, Inequality], free_h: bool = True
) -> Result:
    with precise():
        ln2 = Enclosure.around(arb.const_log2())
    tally.that(is_at_most(LN2_BELOW, ln2) and is_at_most(ln2, LN2_ABOVE), "the bounds on ln 2")
    problems = []
    for name, inequality in steps.items():
        true, sizes = decide(inequality, formulas, free_h)
        tally.that(true, {"step": name, **sizes})
        if true is None:
            problems.append(f"{name} was neither proved nor refuted")
        elif not true:
            problems.append(f"{name} is false at d = {sizes['d']}")
    note = "; ".join(problems) or f"proved for all d ≥ {LEAST_D}"
    given = " ".join(f"{name}={value}" for name, value in formulas.items())
    return tally.result(f"with {given}: {note}" if given else note)


def _as_the_papers(
    formulas: Formulas, name: str, text: str, relation: str
) -> dict[str, Inequality]:
    """For a value that the proofs take as given, if the user has set it."""
    if name not in formulas:
        return {}
    return {text: lambda p: Sides(PAPER_FORMULAS[name](p), relation, getattr(p, name))}


@claim.part("small-chain", "none", uses=None)
def small_chain(formulas: Formulas, tally: Tally) -> Result:
    """For 2.3, 4.3 and 6.1: 4Ld⁴/U, 40d⁵/L and (5d²+1)/(32d²) are below 1/2;
    (1+2d²)4d²(U+1)⁶ + 2 ≤ 770d⁴U⁶; and 128d²·770d⁴U⁶ ≤ d¹⁶⁰. At the paper's U, that is
    98,560d¹²⁶."""
    steps: dict[str, Inequality] = {
        "4Ld⁴/U < 1/2": lambda p: Sides(8 * p.L * p.d**4, "<", p.U),
        "40d⁵/L < 1/2": lambda p: Sides(80 * p.d**5, "<", p.L),
        "(5d²+1)/(32d²) < 1/2": lambda p: Sides(2 * (5 * p.d**2 + 1), "<", 32 * p.d**2),
        "(1+2d²)4d²(U+1)⁶ + 2 ≤ 770d⁴U⁶": lambda p: Sides(
            (1 + 2 * p.d**2) * 4 * p.d**2 * (p.U + 1) ** 6 + 2, "≤", 770 * p.d**4 * p.U**6
        ),
        "128d²·770d⁴U⁶ ≤ d¹⁶⁰": lambda p: Sides(128 * 770 * p.d**6 * p.U**6, "≤", p.d**160),
        **_as_the_papers(formulas, "q_s", "q_s = lg(32d²)", "="),
        **_as_the_papers(formulas, "C", "C ≥ N + dL + U + 2", "≤"),
    }
    if "U" not in formulas:
        steps["128d²·770d⁴U⁶ = 98,560d¹²⁶"] = lambda p: Sides(
            128 * 770 * p.d**6 * p.U**6, "=", 98_560 * p.d**126
        )
    return _prove(tally, formulas, steps)


def _layers(p: Sizes) -> Sides:
    """Layer j is at most exp(first)·(exp(step)/2)ʲ, with step = 2d²/A and first = step + 2d³/B.

    As eᵛ ≤ 1/(1 − v), four times their sum is at most 8(1 − step)/((1 − first)(1 − 2·step)).
    """
    d, A, B = p.d, p.A, p.B
    return Sides(
        8 * (A - 2 * d**2) * A * B, "≤", 32 * (A * B - 2 * d**2 * (B + d * A)) * (A - 4 * d**2)
    )


@claim.part("dense", "none", uses=None)
def dense(formulas: Formulas, tally: Tally) -> Result:
    """For 5.2, 5.5 and (5.18): the dense conditions; 4d³/B ≤ 1/2; the sum over layers is at most
    32; 2(10⁵d²K₀)² ≤ d³², which at the paper's B is 3.2·10¹¹d²⁰; 4Ad·ln 2 + d·ln K₀ ≤ 4d⁵;
    H/d³² − 4d⁵ ≥ 4(h+d)ln 2; and (63/64)^J_D + J_D(1+d)·2^(−4(h+d)) ≤ 2^(−h)."""
    steps: dict[str, Inequality] = {
        "allowance = d": lambda p: Sides(p.allowance, "=", p.d),
        "every block margin ≥ L ≥ 2B": lambda p: Sides(2 * p.B, "≤", p.L),
        "B ≥ 8d³": lambda p: Sides(8 * p.d**3, "≤", p.B),
        "Ad ≤ B": lambda p: Sides(p.A * p.d, "≤", p.B),
        "2d²/A + 2d³/B ≤ 1/4": lambda p: Sides(8 * p.d**2 * (p.B + p.d * p.A), "≤", p.A * p.B),
        "A > 4d², so the layers' series converges": lambda p: Sides(4 * p.d**2, "<", p.A),
        "the layers' series is at most 32": _layers,
        "2(10⁵d²K₀)² ≤ d³²": lambda p: Sides(2 * (4 * 10**5 * p.d**2 * p.B) ** 2, "≤", p.d**32),
        "4Ad·ln 2 + d·ln K₀ ≤ 4d⁵": lambda p: Sides(
            p.ln2 * p.d * (4 * p.A + p.log2(4 * p.B)), "≤", 4 * p.d**5
        ),
        "H/d³² − 4d⁵ ≥ 4(h+d)ln 2": lambda p: Sides(
            (p.ln2 * 4 * (p.h + p.d) + 4 * p.d**5) * p.d**32, "≤", p.H
        ),
        "exp(−J_D/64) ≤ 2^(−h−1)": lambda p: Sides(p.ln2 * 64 * (p.h + 1), "≤", p.J_D),
        "J_D(1+d)·2^(−4(h+d)) ≤ 2^(−h−1)": lambda p: Sides(
            p.log2(p.J_D * (1 + p.d)) + p.h + 1, "≤", 4 * (p.h + p.d)
        ),
        "offset_bits ≥ 4(h+d)": lambda p: Sides(4 * (p.h + p.d), "≤", p.offset_bits),
        **_as_the_papers(formulas, "q_bin", "q_bin = lg(8d)", "="),
    }
    if "B" not in formulas:
        steps["2(10⁵d²K₀)² = 3.2·10¹¹d²⁰"] = lambda p: Sides(
            2 * (4 * 10**5 * p.d**2 * p.B) ** 2, "=", 32 * 10**10 * p.d**20
        )
    return _prove(tally, formulas, steps)


@claim.part("schedule", "none", uses=None)
def schedule(formulas: Formulas, tally: Tally) -> Result:
    """For 6.2: each of exp(−J_o/(2(1+d²))), J_o·2^(2db)·exp(−T/d¹⁶⁰) and J_o(T+1)·2^(−h) is at most
    2^(−k−2). For 6.3 and 6.4: R ≤ (d+b+k+2)²⁹⁰ and D ≥ 500db."""
    steps: dict[str, Inequality] = {
        "exp(−J_o/(2(1+d²))) ≤ 2^(−k−2)": lambda p: Sides(
            p.ln2 * (p.k + 2) * 2 * (1 + p.d**2), "≤", p.J_o
        ),
        "J_o·2^(2db)·exp(−T/d¹⁶⁰) ≤ 2^(−k−2)": lambda p: Sides(
            p.ln2 * (p.log2(p.J_o) + 2 * p.d * p.b + p.k + 2) * p.d**160, "≤", p.T
        ),
        "J_o(T+1)·2^(−h) ≤ 2^(−k−2)": lambda p: Sides(
            p.log2(p.J_o * (p.T + 1)) + p.k + 2, "≤", p.h
        ),
        "R ≤ (d+b+k+2)²⁹⁰": lambda p: Sides(p.log_q(bit_allowance(p)), "≤", 290),
        "D ≥ 500db": lambda p: Sides(500 * p.d * p.b, "≤", p.D),
        "h ≥ 1, as section 5 needs": lambda p: Sides(1, "≤", p.h),
    }
    if not {"J_o", "T"} & formulas.keys():
        steps["J_o(T+1) ≤ 2d²⁰⁴(k+b)³"] = lambda p: Sides(
            p.J_o * (p.T + 1), "≤", 2 * p.d**204 * (p.k + p.b) ** 3
        )
    return _prove(tally, formulas, steps, free_h=False)


@claim.part("identities", "none", uses=None)
def identities(_: Formulas, tally: Tally) -> Result:
    """The algebra behind (3.8), (3.9) and (4.6), as identities of polynomials."""
    from sympy import QQ, field

    u0, u1, u2, g0, g1, g2, hVh, j, D = field("u0,u1,u2,g0,g1,g2,hVh,j,D", QQ)[1:]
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
