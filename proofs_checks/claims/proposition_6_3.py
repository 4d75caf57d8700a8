from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import bit_allowance
from tablelaw.exact.enclosure import Enclosure, precise
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.laws.law import Law
from tablelaw.proofs_checks.claim import BIN_CHAIN, DENSE_SAMPLER, Claim
from tablelaw.proofs_checks.claims.theorem_5_1 import NO_BLOCK
from tablelaw.proofs_checks.explored import Explored, law_of, same_law
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import bin_kernel, offset_count

claim = Claim("proposition-6.3", "The tabulated laws are the sampler's")


@claim.part("dense", uses=BIN_CHAIN, about=DENSE_SAMPLER)
def dense(instance: Instance, tally: Tally) -> Result:
    """(6.5) and (6.6) are the laws of the running offset and dense draw, and the bin chain's rows
    are those of its running step: over every string of bits, to the last bit."""
    if not instance.bin_chains:
        return tally.result(idle=NO_BLOCK)
    explored = instance.shared(Explored)
    p, stages, untried = explored.parameters, explored.stages, 0
    for bins, law in zip(stages.bins, stages.dense, strict=True):
        block, sampler = bins.block, DenseSampler(bins.block, p)
        for width in set(bins.widths):
            kappa = offset_width(width, p.offset_bits)
            stated = {b: mpq(offset_count(b, width, kappa), 1 << kappa) for b in range(width)}
            tally.that(same_law(law_of(sampler.offset, width), stated), {"offset of width": width})
        corners, _, kernel = bin_kernel(bins, p.q_bin, bins.side)
        starts = instance.some(range(len(corners)), 16 * max(1, instance.effort // DEFAULT_EFFORT))
        untried += len(corners) - len(starts)
        for k in starts:
            row = {corners[target]: chance for target, chance in kernel.rows[k].items()}
            step = law_of(sampler.walk, corners[k], 1)
            tally.that(same_law(step, row), {"block": block, "step from": corners[k]})
        tally.that(same_law(explored.dense(block), law), {"draw on": block})
    return explored.result(tally, possible=tally.cases + untried)


@claim.part("steps", uses=BIN_CHAIN)
def steps(instance: Instance, tally: Tally) -> Result:
    """Each row of Q in (6.7) is the law of one running step from that state."""
    views = instance.graph.states.views
    if len(views) == 1:
        return tally.result(idle="one state")
    explored = instance.shared(Explored)
    for state in instance.some(range(len(views)), instance.effort // 2):
        row = {
            views[target]: chance for target, chance in explored.stages.kernel.rows[state].items()
        }
        step = law_of(explored.sampler.walk, views[state], 1)
        tally.that(same_law(step, row), {"state": views[state]})
    return explored.result(tally, possible=len(views))


@claim.part("run", uses=BIN_CHAIN)
def run(instance: Instance, tally: Tally) -> Result:
    """(6.8) is the law of a whole run of the bounded sampler."""
    explored = instance.shared(Explored)
    running, tabulated = law_of(explored.sampler.draw), explored.stages.final
    wrong = [z for z in {**tabulated, **running} if running.get(z, 0) != tabulated.get(z, 0)]
    witness = next(
        (
            {"table": z, "running": running.get(z, 0), "tabulated": tabulated.get(z, 0)}
            for z in wrong
        ),
        None,
    )
    tally.that(not wrong, witness, cases=len(tabulated))
    return explored.result(tally)


@claim.part("mass", uses=BIN_CHAIN, about=("accepts", "complete"))
def mass(instance: Instance, tally: Tally) -> Result:
    """Each law has mass 1, the factored form of p encloses its digits, and p's denominator divides
    2^R."""
    explored = instance.shared(Explored)
    stages = explored.stages
    laws: list[Law] = [*stages.dense, stages.chain, stages.final]
    for law in laws:
        tally.that(sum(law.numerators) == law.denominator, str(law.origin))
    with precise():
        pairs = zip(stages.final.values(), stages.final.balls(), strict=True)
        tally.that(all(mass in Enclosure.around(near) for mass, near in pairs), "the factored form")
    denominator = stages.final.denominator
    tally.that(denominator & (denominator - 1) == 0, "the denominator is not a power of two")
    tally.at_most(denominator.bit_length() - 1, bit_allowance(explored.parameters), "R")
    return explored.result(tally)
