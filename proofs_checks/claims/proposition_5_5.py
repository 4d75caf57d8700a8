from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from gmpy2 import mpq

from tablelaw.enumerate.paper.bins import Bin
from tablelaw.exact.enclosure import Enclosure, Value, halvings, precise, scaled, two_to
from tablelaw.exact.numbers import lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.cuts import MOST_VERTICES, conductance
from tablelaw.proofs_checks.claim import (
    BIN_CHAIN,
    DENSE_SAMPLER,
    EVERYTHING,
    PAPERS_VALUES,
    Claim,
    missed,
    unless_papers,
)
from tablelaw.proofs_checks.claims.proposition_5_2 import DENSE_CONDITIONS, dense_conditions
from tablelaw.proofs_checks.claims.theorem_5_1 import NO_BLOCK
from tablelaw.proofs_checks.instance import Instance
from tablelaw.sampler.rules import bin_moves
from tablelaw.verify.bin_chain import BinChain

claim = Claim("proposition-5.5", "The bin chain mixes", DENSE_SAMPLER)

_NEEDS = f"q_bin = lg(8d), {DENSE_CONDITIONS}"


def _unmet(instance: Instance) -> list[str]:
    p = instance.constants
    return missed(dense_conditions(instance) | {"q_bin = lg(8d)": p.q_bin == lg(8 * p.d)})


def _chosen_bins(instance: Instance, chain: BinChain) -> Iterable[Bin]:
    """All if they are few. Otherwise random ones, and on a path the first of each layer."""
    most = max(16, 20 * instance.effort // len(instance.bin_chains))
    if chain.size <= most:
        return chain.bins.corners(chain.bins.side)
    rng = instance.random("moves")
    chosen = {
        tuple(rng.randrange(chain.bins.side) for _ in chain.bins.free) for _ in range(most // 2)
    }
    runs = instance.some(chain.layers.runs, most // 2) if chain.layers else []
    return sorted(chosen | {(run.start,) for run in runs})


@claim.part("reversible", uses=BIN_CHAIN)
def reversible(instance: Instance, tally: Tally) -> Result:
    """The bin chain is reversible for W/Z_B. A case is one bin, with all its moves."""
    for chain in instance.bin_chains:
        bins = chain.bins
        exponent = cache(bins.exponent)
        for corner in _chosen_bins(instance, chain):
            moves = bin_moves(corner, bins.side, exponent)
            near = {corner: exponent(corner)} | {target: exponent(target) for target, _ in moves}
            # Only the move back is looked for, so the target's other neighbours may weigh anything.
            weigh = defaultdict(int, near).__getitem__
            balanced = all(
                (corner, near[corner] + zeros - near[target]) in bin_moves(target, bins.side, weigh)
                for target, zeros in moves
                if target != corner
            )
            tally.that(balanced, {"block": bins.block, "bin": corner})
    return tally.result(possible=sum(chain.size for chain in instance.bin_chains), idle=NO_BLOCK)


@claim.part("holding", _NEEDS, BIN_CHAIN)
def holding(instance: Instance, tally: Tally) -> Result:
    """The bin chain holds with chance at least 3/4, even if every proposal were accepted."""
    for chain in instance.bin_chains:
        proposals = len(
            bin_moves((0,) * chain.bins.dimension, chain.bins.side, chain.bins.exponent)
        )
        tally.at_least(1 - mpq(proposals, 1 << chain.q_bin), mpq(3, 4), {"block": chain.bins.block})
    return tally.result(unmet=_unmet(instance), idle=NO_BLOCK)


@precise()
def _conductance(chain: BinChain) -> Value:
    if summed := chain.layers or chain.unlisted:
        return scaled(summed.least_cut_ratio(), mpq(1, 1 << chain.q_bin))
    if chain.size <= MOST_VERTICES:
        return conductance(chain.network)
    # A set's indicator shows that its cut ratio is at least half the gap.
    return Enclosure.between(chain.mixing.gap * two_to(-chain.q_bin - 1), 1)


@claim.part("conductance", _NEEDS, BIN_CHAIN)
def cut_ratio(instance: Instance, tally: Tally) -> Result:
    """Every cut of the bins has ratio at least 1/(10⁵d²K₀). The least is found by prefix cuts on a
    path and over all cuts up to 16 bins. Otherwise the gap bounds it, or straight paths do where
    bins are too many to list."""
    for chain in instance.bin_chains:
        bound = mpq(1, 10**5 * instance.constants.d**2 * chain.bins.side)
        tally.at_least(_conductance(chain), bound, {"block": chain.bins.block})
    return tally.result(unmet=_unmet(instance), idle=NO_BLOCK)


@claim.part("mixing", PAPERS_VALUES, EVERYTHING)
@precise()
def mixing(instance: Instance, tally: Tally) -> Result:
    """After H steps from any bin, the walk is within 2^(−4(h+d)) of W/Z_B. The distance is
    bounded through the certified gap."""
    for chain in instance.bin_chains:
        p = instance.parameters
        distance = Enclosure.between(0, chain.mixing_from_lightest.distance(p.H))
        tally.at_most(distance, halvings(4 * (p.h + p.d)), {"block": chain.bins.block})
    return tally.result("enclosed", unless_papers(instance.constants), idle=NO_BLOCK)
