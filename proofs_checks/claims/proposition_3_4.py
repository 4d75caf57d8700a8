from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.claims.lemma_3_2 import has_signature
from tablelaw.proofs_checks.displays import count_displays, displays, shown_sets
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.softened import ETAS, on_the_box, softened

claim = Claim("proposition-3.4", "The signature survives summation")


@claim.part()
def signature(instance: Instance, tally: Tally) -> Result:
    """Every two-removal matrix has at most one positive eigenvalue, whatever is fixed or summed."""
    rng, possible = instance.random("summed"), 0
    for eta in ETAS:
        weights = instance.shared(softened)[eta]
        possible += count_displays(weights, (), weights.cells, 2)
        for shown in shown_sets(weights.cells, 1 + instance.effort // 7, rng):
            phi = weights.shown(shown)
            for display in displays(phi, 2, 1 + instance.effort // 10, rng):
                has_signature(tally, phi, display)
    return on_the_box(instance, tally, possible)
