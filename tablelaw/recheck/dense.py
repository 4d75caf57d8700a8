"""Section 5: the bins of one block, and the dense sampler's law."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from math import floor, prod

from .exchange import Block
from .tables import Line, Table, TooLarge, Values, all_tables, demand, greedy, table_count
from .walks import Masses, Rows, first_success, rounded_down, walk

MOST_LISTED = 300_000  # bins, or tables
Range = tuple[Fraction, Fraction]


def uniform_law(block: Block) -> Masses[Table]:
    """ν."""
    if table_count(*block) > MOST_LISTED:
        raise TooLarge("listing a block's tables")
    tables = all_tables(*block)
    return dict.fromkeys(tables, Fraction(1, len(tables)))


def dense_masses(block: Block, p: Values, bits: int | None = None) -> Masses[Table]:
    """μ of (6.6)."""
    if min(map(len, block)) < 2:
        return uniform_law(block)
    bins = LiteralBins(block, p)
    ends = walk(bins.kernel, (0,) * bins.e, p["H"], bits)
    trial: Masses[Table | None] = {}
    for a in uniform_law(block):
        places = [(*divmod(a[i][j], w), w) for (i, j), w in bins.w.items()]
        offsets = prod(bins.offset_chance(beta, w) for _, beta, w in places)
        trial[a] = ends[tuple(v for v, _, _ in places)] * offsets
    trial[None] = rounded_down(sum(ends.values(), Fraction(0)) - sum(trial.values()), bits)
    return first_success(trial, p["J_D"], greedy(*block), bits)


class LiteralBins:
    """For a block with at least two rows and two columns."""

    def __init__(self, block: Block, p: Values) -> None:
        self.R, self.P, self.p = *block, p
        self.row, self.col = (max((v, k) for k, v in enumerate(side))[1] for side in block)
        cells = product(range(len(self.R)), range(len(self.P)))
        self.s = {(i, j): min(self.R[i], self.P[j]) for i, j in cells}
        demand(1 <= p["B"] <= min(self.s.values()), "B is not between 1 and the least margin")
        free = [(i, j) for i, j in self.s if i != self.row and j != self.col]
        self.w = {cell: self.s[cell] // p["B"] for cell in free}
        self.e, self.K_0 = len(free), 4 * p["B"]
        demand(p["q_bin"] >= (2 * self.e - 1).bit_length(), "2^q_bin is below 2e")

    def matrix(self, free_values: Sequence[int]) -> dict[tuple[int, int], int]:
        """The matrix with the block's margins and these free cells."""
        X = dict(zip(self.w, free_values, strict=True))
        for i, R in enumerate(self.R):
            if i != self.row:
                X[i, self.col] = R - sum(X[i, j] for j in range(len(self.P)) if j != self.col)
        for j, P in enumerate(self.P):
            X[self.row, j] = P - sum(X[i, j] for i in range(len(self.R)) if i != self.row)
        return X

    def exponent(self, v: Line) -> int:
        """E_v of (5.6)."""
        X = self.matrix([w * k for w, k in zip(self.w.values(), v, strict=True)])
        worst = max(Fraction(-X[cell], s) for cell, s in self.s.items())
        return floor(
            self.p["A"] * max(Fraction(0), worst - Fraction(self.p["allowance"], self.p["B"]))
        )

    @cached_property
    def W(self) -> dict[Line, Fraction]:
        if self.K_0**self.e > MOST_LISTED:
            raise TooLarge("listing the bins")
        cube = product(range(self.K_0), repeat=self.e)
        return {v: Fraction(1, 2 ** self.exponent(v)) for v in cube}

    @cached_property
    def kernel(self) -> Rows[Line]:
        rows, W, proposal = {}, self.W, Fraction(1, 2 ** self.p["q_bin"])
        for v in W:
            steps = product(range(self.e), (1, -1))
            near = ((*v[:axis], v[axis] + sign, *v[axis + 1 :]) for axis, sign in steps)
            row = {u: proposal * min(W[u], W[v]) / W[v] for u in near if u in W}
            rows[v] = row | {v: 1 - sum(row.values(), Fraction(0))}
        return rows

    def kappa(self, w: int) -> int:
        """(5.17): lg(w + 1) + offset_bits."""
        return ((w + 1) - 1).bit_length() + self.p["offset_bits"]

    def offset_chance(self, beta: int, w: int) -> Fraction:
        """(6.5): the share of the Z on κ bits with ⌊wZ/2^κ⌋ = β."""
        if self.kappa(w) > 10**6:
            raise TooLarge("writing out an offset's law")
        size = 2 ** self.kappa(w)
        return Fraction(-(-(beta + 1) * size // w) + (-beta * size // w), size)

    def tables_weigh_one(self) -> bool:
        """Whether A·p < 1 on every bin that holds a table, by the most that offsets raise."""
        raised = Fraction(sum(w - 1 for w in self.w.values()), self.s[self.row, self.col])
        return self.p["A"] * (raised - Fraction(self.p["allowance"], self.p["B"])) < 1

    # Bins that are too many to list. The manual's page on the algorithm has the proofs.

    def bins_up_to(self, j: int) -> Range:
        """Bounds on N_j, the number of bins with E_v ≤ j, from counts of tables."""
        everything = Fraction(self.K_0**self.e)
        if not self.p["A"]:
            return everything, everything
        delta = Fraction(self.p["allowance"], self.p["B"]) + Fraction(j + 1, self.p["A"])
        origin = self.matrix([0] * self.e)
        dependent = [cell for cell in self.s if cell not in self.w]
        t = {c: floor(-delta * self.s[c]) + 1 for c in dependent}
        if self.e == 1:  # the cells beside the free one fall by w from each bin to the next
            ((i, j), w), *_ = self.w.items()
            last = min((origin[c] - t[c]) // w for c in ((i, self.col), (self.row, j)))
            return (min(everything, Fraction(last + 1)),) * 2
        full = self.matrix([w - 1 for w in self.w.values()])
        moved = {c: full[c] - origin[c] for c in dependent}  # by the greatest offsets
        # No cell is let below −s, so that the cube's far faces cut nothing off.
        low = self._matrices({c: max(t[c], 1 - self.s[c]) + max(0, moved[c]) for c in dependent})
        high = self._matrices({c: t[c] + min(0, moved[c]) for c in dependent})
        return low, min(everything, high)

    def _matrices(self, least: dict[tuple[int, int], int]) -> Fraction:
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

    def inverse_gap(self, Z_B: Range, levels: Sequence[int]) -> Fraction:
        """At least 2^(−q_bin)/gap."""
        if self.e == 1:
            # On a path, the mean time from the far end to bin 0 will do. E_v never falls, and
            # the layers past the first only shorten, but for rounding.
            flat, two_layers = self.bins_up_to(0)[0], self.bins_up_to(1)[0]
            slope = (self.K_0 - flat) * 2 * (two_layers - flat + 2)
            return (flat - 1) * (Z_B[1] - flat / 2) + slope
        whole, part = divmod(Fraction(self.p["A"] * self.e, self.p["B"]), 1)
        two_to_lambda = 2 ** (1 + whole) * (1 + part)  # 2ˣ ≤ 1 + x on [0, 1]
        crowding = Fraction(2 ** (self.e - 1) - 1, self.e - 1)
        Z_half = self.total(Fraction(5, 7), levels)[1]  # 5/7 > 2^(−1/2)
        congestion: Fraction = two_to_lambda * crowding * self.K_0 * Z_half / Z_B[0]
        return self.e * (self.K_0 - 1) * congestion
