from tablelaw.enumerate.paper.layout import Views, defect_cells
from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.exposure import contexts
from tablelaw.proofs_checks.instance import Instance

claim = Claim("lemma-2.1", "Repair of a defect")


def _repairs(instance: Instance) -> list[tuple[int, Views, int, int, Views]]:
    """Each defect's number, views, negative cell, positive cell and repair."""
    states = instance.graph.states
    defects = enumerate(states.views[states.transversals :], states.transversals)
    return [(k, x, *defect_cells(x), instance.layout.repair(x)) for k, x in defects]


@claim.part("repair")
def repair(instance: Instance, tally: Tally) -> Result:
    """ℛ(X) is a feasible transversal, adjacent to X. For fixed (s,t), ℛ is injective on states,
    and on pairs (X,a), since it adds the same matrix to every completion; so f(X) ≤ f(ℛX)."""
    graph, layout = instance.graph, instance.layout
    edges = set(zip(graph.heads.tolist(), graph.tails.tolist(), strict=True))
    images = set()
    for defect, state, s, t, repaired in instance.shared(_repairs):
        witness = {"defect": state, "repair": repaired}
        image = graph.states.index.get(repaired, defect)
        if image >= graph.states.transversals:
            tally.that(False, witness | {"problem": "the repair is not feasible"})
            continue
        block, receiver = graph.blocks[graph.block_of[defect]], layout.receiver(s, t)
        if receiver not in layout.number:
            row, col = map(tuple.index, layout.block_lines, receiver)
            block = lowered_margins(block, (row, col), -1)
        problems = {
            "not adjacent": (image, defect) not in edges,
            "not injective": (s, t, image) in images,
            "completions do not map into the fiber": block != graph.blocks[graph.block_of[image]],
        }
        images.add((s, t, image))
        for problem in filter(problems.get, problems):
            tally.that(False, witness | {"problem": problem})
        tally.at_most(graph.weights[defect], graph.weights[image], witness)
    return tally.result(idle="no defect")


@claim.part("prefix")
def prefix(instance: Instance, tally: Tally) -> Result:
    """If t is after s, cells before s keep their values, and s gets q_s if t is in its row and
    x_s if not."""
    cells = instance.layout.small_cells
    for _, state, s, t, repaired in instance.shared(_repairs):
        if t > s:
            value = state.q[s] if cells[s][0] == cells[t][0] else state.x[s]
            tally.that(repaired.x[: s + 1] == (*state.x[:s], value), {"defect": state})
    return tally.result(idle="no defect with t after s")


@claim.part("crossing")
def crossing(instance: Instance, tally: Tally) -> Result:
    """(2.5) c_t ≤ z₊ if t is in the row of s, and c_t ≤ z₋ if not, in every context."""
    cells = instance.layout.small_cells
    for context in instance.shared(contexts):
        row = cells[len(context.prefix)][0]
        for l, masses in context.crossings.items():
            for t, mass in masses.items():
                child = context.masses.get(l if cells[t][0] == row else l - 1, 0)
                tally.at_most(mass, child, {"context": context.prefix, "l": l, "t": cells[t]})
    return tally.result(idle="no defect with t after s")


@claim.part("degree")
def degree(instance: Instance, tally: Tally) -> Result:
    """No state has more than 5d² + 1 neighbours."""
    if len(instance.graph.heads):
        bound = 5 * instance.constants.d**2 + 1
        tally.at_most(instance.graph.max_degree, bound, cases=len(instance.graph.states))
    return tally.result(idle="no edge")
