"""The exchange graph, and the flow of Lemma 4.2 on it."""

from typing import Any

import networkx as nx
import numpy as np
from gmpy2 import mpq
from matplotlib.collections import LineCollection

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Views
from tablelaw.enumerate.paper.parameters import Settings
from tablelaw.enumerate.spaces.margins import as_margins
from tablelaw.exact.numbers import approximate
from tablelaw.plot.picture import BLUE, GREEN, GREY, ORANGE, VERMILION, Picture, new_picture
from tablelaw.proofs_checks.exposure import contexts
from tablelaw.proofs_checks.flow import Flow
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.proofs_checks.softened import Softened, softened
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import InputError
from tablelaw.verify.choices import Choices

_ETA = mpq(1, 1000)  # so small that almost nothing flows through infeasible patterns


def _canvas(title: str, found: ExchangeGraph) -> tuple[Picture, Any, Any, Any, Any]:
    """A blank picture, the networkx graph, and each state's position and marker area."""
    size = len(found.states)
    require(f"laying out {size:,} states", 100 * size**2, 3e-5 * size**2)
    network = found.to_networkx()
    start = nx.spring_layout(network, seed=0)
    layout = nx.kamada_kawai_layout(network, pos=start) if 2 < size <= 400 else start
    heaviest = found.fiber_sizes.max()
    areas = min(160, 8000 / size) * np.array([approximate(f, heaviest) for f in found.weights])
    picture, (panel,) = new_picture(title, size=(8, 6))
    panel.set_axis_off()
    return picture, panel, network, np.array([layout[node] for node in network]), areas


def _finish(picture: Picture, panel: Any) -> Picture:
    panel.autoscale_view()
    picture.legend(loc="outside lower center", ncols=4, frameon=False)
    return picture


def graph(found: ExchangeGraph) -> Picture:
    """Transversals and defects, with repair edges marked and the weight f as area."""
    title = f"Exchange graph of {short_margins(found.margins)}, with the weight f as area"
    picture, panel, network, places, areas = _canvas(title, found)
    width = min(1.2, 12 / len(places) ** 0.5)
    for repair, colour, label in (
        (False, GREY, "other unit exchange"),
        (True, GREEN, "repair edge"),
    ):
        ends = [places[[x, y]] for x, y, marked in network.edges(data="repair") if marked == repair]
        style = {"linestyle": "-" if repair else ":", "linewidth": width * (1.3 if repair else 1)}
        panel.add_collection(LineCollection(ends, color=colour, label=label, zorder=1, **style))
    count = found.states.transversals
    panel.scatter(*places[count:].T, areas[count:], ORANGE, label="defect", zorder=2)
    panel.scatter(*places[:count].T, areas[:count], BLUE, marker="s", label="transversal", zorder=3)
    return _finish(picture, panel)


def flow(rows: Any, cols: Any = None, settings: Settings | None = None) -> Picture:
    """The unit flow between the first two children of the first context that has two."""
    instance = Instance(as_margins(rows, cols), Choices.checked(settings))
    context = next((c for c in contexts(instance) if len(c.masses) > 1), None)
    if context is None:
        raise InputError("no context has two children, so there is no flow to draw")
    box = softened(instance)[0]
    U, cells, l = box.layout.U, box.layout.small_cells, min(context.masses) + 1
    require("building the flow", seconds=mpq((U + 1) ** (len(cells) - len(context.prefix)), 5000))
    built = Flow(Softened(box.layout, box.C, _ETA), context.prefix, l)

    i, j = cells[len(context.prefix)]
    title = (
        f"Lemma 4.2 on {short_margins(instance.margins)}: a unit flow that raises "
        f"row {i + 1}, column {j + 1} from {l - 1} to {l}"
    )
    picture, panel, network, places, areas = _canvas(title, instance.graph)
    ends = [places[[x, y]] for x, y in network.edges]
    panel.add_collection(LineCollection(ends, color=GREY, linewidth=0.4, zorder=1))
    number = instance.graph.states.index
    for edge, amount in built.edges.items():
        pair = [number.get(Views(state[::2], tuple(U - y for y in state[1::2]))) for state in edge]
        if None not in pair and abs(amount) > 0.01:
            source, target = places[pair if amount > 0 else pair[::-1]]
            arrow = {"arrowstyle": "-|>", "color": "black", "linewidth": 4 * abs(float(amount))}
            panel.annotate("", target, source, arrowprops=arrow | {"shrinkA": 6, "shrinkB": 6})
            if len(places) <= 60:
                label = {"boxstyle": "round,pad=0.1", "color": "white"}
                middle = (source + target) / 2
                panel.text(
                    *middle,
                    f"{abs(float(amount)):.2f}",
                    size=8,
                    ha="center",
                    va="center",
                    bbox=label,
                    zorder=5,
                )
    panel.scatter(*places.T, areas / 2, GREY, label="other states", zorder=2)
    for value, colour, marker, role in ((l - 1, BLUE, "s", "source"), (l, VERMILION, "D", "sink")):
        child = context.children[value]
        panel.scatter(
            *places[child].T,
            areas[child],
            colour,
            marker=marker,
            label=f"{role}: the cell is {value}",
            zorder=3,
        )
    panel.plot([], [], color="black", label=f"flow at η = {_ETA}")
    return _finish(picture, panel)
