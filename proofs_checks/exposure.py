"""Section 4's contexts: fix balanced values on the small cells, one after another."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from tablelaw.exact.arrays import Indices
from tablelaw.proofs_checks.instance import Instance


@dataclass
class Context:
    """A context of positive mass. Its children are the values of the cell s = len(prefix)."""

    prefix: tuple[int, ...]
    states: Indices  # all that respect the prefix, defects included
    children: dict[int, Indices]  # the transversals with each value at s
    masses: dict[int, int]  # z_j
    crossings: dict[int, dict[int, int]]  # c_t, by l and then by t


def contexts(instance: Instance) -> list[Context]:
    """Every context with a transversal, parents first."""
    graph = instance.graph
    states, weights, start = graph.states, graph.weights, graph.layout.start.x
    x, q = states.offsets
    found, pending = [], [((), np.arange(len(states)))] if start else []
    while pending:
        prefix, members = pending.pop()
        s = len(prefix)
        crossings: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
        for defect in members[states.negative[members] == s]:
            crossings[start[s] + int(q[defect, s])][int(states.positive[defect])] += weights[defect]
        balanced = members[x[members, s] == q[members, s]]
        children = {}
        for offset in np.unique(x[members[members < states.transversals], s]).tolist():
            child = balanced[x[balanced, s] == offset]
            children[start[s] + offset] = child[child < states.transversals]
            if s + 1 < len(start):
                pending.append(((*prefix, start[s] + offset), child))  # type: ignore[arg-type]
        masses = {value: weights[child].sum() for value, child in children.items()}
        found.append(Context(prefix, members, children, masses, crossings))
    return found
