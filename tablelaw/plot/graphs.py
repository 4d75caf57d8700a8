"""The exchange graph, its bottleneck, and the flow of Lemma 4.2 on it."""

from collections.abc import Iterable
from typing import Any

import networkx as nx
import numpy as np
from gmpy2 import mpq
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patheffects import withStroke

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Views
from tablelaw.enumerate.paper.parameters import GivenSettings
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_margins
from tablelaw.exact.arrays import Floats
from tablelaw.exact.numbers import approximate, brief, counted
from tablelaw.exact.result import alterations_text
from tablelaw.markov.cuts import good_cut
from tablelaw.markov.modes import slow_modes
from tablelaw.plot.picture import BLUE, GREEN, GREY, ORANGE, VERMILION, Picture, new_picture
from tablelaw.proofs_checks.exposure import contexts
from tablelaw.proofs_checks.flow import Flow
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.proofs_checks.softened import Softened, softened
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP
from tablelaw.runtime.errors import InputError
from tablelaw.verify.choices import Choices

_ETA = mpq(1, 1000)  # so small that almost nothing flows through infeasible patterns


_MOST_LABELLED = 45  # states


class _Canvas:
    """A blank picture of a graph, with each state's place and its marker's area."""

    def __init__(self, title: str, found: ExchangeGraph) -> None:
        expect(found, ExchangeGraph, "the graph", "what exchange_graph returns")
        size = len(found.states)
        require(f"laying out {size:,} states", 100 * size**2, PYTHON_STEP.seconds(300 * size**2))
        self.found, self.network = found, found.to_networkx()
        layout = nx.spring_layout(self.network, seed=0)
        if 2 < size <= 400 and found.connected:
            layout = nx.kamada_kawai_layout(self.network, pos=layout)
        self.places = np.array([layout[node] for node in self.network])
        heaviest = found.fiber_sizes.max()
        shares = np.array([approximate(f, heaviest) for f in found.weights])
        self.areas = min(160, 8000 / size) * shares
        title = title.format(short_margins(found.margins))
        title += alterations_text(found.variant, found.fault)
        self.picture, (self.panel,) = new_picture(title, size=(9, 6.5))
        self.panel.set_axis_off()

    def edges(self, chosen: Iterable[tuple[int, int]], **style: Any) -> None:
        ends = [self.places[[x, y]] for x, y in chosen]
        self.panel.add_collection(LineCollection(ends, zorder=1, **style))

    def finished(self) -> Picture:
        if 1 < len(self.places) <= _MOST_LABELLED:
            self._label_states()
        self.panel.autoscale_view()
        self.picture.legend(loc="outside lower center", ncols=4, frameon=False)
        return self.picture

    def _label_states(self) -> None:
        for place, state in zip(self.places, self.found.states.views, strict=True):
            gap = "" if max(*state.x, *state.q) < 10 else ","
            x, q = (gap.join(map(str, view)) for view in state)
            self.panel.annotate(
                x if x == q else f"{x}|{q}",
                place,
                (0, 8),
                textcoords="offset points",
                ha="center",
                size=7,
                zorder=6,
                path_effects=[withStroke(linewidth=2, foreground="white")],
            )
        self.panel.plot([], [], " ", label="labels: the small cells, as x or x|q")


def graph(found: ExchangeGraph) -> Picture:
    """Transversals and defects, with repair edges marked and the weight f as area."""
    canvas = _Canvas("Exchange graph of {}, with the weight f as area", found)
    places, areas, count = canvas.places, canvas.areas, found.states.transversals
    width, marked = min(1.2, 12 / len(places) ** 0.5), list(canvas.network.edges(data="repair"))
    others = [(x, y) for x, y, is_repair in marked if not is_repair]
    repairs = [(x, y) for x, y, is_repair in marked if is_repair]
    canvas.edges(others, color=GREY, label="other edge", linestyle=":", linewidth=width)
    canvas.edges(repairs, color=GREEN, label="repair edge", linewidth=1.3 * width)
    scatter = canvas.panel.scatter
    scatter(*places[count:].T, areas[count:], ORANGE, label="defect", zorder=2)
    scatter(*places[:count].T, areas[:count], BLUE, marker="s", label="transversal", zorder=3)
    return canvas.finished()


