"""The bins of a block with two or more free cells, where they are too many to list.

Only counts of tables, (5.3) and the convexity of the penalty are used, so the paper's bounds can
be checked against these. docs/algorithm.md has the proofs.

1. N_j, the number of bins with E_v ≤ j, lies between two counts of tables on shifted margins.
2. Σ θ^E_v = (1 − θ)·Σ θʲN_j, and N_j never falls, so a few levels j bound it.
3. Straight paths between all pairs of bins bound every cut, and the gap, from below.
4. Two slabs at the ends of one axis bound both from above.
"""

from functools import cache, cached_property, lru_cache
from itertools import pairwise, product
from math import floor, prod

from gmpy2 import mpq

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.layout import Cell
from tablelaw.enumerate.spaces.counting.choice import count_checked, count_cost
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.numbers import Rational, lg
from tablelaw.runtime.budget import require

Ends = tuple[Rational, Rational]

_HALF = mpq(1, 2)
_ABOVE_ROOT_HALF = mpq(5, 7)
_MOST_LEVELS = 40
_SHARPENING_SECONDS = 10  # for the levels beyond the first and the last
_SPARE_BITS = 10  # margins are rounded to about this many bits below a bin's width


class UnlistedBins:
    """Cut ratios and gaps are those of certain proposals: 2^q_bin times the chain's own."""

    def __init__(self, bins: Bins) -> None:
        self.bins, self._e = bins, bins.dimension
        self._everything = bins.side**self._e
        height, width = bins.block.shape
        self._cells = list(product(range(height), range(width)))
        self._grid = 1 << max(0, min(bins.widths).bit_length() - _SPARE_BITS)
        self.up_to = cache(self._up_to)

    def _least_entries(self, level: int, surely: bool) -> dict[Cell, int]:
        """What a matrix's dependent cells reach if its bin surely, or maybe, has E_v ≤ level."""
        bins = self.bins
        depth = mpq(bins.allowance, bins.B) + mpq(level + 1, bins.A)
        if surely:
            depth = min(depth, mpq(1))  # then the cube's far faces cut nothing off
        by_offsets = [width - 1 for width in bins.widths] @ bins.directions
        return {
            cell: floor(-depth * scale) + 1 + (max(0, moved) if surely else min(0, moved))
            for cell, scale, moved in zip(self._cells, bins.scales, by_offsets, strict=True)
            if cell not in bins.free
        }

    def _bins_filled(self, least: dict[Cell, int], upward: bool) -> Rational:
        """The matrices with at least these entries, and others nonnegative, over a bin's worth.

        Greater margins never have fewer tables. So they are rounded, and blocks that differ by a
        few units share their counts.
        """
        rows, cols = list(self.bins.block.rows), list(self.bins.block.cols)
        for (i, j), amount in least.items():
            rows[i] -= int(amount)
            cols[j] -= int(amount)
        if min(*rows, *cols) < 0:
            return 0
        grid, sign = self._grid, -1 if upward else 1
        sides = [sorted(sign * (sign * m // grid) * grid for m in side) for side in (rows, cols)]
        total = (max if upward else min)(map(sum, sides))
        for side in sides:
            side[-1] += total - sum(side)
        if min(sides[0] + sides[1]) < 0:
            return 0
        return mpq(_count(tuple(sides[0]), tuple(sides[1])), prod(self.bins.widths))

    def _up_to(self, level: int) -> Ends:
        """N_level."""
        if not self.bins.A:
            return self._everything, self._everything
        low = self._bins_filled(self._least_entries(level, surely=True), upward=False)
        high = self._bins_filled(self._least_entries(level, surely=False), upward=True)
        return low, min(high, self._everything)

    @cached_property
    def levels(self) -> list[int]:
        """The j at which N_j is counted: more are added while they would sharpen Z_B."""
        block = self.bins.block
        seconds = 2 * count_cost(block.rows, block.cols).seconds
        require("counting the tables that bound a block's bins", seconds=3 * seconds)
        low, high = self.up_to(0)
        # Past the last level, even the whole cube would weigh next to nothing.
        levels = [0, 2 * lg(int(self._everything / mpq(max(1, low)))) + 80]

        def doubt(pair: tuple[int, int]) -> Rational:
            first, last = pair
            share = _HALF ** (first + 1) - _HALF**last
            return share * (self.up_to(last)[1] - self.up_to(first)[0])

        while len(levels) < _MOST_LEVELS and len(levels) * seconds < _SHARPENING_SECONDS:
            first, last = max(pairwise(levels), key=doubt)
            if 32 * doubt((first, last)) <= high - low:
                break
            levels = sorted([*levels, min(2 * first + 1, (first + last) // 2)])
        return levels

    def _total(self, theta: Rational) -> Ends:
        """Σ θ^E_v."""
        levels, N = self.levels, self.up_to
        low = theta ** levels[-1] * N(levels[-1])[0]
        high = (1 - theta) * N(0)[1] + theta ** (levels[-1] + 1) * self._everything
        for first, last in pairwise(levels):
            low += (theta**first - theta**last) * N(first)[0]
            high += (theta ** (first + 1) - theta ** (last + 1)) * N(last)[1]
        return low, high

    @cached_property
    def _weight(self) -> Ends:
        low, high = self._total(_HALF)
        if not low:  # the bins are too coarse for the counts to tell; one still holds a table
            corner = self.bins.locate(self.bins.block.greedy_table())[0]
            low = _HALF ** self.bins.exponent(corner)
        return low, high

    def total_weight(self) -> Enclosure:
        """Z_B."""
        return Enclosure.between(*self._weight)

    @cached_property
    def _congestion(self) -> Rational:
        """The most that straight paths load an edge, against its conductance."""
        bins, e = self.bins, self._e
        whole, part = divmod(bins.A * e, bins.B)
        dip = 2 ** (1 + whole) * (1 + mpq(part, bins.B))  # at least 2^(1 + Ae/B)
        crowding = mpq(2 ** (e - 1) - 1, e - 1)  # ∫ (1 − τ)^(−e) over τ ≤ 1/2
        ratio: Rational = self._total(_ABOVE_ROOT_HALF)[1] / mpq(self._weight[0])
        return mpq(dip * crowding * bins.side * ratio)

    @cached_property
    def least_gap(self) -> Rational:
        return 1 / (self._e * (self.bins.side - 1) * mpq(self._congestion))

    @cached_property
    def slabs(self) -> tuple[int, int, Rational, Rational]:
        """On one axis: a ≤ b, and shares of Z_B that the bins below a, and those from b on, have
        at least."""
        bins, block = self.bins, self.bins.block
        # The free cell whose typical value is most bins from 0.
        typical, (cell, width) = max(
            (block.rows[i] * block.cols[j] // (block.total * width), ((i, j), width))
            for (i, j), width in zip(bins.free, bins.widths, strict=True)
        )
        a, b = typical // 2, 3 * typical // 2
        if not bins.A:
            return a, b, mpq(a, bins.side), 1 - mpq(b, bins.side)
        flat, whole = self._least_entries(0, surely=True), mpq(self._weight[1])
        near = self.up_to(0)[0] - self._bins_filled(flat | {cell: a * width}, upward=True)
        far = self._bins_filled(flat | {cell: b * width}, upward=False)
        return a, b, max(0, near) / whole, far / whole

    def least_cut_ratio(self) -> Enclosure:
        """Of the b − a + 1 cuts between the slabs, one has no more than its share of all flow."""
        a, b, near, far = self.slabs
        most = 1 / mpq((b - a + 1) * min(near, far)) if near and far else 2 * self._e
        return Enclosure.between(1 / (2 * mpq(self._congestion)), min(most, 2 * self._e))

    def gap(self) -> Enclosure:
        """The upper end is from the function that rises by 1 at each cut between the slabs."""
        a, b, near, far = self.slabs
        most = (near + far) / mpq(near * far * (b - a + 1) ** 2) if near and far else 4 * self._e
        return Enclosure.between(self.least_gap, min(most, 4 * self._e))


@lru_cache(1024)
def _count(rows: tuple[int, ...], cols: tuple[int, ...]) -> int:
    return count_checked(rows, cols)
