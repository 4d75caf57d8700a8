"""Sharper forms reported by the public project EcoDataLab/contingency-tables. Not the paper's."""

from gmpy2 import mpq

from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import DENSE_SAMPLER, EVERYTHING, MARGINS_ONLY, Claim
from tablelaw.proofs_checks.claims.lemma_2_2 import compare_small_entries
from tablelaw.proofs_checks.claims.proposition_6_1 import NO_SHIFT, shifts
from tablelaw.proofs_checks.claims.theorem_5_1 import (
    NO_BLOCK,
    listed_offset_distances,
    offset_widths,
)
from tablelaw.proofs_checks.instance import Instance
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.dense_law import offset_distance

_CREDIT = "(from EcoDataLab/contingency-tables; not the paper's)"

small_entry = Claim("sharp-small-entry", f"A sharper Lemma 2.2 {_CREDIT}")
shift = Claim("sharp-shift", f"The shift's true size {_CREDIT}")
offset = Claim("sharp-offset", f"An offset's exact distance {_CREDIT}", DENSE_SAMPLER)


@small_entry.part(needs="1 ≤ t ≤ a", uses=MARGINS_ONLY)
def sharp_small_entry(instance: Instance, tally: Tally) -> Result:
    """With e = (m−1)(n−1), a cell with both margins ≥ a is below t with chance at most te/(a+e).
    Margins (a,a);(a,a) and t = 1 give equality."""
    e = instance.margins.free_cells
    possible = compare_small_entries(
        instance,
        tally,
        lambda a: min(a, (a + e - 1) // e) if e else 0,
        lambda a, t: mpq(t * e, a + e),
    )
    return tally.result(possible=possible, idle="no free cell, or no positive margin")


@shift.part()
def sharp_shift(instance: Instance, tally: Tally) -> Result:
    """D_XY has entries in {−1, 0, 1}, at most three of them nonzero."""
    for (source, target), change in shifts(instance).items():
        witness = {"from": source, "to": target, "D": list(change.items())}
        if not set(change.values()) <= {-1, 1}:
            tally.that(False, witness)
        tally.at_most(len(change), 3, witness)
    return tally.result(idle=NO_SHIFT)


@offset.part(uses=EVERYTHING)
def sharp_offset(instance: Instance, tally: Tally) -> Result:
    """An offset's distance from uniform is exactly t(w−t)/(w·2^κ), with t = 2^κ mod w."""
    for width, distance in instance.shared(listed_offset_distances).items():
        kappa = offset_width(width, instance.parameters.offset_bits)
        stated = offset_distance(width, kappa)
        witness = {"w": width, "κ": kappa, "2^κ·found": distance, "2^κ·stated": stated}
        tally.that(distance == stated, witness)
    widths = offset_widths(instance)
    idle = "the offsets are too many ever to list" if widths else NO_BLOCK
    return tally.result(possible=len(widths), idle=idle)
