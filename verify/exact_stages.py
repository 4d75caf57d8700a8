"""Every stage of the bounded sampler on one instance, as an exact law."""

from functools import cached_property

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.parameters import Parameters, insist
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.arrays import Integers
from tablelaw.exact.enclosure import Value, greatest
from tablelaw.exact.numbers import Rational, brief, cancel_twos, lg
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.markov.kernel import Kernel, distance_from
from tablelaw.markov.powers import Propagation, likely_cost
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import Cost, product_seconds, total_cost
from tablelaw.runtime.progress import track
from tablelaw.verify.completions import completion_law
from tablelaw.verify.dense_law import listed_tables, trial_cost
from tablelaw.verify.kernels import SmallChain, common_denominator

_HOPED_LUMPING = 16  # states to a class, at best; a kernel that is too dear even so is not built


def check_chain_parameters(chain: SmallChain, parameters: Parameters) -> None:
    graph = chain.graph
    insist(
        graph.layout.least_capacity <= parameters.C or parameters.N == 0,
        "C > N + |𝓑|L",
        f"C = {brief(parameters.C)} and N + |𝓑|L = {brief(graph.layout.least_capacity - 1)}",
    )
    insist(
        parameters.q_s >= lg(max(1, graph.max_degree)),
        "2^q_s ≥ the largest degree",
        f"q_s = {parameters.q_s} and a state has {graph.max_degree} neighbours",
    )


class ExactStages:
    """Each stage is computed when first asked for, or refused with `OverBudget`."""

    def __init__(self, small_chain: SmallChain, parameters: Parameters) -> None:
        self.small_chain, self.parameters = small_chain, parameters
        self.graph, self.layout = small_chain.graph, small_chain.graph.layout
        self.margins = self.graph.margins
        check_chain_parameters(small_chain, parameters)
        self.algorithm = small_chain.algorithm
        self.drawn_blocks = [block for block in self.graph.blocks if block.free_cells]
        has_bins = "complete" not in self.algorithm.changed
        self.bins = [Bins(block, parameters) for block in self.drawn_blocks if has_bins]

    def origin(self, name: str) -> Origin:
        rows, cols, values = self.margins.rows, self.margins.cols, self.parameters.values()
        return Origin(name, rows, cols, values, variant=self.graph.variant)

    @cached_property
    def tables(self) -> list[Table]:
        return listed_tables(self.margins, self.graph.tables)

    @cached_property
    def dense(self) -> list[Law]:
        """μ for each of the graph's blocks."""
        pairs = zip(self.bins, self.graph.fiber_sizes, strict=False)
        costs = [trial_cost(bins, self.parameters, int(size)) for bins, size in pairs]
        require("the exact dense laws", *total_cost(costs))
        blocks = track(self.graph.blocks, "dense laws", len(self.graph.blocks))
        return [completion_law(block, self.parameters, self.algorithm) for block in blocks]

    @property
    def _factored(self) -> list[FirstSuccessLaw]:
        return [law for law in self.dense if isinstance(law, FirstSuccessLaw)]

    @property
    def step_bits(self) -> int:
        """About how much each step adds to the length of a numerator."""
        bits = max((law.bits for law in self._factored), default=0)
        if "complete" in self.algorithm.changed:
            bits = lg(common_denominator(self.dense))
        return self.parameters.q_s + bits

    def dense_distance(self, bound: Value) -> Value:
        """ε, the greatest distance of a block's law from uniform, sharp enough for `bound`."""
        distances = [
            law.distance_against(bound)
            if isinstance(law, FirstSuccessLaw)
            else law.distance_from_uniform()
            for law in self.dense
        ]
        return greatest(distances)

    @cached_property
    def kernel(self) -> Kernel:
        """Q."""
        costs = [law.cost for law in self._factored]
        costs.append(
            likely_cost(len(self.graph.states), len(self.small_chain.sources), self.step_bits, 1)
        )
        require("the exact implemented kernel", *total_cost(costs))
        return self.small_chain.implemented_kernel(self.parameters.q_s, self.dense)

    def hoped_cost(self, step_bits: int, lumping: int = _HOPED_LUMPING) -> Cost:
        size = len(self.graph.states) // lumping + 1
        entries = size + len(self.small_chain.sources) // lumping
        return likely_cost(size, entries, step_bits, self.parameters.T)

    @cached_property
    def propagation(self) -> Propagation:
        steps = self.parameters.T
        if len(self.graph.states) > 1:
            bits = roughly(steps * self.step_bits)
            require(f"propagating numerators of {bits} bits", *self.hoped_cost(self.step_bits))
        return Propagation(self.kernel, self.graph.states.start, steps)

    @cached_property
    def chain_numerators(self) -> tuple[Integers, int]:
        """The law after T steps of Q from X₀, in the graph's order of states."""
        return self.propagation.run()

    @cached_property
    def chain(self) -> Law:
        numerators, denominator = self.chain_numerators
        views = self.graph.states.views
        order = sorted(range(len(views)), key=views.__getitem__)
        return Law((views[k] for k in order), numerators[order], denominator, self.origin("chain"))

    @property
    def chain_distance(self) -> Rational:
        return distance_from(*self.chain_numerators, self.graph.weights)

    def successes(self) -> list[tuple[int, int, Table]]:
        """(transversal, position in its dense law, table) for every pair that succeeds."""
        views, block_of = self.graph.states.views, self.graph.block_of
        return [
            (state, position, table)
            for state in range(self.graph.states.transversals)
            for position, completion in enumerate(self.dense[block_of[state]])
            if (table := self.layout.unpad(views[state], completion)) is not None
        ]

    @cached_property
    def trial(self) -> Law:
        """g. What is missing from it is the chance of failure."""
        if self.margins.is_trivial:
            return Law(self.tables, [1], 1, self.origin("trial"))
        ends, denominator = self.chain_numerators
        count, bits = self.graph.tables, denominator.bit_length() + self.step_bits
        require("a trial's law", count * bits // 4, product_seconds(count, bits, self.step_bits))
        common = common_denominator(self.dense)
        masses = dict.fromkeys(self.tables, 0)
        for state, position, table in self.successes():
            law = self.dense[self.graph.block_of[state]]
            masses[table] += ends[state] * (law.numerators[position] * (common // law.denominator))
        return Law(
            masses, *cancel_twos(masses.values(), denominator * common), self.origin("trial")
        )

    @cached_property
    def final(self) -> FirstSuccessLaw:
        """p."""
        fallback = self.margins.greedy_table()
        return FirstSuccessLaw(self.trial, self.parameters.J_o, fallback, self.origin("final"))
