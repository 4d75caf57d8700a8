from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import GRAPH
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim, missed
from tablelaw.proofs_checks.instance import Instance
from tablelaw.verify.structure import check_states, check_unpadding

claim = Claim("proposition-2.3", "Masses, and success in a stationary trial")


@claim.part("states")
def states(instance: Instance, tally: Tally) -> Result:
    """The states that (2.2) sums over are all feasible, and counts show that none is missing."""
    return check_states(instance.graph, tally.id)


@claim.part("masses", uses=GRAPH)
def masses(instance: Instance, tally: Tally) -> Result:
    """(2.6) 0 < Z₀ ≤ Λ ≤ (1 + d²)Z₀, and π_min ≥ (C + 1)^(−2d)."""
    graph, p = instance.graph, instance.constants
    tally.that(0 < graph.transversal_mass <= graph.total_mass, "0 < Z₀ ≤ Λ")
    tally.at_most(graph.total_mass, (1 + p.d**2) * graph.transversal_mass, "Λ ≤ (1 + d²)Z₀")
    least = mpq(graph.fiber_sizes.min(), graph.total_mass)
    tally.at_least(least, mpq(1, (p.C + 1) ** (2 * p.d)), "π_min")
    return tally.result()


@claim.part("bijection")
def bijection(instance: Instance, tally: Tally) -> Result:
    """Unpadding is a bijection from the successful pairs to Ω."""
    return check_unpadding(instance.graph, tally.id)


@claim.part("success", needs="an empty block, or U ≥ 8Ld⁴")
def success(instance: Instance, tally: Tally) -> Result:
    """(2.7) A stationary trial succeeds with chance M/Λ ≥ 1/(2(1 + d²))."""
    graph, p = instance.graph, instance.constants
    tally.at_least(mpq(graph.tables, graph.total_mass), mpq(1, 2 * (1 + p.d**2)))
    met = not graph.layout.large_cells or 8 * p.L * p.d**4 <= p.U
    return tally.result(unmet=missed({"U ≥ 8Ld⁴": met}))
