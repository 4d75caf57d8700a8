"""Conductance: the least ratio of a cut's conductance to the mass of its lighter side."""

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Indices, Integers, sum_by
from tablelaw.exact.numbers import Rational
from tablelaw.markov.modes import slow_modes
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require

MOST_VERTICES = 16  # for trying every cut


def _least_ratio(tops: Integers, bottoms: Integers) -> tuple[mpq, int]:
    """The least tops[k]/bottoms[k], and its k, by Dinkelbach's method: with no division."""
    best = 0
    while True:
        gains = tops * bottoms[best] - bottoms * tops[best]
        if gains.min() >= 0:
            return mpq(int(tops[best]), int(bottoms[best])), best
        best = int(gains.argmin())


def conductance(network: Network) -> Rational:
    """Over all 2^(n−1) − 1 cuts of a network with positive masses."""
    require("trying every cut", memory=200 << network.size)
    total = network.masses.sum()
    kind = np.int64 if total * network.degrees.sum() < 2**62 else object
    matrix = np.zeros((network.size, network.size), kind)
    matrix[network.heads, network.tails] = network.conductances
    matrix += matrix.T
    crossing = masses = np.zeros(1, kind)
    for vertex, mass in enumerate(network.masses[:-1].astype(kind)):
        # Each subset so far, without this vertex and then with it.
        joined = np.zeros(1, kind)
        for link in matrix[vertex, :vertex]:
            joined = np.concatenate([joined, joined + link])
        crossing = np.concatenate([crossing, crossing + matrix[vertex].sum() - 2 * joined])
        masses = np.concatenate([masses, masses + mass])
    return _least_ratio(crossing[1:], np.minimum(masses, int(total) - masses)[1:])[0]


def good_cut(network: Network) -> tuple[Rational, Indices]:
    """One good cut's exact ratio, so at least the conductance, and one of its sides.

    Floats only order the vertices, by the slowest mode. The best prefix of that order is taken.
    """
    order = np.argsort(slow_modes(network, 1)[1][0])
    place, size = np.argsort(order), network.size
    first, last = np.sort([place[network.heads], place[network.tails]], axis=0)
    changes = sum_by(first, network.conductances, size) - sum_by(last, network.conductances, size)
    masses = np.cumsum(network.masses[order])
    lighter = np.minimum(masses, masses[-1] - masses)
    ratio, last_inside = _least_ratio(np.cumsum(changes)[:-1], lighter[:-1])
    return ratio, order[: last_inside + 1]
