"""Conductance: the least ratio of a cut's conductance to the mass of its lighter side."""

import numpy as np
from gmpy2 import mpq
from scipy.linalg import eigh

from tablelaw.exact.arrays import Integers, integers, sum_by
from tablelaw.exact.numbers import Rational, approximate
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require

MOST_VERTICES = 16  # for trying every cut


def _least_ratio(network: Network, crossing: Integers, masses: Integers) -> Rational:
    return min(map(mpq, crossing, np.minimum(masses, network.masses.sum() - masses)))


def conductance(network: Network) -> Rational:
    """Over all 2^(n−1) − 1 cuts of a network with positive masses."""
    require("trying every cut", memory=200 << network.size)
    matrix = np.zeros((network.size, network.size), object)
    matrix[network.heads, network.tails] = matrix[network.tails, network.heads] = (
        network.conductances
    )
    crossing, masses = integers([0]), integers([0])
    for vertex in range(network.size - 1):
        # Each subset so far, without this vertex and then with it.
        joined = integers([0])
        for link in matrix[vertex, :vertex]:
            joined = np.concatenate([joined, joined + link])
        crossing = np.concatenate([crossing, crossing + network.degrees[vertex] - 2 * joined])
        masses = np.concatenate([masses, masses + network.masses[vertex]])
    return _least_ratio(network, crossing[1:], masses[1:])


def good_cut_ratio(network: Network) -> Rational:
    """The exact ratio of one good cut, so at least the conductance. Floats only pick the cut."""
    size = network.size
    require(f"looking for a cut of {size:,} vertices", 40 * size**2, 2e-10 * size**3)
    masses = network.masses
    matrix = np.diag(list(map(approximate, network.degrees, masses)))
    products = masses[network.heads] * masses[network.tails]
    links = -np.sqrt(list(map(approximate, network.conductances**2, products)))
    matrix[network.heads, network.tails] = matrix[network.tails, network.heads] = links
    roots = np.sqrt([max(1e-300, approximate(mass, masses.max())) for mass in masses])
    order = np.argsort(eigh(matrix, subset_by_index=(1, 1))[1][:, 0] / roots)
    place = np.argsort(order)
    first, last = np.sort([place[network.heads], place[network.tails]], axis=0)
    changes = sum_by(first, network.conductances, size) - sum_by(last, network.conductances, size)
    return _least_ratio(network, np.cumsum(changes)[:-1], np.cumsum(masses[order])[:-1])
