"""The exchange graph: feasible states, their weights f, and the edges between them."""

from functools import cached_property
from typing import Any

import numpy as np

from tablelaw.enumerate.paper.edges import Keys, distant_repairs, unit_exchanges
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.parameters import Settings, paper_parameters
from tablelaw.enumerate.paper.states import States
from tablelaw.enumerate.spaces.counting.choice import count_checked, plan_count
from tablelaw.enumerate.spaces.margins import Margins, as_margins
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.numbers import brief, integer_text, outcome_text
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.display import html_table, text_table
from tablelaw.runtime.progress import track
from tablelaw.runtime.storage import PathLike, whole_file


class ExchangeGraph:
    """Edge k joins `heads[k]` < `tails[k]`. The first `exchanges` edges are unit exchanges."""

    def __init__(self, layout: Layout) -> None:
        self.layout, self.margins = layout, layout.margins
        self.states = States(layout)
        keys = Keys(self.states)
        exchanges, repairs = unit_exchanges(self.states, keys), distant_repairs(self.states, keys)
        self.exchanges = len(exchanges[0])
        self.heads = np.concatenate([exchanges[0], repairs[0]])
        self.tails = np.concatenate([exchanges[1], repairs[1]])
        residuals, self.block_of = self.states.residual_blocks
        self.blocks = [layout.padded(block) for block in residuals]
        self._counts: dict[Margins, int] = {}

    def count(self, margins: Margins) -> int:
        """The number of tables, remembered; 0 if a margin is negative."""
        if margins not in self._counts:
            possible = min((0, *margins.rows, *margins.cols)) == 0
            self._counts[margins] = count_checked(margins.rows, margins.cols) if possible else 0
        return self._counts[margins]

    def counting_seconds(self, blocks: int) -> float:
        """About how long it takes to count this many blocks like the graph's own."""
        return blocks * (plan_count(self.blocks[0].rows, self.blocks[0].cols).seconds + 2e-5)

    @property
    def tables(self) -> int:
        """M."""
        return self.count(self.margins)

    @cached_property
    def fiber_sizes(self) -> Integers:
        """f of each distinct block."""
        require("counting the fibers", seconds=self.counting_seconds(len(self.blocks)))
        return integers(map(self.count, track(self.blocks, "counting fibers", len(self.blocks))))

    @cached_property
    def weights(self) -> Integers:
        """f of each state."""
        return self.fiber_sizes[self.block_of]

    def _mass(self, states: int) -> int:
        uses = np.bincount(self.block_of[:states], minlength=len(self.blocks))
        return int(integers(uses) @ self.fiber_sizes)

    @cached_property
    def transversal_mass(self) -> int:
        """Z₀."""
        return self._mass(self.states.transversals)

    @cached_property
    def total_mass(self) -> int:
        """Λ."""
        return self._mass(len(self.states))

    @cached_property
    def max_degree(self) -> int:
        size = len(self.states)
        return int(sum(np.bincount(e, minlength=size) for e in (self.heads, self.tails)).max())  # type: ignore[union-attr]

    @cached_property
    def network(self) -> Network:
        """The masses f, and the conductances min(f(X), f(Y)) of the energy (2.4)."""
        least = np.minimum(self.weights[self.heads], self.weights[self.tails])
        core = np.arange(self.states.transversals)
        return Network(self.weights, self.heads, self.tails, least, core)

    @cached_property
    def components(self) -> int:
        """By networkx, after contracting each defect along an edge to a transversal, if any."""
        import networkx as nx

        size = len(self.states)
        merged = np.arange(size)
        to_transversal = np.flatnonzero(self.heads < self.states.transversals)
        merged[self.tails[to_transversal]] = self.heads[to_transversal]
        heads, tails = merged[self.heads], merged[self.tails]
        apart = np.flatnonzero(heads != tails)
        pairs = np.unique(heads[apart] * size + tails[apart])
        contracted = nx.Graph()
        contracted.add_nodes_from(np.flatnonzero(merged == np.arange(size)).tolist())
        contracted.add_edges_from(
            zip((pairs // size).tolist(), (pairs % size).tolist(), strict=True)
        )
        return int(nx.number_connected_components(contracted))

    @property
    def connected(self) -> bool:
        return self.components == 1

    def to_networkx(self) -> Any:
        """Nodes have `x`, `q`, `kind` and `weight` (f). Edges have `exchange` and `repair`."""
        import networkx as nx

        require(f"a networkx graph of {roughly(len(self.heads))} edges", 1500 * len(self.heads))
        graph = nx.Graph()
        views = self.states.views
        for node, (state, weight) in enumerate(zip(views, self.weights, strict=True)):
            kind = "transversal" if node < self.states.transversals else "defect"
            graph.add_node(node, x=state.x, q=state.q, kind=kind, weight=int(weight))
        for edge, (x, y) in enumerate(zip(self.heads.tolist(), self.tails.tolist(), strict=True)):
            repair = x < self.states.transversals and self.layout.repair(views[y]) == views[x]
            graph.add_edge(x, y, exchange=edge < self.exchanges, repair=repair)
        return graph

    def save(self, path: PathLike) -> None:
        """Write GraphML. Views and weights are text, since GraphML's integers have 64 bits."""
        import networkx as nx

        graph = self.to_networkx()
        for _, node in graph.nodes(data=True):
            node.update({view: outcome_text(node[view]) for view in "xq"})
            node["f"] = integer_text(node.pop("weight"))
        with whole_file(path) as file:
            nx.write_graphml(graph, file)

    def figures(self) -> dict[str, int]:
        return {
            "tables": self.tables,
            "states": len(self.states),
            "transversals": self.states.transversals,
            "edges": len(self.heads),
            "max_degree": self.max_degree,
            "transversal_mass": self.transversal_mass,
            "total_mass": self.total_mass,
            "connected": self.connected,
        }

    def _display(self) -> tuple[str, list[tuple[str, str]]]:
        rows = [
            (name.replace("_", " "), ("no", "yes")[n] if name == "connected" else brief(n))
            for name, n in self.figures().items()
        ]
        return f"exchange graph of {self.margins}: {self.layout.describe()}", rows

    def __repr__(self) -> str:
        heading, (first, *rows) = self._display()
        return f"{heading}\n{text_table(first, rows)}"

    def _repr_html_(self) -> str:
        heading, rows = self._display()
        return html_table(heading, ("figure", "value"), rows)


def exchange_graph(rows: Any, cols: Any = None, settings: Settings | None = None) -> ExchangeGraph:
    """The graph of section 2, with the paper's U and L unless `settings` gives others.

    >>> len(exchange_graph([2, 2], [2, 2]).states)
    27
    """
    margins = as_margins(rows, cols)
    parameters = paper_parameters(margins, None, 1, settings)
    return ExchangeGraph(Layout(margins, parameters.U, parameters.L))
