from tablelaw.enumerate.paper.layout import Views
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import Claim
from tablelaw.proofs_checks.displays import Display, defect_pattern, doubled, patterns
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.softened import ETAS, on_the_box, softened

claim = Claim("definition-3.1", "Softened weights")


@claim.part()
def softened_weights(instance: Instance, tally: Tally) -> Result:
    """f_η is positive on every in-box transversal and defect pattern, and (3.2) its constant
    term is f, which is 0 on an infeasible one."""
    weights, graph = instance.shared(softened), instance.graph
    cells, U = weights[0].layout.small_cells, weights[0].layout.U
    n, most = len(cells), 40 * instance.effort
    possible = (U + 1) ** n + n * (n - 1) * U**2 * (U + 1) ** max(0, n - 2)
    constant_term, *softer = (weights[eta].shown(cells) for eta in (0, *ETAS))
    index = graph.states.index
    for pattern in patterns(n, U) if possible <= most else _near_feasible(instance, U, most):
        state = Views(pattern[::2], tuple([U - y for y in pattern[1::2]]))
        f, constant = graph.weights[index[state]] if state in index else 0, constant_term(pattern)
        positive = softer[tally.cases % len(ETAS)](pattern) > 0
        tally.that(positive and constant == f, {"state": state, "f": f, "constant term": constant})
    return on_the_box(instance, tally, possible)


def _near_feasible(instance: Instance, U: int, most: int) -> list[Display]:
    """Feasible states, and patterns a few changes away, where a wrong penalty would show."""
    rng, chosen = instance.random("patterns"), set()
    views = instance.graph.states.views
    for x, q in instance.some(views, most // 2):
        chosen.add(doubled(x, U, q))
    for _ in range(most // 2):
        entries = list(rng.choice(views).x)
        for _ in range(rng.randint(1, 3)):
            entries[rng.randrange(len(entries))] = rng.randint(0, U)
        pattern = doubled(entries, U)
        s, t = rng.randrange(len(entries)), rng.randrange(len(entries))
        defect = s != t and entries[s] < U and entries[t] > 0
        chosen.add(defect_pattern(pattern, s, t) if defect else pattern)
    return sorted(chosen)
