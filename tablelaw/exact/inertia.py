"""Signs of the eigenvalues of small symmetric rational matrices, exactly."""

from itertools import pairwise
from math import lcm

import numpy as np
from flint import fmpz_mat
from gmpy2 import mpq

from tablelaw.exact.arrays import Rationals
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational


def positive_eigenvalues(matrix: Rationals) -> int:
    """By Descartes' rule of signs, which is exact when every root is real."""
    if not np.array_equal(matrix, matrix.T):
        raise ValueError("the matrix is not symmetric")
    entries = matrix.ravel().tolist()
    common = lcm(*{int(entry.denominator) for entry in entries})
    scaled = fmpz_mat(len(matrix), len(matrix), [int(entry * common) for entry in entries])
    signs = [coefficient > 0 for coefficient in scaled.charpoly().coeffs() if coefficient]
    return sum(left != right for left, right in pairwise(signs))


def is_semidefinite(matrix: Rationals) -> bool:
    return positive_eigenvalues(-matrix) == 0


def null_basis(functional: Rationals) -> Rationals:
    """Columns that span the vectors h with functional·h = 0."""
    identity = np.eye(len(functional), dtype=int).astype(object)
    support = np.flatnonzero(functional.astype(bool))
    if not len(support):
        return identity
    pivot = support[0]
    identity[pivot] = -functional / mpq(functional[pivot])
    return np.delete(identity, pivot, axis=1)


def restricted(matrix: Rationals, basis: Rationals) -> Rationals:
    """basisᵀ·matrix·basis, skipping the zeros, which are most of a null basis."""
    supports = [np.flatnonzero(column.astype(bool)) for column in basis.T]
    for _ in range(2):
        rows = (basis[support, k] @ matrix[support] for k, support in enumerate(supports))
        matrix = np.array(list(rows), object).reshape(len(supports), matrix.shape[1]).T
    return matrix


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
