"""Masses on vertices and conductances on edges: the data of a variance inequality."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices, Integers, sum_by
from tablelaw.exact.numbers import Rational
from tablelaw.markov.kernel import Kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Each edge is listed once. Masses and conductances are integers on a common scale.

    `core` may name a few vertices that every other is close to. It only speeds certificates up.
    """

    masses: Integers
    heads: Indices
    tails: Indices
    conductances: Integers
    core: Indices | None = None

    @classmethod
    def of_chain(cls, kernel: Kernel, masses: Integers) -> "Network":
        """The network of a kernel that is reversible for `masses`. Its gap is the kernel's."""
        once = kernel.sources < kernel.targets
        heads, tails = kernel.sources[once], kernel.targets[once]
        flows = masses[heads] * kernel.numerators[once]
        return cls(masses * kernel.denominator, heads, tails, flows)

    @property
    def size(self) -> int:
        return len(self.masses)

    @cached_property
    def degrees(self) -> Integers:
        ends = np.concatenate([self.heads, self.tails])
        return sum_by(ends, np.tile(self.conductances, 2), self.size)

    def energy(self, values: Integers) -> int:
        """Σ over edges of conductance·(difference)²."""
        differences = values[self.heads] - values[self.tails]
        total: int = (self.conductances * differences * differences).sum()
        return total

    def variance(self, values: Integers) -> Rational:
        """Σ mass·(value − mean)², not divided by the total mass."""
        weighted = self.masses * values
        return mpq((weighted * values).sum()) - mpq(weighted.sum() ** 2, self.masses.sum())

    def quotient(self, values: Integers) -> mpq:
        """Energy/Variance, which is at least the gap."""
        return mpq(self.energy(values), self.variance(values))

    def with_all_massive(self) -> "Network":
        """Vertices of no mass share out a quarter as much as the others have. All is scaled up."""
        empty = ~self.masses.astype(bool)
        if not empty.any():
            return self
        scale = 4 * int(empty.sum())
        masses = np.where(empty, self.masses.sum(), self.masses * scale)
        return replace(self, masses=masses, conductances=self.conductances * scale)

    def adjacency(self) -> "csr_array":
        """The edges that conduct, as a SciPy sparse matrix with each listed once."""
        from scipy.sparse import csr_array

        live = self.conductances.astype(bool)
        ends = self.heads[live], self.tails[live]
        return csr_array((np.ones(len(ends[0]), np.int8), ends), shape=(self.size, self.size))

    def components(self) -> Indices:
        from scipy.sparse.csgraph import connected_components

        labels: Indices = connected_components(self.adjacency(), directed=False)[1]
        return labels

    def restricted(self, kept: NDArray[np.bool_]) -> "Network":
        """The part on the vertices where the boolean array `kept` is true, renumbered in order."""
        number = np.cumsum(kept) - 1
        inside = kept[self.heads] & kept[self.tails]
        return replace(
            self,
            masses=self.masses[kept],
            heads=number[self.heads[inside]],
            tails=number[self.tails[inside]],
            conductances=self.conductances[inside],
            core=None if self.core is None else number[self.core[kept[self.core]]],
        )

    def spanning_tree(self, root: int) -> list[tuple[int, int, int]]:
        """(vertex, parent, conductance) for a breadth-first tree, parents before children."""
        from scipy.sparse.csgraph import breadth_first_order

        order, parents = breadth_first_order(self.adjacency(), root, directed=False)
        upward = np.zeros(self.size, object)
        for child, other in ((self.heads, self.tails), (self.tails, self.heads)):
            in_tree = parents[child] == other
            upward[child[in_tree]] = self.conductances[in_tree]
        below = order[1:]
        return list(zip(below.tolist(), parents[below].tolist(), upward[below], strict=True))

    def __repr__(self) -> str:
        return f"Network({self.size:,} vertices, {len(self.heads):,} edges)"
