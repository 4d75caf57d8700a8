"""Signs of the eigenvalues of small symmetric rational matrices, exactly."""

from functools import cache
from itertools import pairwise

import numpy as np
from flint import fmpz_mat
from gmpy2 import lcm, mpq

from tablelaw.exact.arrays import Rationals
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational


@cache
def _unfolding(size: int) -> list[int]:
    """Where each entry of a symmetric matrix is, in a list of the rows of its lower triangle."""
    return [max(i, j) * (max(i, j) + 1) // 2 + min(i, j) for i in range(size) for j in range(size)]


def positive_eigenvalues(matrix: Rationals) -> int:
    """By Descartes' rule of signs, which is exact when every root is real."""
    rows = matrix.tolist()
    if rows != matrix.T.tolist():
        raise ValueError("the matrix is not symmetric")
    kept = [k for k, row in enumerate(rows) if any(row)]
    lower = [rows[i][j] for place, i in enumerate(kept) for j in kept[: place + 1]]
    common = lcm(*[entry.denominator for entry in lower])
    whole = [int(entry.numerator * (common // entry.denominator)) for entry in lower]
    scaled = fmpz_mat(len(kept), len(kept), [whole[k] for k in _unfolding(len(kept))])
    signs = [coefficient > 0 for coefficient in scaled.charpoly().coeffs() if coefficient]
    return sum(left != right for left, right in pairwise(signs))


def is_semidefinite(matrix: Rationals) -> bool:
    return positive_eigenvalues(-matrix) == 0


class NullBasis:
    """Columns that span the vectors h with functional·h = 0. Write `rows @ basis` to multiply.

    They are the identity's, but for one pivot row, so a product is one correction of rank one.
    """

    __array_ufunc__ = None  # so NumPy leaves `@` to this class

    def __init__(self, functional: Rationals) -> None:
        self._pivot = next((k for k, entry in enumerate(functional) if entry), None)
        self._others = np.array([k for k in range(len(functional)) if k != self._pivot], int)
        if self._pivot is not None:
            self._ratios = functional[self._others] / mpq(functional[self._pivot])

    def __rmatmul__(self, rows: Rationals) -> Rationals:
        if self._pivot is None:
            return rows
        product: Rationals = rows[..., self._others] - rows[..., self._pivot, None] * self._ratios
        return product

    def restricted(self, form: Rationals) -> Rationals:
        """basisᵀ·form·basis, for a symmetric form."""
        square: Rationals = (form @ self).T @ self
        return square


def greatest_multiple(small: Rationals, large: Rationals, known: Rational) -> Enclosure:
    """The greatest c with c·small ⪯ large, to 1%.

    `small` must be semidefinite and not zero, and c = `known` > 0 must be known to work.
    """
    low, high = mpq(known), mpq(2 * known)
    while is_semidefinite(large - high * small):
        low, high = high, 2 * high
    for _ in range(7):
        middle = (low + high) / 2
        low, high = (middle, high) if is_semidefinite(large - middle * small) else (low, middle)
    return Enclosure.between(low, high)
