from itertools import accumulate

from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.exposure import contexts
from tablelaw.proofs_checks.instance import Instance

claim = Claim("lemma-4.1", "Children's masses are log-concave")


@claim.part()
def log_concave(instance: Instance, tally: Tally) -> Result:
    """At each context of positive mass, the support of z is an interval, z_j² ≥ z_{j−1}z_{j+1},
    and z_j ≥ min(z_a, z_b) for a < j < b."""
    for context in instance.shared(contexts):
        values, z = list(context.masses), list(context.masses.values())
        if len(z) < 2:
            continue
        witness = {"context": context.prefix, "masses": context.masses}
        left, right = accumulate(z, max), list(accumulate(z[::-1], max))[::-1]
        no_dip = all(mass >= min(a, b) for mass, a, b in zip(z, left, right, strict=True))
        tally.that(no_dip and values[-1] - values[0] == len(z) - 1, witness)
        for j in range(1, len(z) - 1):
            tally.at_least(z[j] ** 2, z[j - 1] * z[j + 1], witness)
    return tally.result(idle="no context has two children")
