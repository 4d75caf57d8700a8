"""Sections 3 and 4: the softened weights, and the recursive flow that is built on them."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from itertools import product
from operator import mul

from .exchange import LiteralGraph
from .tables import Line, demand

Cell = tuple[int, int]
Totals = tuple[Line, Line]  # for each row and then each column: over all cells, and small ones


class LiteralWeights:
    def __init__(self, graph: LiteralGraph, C: int, eta: Fraction) -> None:
        self.graph, self.eta = graph, eta
        large = product(graph.I, graph.J)
        self.capacity = dict.fromkeys(graph.small, graph.U) | dict.fromkeys(large, C)
        self._margins = graph.rows + graph.cols
        self._enlarged = [
            r + len(graph.J) * graph.L * (i in graph.I) for i, r in enumerate(graph.rows)
        ]
        self._enlarged += [
            c + len(graph.I) * graph.L * (j in graph.J) for j, c in enumerate(graph.cols)
        ]
        self._summed = cache(self._sum_over)

    def mass(self, shown: Mapping[Cell, Line]) -> Fraction:
        """Φ, given (x, y) for some cells: F_η, summed over the others' balanced values."""
        in_box = all(min(v) >= 0 and max(v) <= self.capacity[cell] for cell, v in shown.items())
        if not in_box or sum(x + y - self.capacity[cell] for cell, (x, y) in shown.items()) != 0:
            return Fraction(0)
        totals: Totals = ((0,) * len(self._margins),) * 2
        for cell, (x, y) in shown.items():
            totals = self._with(totals, cell, x, self.capacity[cell] - y)
        return self._summed(tuple(cell for cell in self.capacity if cell not in shown), totals)

    def _with(self, totals: Totals, cell: Cell, x: int, q: int) -> Totals:
        whole, small = map(list, totals)
        for sums in (whole, small) if cell in self.graph.small else (whole,):
            sums[cell[0]] += x
            sums[len(self.graph.rows) + cell[1]] += q
        return tuple(whole), tuple(small)

    def _sum_over(self, cells: tuple[Cell, ...], totals: Totals) -> Fraction:
        if cells:
            values = (
                self._with(totals, cells[0], v, v) for v in range(self.capacity[cells[0]] + 1)
            )
            return sum((self._summed(cells[1:], more) for more in values), Fraction(0))
        pen = sum(abs(total - r) for total, r in zip(totals[0], self._enlarged, strict=True))
        pen += sum(max(0, total - r) for total, r in zip(totals[1], self._margins, strict=True))
        return self.eta**pen


def _less(p: Line, *removals: int) -> Line:
    return tuple(value - removals.count(k) for k, value in enumerate(p))


class LiteralFlow:
    """From child l − 1 to child l of a context. A display lists x and y of the first small cells.

    Building it demands (4.2), (4.4) to (4.7), the outflows, and that no edge serves twice.
    """

    def __init__(self, weights: LiteralWeights, prefix: Line, l: int) -> None:
        self.weights, self.U, self.n = weights, weights.graph.U, len(weights.graph.small)
        self.phi, self.fixed, U = cache(self._phi), 2 * len(prefix), self.U
        demand(len(prefix) < self.n and 0 < l <= U and all(0 <= v <= U for v in prefix), "a root")
        context = tuple(v for x in prefix for v in (x, U - x))
        z_minus, z_plus = self._masses((*context, l, U + 1 - l))
        self.sent: dict[tuple[Line, Line], Fraction] = {}
        self.leaf_potentials = Fraction(0)
        self._node((*context, l, U + 1 - l), [1 / z_minus, -1 / z_plus])
        later = product(range(len(prefix) + 1, self.n), range(1, U + 1))
        crossing = sum(self.phi((*context, l - 1, U - l), t, a) for t, a in later)
        self.bound = 1 / z_minus + 1 / z_plus + 2 * (U + 1) ** 2 * crossing / (z_minus * z_plus)
        costs = (v**2 / min(self.phi(X), self.phi(Y)) for (X, Y), v in self.sent.items())
        self.energy = sum(costs, Fraction(0))
        demand(self.energy <= self.leaf_potentials <= self.bound, "(4.7) is false")
        surplus: dict[Line, Fraction] = defaultdict(Fraction)
        for (X, Y), amount in self.sent.items():
            surplus[X] += amount
            surplus[Y] -= amount
        for rest in product(range(U + 1), repeat=self.n - len(prefix) - 1):
            for value, z in ((l - 1, z_minus), (l, -z_plus)):
                X = tuple(v for x in (*prefix, value, *rest) for v in (x, U - x))
                surplus[X] -= self.phi(X) / z
        demand(not any(surplus.values()), "the flow has the wrong outflows")

    def _phi(self, p: Line, t: int | None = None, a: int = 0) -> Fraction:
        """Φ at a display, and perhaps with the later cell t at (a, U + 1 − a)."""
        small = self.weights.graph.small
        shown = {small[k // 2]: p[k : k + 2] for k in range(0, len(p), 2)}
        return self.weights.mass(shown if t is None else shown | {small[t]: (a, self.U + 1 - a)})

    def _masses(self, p: Line, *fresh: int) -> list[Fraction]:
        return [self.phi((*_less(p, i), *fresh)) for i in range(self.fixed, len(p))]

    def _weighted(self, p: Line, t: int) -> Fraction:
        terms = (a * (self.U + 1 - a) * self.phi(p, t, a) for a in range(1, self.U + 1))
        return sum(terms, Fraction(0))

    def _node(self, p: Line, h: list[Fraction]) -> tuple[Fraction, dict[int, Fraction]]:
        """Its potential, and its Q_t for each small cell t that is not yet displayed."""
        s, U, v = self._masses(p), self.U, len(p) // 2
        demand(sum(map(mul, s, h)) == 0, "(4.2) is false")
        potential = sum((mass * c * c for mass, c in zip(s, h, strict=True)), Fraction(0))
        if v == self.n:
            hub = _less(p, self.fixed + s.index(max(s)))
            for i, (mass, c) in enumerate(zip(s, h, strict=True), self.fixed):
                if mass and (X := _less(p, i)) != hub:
                    demand(not {(X, hub), (hub, X)} & self.sent.keys(), "an edge serves twice")
                    self.sent[X, hub] = mass * c
            self.leaf_potentials += potential
            return potential, {}
        pairs = list(product(enumerate(h, self.fixed), repeat=2))
        Q = {
            t: sum(
                (b * c * self._weighted(_less(p, i, k), t) for (i, b), (k, c) in pairs), Fraction(0)
            )
            for t in range(v, self.n)
        }
        u = [self.phi((*p, j - 1, U - j)) for j in range(U + 1)]
        hS = [sum(map(mul, h, self._masses(p, l, U - l))) for l in range(U + 1)]
        g = [sum(hS[:j]) / u[j] if 1 <= j <= U else Fraction(0) for j in range(U + 2)]
        children = [self._node((*p, j, U - j), [*h, g[j], -g[j + 1]]) for j in range(U + 1)]
        gain = 2 * sum(u[j] * g[j] ** 2 for j in range(U + 1))
        demand(sum(child for child, _ in children) - potential == gain <= -Q[v], "(4.4) is false")
        for t in range(v + 1, self.n):
            K = [self._weighted((*p, i, U - 2 - i), t) for i in range(U - 1)]
            squares = sum(K[i] * (g[i + 2] - g[i + 1]) ** 2 for i in range(U - 1))
            demand(sum(forms[t] for _, forms in children) - Q[t] == squares, "(4.6) is false")
        return potential, Q
