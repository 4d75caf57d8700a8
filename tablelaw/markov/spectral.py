"""The best constant of a variance inequality, certified by whichever proof is cheapest."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.exact.arrays import integers
from tablelaw.exact.enclosure import Enclosure
from tablelaw.markov.dense_gap import dense_cost, dense_gap
from tablelaw.markov.modes import slow_modes
from tablelaw.markov.network import Network
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.budget import cheapest, fits, require
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.errors import OverBudget

_SMALL = 250  # up to this many vertices, a core saves nothing

_Proof = tuple[Cost, Callable[[], Enclosure | None]]


def certified_gap(network: Network, is_cluster: bool = False) -> Enclosure:
    """Enclose min Energy/Variance, for a network with two or more vertices of positive mass.

    The ends are within 1% of each other, unless the network is too large for the budget or its
    gap is below about 10⁻⁸ of its degrees. Then they are still rigorous, but further apart, and
    the upper one is the best guess. One that `is_cluster` of a larger network is bounded roughly.
    """
    if network.size <= _SMALL and fits(*dense_cost(network.size)):
        with one_thread():
            if gap := dense_gap(network):
                return gap
    labels = network.components()
    massive = network.masses.astype(bool)
    if np.ptp(labels[massive]):
        return Enclosure.around(0)
    if labels.any():
        network = network.restricted(labels == labels[massive][0])
    proofs = _proofs(network, is_cluster)
    with one_thread():
        while proofs:
            cost, prove = best = cheapest(proofs, lambda proof: proof[0])
            if fits(*cost) and (gap := prove()):
                return gap
            proofs.remove(best)
        return _with_best_guess(network, tree_gap(network))


def _proofs(network: Network, is_cluster: bool) -> list[_Proof]:
    # These load SciPy, which takes longer than a small network's whole proof.
    from tablelaw.markov.cluster_gap import cluster_cost, gap_through_clusters
    from tablelaw.markov.core_gap import core_cost, gap_through_core

    proofs: list[_Proof] = [(dense_cost(network.size), partial(dense_gap, network))]
    for core in (network.core, np.flatnonzero(network.masses.astype(bool))):
        if core is not None and 1 < len(core) < network.size:
            prove = partial(gap_through_core, network, core, not is_cluster)
            proofs.append((core_cost(network.size, len(core)), prove))
    if not is_cluster and network.size > _SMALL:
        local_gap = partial(certified_gap, is_cluster=True)
        proofs.append((cluster_cost(network), partial(gap_through_clusters, network, local_gap)))
    return proofs


def _with_best_guess(network: Network, crude: Enclosure) -> Enclosure:
    with suppress(OverBudget):
        mode = slow_modes(network.with_all_massive(), 1)[1][0]
        guess = network.quotient(integers(np.rint(mode / abs(mode).max() * 2.0**40)))
        return Enclosure.between(crude.low, min(guess, crude.rationals()[1]))
    return crude


def tree_gap(network: Network) -> Enclosure:
    """A crude enclosure in linear time, for a connected network.

    On a spanning tree, 1/gap is at most the longest mean time to reach the root.
    """
    require("bounding a spectral gap", 300 * network.size, PYTHON_STEP.seconds(30 * network.size))
    root = int(np.argmax(network.masses))
    tree = network.spanning_tree(root)
    below = network.masses.copy()
    for vertex, parent, _ in reversed(tree):
        below[parent] += below[vertex]
    scale = mpz(network.conductances.max()) << 32
    times = integers([0] * network.size)
    for vertex, parent, conductance in tree:
        times[vertex] = times[parent] + below[vertex] * scale // conductance + 1
    return Enclosure.between(mpq(scale, times.max()), network.quotient(times))