def bottleneck(found: ExchangeGraph) -> Picture:
    """The slowest eigenvector of the energy (2.4) as colour, and the best cut along it."""
    canvas = _Canvas("The slowest mode of {}", found)
    if len(found.states) < 2:
        raise InputError("one state has no mode to draw")
    if found.connected:
        mode, (ratio, side) = slow_modes(found.network, 1)[1][0], good_cut(found.network)
    else:
        labels = found.network.components()
        ratio, side = 0, np.flatnonzero(labels == labels[found.states.start])
        mode = np.where(labels == labels[found.states.start], 1.0, -1.0)
    inside = set(side.tolist())
    crossing = [(x, y) for x, y in canvas.network.edges if (x in inside) != (y in inside)]
    canvas.edges(canvas.network.edges, color=GREY, linewidth=0.5)
    label = f"the cut: {counted(len(crossing), 'edge')}, ratio {brief(ratio)}"
    canvas.edges(crossing, color="black", linewidth=2.5, label=label)
    style = {"cmap": "PuOr", "vmin": -1, "vmax": 1, "edgecolors": "black", "linewidths": 0.4}
    dots = canvas.panel.scatter(*canvas.places.T, canvas.areas, mode / abs(mode).max(), **style)
    canvas.picture.colorbar(dots, label="the eigenvector, in floats", shrink=0.7)
    return canvas.finished()


def flow(
    rows: Margins | Lines, cols: Lines | None = None, settings: GivenSettings | None = None
) -> Picture:
    """The unit flow between the first two children of the first context that has two."""
    instance = Instance(as_margins(rows, cols), Choices.checked(settings))
    context = next((c for c in contexts(instance) if len(c.masses) > 1), None)
    if context is None:
        raise InputError("no context has two children, so there is no flow to draw")
    box = softened(instance)[0]
    U, cells, l = box.layout.U, box.layout.small_cells, min(context.masses) + 1
    leaves = (U + 1) ** (len(cells) - len(context.prefix))
    require("building the flow", seconds=PYTHON_STEP.seconds(2000 * leaves))
    built = Flow(Softened(box.gauges, _ETA), context.prefix, l)

    i, j = cells[len(context.prefix)]
    raises = f"raises row {i + 1}, column {j + 1} from {l - 1} to {l}"
    canvas = _Canvas(f"Lemma 4.2 on {{}}: a unit flow that {raises}", instance.graph)
    panel, places, areas = canvas.panel, canvas.places, canvas.areas
    canvas.edges(canvas.network.edges, color=GREY, linewidth=0.4)
    number = instance.graph.states.index
    for edge, amount in built.edges.items():
        ends = [Views(state[::2], tuple(U - y for y in state[1::2])) for state in edge]
        if all(end in number for end in ends) and abs(float(amount)) > 0.01:
            source, target = (places[number[end]] for end in (ends if amount > 0 else ends[::-1]))
            _arrow(panel, source, target, abs(float(amount)), labelled=len(places) <= 120)
    panel.scatter(*places.T, areas / 2, GREY, label="other states", zorder=2)
    for value, colour, marker, role in ((l - 1, BLUE, "s", "source"), (l, VERMILION, "D", "sink")):
        child, label = context.children[value], f"{role}: the cell is {value}"
        panel.scatter(*places[child].T, areas[child], colour, marker=marker, label=label, zorder=3)
    panel.plot([], [], color="black", label=f"flow at η = {_ETA}")
    return canvas.finished()


def _arrow(panel: Axes, source: Floats, target: Floats, amount: float, labelled: bool) -> None:
    style = {"arrowstyle": "-|>", "color": "black", "linewidth": 4 * amount}
    panel.annotate(
        "", tuple(target), tuple(source), arrowprops=style | {"shrinkA": 6, "shrinkB": 6}
    )
    if labelled:
        x, y = (source + target) / 2
        box = {"boxstyle": "round,pad=0.1", "color": "white"}
        panel.text(x, y, f"{amount:.2f}", size=8, ha="center", va="center", bbox=box, zorder=5)
