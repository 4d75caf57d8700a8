import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.spaces.tables import iter_tables
from tablelaw.exact.arrays import Integers
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import BIN_CHAIN, DENSE_SAMPLER, Claim, missed
from tablelaw.proofs_checks.claims.theorem_5_1 import NO_BLOCK
from tablelaw.proofs_checks.instance import Instance

claim = Claim("proposition-5.2", "An ideal dense trial", DENSE_SAMPLER)

DENSE_CONDITIONS = "allowance = d, every block margin ≥ 2B, B ≥ 8d³, Ad ≤ B and 2d²/A + 2d³/B ≤ 1/4"


def dense_conditions(instance: Instance) -> dict[str, bool]:
    p = instance.constants
    margins = [m for block in instance.graph.blocks for m in (*block.rows, *block.cols)]
    return {
        "allowance = d": p.allowance == p.d,
        "every block margin ≥ 2B": all(margin >= 2 * p.B for margin in margins),
        "B ≥ 8d³": 8 * p.d**3 <= p.B,
        "Ad ≤ B": p.A * p.d <= p.B,
        "2d²/A + 2d³/B ≤ 1/4": 8 * p.d**2 * (p.B + p.d * p.A) <= p.A * p.B,
    }


@claim.part("flat", "allowance ≥ e", BIN_CHAIN)
def flat(instance: Instance, tally: Tally) -> Result:
    """A bin that holds a table has W = 1, so (5.9) an ideal trial gives every table the same mass
    1/(Z_B·Πw). Where tables are too many to list, the least entry that such a bin can have is
    bounded instead."""
    for chain in instance.bin_chains:
        bins = chain.bins
        if chain.tables <= 100 * instance.effort:
            tables = list(iter_tables(bins.block))
            exponents = bins.exponents([bins.locate(table)[0] for table in tables])
            witness = {"table": tables[int(np.argmax(exponents))], "E": exponents.max()}
            tally.that(not exponents.any(), witness, cases=len(tables))
        else:
            tally.that(bins.tables_weigh_one() or None, {"block": bins.block}, cases=chain.tables)
    met = instance.constants.allowance >= instance.layout.free_cells
    return tally.result(unmet=missed({"allowance ≥ e": met}), idle=NO_BLOCK)


@claim.part("sandwich", "Ae ≤ B", BIN_CHAIN)
def sandwich(instance: Instance, tally: Tally) -> Result:
    """(5.7) W(v)/4 ≤ ρ ≤ 4W(v) at every point of bin v. Where bins are too many to list, some are
    tried, and the rest follow if A·p varies by at most 1 across a bin."""
    rng, listed = instance.random("bins"), 0
    most = 5000 * instance.effort // max(1, len(instance.bin_chains))
    for chain in instance.bin_chains:
        bins = chain.bins
        if chain.size <= most:
            corners = bins.corners(bins.side)
        else:
            corners = [
                tuple(rng.randrange(bins.side) for _ in bins.free) for _ in range(instance.effort)
            ]
            swings = map(mpq, bins.A * abs(bins.slopes).sum(axis=0), bins.scales)
            tally.that(max(swings) <= 1 or None, {"block": bins.block}, chain.size - len(corners))
        too_low, maybe_too_high = _escapes(bins, np.array(corners, bins.linear_strain[0].dtype))
        verdict: bool | None = not too_low.any()
        if verdict and maybe_too_high.any():
            verdict = None
        worst = corners[int(np.argmax(too_low if too_low.any() else maybe_too_high))]
        tally.that(verdict, {"block": bins.block, "bin": worst}, cases=len(corners))
        listed += len(corners)
    p = instance.constants
    unmet = missed({"Ae ≤ B": p.A * instance.layout.free_cells <= p.B})
    return tally.result(f"{brief(listed)} bins listed", unmet, idle=NO_BLOCK)


def _escapes(bins: Bins, corners: Integers) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Where ρ drops below W/4 on the bin, and where no single cell keeps it below 4W."""
    (strains, scale), rises = bins.strains_at(corners), bins.linear_strain[1]
    exponents = bins.exponents(corners).astype(strains.dtype)[:, None]
    greatest = -(-(strains + np.maximum(rises, 0).sum(axis=0)) // scale)
    least = (strains + np.minimum(rises, 0).sum(axis=0)) // scale
    held = (least >= exponents - 2).any(axis=1) | (exponents[:, 0] <= 2)
    return (greatest > exponents + 2).any(axis=1), ~held


@claim.part("success", DENSE_CONDITIONS, BIN_CHAIN)
def success(instance: Instance, tally: Tally) -> Result:
    """An ideal trial succeeds with chance at least 1/64."""
    for chain in instance.bin_chains:
        tally.at_least(chain.ideal_success, mpq(1, 64), {"block": chain.bins.block})
    return tally.result(unmet=missed(dense_conditions(instance)), idle=NO_BLOCK)
