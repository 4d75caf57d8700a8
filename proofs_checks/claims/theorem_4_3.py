from dataclasses import replace

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import downward
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.network import Network
from tablelaw.markov.spectral import certified_gap
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.instance import Instance
from tablelaw.verify.structure import check_connected

claim = Claim("theorem-4.3", "The Poincaré inequality")


def compare_inverse(tally: Tally, gap: Enclosure, bound: int) -> str:
    """Returns a note if the enclosure is loose."""
    if gap.high == 0:
        tally.that(False, "no constant will do: the graph is not connected")
        return ""
    # A hair is given away, so that a certificate's own test vector is sure to reach this end.
    best = gap.reciprocal()
    tally.at_most(Enclosure(best.scaled(1 - mpq(1, 2**24)).low_end, best.high_end), bound)
    return looseness(best)


def looseness(constant: Enclosure) -> str:
    low, high = constant.rationals()
    if 20 * high <= 21 * low:
        return ""
    return f"the enclosure is loose: {downward(low, 4)} is the best guess, and only a guess"


def _transversal_constant(instance: Instance) -> int:
    p = instance.constants
    return 4 * p.d**2 * (p.U + 1) ** 6


def _on_transversals(network: Network, transversals: int) -> Network:
    return replace(
        network, masses=network.masses * (np.arange(network.size) < transversals).astype(object)
    )


@claim.part("transversals")
def transversals(instance: Instance, tally: Tally) -> Result:
    """(4.11) Z₀·Var(H) over the transversals is at most 4d²(U+1)⁶·E(H), for every H. The best
    constant is reported."""
    graph, note = instance.graph, ""
    if graph.states.transversals > 1:
        gap = certified_gap(_on_transversals(graph.network, graph.states.transversals))
        note = compare_inverse(tally, gap, _transversal_constant(instance))
    return tally.result(note, idle="one transversal")


@claim.part("poincare")
def poincare(instance: Instance, tally: Tally) -> Result:
    """(4.9) Λ·Var_π(H) ≤ ((1 + 2d²)·4d²(U+1)⁶ + 2)·E(H), for every H. The best constant is
    reported."""
    graph, note = instance.graph, ""
    if len(graph.states) > 1:
        # With every f = 1 and every move accepted, this network is the chain's own.
        is_own = not graph.layout.large_cells and "accepts" not in instance.algorithm.changed
        gap = instance.chain.gap if is_own else certified_gap(graph.network)
        bound = (1 + 2 * instance.constants.d**2) * _transversal_constant(instance) + 2
        note = compare_inverse(tally, gap, bound)
    return tally.result(note, idle="one state")


@claim.part("connected")
def connected(instance: Instance, tally: Tally) -> Result:
    """The exchange graph is connected."""
    return check_connected(instance.graph, tally.id)
