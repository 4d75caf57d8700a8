"""Conductance: the least ratio of a cut's conductance to the mass of its lighter side."""

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Indices, Integers, integers, sum_by
from tablelaw.exact.numbers import Rational
from tablelaw.markov.modes import slow_modes
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require

MOST_VERTICES = 16  # for trying every cut


def _ratios(network: Network, crossing: Integers, masses: Integers) -> list[mpq]:
    return list(map(mpq, crossing, np.minimum(masses, network.masses.sum() - masses)))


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
    return min(_ratios(network, crossing[1:], masses[1:]))


def good_cut(network: Network) -> tuple[Rational, Indices]:
    """One good cut's exact ratio, so at least the conductance, and one of its sides.

    Floats only order the vertices, by the slowest mode. The best prefix of that order is taken.
    """
    order = np.argsort(slow_modes(network, 1)[1][0])
    place, size = np.argsort(order), network.size
    first, last = np.sort([place[network.heads], place[network.tails]], axis=0)
    changes = sum_by(first, network.conductances, size) - sum_by(last, network.conductances, size)
    ratios = _ratios(network, np.cumsum(changes)[:-1], np.cumsum(network.masses[order])[:-1])
    return min(ratios), order[: ratios.index(min(ratios)) + 1]
