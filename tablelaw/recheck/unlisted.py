"""Bins that are too many to list. The manual's page on the algorithm has the proofs."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise
from math import floor, prod

from .dense import LiteralBins
from .tables import demand, table_count

SHORT_PATH = 400  # bins, which are then simply listed
Range = tuple[Fraction, Fraction]
Least = dict[tuple[int, int], int]  # the least entries of some cells


class CountedBins(LiteralBins):
    """Cut ratios and gaps are those of certain proposals: 2^q_bin times the chain's own."""

    def _least(self, j: int, surely: bool) -> Least:
        """What a matrix's dependent cells reach if its bin surely, or maybe, has E_v ≤ j."""
        delta = Fraction(self.p["allowance"], self.p["B"]) + Fraction(j + 1, self.p["A"])
        if surely:
            delta = min(delta, Fraction(1))  # then the cube's far faces cut nothing off
        origin, full = self.matrix([0] * self.e), self.matrix([w - 1 for w in self.w.values()])
        moved = {c: full[c] - origin[c] for c in self.s if c not in self.w}  # by offsets, at most
        margin = max if surely else min
        return {c: floor(-delta * self.s[c]) + 1 + margin(0, moved[c]) for c in moved}

    def bins_up_to(self, j: int) -> Range:
        """Bounds on N_j, the number of bins with E_v ≤ j, from counts of tables."""
        everything = Fraction(self.K_0**self.e)
        if not self.p["A"]:
            return everything, everything
        high = min(everything, self._matrices(self._least(j, surely=False)))
        if self.e == 1:  # these matrices fill the first N_j bins, and stop short of filling another
            return (Fraction(floor(high)),) * 2
        return self._matrices(self._least(j, surely=True)), high

    def _matrices(self, least: Least) -> Fraction:
        """#(t)/Πw: the matrices with free cells ≥ 0, and each other cell at least as given."""
        R, P = list(self.R), list(self.P)
        for (i, j), amount in least.items():
            R[i] -= amount
            P[j] -= amount
        return Fraction(table_count(R, P), prod(self.w.values()))

    def total(self, theta: Fraction, levels: Sequence[int]) -> Range:
        """Bounds on Σ θ^E_v = (1 − θ)·Σ θʲN_j, from N_j at rising `levels` that begin with 0."""
        demand(levels[0] == 0 and all(a < b for a, b in pairwise(levels)), "levels must rise")
        N = {j: self.bins_up_to(j) for j in levels}
        last = levels[-1]
        low = sum((theta**a - theta**b) * N[a][0] for a, b in pairwise(levels))
        high = sum((theta ** (a + 1) - theta ** (b + 1)) * N[b][1] for a, b in pairwise(levels))
        high += (1 - theta) * N[0][1] + theta ** (last + 1) * self.K_0**self.e
        return low + theta**last * N[last][0], high

    def _congestion(self, Z_B: Range, levels: Sequence[int]) -> Fraction:
        """Γ: the most that straight paths load an edge, against its conductance."""
        whole, part = divmod(Fraction(self.p["A"] * self.e, self.p["B"]), 1)
        two_to_lambda: Fraction = 2 ** (1 + whole) * (1 + part)  # 2ˣ ≤ 1 + x on [0, 1]
        crowding = Fraction(2 ** (self.e - 1) - 1, self.e - 1)
        Z_theta = self.total(Fraction(5, 7), levels)[1]  # 5/7 > 2^(−1/2)
        return two_to_lambda * crowding * self.K_0 * Z_theta / Z_B[0]

    def _steepest_tail(self) -> Fraction:
        """On a path, past the flat bins: at least the weight from a bin on, over that bin's.

        E_v never falls, and the layers only shorten, but for rounding.
        """
        return 2 * (self.bins_up_to(1)[0] - self.bins_up_to(0)[0] + 2)

    def inverse_gap(self, Z_B: Range, levels: Sequence[int]) -> Fraction:
        """At least 1/gap. On a path, the mean time from the far end to bin 0 will do."""
        if self.e > 1:
            return self.e * (self.K_0 - 1) * self._congestion(Z_B, levels)
        flat = self.bins_up_to(0)[0]
        return (flat - 1) * (Z_B[1] - flat / 2) + (self.K_0 - flat) * self._steepest_tail()

    def cut_ratio(self, Z_B: Range, levels: Sequence[int]) -> Range:
        """Bounds on the least ratio of a cut."""
        if self.e == 1 and self.K_0 <= SHORT_PATH:
            W = list(self.W.values())
            cuts = zip(accumulate(W), W[1:], strict=False)
            return (min(past / min(before, Z_B[0] - before) for before, past in cuts),) * 2
        if self.e == 1:
            shallow = levels[:-100]  # deeper, the doubt about Z_B would outweigh a bin
            low, high = (self._worst_prefix(Z, shallow) for Z in Z_B)
            if self.bins_up_to(shallow[-1])[0] < self.K_0:
                high = max(high, self._steepest_tail())
            return 1 / high, 1 / low
        # Of the b − a + 1 cuts between two slabs, one has no more than its share of all flow.
        R, P, most = self.R, self.P, Fraction(2 * self.e)
        typical, cell = max((R[i] * P[j] // (sum(R) * w), (i, j)) for (i, j), w in self.w.items())
        a, b = typical // 2, 3 * typical // 2
        if self.p["A"]:
            flat = self._least(0, surely=True)
            near = self._matrices(flat) - self._matrices(flat | {cell: a * self.w[cell]})
            lighter = min(near, self._matrices(flat | {cell: b * self.w[cell]})) / Z_B[1]
        else:
            lighter = Fraction(min(a, self.K_0 - b), self.K_0)
        if lighter > 0:
            most = min(most, 1 / ((b - a + 1) * lighter))
        return 1 / (2 * self._congestion(Z_B, levels)), most

    def _worst_prefix(self, Z: Fraction, levels: Sequence[int]) -> Fraction:
        """The most that a cut's lighter side weighs, over the W of the bin just past the cut."""
        worst = before = start = Fraction(0)
        for j in levels:  # 0, 1, 2, …
            length, W = self.bins_up_to(j)[0] - start, Fraction(1, 2**j)
            halfway = floor((Z / 2 - before) / W)
            for near in (halfway, halfway + 1) if length else ():
                prefix = before + W * min(max(near, 0), int(length) - 1)
                worst = max(worst, min(prefix, Z - prefix) / W)
            before, start = before + length * W, start + length
        return worst
