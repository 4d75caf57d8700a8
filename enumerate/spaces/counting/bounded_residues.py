"""Small shapes with any bounds, and margins of any size: `residues.py`, with more ways to deal.

A column with bounds b gives the coefficient of t^c in Π_i (1 − (t x_i)^(b_i+1)) / (1 − t x_i).
Expand the numerator, and split each h into its partial fractions. Most terms cancel in pairs. What
is left is a term for each *vertex*: a set S of rows that take b + 1 each, and one further row that
takes the rest, which must be within its own bound. Its sign is (−1)^|S|.

So a deal picks a vertex in each column. Its residues are those without bounds, with hand sizes
that count the further rows, and with what each row takes in all as its dealt total. One
thing is new: rows with empty hands can now be covered exactly, which puts the deal on a wall where
only one side's polynomial holds. So a tie counts as covered only for hands of at least mean size.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations, pairwise, permutations
from math import comb, factorial, prod

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.counting.residues import BinomialLines, expansion, expansion_terms
from tablelaw.enumerate.spaces.margins import compositions
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.arrays import Indices, Integers
from tablelaw.runtime.costs import LIBRARY_CALL, PYTHON_STEP, Cost, product_seconds
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.runtime.progress import track

Sizes = tuple[int, ...]  # for each row, how many columns it takes the rest of
Deals = dict[int, int]  # what the rows take, packed into one integer, and with what weight

_MOST_ROWS, _MOST_COLUMNS = 7, 40
_SLOW_PRODUCTS = 2.5  # each is also gathered, stored and freed
_DEAL_BYTES, _DEAL_STEPS, _ORDER_CALLS = 200, 4, 12


def cost(space: Space) -> Cost:
    m, n = space.shape
    if not 3 <= m <= _MOST_ROWS or n > _MOST_COLUMNS:
        return UNAVAILABLE
    dealer, hands = _Dealer(space), comb(n + m - 1, m - 1)
    kinds = Counter(tuple(sorted(vertices)) for vertices in dealer.columns)
    deals = prod(comb(len(vertices) + k - 1, k) for vertices, k in kinds.items()) // 2 + 1
    deals = min(deals, hands * (space.total // m + n + 1) ** (m - 1))
    bits, terms = (m - 1) * (n - 1) * max(space.rows).bit_length(), expansion_terms(m, n)
    products = deals * m + int(min(deals, 10**40) ** 0.75) * terms * m
    seconds = PYTHON_STEP.seconds(deals * _DEAL_STEPS * m + hands * terms * m * n)
    seconds += product_seconds(products, bits, bits) * _SLOW_PRODUCTS
    seconds += LIBRARY_CALL.seconds(hands * factorial(m - 1) * _ORDER_CALLS)
    return Cost(deals * _DEAL_BYTES // m, seconds)


def count(space: Space) -> int:
    (m, n), dealer = space.shape, _Dealer(space)
    binomials, hands = BinomialLines((m - 1) * (n - 1)), list(compositions(n, m))
    most = dealer.all_but_last()
    total = 0
    for sizes in track(hands, "summing residues", len(hands)):
        if deals := dealer.completed(most, sizes):
            total += _Residues(dealer, sizes, deals, binomials).total()
    return int(total)


class _Dealer:
    """The smallest row is the root, and comes first. A deal that overfills it has no residue."""

    def __init__(self, space: Space) -> None:
        order = sorted(range(len(space.rows)), key=space.rows.__getitem__)
        self.rows, self.width = [space.rows[i] for i in order], space.total.bit_length()
        self.mask = (1 << self.width) - 1
        columns = []
        for j, col in enumerate(space.cols):
            caps = [space.caps[i][j] for i in order]
            # A cap that is only the row's margin is no bound.
            bounds = [cap if cap < row else col for cap, row in zip(caps, self.rows, strict=True)]
            columns.append(list(self._vertices(col, bounds)))
        self.columns = sorted(columns, key=len)

    def _vertices(self, col: int, bounds: list[int]) -> Iterator[tuple[int, int, int]]:
        """The further row, what the rows take, and the sign."""
        for size in range(len(bounds)):
            for full in combinations(range(len(bounds)), size):
                rest = col - sum(bounds[i] + 1 for i in full)
                taken = sum(bounds[i] + 1 << i * self.width for i in full)
                for i, bound in enumerate(bounds):
                    if i not in full and 0 <= rest <= bound:
                        packed = taken + (rest << i * self.width)
                        if packed & self.mask <= self.rows[0]:
                            yield i, packed, (-1) ** size

    def all_but_last(self) -> dict[Sizes, Deals]:
        so_far: dict[Sizes, Deals] = {(0,) * len(self.rows): {0: 1}}
        for vertices in self.columns[:-1]:
            following: dict[Sizes, Deals] = defaultdict(dict)
            for sizes, deals in so_far.items():
                for row, taken, sign in vertices:
                    self._extend(deals, taken, sign, following[_changed(sizes, row, 1)])
            so_far = following
        return so_far

    def completed(self, so_far: dict[Sizes, Deals], sizes: Sizes) -> Deals:
        whole: Deals = {}
        for row, taken, sign in self.columns[-1]:
            self._extend(so_far.get(_changed(sizes, row, -1), {}), taken, sign, whole)
        return whole

    def _extend(self, deals: Deals, taken: int, sign: int, into: Deals) -> None:
        mask, known = self.mask, into.get
        room = self.rows[0] - (taken & mask)
        for packed, weight in deals.items():
            if packed & mask <= room:
                packed += taken
                into[packed] = known(packed, 0) + sign * weight


def _changed(sizes: Sizes, row: int, change: int) -> Sizes:
    return (*sizes[:row], sizes[row] + change, *sizes[row + 1 :])


class _Residues:
    """The deals with the same hand sizes, as arrays. Rows take few distinct totals among them."""

    def __init__(
        self, dealer: _Dealer, sizes: Sizes, deals: Deals, binomials: BinomialLines
    ) -> None:
        self.sizes, self.weights = sizes, np.fromiter(deals.values(), object)
        self.surplus: dict[int, Integers] = {}  # of each row, over its margin: the distinct values
        self.which: dict[int, Indices] = {}
        self.binomials: dict[int, Integers] = {}
        self._covered: dict[frozenset[int], NDArray[np.bool_]] = {}
        m, packed = len(sizes), np.fromiter(deals, object)
        for i in range(1, m):
            taken = (packed >> i * dealer.width & dealer.mask).tolist()
            numbers = {value: k for k, value in enumerate(set(taken))}
            self.which[i] = np.fromiter(map(numbers.__getitem__, taken), np.int64)
            self.surplus[i] = np.fromiter(numbers, object) - dealer.rows[i]
            lines = (binomials[top] for top in self.surplus[i] + (sizes[i] * (m - 1) - 1))
            self.binomials[i] = np.fromiter(chain.from_iterable(lines), object).reshape(
                len(numbers), -1
            )

    def covered(self, placed: Sequence[int]) -> NDArray[np.bool_]:
        """For each deal, whether these rows take at least their margins, together."""
        key = frozenset(placed)
        if key not in self._covered:
            first, *others = (self.surplus[i][self.which[i]] for i in placed)
            short_hands = len(self.sizes) * sum(self.sizes[i] for i in key) < len(key) * sum(
                self.sizes
            )
            self._covered[key] = sum(others, first) >= int(short_hands)
        return self._covered[key]

    def total(self) -> int:
        total = 0
        for order in permutations(range(1, len(self.sizes))):
            if not expansion(self._in_order(order))[0]:
                continue
            special, sign = self.covered(order).copy(), 1
            for k, (row, following) in enumerate(pairwise(order), 1):
                special &= self.covered(order[:k]) == (following > row)
                sign *= 1 if following > row else -1
            if special.any():
                total += sign * self._sum_in_order(order, np.flatnonzero(special))
        return total

    def _in_order(self, order: Sequence[int]) -> Sizes:
        return tuple(self.sizes[i] for i in (*order, 0))

    def _sum_in_order(self, order: Sequence[int], deals: Indices) -> int:
        """Multiply in one row's binomials at a time, once for all the deals that agree so far."""
        coefficients, stages = expansion(self._in_order(order))
        values, group = np.fromiter(coefficients, object)[None], np.zeros(len(deals), np.int64)
        for row, (exponents, runs) in zip(order, stages, strict=True):
            kinds = len(self.surplus[row])
            pairs, group = np.unique(group * kinds + self.which[row][deals], return_inverse=True)
            factors = self.binomials[row][(pairs % kinds)[:, None], exponents]
            values = np.add.reduceat(
                values[pairs // kinds] * factors, [r.start for r in runs], axis=1
            )
        return int(values[group, 0] @ self.weights[deals])
