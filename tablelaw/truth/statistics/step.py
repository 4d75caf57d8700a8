"""One layer of edges in a network of partial margins."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.scales import Keys

_LAST_MOVE = (1, -1, -1, 1)  # of the last four cells, from one edge to the next


@dataclass(frozen=True, eq=False)
class Step:
    """The edges between two layers of nodes, in the order of their sources."""

    kinds: tuple[int, ...]  # of the cells that are filled
    excesses: list[Indices]  # in each of those cells, on each edge
    source: Indices
    target: Indices
    targets: int  # nodes in the next layer
    low: int  # of the first cell
    # For each source, in whole counts: what that cell's row, the rows below, and its column need.
    urns: tuple[Indices, ...]
    # In the last step, an edge may stand for a run of so many, whose tables are all too low to tie.
    bundles: Indices | None = None

    @property
    def widths(self) -> Indices:
        return np.ones_like(self.source) if self.bundles is None else self.bundles

    @cached_property
    def leading(self) -> NDArray[np.bool_]:
        """Whether each edge is the first of its source."""
        return ragged.changes(self.source)

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """The least and the greatest excess in each cell."""
        ends = self.excesses
        if self.bundles is not None:
            moves = zip(ends, _LAST_MOVE, strict=True)
            ends = [np.append(each, each + way * (self.bundles - 1)) for each, way in moves]
        return [(int(each.min()), int(each.max())) for each in ends]

    def unbundled(self, edges: slice) -> Iterator[Indices]:
        """Each cell's excess, on all that these edges of the last step stand for."""
        widths = self.widths[edges]
        along = ragged.ranges(np.zeros_like(widths), widths)
        for each, way in zip(self.excesses, _LAST_MOVE, strict=True):
            yield (np.add if way > 0 else np.subtract)(np.repeat(each[edges], widths), along)

    def keys(self, keys: Keys) -> Indices:
        first, *others = (
            keys.by_kind[k][x] for k, x in zip(self.kinds, self.excesses, strict=True)
        )
        return sum(others, first)

    def only(self, kept: NDArray[np.bool_]) -> "Step":
        at = np.flatnonzero(kept)
        excesses = [each[at] for each in self.excesses]
        source, target, bundles = self.source[at], self.target[at], self.bundles
        bundles = None if bundles is None else bundles[at]
        return replace(self, excesses=excesses, source=source, target=target, bundles=bundles)
