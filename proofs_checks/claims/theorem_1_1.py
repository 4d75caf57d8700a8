import random

from tablelaw.enumerate.paper.parameters import bit_allowance
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import EVERYTHING, PAPERS_VALUES, Claim
from tablelaw.proofs_checks.claims import theorem_6_2, theorem_6_4
from tablelaw.proofs_checks.explored import Explored
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.exact import ExactSampler
from tablelaw.verify.correction import Correction
from tablelaw.verify.running import bounded_sampler, draw_seconds

claim = Claim("theorem-1.1", "A bounded nearly uniform sampler, and an exact one")

_RUNS = 4


def _seeded(seed: int) -> BitSource:
    """Python's stream, unlike NumPy's, is the same in every release, as baselines need."""
    return BitSource(random.Random(seed).getrandbits)


@claim.part("one-table", uses=EVERYTHING)
def one_table(instance: Instance, tally: Tally) -> Result:
    """With one row, one column or N = 0, both samplers return the only table and read no bit."""
    if instance.margins.is_trivial:
        bounded = bounded_sampler(instance.chain, instance.parameters)
        for sampler in (bounded, ExactSampler(bounded, lambda: Correction(instance.plan).weights)):
            bits = _seeded(0)
            table = sampler.draw(bits)
            right = [table] == instance.plan.exact.tables and not bits.bits_read
            tally.that(right, {"table": table, "bits": bits.bits_read})
    return tally.result(idle="not a one-table case")


@claim.part("bits", uses=EVERYTHING, about=("accepts", "complete"))
def bits_read(instance: Instance, tally: Tally) -> Result:
    """A run of the bounded sampler gives a table of Ω, and reads at most R bits of (6.4)."""
    if instance.margins.is_trivial:
        return tally.result(idle="a one-table case reads no bit")
    neighbours = len(instance.graph.states) * len(instance.layout.small_cells)
    seconds = 20 * draw_seconds(instance.plan) + PYTHON_STEP.seconds(1000 * neighbours)
    explored = instance.shared(Explored) if seconds > instance.effort / DEFAULT_EFFORT else None
    values = explored.parameters if explored else instance.parameters
    sampler = bounded_sampler(instance.chain, values)
    for seed in range(_RUNS):
        bits = _seeded(seed)
        table = sampler.draw(bits)
        if Margins.of(table) != instance.margins or min(map(min, table)) < 0:
            tally.that(False, {"seed": seed, "table": table})
        tally.at_most(bits.bits_read, bit_allowance(values), {"seed": seed})
    return explored.result(tally, "seeded runs") if explored else tally.result("seeded runs")


claim.part("bounded", PAPERS_VALUES, EVERYTHING)(theorem_6_2.accuracy)
claim.part("exact", theorem_6_4.CONDITIONS, EVERYTHING)(theorem_6_4.nonnegative)
