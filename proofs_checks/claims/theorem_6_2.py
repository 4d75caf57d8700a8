from gmpy2 import mpq

from tablelaw.exact.arrays import sum_by
from tablelaw.exact.enclosure import Enclosure, Value, ball, halvings, is_at_most, precise
from tablelaw.exact.numbers import Rational
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.kernel import distance_from
from tablelaw.markov.mixing_bounds import all_fail
from tablelaw.markov.powers import propagate
from tablelaw.proofs_checks.claim import EVERYTHING, PAPERS_VALUES, Claim, unless_papers
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import OutOfReach

claim = Claim("theorem-6.2", "The bounded sampler")

ONE_TABLE = "one table"


def _exact_dense_distance(instance: Instance) -> mpq:
    return max(law.distance_from_uniform() for law in instance.plan.exact.dense)


@claim.part("rows", uses=EVERYTHING)
def rows(instance: Instance, tally: Tally) -> Result:
    """Each row of Q is within ε = max TV(μ_X, ν_X) of P's."""
    graph, stages = instance.graph, instance.plan.exact
    if not len(graph.heads):
        return tally.result(idle="no edge")
    try:
        Q, P = stages.kernel, instance.chain.ideal_kernel(instance.parameters.q_s)
    except OutOfReach:
        return tally.result(idle="Q is only enclosed here, by this very inequality")
    gaps = Q.numerators * P.denominator - P.numerators * Q.denominator
    doubled = sum_by(Q.sources, abs(gaps), Q.size) + abs(sum_by(Q.sources, gaps, Q.size))
    tally.at_most(
        mpq(doubled.max(), 2 * P.denominator * Q.denominator),
        _exact_dense_distance(instance),
        {"state": graph.states.views[int(doubled.argmax())]},
        cases=Q.size,
    )
    return tally.result()


def _ideal_distance(instance: Instance) -> Rational:
    """TV(Pᵀ(X₀,·), π)."""
    stages, p = instance.plan.exact, instance.parameters
    if not instance.layout.free_cells:  # then Q is P
        law = stages.chain_numerators
    else:
        law = propagate(instance.chain.ideal_kernel(p.q_s), stages.graph.states.start, p.T)
    return distance_from(*law, stages.graph.weights)


@claim.part("error", uses=EVERYTHING)
def error(instance: Instance, tally: Tally) -> Result:
    """(6.3) TV(p, uniform) ≤ (1 − M/Λ)^J_o + J_o·TV(Pᵀ(X₀,·), π) + J_o(T+1)ε. It takes the exact
    p, since an enclosed p comes from this very coupling."""
    graph, p = instance.graph, instance.parameters
    if graph.tables == 1:
        return tally.result(idle=ONE_TABLE)
    try:
        final = instance.plan.exact.final
    except OutOfReach:
        return tally.result(idle="p is only enclosed here, by this very coupling")
    walk = _ideal_distance(instance)
    dense = Enclosure.around(instance.plan.dense_distance(1).value)
    with precise(p.J_o.bit_length()):
        rest = all_fail(ball(graph.tables, graph.total_mass), p.J_o) + p.J_o * ball(walk)
        draws = p.J_o * (p.T + 1)
        bound: Value = Enclosure.between(rest + draws * dense.low, rest + draws * dense.high)
    value = final.distance_against(bound)
    if is_at_most(value, bound) is None:  # a tie, as when there is one state and one trial
        value = final.distance_from_uniform()
        require("the fallback's exact chance", memory=p.J_o * graph.total_mass.bit_length())
        fallback = (1 - mpq(graph.tables, graph.total_mass)) ** p.J_o
        bound = fallback + p.J_o * walk + draws * _exact_dense_distance(instance)
    tally.chance_at_most(value, bound)
    return tally.result("exact")


@claim.part("accuracy", PAPERS_VALUES, EVERYTHING)
def accuracy(instance: Instance, tally: Tally) -> Result:
    """TV(p, uniform) ≤ 2^(−k) for the bounded sampler's law p."""
    if instance.graph.tables == 1:
        return tally.result(idle=ONE_TABLE)
    bound = halvings(instance.parameters.k)
    found = instance.plan.final_distance(bound)
    tally.at_most(found.value, bound, cases=instance.graph.tables)
    return tally.result(found.note, unless_papers(instance.parameters))
