"""Audit samplers from other people's packages, as their users would call them.

Usage: python benchmarks/audit_packages.py

Each wrapper is called once before the clock starts, so that imports and compiling are not counted.
A package that is not installed is skipped. The status is 1 if any verdict is wrong.
"""

import sys
from importlib import import_module
from importlib.util import find_spec
from time import process_time

import numpy as np

from tablelaw import audit_sampler

SMALL = [2, 2, 2], [2, 2, 2]
HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
GALTON = [50, 104, 51], [46, 99, 60]


def scipy_random_table(rows, cols, rng):
    return import_module("scipy.stats").random_table.rvs(rows, cols, random_state=rng)


def networkx_configuration_model(rows, cols, rng):
    graph = import_module("networkx").bipartite.configuration_model(rows, cols, seed=rng)
    return [
        [graph.number_of_edges(i, len(rows) + j) for j in range(len(cols))]
        for i in range(len(rows))
    ]


def igraph_configuration(rows, cols, rng):
    return import_module("igraph").Graph.Degree_Sequence(rows, cols).get_adjacency().data


def igraph_configuration_simple(rows, cols, rng):
    graph = import_module("igraph").Graph.Degree_Sequence(rows, cols, "configuration_simple")
    return graph.get_adjacency().data


def igraph_fast_heur_simple(rows, cols, rng):
    graph = import_module("igraph").Graph.Degree_Sequence(rows, cols, "fast_heur_simple")
    return graph.get_adjacency().data


def sis_with_weights(rows, cols, rng):
    package = import_module("sequential_importance_sampling")
    tables, log_q = package.sample_tables(rows, cols, 1, parallel=False)
    return tables[0], -log_q[0]


def sis_without_weights(rows, cols, rng):
    return sis_with_weights(rows, cols, rng)[0]


HYPERGEOMETRIC, LOGS = {"law": "hypergeometric"}, {"log_weights": True}
DIGRAPHS, DEGREES = {"bounds": 1, "zero_diagonal": True}, ([2, 2, 1, 1], [1, 2, 1, 2])
SIS = "sequential_importance_sampling"

# The package, its wrapper, the margins, the options, and whether it has that law by its own docs.
CASES = [
    ("scipy", scipy_random_table, SMALL, {}, False),
    ("scipy", scipy_random_table, HAIR_AND_EYE, HYPERGEOMETRIC, True),
    ("networkx", networkx_configuration_model, SMALL, {}, False),
    ("networkx", networkx_configuration_model, SMALL, HYPERGEOMETRIC, True),
    ("networkx", networkx_configuration_model, GALTON, HYPERGEOMETRIC, True),
    ("igraph", igraph_configuration, SMALL, {}, False),
    ("igraph", igraph_configuration, HAIR_AND_EYE, HYPERGEOMETRIC, True),
    ("igraph", igraph_configuration_simple, DEGREES, DIGRAPHS, True),
    ("igraph", igraph_fast_heur_simple, DEGREES, DIGRAPHS, False),
    (SIS, sis_without_weights, SMALL, {}, False),
    (SIS, sis_with_weights, SMALL, LOGS, True),
    (SIS, sis_with_weights, HAIR_AND_EYE, LOGS, True),
]


def main():
    print("| sampler | rows | target | verdict | by | seconds |\n|---|---|---|---|---|---|")
    wrong = 0
    for package, sampler, margins, options, is_right in CASES:
        if find_spec(package) is None:
            print(f"{package} is not installed", file=sys.stderr)
            continue
        sampler(*margins, np.random.default_rng(0))
        started = process_time()
        audit = audit_sampler(sampler, *margins, **options)
        seconds = process_time() - started
        wrong += audit.verdict not in (("holds", "consistent") if is_right else ("fails",))
        target = audit.law + (" digraphs" if audit.space.bounds else "")
        rows = ",".join(map(str, margins[0]))
        cells = f"`{sampler.__name__}`", rows, target, audit.verdict, audit.method, f"{seconds:.1f}"
        print(f"| {' | '.join(cells)} |", flush=True)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
