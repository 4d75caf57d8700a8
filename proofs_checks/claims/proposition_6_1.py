import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.enclosure import Enclosure, ball, precise, surely_at_most
from tablelaw.exact.numbers import lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import SMALL_CHAIN, Claim, missed, unless_papers
from tablelaw.proofs_checks.claims.theorem_4_3 import compare_inverse
from tablelaw.proofs_checks.instance import Instance
from tablelaw.verify.enclosed_stages import small_chain_mixing

claim = Claim("proposition-6.1", "The ideal small chain")

NO_SHIFT = "no edge, or no block"
_PAPERS = ("U", "L", "q_s")


def shifts(instance: Instance) -> dict[tuple[Margins, Margins], dict[tuple[int, int], int]]:
    """D_XY for each distinct pair of blocks that an edge joins."""
    blocks, chain = instance.graph.blocks, instance.chain
    pairs = zip(chain.passages, chain.shifts, strict=True)
    return {(blocks[x], blocks[y]): change for (x, y), change in pairs if blocks[x].rows}


@claim.part("shift")
def shift(instance: Instance, tally: Tally) -> Result:
    """D_XY has margins ΔR and ΔP and entries at most 10d in size, and D_YX = −D_XY."""
    changes = shifts(instance)
    for (source, target), change in changes.items():
        witness, moved = {"from": source, "to": target, "D": list(change.items())}, source
        for cell, amount in change.items():
            moved = lowered_margins(moved, cell, -amount)
        if moved != target or changes[target, source] != {c: -a for c, a in change.items()}:
            tally.that(False, witness)
        tally.at_most(max(map(abs, change.values()), default=0), 10 * instance.constants.d, witness)
    return tally.result(idle=NO_SHIFT)


def _move(instance: Instance, move: int) -> dict[str, object]:
    views, chain = instance.graph.states.views, instance.chain
    return {"from": views[chain.sources[move]], "to": views[chain.targets[move]]}


@claim.part("reversible")
def reversible(instance: Instance, tally: Tally) -> Result:
    """P is reversible for π: as many completions accept a move as accept its reverse."""
    forward, back = np.split(instance.chain.accepting, 2)
    unequal = np.flatnonzero(forward != back)
    witness = _move(instance, unequal[0]) if len(unequal) else None
    tally.that(witness is None, witness, cases=len(forward))
    return tally.result(idle="no edge")


@claim.part("holding", "2^q_s ≥ twice the largest degree", SMALL_CHAIN)
def holding(instance: Instance, tally: Tally) -> Result:
    """P(X,X) ≥ 1/2."""
    graph, q_s = instance.graph, instance.constants.q_s
    if len(graph.heads):
        tally.at_least(1 - instance.chain.busiest / (1 << q_s), mpq(1, 2), cases=len(graph.states))
    unmet = missed({"2^q_s ≥ twice the largest degree": 1 << q_s >= 2 * graph.max_degree})
    return tally.result(unmet=unmet, idle="no edge")


@claim.part("edges", "q_s = lg(32d²), and an empty block or L ≥ 80d⁵", SMALL_CHAIN)
def edges(instance: Instance, tally: Tally) -> Result:
    """P(X,Y) ≥ min(1, f(Y)/f(X))/(128d²) on each edge."""
    chain, p, sizes = instance.chain, instance.constants, instance.graph.fiber_sizes
    _, moves, counts = np.unique(chain.passage_of, return_index=True, return_counts=True)
    for (x, y), move, count in zip(chain.passages, moves, counts.tolist(), strict=True):
        chance = mpq(chain.accepting[move], sizes[x] * chain.scale << p.q_s)
        bound = mpq(min(sizes[x], sizes[y]), 128 * p.d**2 * sizes[x])
        tally.at_least(chance, bound, _move(instance, move), cases=count)
    conditions = {
        "q_s = lg(32d²)": p.q_s == lg(32 * p.d**2),
        "L ≥ 80d⁵": not instance.layout.large_cells or 80 * p.d**5 <= p.L,
    }
    return tally.result(unmet=missed(conditions), idle="no edge")


@claim.part("gap", "the paper's U, L and q_s", SMALL_CHAIN)
def gap(instance: Instance, tally: Tally) -> Result:
    """The inverse spectral gap of P is at most 98,560d¹²⁶ ≤ d¹⁶⁰. Its true value is reported."""
    p, note = instance.constants, ""
    if len(instance.graph.states) > 1:
        note = compare_inverse(
            tally, instance.chain.gap.scaled(mpq(1, 1 << p.q_s)), 98_560 * p.d**126
        )
    return tally.result(note, unmet=unless_papers(p, _PAPERS), idle="one state")


@claim.part("mixing", "the paper's U, L and q_s", SMALL_CHAIN)
@precise()
def mixing(instance: Instance, tally: Tally) -> Result:
    """(6.1) TV(Pᵗ(X₀,·), π) ≤ (C+1)^(2d)·e^(−t/d¹⁶⁰), for every t: the certified bound on the
    distance starts lower, and falls faster."""
    p = instance.constants
    if len(instance.graph.states) > 1 and not instance.chain.is_connected:
        tally.that(False, "the chain is not connected, so it never reaches π")
    elif len(instance.graph.states) > 1:
        bound = small_chain_mixing(instance.chain, p.q_s)
        tally.that(
            surely_at_most(1 / bound.start_mass, ball((p.C + 1) ** (2 * p.d))) or None, "the start"
        )
        tally.at_least(Enclosure.between(bound.rate(), 2), mpq(1, p.d**160), "the rate")
    return tally.result(unmet=unless_papers(p, _PAPERS), idle="one state")
