"""Tests of the finite objects, which `verify` and the claims of section 2 share."""

from collections import Counter

import numpy as np

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.enumerate.spaces.tables import iter_tables
from tablelaw.exact.arrays import integers
from tablelaw.exact.numbers import brief, counted
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.runtime.progress import track

MOST_LISTED = 200_000  # beyond this, tables and completions are counted instead


def _tables_over(graph: ExchangeGraph, states: slice) -> int:
    """How many ways the unpadded block can complete these states."""
    blocks, which = graph.states.residual_blocks
    uses = np.bincount(which[states], minlength=len(blocks))
    return int(
        integers(uses)
        @ integers(graph.count(b) if n else 0 for b, n in zip(blocks, uses, strict=True))
    )


def check_states(graph: ExchangeGraph, id: str) -> Result:
    """Each listed state is feasible and listed once, and counts show that none is missing."""
    tally, states = Tally(id), graph.states
    tally.that(len(states.index) == len(states), "a state is listed twice", cases=len(states))
    for state in track(states.views, "checking states", len(states)):
        if not graph.layout.is_feasible(state):
            tally.that(False, {"infeasible": state})
    # A defect and an unpadded completion make a table with one row and one column lowered by one.
    cells = graph.layout.small_cells
    in_row, in_col = (Counter(cell[axis] for cell in cells) for axis in (0, 1))
    expected = sum(
        pairs * graph.count(lowered_margins(graph.margins, (i, j)))
        for i in in_row
        for j in in_col
        if (pairs := in_row[i] * in_col[j] - ((i, j) in graph.layout.number))
    )
    found = _tables_over(graph, slice(states.transversals, None))
    if found != expected:
        tally.that(False, {"defects account for": found, "of": expected})
    listed = graph.tables <= MOST_LISTED
    if listed:
        tables = set(iter_tables(graph.margins))
        has_cells = all(graph.margins.shape)  # or a table does not show its margins
        right = not has_cells or {*map(Margins.of, tables)} == {graph.margins}
        tally.that(
            right and len(tables) == graph.tables,
            "the tables listed are not those counted",
            cases=graph.tables,
        )
    return tally.result(
        f"{counted(graph.tables, 'table')}{'' if listed else ' (counted, too many to list)'}; "
        f"{counted(len(states), 'state')}, of which {counted(states.transversals, 'transversal')}"
    )


def check_unpadding(graph: ExchangeGraph, id: str) -> Result:
    """Unpadding is a bijection from the successful pairs to Ω."""
    tally, layout, count = Tally(id), graph.layout, graph.states.transversals
    if graph.transversal_mass <= MOST_LISTED:
        fibers = {
            k: list(iter_tables(graph.blocks[k])) for k in set(graph.block_of[:count].tolist())
        }
        images: Counter[Table | None] = Counter(
            layout.unpad(state, completion)
            for state, block in zip(graph.states.views[:count], graph.block_of, strict=False)
            for completion in fibers[block]
        )
        tally.that(
            images.total() == graph.transversal_mass,
            "f is not the size of the fiber",
            cases=images.total(),
        )
        del images[None]
        tables = Counter(iter_tables(graph.margins))
        if images != tables:
            table = min(z for z in {*images, *tables} if z is not None and images[z] != tables[z])
            tally.that(False, {"table": table, "successful pairs": images[table]})
        how = "unpadding is a bijection"
    else:
        # Unpadding is injective as it only subtracts L, so equal counts make it a bijection.
        for block, residual in zip(graph.blocks, graph.states.residual_blocks[0], strict=True):
            lowered = block
            for cell in np.ndindex(*block.shape):
                lowered = lowered_margins(lowered, (cell[0], cell[1]), layout.L)
            tally.that(lowered == residual, {"block": block})
        found = _tables_over(graph, slice(count))
        tally.that(found == graph.tables, {"successful pairs": found, "tables": graph.tables})
        how = "unpadding is a bijection, by counting"
    sizes = graph.fiber_sizes
    span = " to ".join(map(brief, sorted({sizes.min(), sizes.max()})))
    masses = f"f = {span}, Z₀ = {brief(graph.transversal_mass)}, Λ = {brief(graph.total_mass)}"
    found_text = f"{how}, so a stationary trial is uniform on success"
    return tally.result(f"{masses}; {found_text if tally.is_true else 'no bijection'}")


def check_connected(graph: ExchangeGraph, id: str) -> Result:
    tally = Tally(id)
    if len(graph.states) > 1:
        tally.that(graph.connected, {"components": graph.components}, cases=len(graph.states))
    return tally.result(
        f"{counted(graph.components, 'component')}, by networkx; "
        f"{counted(len(graph.heads), 'edge')}, largest degree {graph.max_degree}",
        idle=one_state(graph),
    )


def one_state(graph: ExchangeGraph) -> str:
    if graph.margins.is_trivial:
        return "one state; margins with two rows, two columns and a positive total give more"
    return "one state; a U above some positive margin gives small cells that can vary"
