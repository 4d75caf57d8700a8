from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import integers
from tablelaw.exact.enclosure import Value, is_at_most, scaled
from tablelaw.exact.numbers import Rational, counted
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.resistance import resistance
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.exposure import contexts
from tablelaw.proofs_checks.flow import Flow, transport_bound
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.softened import ETAS, on_the_box, softened
from tablelaw.recheck.witnesses import FLOW_ROOTS
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.progress import track

claim = Claim("lemma-4.2", "Transport between adjacent children")


class Transport(NamedTuple):
    """`best` is the least c with (H₋ − H₊)² ≤ c·E_σ(H) for every H, or None if there is none."""

    best: Value | None
    lighter: int  # min(z₋, z₊)
    sharp_bound: Rational  # of (4.8)
    witness: dict[str, object]


def transports(instance: Instance) -> list[Transport]:
    graph, found = instance.graph, []
    exchanges, whole = slice(graph.exchanges), graph.network
    whole = replace(
        whole,
        heads=whole.heads[exchanges],
        tails=whole.tails[exchanges],
        conductances=whole.conductances[exchanges],
    )
    branching = [context for context in instance.shared(contexts) if len(context.masses) > 1]
    work = sum(len(c.masses) * (len(c.states) + 100) + whole.size // 200 for c in branching)
    require("the effective resistances", seconds=PYTHON_STEP.seconds(100 * work))
    for context in track(branching, "resistances", len(branching)):
        inside = np.zeros(whole.size, bool)
        inside[context.states] = True
        network = whole.restricted(inside)
        for l in (l for l in context.masses if l - 1 in context.masses):
            z_minus, z_plus = context.masses[l - 1], context.masses[l]
            demand = integers(np.zeros(network.size, int))
            for child, factor in (
                (context.children[l - 1], z_plus),
                (context.children[l], -z_minus),
            ):
                demand[np.searchsorted(context.states, child)] = graph.weights[child] * factor
            crossing = sum(context.crossings[l].values())
            bound = transport_bound(z_minus, z_plus, crossing, graph.layout.U)
            scale = mpq(1, z_minus * z_plus) ** 2
            best = resistance(network, demand)
            if best is not None and is_at_most(scaled(best, scale), bound) is None:
                best = resistance(network, demand, exact=True)
            best = None if best is None else scaled(best, scale)
            witness = {"context": context.prefix, "l": l, "z₋": z_minus, "z₊": z_plus}
            found.append(Transport(best, min(z_minus, z_plus), bound, witness))
    return found


def _finite(instance: Instance, tally: Tally) -> Iterator[tuple[Value, Transport]]:
    for case in instance.shared(transports):
        if case.best is None:
            tally.that(False, case.witness | {"problem": "no unit exchanges join the children"})
        else:
            yield case.best, case


@claim.part("transport")
def transport(instance: Instance, tally: Tally) -> Result:
    """(4.1) min(z₋,z₊)(H₋ − H₊)² ≤ (2 + 2d(U+1)²)·E_σ(H) for every H. The best constant, from an
    effective resistance, is reported."""
    p = instance.constants
    for best, case in _finite(instance, tally):
        tally.at_most(scaled(best, case.lighter), 2 + 2 * p.d * (p.U + 1) ** 2, case.witness)
    return tally.result(idle="no context has two children")


@claim.part("unsoftened")
def unsoftened(instance: Instance, tally: Tally) -> Result:
    """(4.8) with the weights f: (H₋ − H₊)² ≤ (1/z₋ + 1/z₊ + 2(U+1)²Σc_t/(z₋z₊))·E_σ(H) for every
    H. The best constant is reported."""
    for best, case in _finite(instance, tally):
        tally.at_most(best, case.sharp_bound, case.witness)
    return tally.result(idle="no context has two children")


@claim.part("flow", about=("neighbours",))
def flow(instance: Instance, tally: Tally) -> Result:
    """The recursive flow on the softened weights satisfies (4.2) and (4.4) to (4.7), uses no edge
    twice, has the stated divergence at every state, and has energy at most its leaves' potentials.
    That gives (4.8) for every H. A case is one context, one l and one η."""
    weights = instance.shared(softened)
    cells, U = len(weights[0].layout.small_cells), weights[0].layout.U
    identities = 0
    for prefix, l, eta in _roots(instance, cells, U):
        built = Flow(weights[eta], prefix, l)
        witness = {"η": eta, "context": prefix, "l": l}
        identities += built.checked
        if built.broken:
            equation, display = built.broken[0]
            tally.that(False, witness | {"false": equation, "at": display})
        else:
            tally.at_most(built.energy, built.bound, witness, cases=1)
    possible = len(ETAS) * ((U + 1) ** cells - 1)
    note = f"{counted(identities, 'step')} tested"
    return on_the_box(instance, tally, possible, note, idle="no small cell")


def flow_witnesses(instance: Instance) -> dict[str, Mapping[str, object]]:
    """For a certificate: the cases that `flow` tries."""
    box = instance.shared(softened)[0].layout
    roots = _roots(instance, len(box.small_cells), box.U)
    listed = [[list(map(str, prefix)), str(l), str(eta)] for prefix, l, eta in roots]
    return {FLOW_ROOTS: {"roots": listed}}


def _roots(
    instance: Instance, cells: int, U: int
) -> Iterator[tuple[tuple[int, ...], int, Rational]]:
    """At each depth, as many roots as the effort allows; feasible contexts first."""
    rng = instance.random("roots")
    feasible = instance.shared(contexts)
    for depth in range(cells):
        leaves = (U + 1) ** (cells - depth - 1)
        most = min(instance.effort, 3 * instance.effort // leaves)
        if leaves <= 15 * instance.effort:
            most = max(1, most)
        if most >= (U + 1) ** depth * U * len(ETAS):
            yield from product(product(range(U + 1), repeat=depth), range(1, U + 1), ETAS)
            continue
        roots = [
            (c.prefix, max(1, l)) for c in feasible if len(c.prefix) == depth for l in c.masses
        ]
        roots = list(instance.some(roots[::-1], most - most // 2))
        roots += [
            (tuple(rng.randint(0, U) for _ in range(depth)), rng.randint(1, U)) for _ in range(most)
        ]
        for k, (prefix, l) in enumerate(list(dict.fromkeys(roots))[:most]):
            yield prefix, l, ETAS[(k + depth) % len(ETAS)]
