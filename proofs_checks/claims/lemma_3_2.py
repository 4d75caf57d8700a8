from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import add, mul

from gmpy2 import mpq

from tablelaw.exact.inertia import positive_eigenvalues
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.displays import Display, count_displays, displays
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.softened import ETAS, Slice, on_the_box, softened

claim = Claim("lemma-3.2", "The signature, with no cell summed")


def _cases(instance: Instance) -> tuple[list[tuple[Slice, Display]], int]:
    cases, possible, rng = [], 0, instance.random("displays")
    for eta in ETAS:
        weights = instance.shared(softened)[eta]
        phi = weights.shown(weights.cells)
        cases += [(phi, display) for display in displays(phi, 2, instance.effort, rng)]
        possible += count_displays(weights, weights.cells, (), 2)
    return cases, possible


def has_signature(tally: Tally, phi: Slice, display: Display) -> None:
    """With every shown coordinate active. Fixing some leaves a principal submatrix, which has no
    more positive eigenvalues."""
    positive = positive_eigenvalues(phi.two_removals(display, range(len(display))))
    witness = {"η": phi.weights.eta, "shown": phi.cells, "display": display, "positive": positive}
    tally.that(positive <= 1, witness)


@claim.part("signature")
def signature(instance: Instance, tally: Tally) -> Result:
    """With no cell summed, a two-removal matrix has at most one positive eigenvalue."""
    cases, possible = instance.shared(_cases)
    for phi, display in cases:
        has_signature(tally, phi, display)
    return on_the_box(instance, tally, possible)


@claim.part("identity")
def identity(instance: Instance, tally: Tally) -> Result:
    """(3.4) 0 < γ_G ≤ 1, a_G ≥ 0, K = 11ᵀ − Σ a_G 1_G 1_Gᵀ, and M = η^pen(p)·diag(α) K diag(α)
    but for removals that leave the box."""
    cases, possible = instance.shared(_cases)
    rng = instance.random("active")
    for phi, display in cases:
        share = rng.choice((0.5, 1))
        active = [k for k in range(len(display)) if rng.random() < share]
        witness = {"η": phi.weights.eta, "display": display, "active": active}
        tally.that(_factors_as_stated(phi, display, active), witness)
    return on_the_box(instance, tally, possible * 4 ** len(cases[0][0].cells) if cases else 0)


def _product(factors: Iterable[mpq]) -> mpq:
    return reduce(mul, factors, mpq(1))


def _factors_as_stated(phi: Slice, display: Display, active: Sequence[int]) -> bool:
    gauges, power = phi.weights.gauges, phi.weights.power
    live = [k for k in active if display[k]]
    position = {coordinate: k for k, coordinate in enumerate(phi.coordinates)}
    at_display = 0
    # ψ_G at t, t−1 and t−2, as exponents of η.
    psi: dict[frozenset[int], list[int]] = defaultdict(lambda: [0, 0, 0])
    for gauge in gauges.all:
        inside = [position[cell, gauge.axis] for cell in gauge.cells]
        t, room = sum([display[k] for k in inside]), gauges.room(gauge.cells)
        views = (room - t, room - t + 1, room - t + 2) if gauge.axis else (t, t - 1, t - 2)
        terms = [gauges.penalty(gauge, view) for view in views]
        at_display += terms[0]
        if G := frozenset(inside).intersection(live):
            psi[G] = list(map(add, psi[G], terms))
    gamma = {G: power[p0 + p2 - 2 * p1] for G, (p0, p1, p2) in psi.items()}
    a = {G: (1 - gamma[G]) * _product(gamma[other] for other in gamma if other > G) for G in gamma}
    if not all(0 < gamma[G] <= 1 and a[G] >= 0 for G in gamma):
        return False
    sets = {i: frozenset(G for G in psi if i in G) for i in live}
    # Coordinates that lie in the same sets have the same α, and the same entries.
    alpha = {own: power[sum(psi[G][1] - psi[G][0] for G in own)] for own in set(sets.values())}
    shared = {s & t for s in alpha for t in alpha}
    K = {common: _product(gamma[G] for G in common) for common in shared}
    if any(1 - sum(a[G] for G in common) != K[common] for common in shared):
        return False
    entry = {
        (s, t): power[at_display] * alpha[s] * K[s & t] * alpha[t] for s in alpha for t in alpha
    }
    stated = [
        [entry[sets[i], sets[h]] if min(display[i], display[h]) > (i == h) else 0 for h in active]
        for i in active
    ]
    return bool(phi.two_removals(display, active).tolist() == stated)
