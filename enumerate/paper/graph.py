"""The exchange graph: feasible states, their weights f, and the edges between them."""

import re
from functools import cached_property
from operator import sub
from typing import TYPE_CHECKING

import numpy as np

from tablelaw.enumerate.paper.edges import (
    NeighbourRule,
    edges_by_rule,
    papers_edges,
)
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.states import States
from tablelaw.enumerate.spaces.counting.choice import count_checked, count_cost
from tablelaw.enumerate.spaces.margins import Margins, compositions
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.numbers import brief, integer_text, outcome_text
from tablelaw.exact.result import alterations_json, alterations_text
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import LIBRARY_CALL
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.progress import track
from tablelaw.runtime.storage import PathLike, write_text

if TYPE_CHECKING:
    import networkx as nx

_WIDE_BLOCK = 9  # free cells; one more row and column then make a count dozens of times dearer


class ExchangeGraph(Shown):
    """`heads`, `tails` and `exchanges` are as in `GraphEdges`: the paper's, or else `rule`'s."""

    def __init__(
        self, layout: Layout, rule: NeighbourRule | None = None, variant: str | None = None
    ) -> None:
        self.layout, self.margins = layout, layout.margins
        self.variant, self.fault = variant, planted_now()
        self.states = States(layout)
        edges = edges_by_rule(self.states, rule) if rule else papers_edges(self.states)
        self.heads, self.tails, self.exchanges = edges
        residuals, self.block_of = self.states.residual_blocks
        self.blocks = [layout.padded(block) for block in residuals]
        self._counts: dict[Margins, int] = {}

    def count(self, margins: Margins) -> int:
        """The number of tables, remembered; 0 if a margin is negative."""
        if margins not in self._counts:
            possible = min((0, *margins.rows, *margins.cols)) == 0
            self._counts[margins] = self._count(margins) if possible else 0
        return self._counts[margins]

    def _count(self, margins: Margins) -> int:
        """Around a wide block, small lines are listed: the blocks that they leave recur."""
        height, width = self.layout.block_shape
        if self.layout.free_cells < _WIDE_BLOCK or margins.shape == (height, width):
            return count_checked(margins.rows, margins.cols)
        by_rows = len(margins.rows) > height
        lines, across = (margins.rows, margins.cols) if by_rows else (margins.cols, margins.rows)
        least, total = lines.index(min(lines)), 0
        others = lines[:least] + lines[least + 1 :]
        for line in compositions(lines[least], len(across)):
            left = tuple(map(sub, across, line))
            sides = (others, left) if by_rows else (left, others)
            total += self.count(Margins.unchecked(*sides))
        return total

    def counting_seconds(self, blocks: int) -> float:
        """About how long it takes to count this many blocks like the graph's own."""
        return blocks * (
            count_cost(self.blocks[0].rows, self.blocks[0].cols).seconds + LIBRARY_CALL.seconds(10)
        )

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
        as_head, as_tail = (np.bincount(ends, minlength=size) for ends in (self.heads, self.tails))
        return int((as_head + as_tail).max())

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

    def to_networkx(self) -> "nx.Graph":
        """Nodes have `x`, `q`, `kind` and `weight` (f). Edges have `exchange` and `repair`."""
        import networkx as nx

        require(f"a networkx graph of {roughly(len(self.heads))} edges", 1500 * len(self.heads))
        graph = nx.Graph(**alterations_json(self.variant, self.fault))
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
        # networkx writes Python's True and False, which XML Schema does not allow.
        text = re.sub(
            ">(True|False)<", lambda m: m[0].lower(), "\n".join(nx.generate_graphml(graph))
        )
        write_text(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')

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

    def view(self) -> View:
        figures = {name.replace("_", " "): brief(n) for name, n in self.figures().items()}
        figures["connected"] = "yes" if self.connected else "no"
        altered = alterations_text(self.variant, self.fault)
        heading = f"exchange graph of {self.margins}{altered}: {self.layout.describe()}"
        return [heading, Grid((), list(figures.items()))]
