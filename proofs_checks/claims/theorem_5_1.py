from itertools import product

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import integers
from tablelaw.exact.enclosure import Enclosure, ball, halvings, precise, scaled
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.markov.kernel import distance_from
from tablelaw.markov.mixing_bounds import all_fail
from tablelaw.markov.powers import propagate
from tablelaw.proofs_checks.claim import (
    BIN_CHAIN,
    DENSE_SAMPLER,
    EVERYTHING,
    PAPERS_VALUES,
    Claim,
    missed,
    unless_papers,
)
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import product_seconds
from tablelaw.runtime.errors import OutOfReach, OverBudget
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import offset_count, offset_distance

claim = Claim("theorem-5.1", "The dense sampler")

NO_BLOCK = "no block of at least 2×2"
_ONLY_ENCLOSED = "μ is only enclosed here, by an argument that takes this for granted"
_WIDEST_LISTED = 5000  # of the bins whose offsets are listed, beside the narrowest


def _exact_laws(instance: Instance) -> list[FirstSuccessLaw] | None:
    """None if no budget would do. If a greater one would, the refusal stands."""
    try:
        return [law for law in instance.plan.exact.dense if isinstance(law, FirstSuccessLaw)]
    except OutOfReach:
        return None


@claim.part("support", uses=EVERYTHING, about=DENSE_SAMPLER)
def support(instance: Instance, tally: Tally) -> Result:
    """μ lives on the block's tables: each one's bin is in the cube, its bin and offsets give it
    back, and the fallback is one of them."""
    laws = instance.shared(_exact_laws) if instance.bin_chains else []
    for chain, law in zip(instance.bin_chains, laws or [], strict=False):
        bins = chain.bins
        tally.that(Margins.of(law.fallback) == bins.block and law.trial.missing >= 0, bins.block)
        for table in law:
            corner, offsets = bins.locate(table)
            values = [w * v + b for w, v, b in zip(bins.widths, corner, offsets, strict=True)]
            tally.that(max(corner) < bins.side and bins.table(values) == table, {"table": table})
    return tally.result(idle=_ONLY_ENCLOSED if laws is None else NO_BLOCK)


@claim.part("geometry", uses=BIN_CHAIN, about=DENSE_SAMPLER)
def geometry(instance: Instance, tally: Tally) -> Result:
    """(5.2) s/(2B) ≤ w ≤ s/B. (5.3) Each T moves by at most e/B ≤ d/B per unit of sup distance.
    (5.4) Some real table has every T ≥ 1/(2d)."""
    d = instance.constants.d
    for bins in (chain.bins for chain in instance.bin_chains):
        block, B = bins.block, bins.B
        for (i, j), width in zip(bins.free, bins.widths, strict=True):
            s = min(block.rows[i], block.cols[j])
            tally.that(s <= 2 * B * width <= 2 * s, {"block": block, "false": "(5.2)"})
        speed = max(map(mpq, abs(bins.slopes).sum(axis=0), bins.scales))
        tally.at_most(speed, mpq(min(d, bins.dimension), B), {"block": block, "of": "(5.3)"})
        depth = min(map(mpq, _inner_table(block).ravel().tolist(), bins.scales * len(bins.scales)))
        tally.at_least(depth, mpq(1, 2 * d), {"block": block, "of": "(5.4)"})
    return tally.result(idle=NO_BLOCK)


def _inner_table(block: Margins) -> np.typing.NDArray[np.object_]:
    """The sum, over the cells, of a table that makes that cell as large as it can be."""
    total = np.zeros(block.shape, object)
    for i, j in product(*map(range, block.shape)):
        turned = Margins(block.rows[i:] + block.rows[:i], block.cols[j:] + block.cols[:j])
        total += np.roll(np.array(turned.greedy_table(), object), (i, j), (0, 1))
    return total


def offset_widths(instance: Instance) -> list[int]:
    return sorted({width for chain in instance.bin_chains for width in chain.bins.widths})


def listed_offset_distances(instance: Instance) -> dict[int, mpq]:
    """For narrow bins, 2^κ times an offset's distance from uniform, by adding over every offset."""
    widths, found = offset_widths(instance), {}
    for width in (w for w in widths if w <= _WIDEST_LISTED or w == widths[0]):
        kappa = offset_width(width, instance.parameters.offset_bits)
        try:
            work = f"listing {roughly(width)} offsets of {roughly(kappa)} bits"
            require(work, width * (kappa // 4 + 100), product_seconds(10 * width, kappa, 64))
        except OutOfReach:
            break
        counts = integers(offset_count(offset, width, kappa) for offset in range(width))
        found[width] = mpq(abs(width * counts - (1 << kappa)).sum(), 2 * width)
    return found


@claim.part("offsets", uses=EVERYTHING, about=DENSE_SAMPLER)
def offsets(instance: Instance, tally: Tally) -> Result:
    """An offset is within w/2^κ of uniform. A case is one width. Where its offsets are not listed,
    their distance is taken from `sharp-offset`."""
    try:
        listed = instance.shared(listed_offset_distances)
    except OverBudget:
        listed = {}
    for width in offset_widths(instance):
        kappa = offset_width(width, instance.parameters.offset_bits)
        distance = listed[width] if width in listed else offset_distance(width, kappa)
        unit = halvings(kappa)
        tally.chance_at_most(scaled(unit, distance), scaled(unit, width), {"w": width, "κ": kappa})
    return tally.result(idle=NO_BLOCK)


@claim.part("error", "allowance ≥ e", EVERYTHING, DENSE_SAMPLER)
def error(instance: Instance, tally: Tally) -> Result:
    """TV(μ, ν) ≤ (1 − ideal success)^J_D + J_D·(the walk's TV from W/Z_B + Σ offsets' TV)."""
    laws = instance.shared(_exact_laws) if instance.bin_chains else []
    for chain, law in zip(instance.bin_chains, laws or [], strict=False):
        p = instance.parameters
        per_trial = distance_from(*propagate(chain.listing[2], 0, p.H), chain.weights)
        for width in chain.bins.widths:
            kappa = offset_width(width, p.offset_bits)
            per_trial += mpq(offset_distance(width, kappa), 1 << kappa)
        with precise():
            bound = Enclosure.around(
                all_fail(chain.success_ball(), p.J_D) + p.J_D * ball(per_trial)
            )
        tally.chance_at_most(law.distance_against(bound), bound, {"block": chain.bins.block})
    unmet = missed({"allowance ≥ e": instance.constants.allowance >= instance.layout.free_cells})
    return tally.result(unmet=unmet, idle=_ONLY_ENCLOSED if laws is None else NO_BLOCK)


@claim.part("accuracy", PAPERS_VALUES, EVERYTHING)
def accuracy(instance: Instance, tally: Tally) -> Result:
    """(5.18) TV(μ, ν) ≤ 2^(−h) on every block."""
    blocks = sum(block.free_cells > 0 for block in instance.graph.blocks)
    if not blocks:
        return tally.result(idle=NO_BLOCK)
    bound = halvings(instance.parameters.h)
    found = instance.plan.dense_distance(bound)
    tally.at_most(found.value, bound, cases=blocks)
    return tally.result(found.note, unless_papers(instance.parameters))
