"""The best c in (demand·H)² ≤ c·Energy(H) for every H: an effective resistance."""

import numpy as np
from flint import fmpq_mat, fmpz_mat
from gmpy2 import mpq
from scipy.sparse import coo_array
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import cg

from tablelaw.exact.arrays import Integers, integers, sum_by
from tablelaw.exact.enclosure import Enclosure, Value, from_fmpq
from tablelaw.exact.numbers import approximate
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import LIMB_PRODUCT

_ALWAYS_EXACT = 40  # vertices


def resistance(network: Network, demand: Integers, exact: bool = False) -> Value | None:
    """For integer demands that add up to 0, and are not all 0. None if no c will do.

    Small networks get a rational, and so do all with `exact`. The others get an enclosure.
    """
    labels = network.components()
    if sum_by(labels, demand, labels.max() + 1).any():
        return None
    pieces = [labels == label for label in sorted(set(labels[demand.astype(bool)]))]
    if exact or len(pieces) > 1 or pieces[0].sum() <= _ALWAYS_EXACT:
        return sum(_solved(network.restricted(piece), demand[piece]) for piece in pieces)
    return _enclosed(network.restricted(pieces[0]), demand[pieces[0]])


def _solved(network: Network, demand: Integers) -> mpq:
    size = network.size
    require(
        f"an exact resistance on {size:,} vertices",
        100 * size**2,
        LIMB_PRODUCT.seconds(20 * size**3),
    )
    matrix = np.diag(network.degrees)
    matrix[network.heads, network.tails] = matrix[
        network.tails, network.heads
    ] = -network.conductances
    grounded = fmpz_mat(size - 1, size - 1, list(map(int, matrix[1:, 1:].flat)))
    column = fmpq_mat(size - 1, 1, list(map(int, demand[1:])))
    return from_fmpq((column.transpose() * fmpq_mat(grounded).solve(column))[0, 0])


def _enclosed(network: Network, demand: Integers) -> Enclosure:
    """For any potential h, the resistance is 2·demand·h − Energy(h) plus that of the demand
    which h leaves unmet. Sending that along a spanning tree bounds it."""
    top, peak = network.conductances.max(), abs(demand).max()
    weights = [approximate(conductance, top) for conductance in network.conductances]
    upper = coo_array((weights, (network.heads, network.tails)), shape=(network.size,) * 2)
    wanted = np.array([approximate(amount, peak) for amount in demand])
    guess = cg(laplacian(upper + upper.T).tocsr(), wanted, rtol=1e-9)[0]
    # The potential is these integers over `scale`.
    potential, scale = integers(np.rint(np.nan_to_num(guess) * 2.0**50)) * peak, top << 50
    currents = network.conductances * (potential[network.heads] - potential[network.tails])
    unmet = demand * scale - sum_by(network.heads, currents, network.size)
    unmet += sum_by(network.tails, currents, network.size)
    low, rest = 2 * scale * (demand @ potential) - network.energy(potential), 0
    for vertex, parent, conductance in reversed(network.spanning_tree(0)):
        rest += unmet[vertex] ** 2 // conductance + 1
        unmet[parent] += unmet[vertex]
    return Enclosure.between(mpq(low, scale**2), mpq(low + rest, scale**2))
