"""A spectral gap, certified through a core of vertices: floats guess, integers decide.

The gap of a network is the least Energy(H)/Variance(H). Any H bounds it from above. It is at
least λ if A = Laplacian − λ·masses has at most one negative eigenvalue, which is shown thus:

1. Off a small core C, the block A_FF has no positive entry off its diagonal, so one positive
   vector u with A_FF·u ≥ μu proves A_FF ⪰ μI.
2. Let Z extend the identity on C, and R be the rows of AZ off C. Whatever Z is, the Schur
   complement of A_FF is at least ZᵀAZ − RᵀR/μ.
3. That small matrix, plus one square vvᵀ, is positive definite.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import LinAlgError, eigh
from scipy.sparse import csr_array

from tablelaw.exact.arrays import Indices
from tablelaw.exact.enclosure import Enclosure
from tablelaw.markov.definite import (
    UNIT_BITS,
    exceeds_identity,
    shifted_product,
    square_sum_ceiling,
    with_square,
)
from tablelaw.markov.network import Network
from tablelaw.markov.pencil import SHORTFALLS, Guesses, Pencil, solve
from tablelaw.runtime.costs import ARRAY_ENTRY, FLOAT_PRODUCT, Cost

_BITS = 40  # of the sparse pencil's fixed point, which leaves room in a word for Z
_FINER = UNIT_BITS - _BITS
_UNIT = 2.0**_BITS
_TOLERANCES = (3e-3, 4e-4, 1e-4, 1e-5, 1e-6)


def core_cost(size: int, core: int) -> Cost:
    outside = (size - core) * core
    seconds = ARRAY_ENTRY.seconds(120 * outside) + FLOAT_PRODUCT.seconds(13 * size * core**2)
    return Cost(80 * outside + 90 * core**2, seconds)


@dataclass
class _Guess:
    """Floats: the extension off the core, and the two lowest Ritz pairs in its span."""

    extension: Guesses
    level: float  # the second Ritz value
    second: Guesses  # its vector, on every vertex
    square: Guesses  # the v of step 3


def gap_through_core(network: Network, core: Indices, sharp: bool = True) -> Enclosure | None:
    """For a core short of the whole. Unless `sharp`, the ends may be a sixteenth apart."""
    rest = np.setdiff1d(np.arange(network.size), core)
    pencil = Pencil(network, np.concatenate([core, rest]), _BITS)
    try:
        with np.errstate(all="raise", under="ignore"):
            guess = _refine(pencil, 0.0, np.zeros((len(rest), len(core)), np.float32), 0.02)
            if guess.level < 1e-3:  # too small for single precision
                guess.extension = guess.extension.astype(float)
            shortfalls = SHORTFALLS if sharp else SHORTFALLS[1:]
            for shortfall, tolerance in product(shortfalls, _TOLERANCES):
                level = (1 - shortfall) * guess.level
                guess = _refine(pencil, level, guess.extension, tolerance)
                settled = abs((1 - level / guess.level) / shortfall - 1) < 0.7
                if settled and _one_negative_at_most(pencil.below(level), guess):
                    upper = network.quotient(pencil.unscaled(guess.second))
                    return Enclosure.between(pencil.gap(level), upper)
    except (LinAlgError, FloatingPointError, OverflowError):
        pass  # a poor guess proves nothing, and the caller has other ways
    return None


def _refine(pencil: Pencil, level: float, extension: Guesses, tolerance: float) -> _Guess:
    k = extension.shape[1]
    matrix = pencil.below(level) / _UNIT
    extension, residual = solve(matrix[k:, k:], -matrix[k:, :k].toarray(), extension, tolerance)
    form = matrix[:k, :k].toarray() + matrix[:k, k:] @ extension - extension.T @ residual
    weighted = extension * np.sqrt(pencil.masses[k:, None]).astype(extension.dtype)
    mass = np.diag(pencil.masses[:k]) + weighted.T @ weighted
    values, vectors = eigh(form, mass, subset_by_index=(0, 1))
    if not -1e-4 < level + values[1] < 2**8:
        raise LinAlgError("the guess is out of the range of the fixed point")
    square = mass @ vectors[:, 0] * np.sqrt(2 * (values[1] - values[0]))
    second = np.concatenate([vectors[:, 1], extension @ vectors[:, 1].astype(extension.dtype)])
    return _Guess(extension, max(level + values[1], 1e-9), second, square)


def _one_negative_at_most(matrix: csr_array, guess: _Guess) -> bool:
    """Steps 1 to 3, in integers. The guess only supplies Z and v, which may be anything."""
    k = guess.extension.shape[1]
    row_bits = int(abs(matrix).sum(axis=1).max()).bit_length()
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
    loss = k * (error + 1) + (square_sum_ceiling(residual) >> 2 * bits - _FINER) // floor + 2
    return exceeds_identity(with_square(schur, guess.square), loss)


def _least_eigenvalue_floor(matrix: csr_array, bits: int) -> int:
    """A lower bound on the spectrum of a symmetric matrix with no positive off-diagonal entry."""
    ones = np.ones(matrix.shape[0])
    guess, _ = solve(matrix / _UNIT, ones, ones, 1e-4)
    vector = np.maximum(1, np.rint(guess / np.abs(guess).max() * 2.0**bits).astype(np.int64))
    return int((matrix @ vector // vector).min())
