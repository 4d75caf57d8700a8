"""Two rows and many columns: every coefficient of f = Π_j (1 + x + … + x^(c_j)) up to x^r, in turn.

The logarithmic derivative of f is a sum of geometric series. So with n columns, n_c of them equal
to c, and U_w(k) = f_k + f_(k−w) + f_(k−2w) + …,

    k f_k = n U_1(k − 1) − Σ_c n_c (c + 1) U_(c+1)(k − c − 1).

Only the last w values of each U_w are kept. At the end they also give every cell's law.
"""

from collections import Counter, deque
from itertools import pairwise

from gmpy2 import divexact, mpz

from tablelaw.enumerate.spaces.counting.sides import Side, count_bits
from tablelaw.runtime.costs import LIMB_PRODUCT, NEVER, PYTHON_STEP, Cost
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.runtime.progress import track

_SUM_STEPS, _SUM_PASSES = 3, 4  # for one U in one step: in Python, and over each limb
_NUMBER_BYTES = 60


def cost(rows: Side, cols: Side) -> Cost:
    if len(rows) != 2:
        return UNAVAILABLE
    widths, limbs = {col + 1 for col in cols}, count_bits(rows, cols) // 64 + 1
    sums = rows[0] * (len(widths) + 2)
    seconds = PYTHON_STEP.seconds(sums * _SUM_STEPS)
    seconds += LIMB_PRODUCT.seconds(sums * limbs * _SUM_PASSES)
    return Cost(min(sum(widths) * (_NUMBER_BYTES + 8 * limbs), NEVER), seconds)


def count(rows: Side, cols: Side) -> int:
    return int(_last_sums(rows[0], cols)[0])


def cell_masses(row: int, cols: Side) -> dict[int, list[int]]:
    """For each column margin, the tables in which its cell in `row` holds 0, 1, and so on.

    Without that column the series is f (1 − x) / (1 − x^(c+1)): the differences of U_(c+1).
    """
    tables, sums = _last_sums(row, cols)
    return {
        col: [b - a for a, b in pairwise([sums[col + 1][-1] - tables, *sums[col + 1]])][::-1]
        for col in set(cols)
    }


def _last_sums(row: int, cols: Side) -> tuple[int, dict[int, deque[int]]]:
    """f_r, and for each width w the values of U_w from r − w + 1 to r."""
    factors = {col + 1: -repeats * (col + 1) for col, repeats in Counter(cols).items()}
    factors[1] = len(cols)
    latest: int = mpz(1)
    sums = {width: deque([0] * (width - 1) + [latest], width) for width in factors}
    terms = [(factor, sums[width]) for width, factor in factors.items()]
    for k in track(range(1, row + 1), "expanding the series", row):
        latest = divexact(sum(factor * own[0] for factor, own in terms), k)
        for _, own in terms:
            own.append(own[0] + latest)
    return latest, sums
