"""Laplacian − level·masses in fixed point, rounded so that it can only be too small."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices, Integers, integers
from tablelaw.exact.numbers import Rational
from tablelaw.markov.definite import Words
from tablelaw.markov.network import Network

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Guesses = NDArray[np.floating]  # in single precision where that will do

SHORTFALLS = (1 / 200, 1 / 16, 1 / 2)  # how far below a guessed gap to try for a proof


class Pencil:
    """The pencil in fixed point. Row and column i are divided by 2^halves[i], to even them out."""

    def __init__(self, network: Network, order: Indices, bits: int) -> None:
        self.network, self.order, self.bits, self.unit = network, order, bits, 2.0**bits
        # The second greatest ratio of mass to degree sets the scale, since it bounds 1/gap.
        masses, degrees = (_bit_lengths(side) for side in (network.masses, network.degrees))
        ratio = int(np.sort((masses - degrees)[masses > 0])[-2])
        self.halves = (np.maximum(degrees, np.where(masses > 0, masses - ratio, 0)) + 1) // 2
        self._shifts = integers(2 * self.halves)
        self.mass_scale = mpq(2) ** int(ratio)
        self.masses = self.scaled(network.masses, 1 / self.mass_scale) / self.unit

        place = np.argsort(order)
        heads, tails = place[network.heads], place[network.tails]
        shifts = integers(self.halves[network.heads] + self.halves[network.tails])
        self._ends = heads, tails
        self._links = -self._fixed(network.conductances, shifts, mpq(1))
        # Each rounded entry is off by under one unit, which its row's diagonal pays for.
        rounding = np.bincount(np.concatenate([heads, tails]), minlength=network.size)
        self._diagonal = self.scaled(network.degrees, 1) - rounding
        self.shortfall = 2 * int(rounding.max()) + 2  # `below` is within this multiple of I

    def _fixed(self, values: Integers, shifts: Integers, factor: Rational) -> Words:
        scaled = values * (factor.numerator << self.bits) // factor.denominator
        return np.array(scaled >> shifts, np.int64)

    def scaled(self, diagonal: Integers, factor: Rational) -> Words:
        """A diagonal matrix times `factor`, rounded down."""
        return self._fixed(diagonal, self._shifts, factor)[self.order]

    @cached_property
    def _off_diagonal(self) -> "csr_array":
        from scipy.sparse import coo_array

        upper = coo_array((self._links, self._ends), shape=(self.network.size,) * 2)
        return (upper + upper.T).tocsr()

    def _diagonal_at(self, level: float) -> Words:
        return self._diagonal - self.scaled(self.network.masses, self.gap(level)) - 1

    def below(self, level: float) -> "csr_array":
        """An integer matrix that is at most the scaled Laplacian − gap(level)·masses."""
        from scipy.sparse import diags_array

        return (self._off_diagonal + diags_array(self._diagonal_at(level), dtype=np.int64)).tocsr()

    def dense_below(self, level: float) -> Words:
        matrix = np.diag(self._diagonal_at(level))
        np.add.at(matrix, self._ends, self._links)
        np.add.at(matrix, self._ends[::-1], self._links)
        return matrix

    def scaled_constant(self) -> Guesses:
        """A multiple of the constant function, which has no energy."""
        constant: Guesses = np.ldexp(1.0, self.halves - self.halves.max())
        return constant[self.order]

    def gap(self, level: float) -> Rational:
        return mpq(level) / self.mass_scale

    def unscaled(self, vector: Guesses) -> Integers:
        values = np.empty(self.network.size, np.int64)
        values[self.order] = np.rint(vector / np.abs(vector).max() * 2.0**40)
        return integers(integers(values) << integers(self.halves.max() - self.halves))


def _bit_lengths(values: Integers) -> Indices:
    return np.array([value.bit_length() for value in values.tolist()])


def solve(
    matrix: "csr_array",
    right: Guesses | None,
    start: Guesses,
    tolerance: float,
    project: Callable[[Guesses], Guesses] = lambda vectors: vectors,
) -> tuple[Guesses, Guesses]:
    """Conjugate gradients on many right-hand sides as one system: the solution and residual.

    With `project`, the solution only moves in the subspace that it projects on.
    """
    matrix, solution = matrix.astype(start.dtype), start.copy()
    residual = project(
        -(matrix @ solution) if right is None else right.astype(start.dtype) - matrix @ solution
    )
    direction, norm = residual.copy(), np.vdot(residual, residual)
    goal = tolerance**2 * (np.vdot(start, start) / 100 if right is None else np.vdot(right, right))
    for _ in range(1000):
        if norm <= goal:
            break
        image = project(matrix @ direction)
        curvature = np.vdot(direction, image)
        if curvature <= 0:
            raise np.linalg.LinAlgError("the matrix is not positive definite")
        image *= norm / curvature
        residual -= image
        solution += np.multiply(direction, norm / curvature, out=image)
        norm, previous = np.vdot(residual, residual), norm
        direction *= norm / previous
        direction += residual
    return solution, residual
