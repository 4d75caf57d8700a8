from itertools import product

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.arrays import integers
from tablelaw.exact.enclosure import Enclosure, ball, halvings, precise
from tablelaw.exact.numbers import Rational
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.markov.kernel import distance_from
from tablelaw.markov.mixing_bounds import all_fail
from tablelaw.markov.powers import propagate
from tablelaw.proofs_checks.claim import (
    BIN_CHAIN,
    EVERYTHING,
    PAPERS_VALUES,
    Claim,
    missed,
    unless_papers,
)
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import offset_count, offset_distance
from tablelaw.verify.tuning import quickly

claim = Claim("theorem-5.1", "The dense sampler")

NO_BLOCK = "no block of at least 2×2"
_ONLY_ENCLOSED = "μ is only enclosed here, by an argument that takes this for granted"
_WIDEST_LISTED, _MOST_SPARE_BITS = 5000, 64


def _exact_laws(instance: Instance) -> list[FirstSuccessLaw] | None:
    try:
        with quickly():
            return [law for law in instance.plan.exact.dense if isinstance(law, FirstSuccessLaw)]
    except OverBudget:
        return None


@claim.part("support", uses=EVERYTHING)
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


@claim.part("geometry", uses=BIN_CHAIN)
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
        depth = min(map(mpq, _inner_table(block).flat, bins.scales * len(bins.scales)))
        tally.at_least(depth, mpq(1, 2 * d), {"block": block, "of": "(5.4)"})
    return tally.result(idle=NO_BLOCK)


def _inner_table(block: Margins) -> np.typing.NDArray[np.object_]:
    """The sum, over the cells, of a table that makes that cell as large as it can be."""
    total = np.zeros(block.shape, object)
    for i, j in product(*map(range, block.shape)):
        turned = Margins(block.rows[i:] + block.rows[:i], block.cols[j:] + block.cols[:j])
        total += np.roll(np.array(turned.greedy_table(), object), (i, j), (0, 1))
    return total


def listed_offset_distances(instance: Instance) -> list[tuple[int, int, Rational]]:
    """(w, κ, distance from uniform) for the widths in use, by adding over every offset."""
    widths = {w for chain in instance.bin_chains for w in chain.bins.widths if w <= _WIDEST_LISTED}
    found = []
    for width in sorted(widths):
        kappa = offset_width(width, min(instance.parameters.offset_bits, _MOST_SPARE_BITS))
        counts = integers(offset_count(offset, width, kappa) for offset in range(width))
        found.append(
            (width, kappa, mpq(abs(width * counts - (1 << kappa)).sum(), 2 * width << kappa))
        )
    return found


NO_OFFSETS = f"no block of at least 2×2 with bins at most {_WIDEST_LISTED:,} wide"


@claim.part("offsets", uses=EVERYTHING)
def offsets(instance: Instance, tally: Tally) -> Result:
    """An offset is within w/2^κ of uniform. At most 64 spare bits are used."""
    for width, kappa, distance in instance.shared(listed_offset_distances):
        tally.chance_at_most(distance, mpq(width, 1 << kappa), {"w": width, "κ": kappa})
    return tally.result(idle=NO_OFFSETS)


@claim.part("error", "allowance ≥ e", EVERYTHING)
def error(instance: Instance, tally: Tally) -> Result:
    """TV(μ, ν) ≤ (1 − ideal success)^J_D + J_D·(the walk's TV from W/Z_B + Σ offsets' TV)."""
    laws = instance.shared(_exact_laws) if instance.bin_chains else []
    for chain, law in zip(instance.bin_chains, laws or [], strict=False):
        p = instance.parameters
        per_trial = distance_from(*propagate(chain.listing[2], 0, p.H), chain.weights)
        for width in chain.bins.widths:
            kappa = offset_width(width, p.offset_bits)
            per_trial += offset_distance(width, kappa) / (1 << kappa)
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
    if not instance.bin_chains:
        return tally.result(idle=NO_BLOCK)
    bound = halvings(instance.parameters.h)
    found = instance.plan.dense_distance(bound)
    tally.at_most(found.value, bound, cases=len(instance.bin_chains))
    return tally.result(found.note, unless_papers(instance.parameters))
