"""The best constant of a variance inequality, certified: floats guess, integers decide.

The gap of a network is the least Energy(H)/Variance(H). Any H bounds it from above. It is at
least λ if A = Laplacian − λ·masses has at most one negative eigenvalue, which is shown thus:

1. Off a small core C, the block A_FF has no positive entry off its diagonal, so one positive
   vector u with A_FF·u ≥ μu proves A_FF ⪰ μI.
2. Let Z extend the identity on C, and R be the rows of AZ off C. Whatever Z is, the Schur
   complement of A_FF is at least ZᵀAZ − RᵀR/μ.
3. That small matrix, plus one square vvᵀ, is positive definite.
"""

from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from gmpy2 import mpq, mpz
from scipy.linalg import LinAlgError, eigh
from scipy.sparse import coo_array, diags_array
from threadpoolctl import ThreadpoolController

from tablelaw.exact.arrays import Indices, Integers, integers
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational
from tablelaw.markov.definite import UNIT_BITS, Words, exceeds_identity, shifted_product
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import fits, require

_BITS = 40  # of the sparse pencil's fixed point, which leaves room in a word for Z
_FINER = UNIT_BITS - _BITS
_UNIT = 2.0**_BITS
_SMALL = 250  # up to this many vertices, a core saves nothing
_TOLERANCES = (3e-3, 4e-4, 1e-4, 1e-5, 1e-6)
_SHORTFALLS = (1 / 200, 1 / 16, 1 / 2)  # how far below the guess to try for a proof


def certified_gap(network: Network) -> Enclosure:
    """Enclose min Energy/Variance, for a network with two or more vertices of positive mass.

    The ends are within 1% of each other, unless the network is too large for the budget or its
    gap is below about 10⁻⁸ of its degrees. Then they are still rigorous, but further apart.
    """
    labels = network.components()
    massive = network.masses.astype(bool)
    if len(set(labels[massive])) > 1:
        return Enclosure.around(0)
    network = network.restricted(labels == labels[massive][0])
    cores = [np.flatnonzero(network.masses.astype(bool))]
    if network.core is not None and network.size > _SMALL and len(network.core) > 1:
        cores.insert(0, network.core)
    # More threads are slower at these sizes, and would change the last bits of the guess.
    with _blas().limit(limits=1):
        for core in cores:
            if fits(*_cost(network, len(core))) and (gap := _gap_through(network, core)):
                return gap
    return tree_gap(network)


@cache
def _blas() -> Any:
    return ThreadpoolController()


def _cost(network: Network, core: int) -> tuple[float, float]:
    outside = (network.size - core) * core
    return 64 * outside + 90 * core**2, 3e-7 * outside + 4e-10 * (core + outside / core) * core**2


def tree_gap(network: Network) -> Enclosure:
    """A crude enclosure in linear time, for a connected network.

    On a spanning tree, 1/gap is at most the longest mean time to reach the root.
    """
    require("bounding a spectral gap", memory=300 * network.size, seconds=3e-6 * network.size)
    root = int(np.argmax(network.masses))
    tree = network.spanning_tree(root)
    below = network.masses.copy()
    for vertex, parent, _ in reversed(tree):
        below[parent] += below[vertex]
    scale = mpz(network.conductances.max()) << 32
    times = integers([0] * network.size)
    for vertex, parent, conductance in tree:
        times[vertex] = times[parent] + below[vertex] * scale // conductance + 1
    return Enclosure.between(mpq(scale, times.max()), _quotient(network, times))


def _quotient(network: Network, values: Integers) -> Rational:
    return mpq(network.energy(values), network.variance(values))


class _Scaled:
    """The pencil in fixed point. Row and column i are divided by 2^halves[i], to even them out."""

    def __init__(self, network: Network, order: Indices) -> None:
        self.network, self.order = network, order
        # The second greatest ratio of mass to degree sets the scale, since it bounds 1/gap.
        pairs = list(zip(network.masses, network.degrees, strict=True))
        ratio = sorted(m.bit_length() - d.bit_length() for m, d in pairs if m)[-2]
        lengths = [max(d.bit_length(), m.bit_length() - ratio if m else 0) for m, d in pairs]
        self.halves = (np.array(lengths) + 1) // 2
        self._shifts = integers(2 * self.halves)
        self.mass_scale = mpq(2) ** int(ratio)
        masses = self._fixed(network.masses, self._shifts, 1 / self.mass_scale)
        self.masses = masses[order] / _UNIT

        place = np.argsort(order)
        heads, tails = place[network.heads], place[network.tails]
        shifts = integers(self.halves[network.heads] + self.halves[network.tails])
        entries = -self._fixed(network.conductances, shifts, mpq(1))
        shape = network.size, network.size
        upper = coo_array((entries, (heads, tails)), shape=shape)
        self._off_diagonal = (upper + upper.T).tocsr()
        # Each rounded entry is off by under one unit, which its row's diagonal pays for.
        rounding = np.bincount(np.concatenate([heads, tails]), minlength=network.size)
        self._diagonal = self._fixed(network.degrees, self._shifts, mpq(1))[order] - rounding

    @staticmethod
    def _fixed(values: Integers, shifts: Integers, factor: Rational) -> Words:
        scaled = values * (factor.numerator << _BITS) // factor.denominator
        return np.array(scaled >> shifts, np.int64)

    def below(self, level: float) -> Any:
        """An integer matrix that is at most the scaled Laplacian − gap(level)·masses."""
        masses = self._fixed(self.network.masses, self._shifts, self.gap(level))[self.order] + 1
        return (self._off_diagonal + diags_array(self._diagonal - masses, dtype=np.int64)).tocsr()

    def gap(self, level: float) -> Rational:
        return mpq(level) / self.mass_scale

    def unscaled(self, vector: Any) -> Integers:
        values = np.empty(self.network.size, np.int64)
        values[self.order] = np.rint(vector / np.abs(vector).max() * _UNIT)
        return integers(integers(values) << integers(self.halves.max() - self.halves))


