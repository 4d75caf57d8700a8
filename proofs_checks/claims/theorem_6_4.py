from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import EVERYTHING, Claim, missed
from tablelaw.proofs_checks.claims.theorem_6_2 import ONE_TABLE
from tablelaw.proofs_checks.explored import Explored
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.errors import OutOfReach
from tablelaw.verify.correction import Correction, correction_weights

claim = Claim("theorem-6.4", "The exact sampler")

CONDITIONS = "TV(p, uniform) ≤ 2^(−2D) and M ≤ 2^D"
_NOT_WRITTEN = "the weights are too long ever to write out"


def _correction(instance: Instance) -> Correction:
    return Correction(instance.plan.for_correction)


@claim.part("sum", uses=EVERYTHING)
def total(instance: Instance, tally: Tally) -> Result:
    """The weights n_z of (6.9) add up to M·2^R."""
    weights, explored = instance.shared(_correction).cheap_weights, None
    if weights is None:  # the identity holds at any schedule
        explored = instance.shared(Explored)
        try:
            weights = correction_weights(explored.stages.final, explored.parameters.D)
        except OutOfReach:
            return tally.result(idle=_NOT_WRITTEN)
    tally.that(not weights.missing, {"Σn_z/(M·2^R)": 1 - weights.missing}, cases=len(weights))
    return explored.result(tally) if explored else tally.result()


@claim.part("uniform", "no n_z negative", EVERYTHING)
def uniform(instance: Instance, tally: Tally) -> Result:
    """The mixture of the bounded sampler and the weights is exactly uniform."""
    if instance.graph.tables == 1:
        return tally.result(idle=ONE_TABLE)
    correction = instance.shared(_correction)
    try:
        weights = correction.weights
    except OutOfReach:
        return tally.result(idle=_NOT_WRITTEN)
    tally.that(correction.is_uniform(weights), "a table's mass is not 1/M", cases=len(weights))
    return tally.result(unmet=missed({"no n_z negative": min(weights.numerators) >= 0}))


@claim.part("nonnegative", CONDITIONS, EVERYTHING)
def nonnegative(instance: Instance, tally: Tally) -> Result:
    """No weight n_z is negative, so the exact sampler is defined: every p(z) − 1/M is at most
    1/(M(2^D − 1)). At the paper's values, p is the law at k = 2D."""
    if instance.graph.tables == 1:
        return tally.result(idle=ONE_TABLE)
    correction = instance.shared(_correction)
    tally.at_most(correction.excess.value, correction.room, cases=instance.graph.tables)
    return tally.result(correction.excess.note, correction.unmet())
