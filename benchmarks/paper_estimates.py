"""The estimates for the paper's stages, beside the time and memory that the work then takes.

python benchmarks/paper_estimates.py [SEED]
"""

import random
import sys
from functools import partial

from paper import random_margins, with_states
from truth_estimates import compare

import tablelaw
from tablelaw.enumerate.paper.bins import Bins
from tablelaw.markov.cluster_gap import cluster_cost
from tablelaw.markov.core_gap import core_cost, gap_through_core
from tablelaw.markov.powers import Propagation
from tablelaw.markov.spectral import certified_gap
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.proofs_checks.softened import softened, softened_cost
from tablelaw.verify.choices import Choices
from tablelaw.verify.dense_law import dense_law, trial_cost
from tablelaw.verify.laws import dense_parameters
from tablelaw.verify.plan import make_plan

SECTION_3 = ["definition-3.1", "lemma-3.2", "lemma-3.3", "proposition-3.4", "lemma-4.2/flow"]


def jobs(seed):
    rng = random.Random(seed)
    walks = [
        (with_states(rng, (2, 3), 100, 200), Choices({"T": 20_000}, paper=True)),
        (with_states(rng, (3, 3), 1500, 3000), Choices({"T": 1000}, paper=True)),
        (tablelaw.Margins((1, 4, 5), (1, 3, 6)), Choices()),
    ]
    for margins, choices in walks:
        stages = make_plan(margins, choices).exact
        walk = Propagation(stages.kernel, stages.graph.states.start, stages.parameters.T)
        yield f"propagate: {margins}", walk.cost, walk.run
    network = tablelaw.exchange_graph(with_states(rng, (3, 3), 10_000, 20_000)).network
    cost = core_cost(network.size, len(network.core))
    yield f"gap: {network.size:,} states", cost, partial(gap_through_core, network, network.core)
    network = tablelaw.exchange_graph(with_states(rng, (3, 3), 50_000, 80_000)).network
    yield f"gap: {network.size:,} states", cluster_cost(network), partial(certified_gap, network)
    block = random_margins(rng, (2, 3), 60)
    values = dense_parameters(block, Choices({"B": 2, "H": 20_000}))
    cost = trial_cost(Bins(block, values), values, tablelaw.count_tables(block))
    yield f"dense law: {block}", cost, partial(dense_law, block, values)
    for shape, total in (((3, 3), 24), ((4, 4), 9)):
        margins = random_margins(rng, shape, total)
        cost = softened_cost(softened(Instance(margins))[0].gauges, DEFAULT_EFFORT)
        yield f"section 3: {margins}", cost, partial(tablelaw.check_claims, SECTION_3, margins)


if __name__ == "__main__":
    compare(jobs(int(sys.argv[1]) if sys.argv[1:] else 0))