@dataclass
class _Guess:
    """Floats: the extension off the core, and the two lowest Ritz pairs in its span."""

    extension: Any
    level: float  # the second Ritz value
    second: Any  # its vector, on every vertex
    square: Any  # the v of step 3


def _gap_through(network: Network, core: Indices) -> Enclosure | None:
    rest = np.setdiff1d(np.arange(network.size), core)
    pencil = _Scaled(network, np.concatenate([core, rest]))
    try:
        with np.errstate(all="raise", under="ignore"):
            guess = _refine(pencil, 0.0, np.zeros((len(rest), len(core)), np.float32), 0.02)
            if guess.level < 1e-3:  # too small for single precision
                guess.extension = guess.extension.astype(float)
            for shortfall, tolerance in product(_SHORTFALLS, _TOLERANCES if len(rest) else [0]):
                level = (1 - shortfall) * guess.level
                if len(rest):
                    guess = _refine(pencil, level, guess.extension, tolerance)
                settled = abs((1 - level / guess.level) / shortfall - 1) < 0.7
                if settled and _one_negative_at_most(pencil.below(level), guess):
                    upper = _quotient(network, pencil.unscaled(guess.second))
                    return Enclosure.between(pencil.gap(level), upper)
    except (LinAlgError, FloatingPointError, OverflowError):
        pass  # a poor guess proves nothing, and the caller has other ways
    return None


def _refine(pencil: _Scaled, level: float, extension: Any, tolerance: float) -> _Guess:
    k = extension.shape[1]
    matrix = pencil.below(level) / _UNIT
    extension, residual = _solve(matrix[k:, k:], -matrix[k:, :k].toarray(), extension, tolerance)
    form = matrix[:k, :k].toarray() + matrix[:k, k:] @ extension - extension.T @ residual
    weighted = extension * np.sqrt(pencil.masses[k:, None]).astype(extension.dtype)
    mass = np.diag(pencil.masses[:k]) + weighted.T @ weighted
    values, vectors = eigh(form, mass, subset_by_index=(0, 1))
    if not -1e-4 < level + values[1] < 2**8:
        raise LinAlgError("the guess is out of the range of the fixed point")
    square = mass @ vectors[:, 0] * np.sqrt(2 * (values[1] - values[0]))
    second = np.concatenate([vectors[:, 1], extension @ vectors[:, 1].astype(extension.dtype)])
    return _Guess(
        extension, max(level + values[1], 1e-9), second, square / min(1, np.linalg.norm(square))
    )


def _solve(matrix: Any, right: Any, start: Any, tolerance: float) -> tuple[Any, Any]:
    """Conjugate gradients on many right-hand sides as one system: the solution and residual."""
    matrix, solution = matrix.astype(start.dtype), start.copy()
    residual = right.astype(start.dtype) - matrix @ solution
    direction, norm = residual.copy(), np.vdot(residual, residual)
    goal = tolerance**2 * np.vdot(right, right)
    for _ in range(1000):
        if norm <= goal:
            break
        image = matrix @ direction
        curvature = np.vdot(direction, image)
        if curvature <= 0:
            raise LinAlgError("the block off the core is not positive definite")
        image *= norm / curvature
        residual -= image
        solution += np.multiply(direction, norm / curvature, out=image)
        norm, previous = np.vdot(residual, residual), norm
        direction *= norm / previous
        direction += residual
    return solution, residual


def _one_negative_at_most(matrix: Any, guess: _Guess) -> bool:
    """Steps 1 to 3, in integers. The guess only supplies Z and v, which may be anything."""
    k = guess.extension.shape[1]
    row_bits = int(abs(matrix).sum(axis=1).max()).bit_length()
    if len(guess.extension):
        floor = _least_eigenvalue_floor(matrix[k:, k:], 62 - row_bits)
        bits = min(20, 61 - row_bits - int(np.abs(guess.extension).max()).bit_length())
        if floor <= 0 or bits < _FINER:
            return False
        extension = np.rint(guess.extension * 2.0**bits).astype(np.int64)
        image = matrix @ np.vstack([np.eye(k, dtype=np.int64) << bits, extension])
        residual = image[k:]
        correction, error = shifted_product(extension.T, residual, 2 * bits - _FINER)
        schur = (image[:k] >> bits - _FINER) + correction
        schur = np.triu(schur) + np.triu(schur, 1).T
        loss = k * (error + 1) + (_square_sum_ceiling(residual) >> 2 * bits - _FINER) // floor + 2
    else:
        schur, loss = matrix.toarray() << _FINER, 0
    square = np.rint(np.clip(guess.square, -4, 4) * 2.0 ** (UNIT_BITS // 2)).astype(np.int64)
    return exceeds_identity(schur + np.outer(square, square), loss)


def _least_eigenvalue_floor(matrix: Any, bits: int) -> int:
    """A lower bound on the spectrum of a symmetric matrix with no positive off-diagonal entry."""
    ones = np.ones(matrix.shape[0])
    guess, _ = _solve(matrix / _UNIT, ones, ones, 1e-4)
    vector = np.maximum(1, np.rint(guess / np.abs(guess).max() * 2.0**bits).astype(np.int64))
    return int((matrix @ vector // vector).min())


def _square_sum_ceiling(matrix: Words) -> int:
    sizes = np.abs(matrix).ravel()
    shift = max(0, int(sizes.max()).bit_length() - (61 - len(sizes).bit_length()) // 2)
    sizes >>= shift
    sizes += 1
    return int(sizes @ sizes) << 2 * shift
