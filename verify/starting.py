"""The graph and the constants that tuning starts from, where the user has not set them."""

from collections.abc import Callable
from contextlib import AbstractContextManager, suppress

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Layout, distinct_layouts
from tablelaw.enumerate.paper.parameters import (
    Parameters,
    Settings,
    default_accuracy,
    dimension_bound,
    evaluated,
)
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import lg
from tablelaw.runtime.budget import Budget, budget, current_budget, require
from tablelaw.runtime.errors import OverBudget
from tablelaw.sampler.algorithm import Algorithm
from tablelaw.verify.bin_chain import listing_cost
from tablelaw.verify.choices import Choices

QUICK_SECONDS = 8  # exact digits are preferred to an enclosure while a step takes less than this

_MODEST_GRAPH = 128 * 2**20  # bytes, which is about 200,000 states


def quickly() -> AbstractContextManager[Budget]:
    return budget(seconds=min(QUICK_SECONDS, current_budget().seconds))


def choose_graph(margins: Margins, settings: Settings, algorithm: Algorithm) -> ExchangeGraph:
    """The first affordable of: small cells and a real block, small cells alone, anything else."""
    padding = settings.get("L", 1)
    if "U" in settings:
        return algorithm.graph(Layout(margins, settings["U"], padding))
    layouts = sorted(distinct_layouts(margins, padding), key=_preference)
    for layout in layouts:
        with suppress(OverBudget), quickly(), budget(min(_MODEST_GRAPH, current_budget().memory)):
            return _affordable_graph(layout, algorithm)
    refusals = []
    for layout in layouts:
        try:
            return _affordable_graph(layout, algorithm)
        except OverBudget as refusal:
            refusals.append(refusal)
    raise next(r for r, layout in zip(refusals, layouts, strict=True) if not layout.large_cells)


def _affordable_graph(layout: Layout, algorithm: Algorithm) -> ExchangeGraph:
    one_block = listing_cost(4**layout.free_cells, layout.free_cells)
    require("the bins of the block", *one_block)
    graph = algorithm.graph(layout)
    blocks = len(graph.blocks)
    # About eight moves lead from each block to others, and each needs a count.
    seconds = blocks * one_block.seconds + graph.counting_seconds(8 * blocks)
    require("the blocks of this graph", blocks * one_block.memory, seconds)
    return graph


def _preference(layout: Layout) -> tuple[bool, bool, int, int]:
    has_every_stage = bool(layout.small_cells and layout.free_cells)
    has_lone_block = not has_every_stage and bool(layout.large_cells)
    return not has_every_stage, has_lone_block, layout.free_cells, layout.U


def tuned_settings(
    margins: Margins, choices: Choices, layout_for: Callable[[Settings], Layout]
) -> dict[str, int]:
    """The value of each formula that was set, where the parameters left unset are tuned."""

    def completed(settings: Settings) -> Parameters:
        layout = layout_for(settings)
        chosen = {"C": layout.least_capacity, **settings}
        return starting_values(margins, count_tables(margins), 1, choices.accuracy, chosen)

    return evaluated(choices.settings, margins, choices.accuracy, completed)


def starting_values(
    margins: Margins, tables: int, free_cells: int, accuracy: int | None, settings: Settings
) -> Parameters:
    """All but the schedules: the cheapest values that leave every mechanism on."""
    correction = settings.get("D", max(1, lg(tables)))
    e = max(1, free_cells)
    return Parameters(
        dimension_bound(margins),
        margins.total,
        accuracy or default_accuracy(correction),
        B=1,
        A=1,
        allowance=e,
        q_bin=lg(4 * e),
        J_D=1,
        J_o=1,
        D=correction,
    ).with_values(settings)
