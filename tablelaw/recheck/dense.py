"""Section 5: the bins of one block, and the dense sampler's law."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import product
from math import floor, prod
from statistics import mean

from .exchange import Block
from .tables import Line, Table, TooLarge, Values, all_tables, demand, greedy, table_count
from .walks import Masses, Rows, first_success, rounded_down, walk

MOST_LISTED = 300_000  # bins, or tables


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

    def mean_weight_of_tables(self) -> Fraction:
        """The mean over the block's tables of the W of their bins."""
        if self.tables_weigh_one():
            return Fraction(1)
        tables = uniform_law((self.R, self.P))
        corners = (tuple(a[i][j] // w for (i, j), w in self.w.items()) for a in tables)
        return mean(Fraction(1, 2 ** self.exponent(v)) for v in corners)
