from functools import cached_property

import numpy as np

from tablelaw.exact.arrays import Rationals
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.inertia import (
    NullBasis,
    greatest_multiple,
    is_semidefinite,
    positive_eigenvalues,
)
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.displays import count_displays, displays, shown_sets
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.pair_summation import Pair
from tablelaw.proofs_checks.softened import ETAS, on_the_box, softened

claim = Claim("lemma-3.3", "Summing one balanced pair")


class _Case:
    """Quadratic forms are written on a basis of the balanced h, so they speak of every h."""

    def __init__(self, pair: Pair) -> None:
        self.pair, self.spills = pair, pair.shown_values.start == 1
        self.witness = {
            "η": pair.phi.weights.eta,
            "shown": pair.phi.cells[:-1],
            "display": pair.display,
            "fresh": pair.phi.cells[-1],
            "D′": pair.total,
        }

    @cached_property
    def basis(self) -> NullBasis:
        return NullBasis(self.pair.all_S.sum(axis=0))

    @cached_property
    def g(self) -> list[Rationals]:
        return self.pair.g(self.basis)

    @cached_property
    def squares(self) -> list[Rationals]:
        """u_j·g_j², indexed as g is."""
        return [np.outer(self.pair.u[j] * g, g) for j, g in enumerate(self.g)]


def _cases(instance: Instance) -> tuple[list[_Case], dict[bool, int]]:
    """The cases, and how many exist for D′ = B′ + 1 (True) and for D′ = B′ (False)."""
    cases, possible, rng = [], {False: 0, True: 0}, instance.random("pairs")
    for eta in ETAS:
        weights = instance.shared(softened)[eta]
        tried = instance.some(weights.cells, 1 + instance.effort // 2)
        for k, fresh in enumerate(weights.cells):
            others = [cell for cell in weights.cells if cell != fresh]
            for spill in (False, True):
                possible[spill] += count_displays(weights, (), others, 2 - spill)
            if k % len(ETAS) != ETAS.index(eta) or fresh not in tried:
                continue
            for shown in shown_sets(others, 1 + instance.effort // 50, rng):
                old = weights.shown(shown)
                for spill in (False, True):
                    total = weights.capacity[fresh] + spill
                    chosen = displays(old, 2 - spill, 1 + instance.effort // 40, rng)
                    cases += [_Case(Pair(old, p, fresh, total)) for p in chosen]
    return cases, possible


@claim.part("blocks")
def blocks(instance: Instance, tally: Tally) -> Result:
    """u_j > 0 for 1 ≤ j < D′; each display's matrix has the blocks (3.6); and (3.10) holds for
    every balanced h."""
    cases, possible = instance.shared(_cases)
    for case in cases:
        pair, u = case.pair, case.pair.u
        true = all(u[j] > 0 for j in range(1, pair.total))
        for j in pair.shown_values:
            whole = pair.phi.two_removals(pair.at(j, pair.total - j), range(len(pair.display) + 2))
            before, after = pair.S[j - 1].tolist(), pair.S[j].tolist()
            sides = zip(pair.V[j].tolist(), before, after, strict=True)
            stated = [[*row, left, right] for row, left, right in sides]
            stated += [[*before, u[j - 1], u[j]], [*after, u[j], u[j + 1]]]
            true = true and whole.tolist() == stated
        true = true and all(
            np.array_equal(pair.S[l] @ case.basis, u[l + 1] * case.g[l + 1] - u[l] * case.g[l])
            for l in range(pair.total)
        )
        tally.that(true, case.witness)
    return on_the_box(instance, tally, sum(possible.values()))


@claim.part("second-difference")
def second_difference(instance: Instance, tally: Tally) -> Result:
    """(3.8) −hᵀV_j h ≥ 2u_j g_j² − u_{j−1}g_{j−1}² − u_{j+1}g_{j+1}², for every balanced h."""
    cases, possible = instance.shared(_cases)
    for case in cases:
        false_at = [
            j
            for j in case.pair.shown_values
            if not is_semidefinite(
                case.squares[j - 1]
                - 2 * case.squares[j]
                + case.squares[j + 1]
                - case.basis.restricted(case.pair.V[j])
            )
        ]
        tally.that(not false_at, case.witness | {"j": false_at})
    return on_the_box(instance, tally, sum(possible.values()))


@claim.part("weighted-sum")
def weighted_sum(instance: Instance, tally: Tally) -> Result:
    """(3.9) For D′ = B′ + 1 and every balanced h, c·Σ u_j g_j² ≤ −hᵀ(Σ j(D′−j)V_j)h with c = 2.
    The greatest c that will do is reported."""
    cases, possible = instance.shared(_cases)
    best: Enclosure | None = None
    for case in (case for case in cases if case.spills):
        squares = np.sum(case.squares, axis=0)
        form = -case.basis.restricted(case.pair.weighted_V)
        if not is_semidefinite(form - 2 * squares):
            tally.that(False, case.witness)
        elif not np.any(squares) or (
            best and is_semidefinite(form - best.rationals()[0] * squares)
        ):
            tally.that(True)
        else:
            best = greatest_multiple(squares, form, 2)
            tally.at_least(best, 2, case.witness)
    return on_the_box(instance, tally, possible[True])


@claim.part("signature")
def signature(instance: Instance, tally: Tally) -> Result:
    """For D′ = B′, ΣV_j has at most one positive eigenvalue."""
    cases, possible = instance.shared(_cases)
    for case in (case for case in cases if not case.spills):
        total = np.sum([case.pair.V[j] for j in case.pair.shown_values], axis=0)
        tally.that(positive_eigenvalues(total) <= 1, case.witness)
    return on_the_box(instance, tally, possible[False])
