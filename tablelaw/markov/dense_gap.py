"""A small network's spectral gap, certified on its whole matrix: floats guess, integers decide.

The gap is the least Energy(H)/Variance(H), so any H bounds it from above. It is at least λ if
A = Laplacian − λ·masses has at most one negative eigenvalue, as it has if A + vvᵀ is positive
definite for some v.
"""

import numpy as np

from tablelaw.exact.arrays import Floats
from tablelaw.exact.enclosure import Enclosure
from tablelaw.markov.definite import UNIT_BITS, exceeds_identity, with_square
from tablelaw.markov.network import Network
from tablelaw.markov.pencil import SHORTFALLS, Pencil
from tablelaw.runtime.costs import ARRAY_ENTRY, FLOAT_PRODUCT, LIBRARY_CALL, Cost

_SHIFT = 2.0**-10  # makes the Laplacian invertible
_MOST_FOR_EVERY_MODE = 120  # beyond this, finding only two modes pays for loading SciPy


def dense_cost(size: int) -> Cost:
    seconds = LIBRARY_CALL.seconds(200) + ARRAY_ENTRY.seconds(40 * size**2)
    return Cost(90 * size**2, seconds + FLOAT_PRODUCT.seconds(13 * size**3))


def dense_gap(network: Network) -> Enclosure | None:
    """None if the guess proves nothing, as when the network is not connected."""
    pencil = Pencil(network, np.arange(network.size), UNIT_BITS)
    try:
        with np.errstate(all="raise", under="ignore"):
            guess, slowest = _slowest_mode(pencil)
            constant = pencil.scaled_constant()
            weighted = pencil.masses * constant
            square = weighted * np.sqrt(2 * guess / (weighted @ constant))
            for shortfall in SHORTFALLS:
                level = (1 - shortfall) * guess
                if exceeds_identity(with_square(pencil.dense_below(level), square), 0):
                    upper = network.quotient(pencil.unscaled(slowest))
                    return Enclosure.between(pencil.gap(level), upper)
    except (np.linalg.LinAlgError, FloatingPointError, OverflowError):
        pass
    return None


def _slowest_mode(pencil: Pencil) -> tuple[float, Floats]:
    """By the inverse, which allows masses that are tiny or zero."""
    massive = np.flatnonzero(pencil.masses)
    if len(massive) < 2:
        raise np.linalg.LinAlgError("the masses are too uneven for the fixed point")
    roots = np.diag(np.sqrt(pencil.masses))[:, massive]
    shifted = pencil.dense_below(0) / pencil.unit + np.diag(_SHIFT * pencil.masses)
    responses = np.linalg.solve(shifted, roots)
    inverse = np.sqrt(pencil.masses[massive, None]) * responses[massive]
    if len(massive) <= _MOST_FOR_EVERY_MODE:
        values, vectors = np.linalg.eigh(inverse)
    else:
        from scipy.linalg import eigh

        values, vectors = eigh(inverse, subset_by_index=(len(massive) - 2, len(massive) - 1))
    level = 1 / values[-2] - _SHIFT
    if not -1e-4 < level < 2**8:
        raise np.linalg.LinAlgError("the guess is out of the range of the fixed point")
    return max(level, 1e-9), responses @ vectors[:, -2]
