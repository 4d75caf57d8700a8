"""A space as forced cells and independent parts, each in its simplest form.

Take one table, and join row i to column j by an arc if the cell can rise, and by an arc back if it
can fall. All other tables differ from it by cycles of arcs. So a cell is free exactly when it lies
in a strong component and is no bridge there, and two cells are dependent exactly when they lie in
one biconnected block.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP

Place = tuple[int, int]

_EDGE_BYTES, _EDGE_STEPS = 900, 50  # in the graphs of networkx
_LARGE_TOTAL = 2**20  # beyond this, smaller margins are worth more than symmetry


@dataclass(frozen=True)
class SpacePart:
    """The cells that some rows and columns share: each is its `base` plus `sign` times a cell of
    a table in `space`. The base is one number for all cells, or a table.
    """

    rows: tuple[int, ...]
    cols: tuple[int, ...]
    space: Space
    base: int | Table = 0
    sign: int = 1

    def base_at(self, i: int, j: int) -> int:
        return self.base if isinstance(self.base, int) else self.base[i][j]


@dataclass(frozen=True)
class SpaceSplit:
    """A table is `forced`, zero where that has no entry, plus what the `parts` add."""

    forced: dict[Place, int]
    parts: list[SpacePart]


def split_space(space: Space, uniform: bool = True) -> SpaceSplit:
    """For a bounded space that is not empty. Both laws are products over the parts.

    Shifting or reflecting cells keeps only the `uniform` law, unless all cells are 0 or 1.
    """
    rows, cols = (
        tuple(k for k, line in enumerate(side) if line) for side in (space.rows, space.cols)
    )
    positive = _restricted(space, rows, cols)
    split = (
        SpaceSplit({}, [SpacePart(rows, cols, positive)])
        if positive.has_room
        else _by_cycles(space)
    )
    simplest = [
        _simplified(part) if uniform or is_binary(part.space) else part for part in split.parts
    ]
    return SpaceSplit(split.forced, simplest)


def is_binary(space: Space) -> bool:
    """Whether no cell can exceed 1, so that the two laws are the same."""
    if space.bounds.max_cell == 1 or min(max(space.rows), max(space.cols)) <= 1:
        return True
    return space.bounds.cells is not None and max(map(max, space.caps)) <= 1


def _restricted(space: Space, rows: tuple[int, ...], cols: tuple[int, ...]) -> Space:
    """Without its empty lines, if one cap serves for the rest."""
    if space.common_cap is None:
        return space
    margins = Margins(tuple(space.rows[i] for i in rows), tuple(space.cols[j] for j in cols))
    return Space(margins, Bounds(space.common_cap))


def _by_cycles(space: Space) -> SpaceSplit:
    table, caps = space.some_table(), space.caps
    forced = {(i, j): x for i, row in enumerate(table) for j, x in enumerate(row) if x}
    parts = []
    for rows, cols in _blocks(table, caps):
        for place in product(rows, cols):
            forced.pop(place, None)
        own, own_caps = (tuple(tuple(t[i][j] for j in cols) for i in rows) for t in (table, caps))
        parts.append(SpacePart(rows, cols, _within(Margins.of(own), own_caps)))
    return SpaceSplit(forced, parts)


def _blocks(table: Table, caps: Table) -> Iterator[tuple[tuple[int, ...], tuple[int, ...]]]:
    """The rows and columns of each block that has a cycle. Column j is the node m + j."""
    import networkx as nx

    m = len(table)
    cells = [(i, j) for i, row in enumerate(caps) for j, cap in enumerate(row) if cap]
    require(
        "finding the forced cells",
        len(cells) * _EDGE_BYTES,
        PYTHON_STEP.seconds(len(cells) * _EDGE_STEPS),
    )
    arcs = nx.DiGraph()
    arcs.add_edges_from((i, m + j) for i, j in cells if table[i][j] < caps[i][j])
    arcs.add_edges_from((m + j, i) for i, j in cells if table[i][j])
    strong = nx.strongly_connected_components(arcs)
    component = {line: k for k, lines in enumerate(strong) for line in lines}
    inner = nx.Graph()
    inner.add_edges_from((i, m + j) for i, j in cells if component[i] == component[m + j])
    for block in map(sorted, nx.biconnected_components(inner)):
        if len(block) > 2:
            yield tuple(i for i in block if i < m), tuple(j - m for j in block if j >= m)


def _within(margins: Margins, caps: Table) -> Space:
    """The space, with its bounds in their shortest form."""
    space = Space(margins, Bounds(cells=caps))
    if not space.is_bounded:
        return Space(margins)
    return space if space.common_cap is None else Space(margins, Bounds(space.common_cap))


def _simplified(part: SpacePart) -> SpacePart:
    space = part.space
    if not space.is_bounded:
        return part
    if min(space.shape) == 2 or space.total > _LARGE_TOTAL:
        part = _without_floors(part)
    return _reflected_if_fuller(part) if part.space.is_bounded else part


def _without_floors(part: SpacePart) -> SpacePart:
    """Take from each cell what the rest of its row or column cannot hold.

    With two rows, no bound matters after that.
    """
    space, caps = part.space, part.space.caps
    room = Margins.of(caps)
    row_slack = [a - b for a, b in zip(room.rows, space.rows, strict=True)]
    col_slack = [a - b for a, b in zip(room.cols, space.cols, strict=True)]
    floors = tuple(
        tuple(max(0, cap - min(across, down)) for cap, down in zip(row, col_slack, strict=True))
        for row, across in zip(caps, row_slack, strict=True)
    )
    margins = _margins_less(space.margins, Margins.of(floors))
    return replace(part, space=_within(margins, _combined(caps, -1, floors)), base=floors)


def _reflected_if_fuller(part: SpacePart) -> SpacePart:
    """Count down from the caps, if the tables are more than half full."""
    space, (m, n), most = part.space, part.space.shape, part.space.common_cap
    if most is not None and isinstance(part.base, int):
        if 2 * space.total <= m * n * most:
            return part
        margins = _margins_less(Margins((n * most,) * m, (m * most,) * n), space.margins)
        return replace(part, space=Space(margins, Bounds(most)), base=most, sign=-1)
    room = Margins.of(space.caps)
    if 2 * space.total <= room.total:
        return part
    base = space.caps if isinstance(part.base, int) else _combined(part.base, 1, space.caps)
    reflected = _within(_margins_less(room, space.margins), space.caps)
    return replace(part, space=reflected, base=base, sign=-1)


def _margins_less(a: Margins, b: Margins) -> Margins:
    rows, cols = _combined((a.rows, a.cols), -1, (b.rows, b.cols))
    return Margins(rows, cols)


def _combined(a: Table, sign: int, b: Table) -> Table:
    return tuple(
        tuple(x + sign * y for x, y in zip(*rows, strict=True)) for rows in zip(a, b, strict=True)
    )
