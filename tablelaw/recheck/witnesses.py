"""What is dear to find comes with the certificate, and is only checked here, in integers."""

from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from itertools import combinations_with_replacement
from math import lcm
from operator import mul
from typing import Any, NamedTuple, TypeVar

from .exchange import Children, LiteralGraph
from .tables import Line, TooLarge, demand
from .unlisted import CountedBins

Vertex = TypeVar("Vertex", bound=Hashable)
Witness = Mapping[str, Any]  # JSON, with its integers as text

MOST_VERTICES = 1200  # a factorisation of this size takes about a minute
FACTOR_BITS = 52
FLOW_ROOTS = "the roots of the recursive flow"


class Circuit(NamedTuple):
    """Integer masses on the vertices 0..n−1, and (x, y, conductance) for each edge."""

    masses: list[int]
    edges: list[tuple[int, int, int]]

    @staticmethod
    def of(
        masses: Mapping[Vertex, int | Fraction],
        conductances: Mapping[tuple[Vertex, Vertex], int | Fraction],
    ) -> "Circuit":
        if len(masses) > MOST_VERTICES:
            raise TooLarge(f"a witness on {len(masses):,} vertices")
        number = {vertex: k for k, vertex in enumerate(masses)}
        scale = lcm(*(v.denominator for v in (*masses.values(), *conductances.values())))
        edges = [(number[x], number[y], int(c * scale)) for (x, y), c in conductances.items()]
        return Circuit([int(mass * scale) for mass in masses.values()], edges)

    def outflows(self, H: Sequence[int]) -> list[int]:
        """Of the flow that sends conductance·(H(x) − H(y)) along each edge."""
        out = [0] * len(H)
        for x, y, conductance in self.edges:
            out[x] += conductance * (H[x] - H[y])
            out[y] -= conductance * (H[x] - H[y])
        return out

    def quotient(self, H: Sequence[int]) -> Fraction:
        """Σ mass·(H − its mean)², over the energy of H."""
        weighted = list(map(mul, self.masses, H))
        variance = sum(map(mul, weighted, H)) - Fraction(sum(weighted) ** 2, sum(self.masses))
        return variance / sum(c * (H[x] - H[y]) ** 2 for x, y, c in self.edges)

    def excess_form(self, constant: Fraction) -> list[list[int]]:
        """A positive multiple of constant·energy − variance, rescaled and rounded down.

        Neither sees a constant added to H, so H is taken to be 0 at a heaviest vertex.
        """
        m, total = self.masses, sum(self.masses)
        A = [[constant.denominator * a * b for b in m] for a in m]
        for x, y, conductance in self.edges:
            for i, j, sign in ((x, x, 1), (y, y, 1), (x, y, -1), (y, x, -1)):
                A[i][j] += sign * constant.numerator * total * conductance
        for x, mass in enumerate(m):
            A[x][x] -= constant.denominator * total * mass
        ground = m.index(max(m))
        half = {x: A[x][x].bit_length() // 2 for x in range(len(m)) if x != ground}
        return [[A[i][j] << 2 * FACTOR_BITS >> half[i] + half[j] for j in half] for i in half]


class Witnesses:
    """Those of one certificate, by name. Whoever writes one overrides `supply` to find them."""

    def __init__(self, given: Mapping[str, Witness]) -> None:
        self.given = given

    def supply(
        self, name: str, problem: Circuit | CountedBins | None, wanted: Sequence[int]
    ) -> Witness:
        demand(name in self.given, f"the witness for {name} is missing")
        return self.given[name]

    def best_constant(self, name: str, circuit: Circuit) -> tuple[Fraction, Fraction]:
        """The ends of the least c with variance ≤ c·energy for every H.

        One H gives the lower end. A matrix that is GGᵀ plus a diagonally dominant one is positive
        semidefinite, whatever G is, and that gives the upper end.
        """
        witness = self.supply(name, circuit, ())
        H, constant = _integers(witness["vector"]), Fraction(*_integers(witness["constant"]))
        A, G = circuit.excess_form(constant), list(map(_integers, witness["factor"]))
        demand(len(H) == len(G) + 1 == len(A) + 1, f"the witness for {name} has the wrong size")
        for i, j in combinations_with_replacement(range(len(A)), 2):
            A[i][j] = A[j][i] = A[i][j] - sum(map(mul, G[i], G[j]))
        # Rounding has moved each entry by under one unit.
        dominant = all(2 * row[i] >= sum(map(abs, row)) + len(A) for i, row in enumerate(A))
        demand(dominant, f"the factor for {name} does not prove its constant")
        quotient, trace = circuit.quotient(H), sum(row[i] for i, row in enumerate(A))
        stated = Fraction(*_integers(witness["quotient"])), *_integers(witness["trace"])
        demand(stated == (quotient, trace), f"the witness for {name} does not give what it states")
        return quotient, constant

    def transport(self, graph: LiteralGraph, pair: Children) -> Fraction:
        """The least c with (H₋ − H₊)² ≤ c·E_σ(H) for every H.

        A flow from one child to the other bounds c above by its energy. If it is the current of a
        potential, then that potential is an H which attains the bound.
        """
        states = graph.in_context(pair.prefix)
        circuit = Circuit.of(dict.fromkeys(states, 1), graph.conductances(pair.prefix))
        z_minus, z_plus = graph.mass(pair.minus), graph.mass(pair.plus)
        share = dict.fromkeys(pair.minus, z_plus) | dict.fromkeys(pair.plus, -z_minus)
        wanted = [graph.f[X] * share.get(X, 0) for X in states]
        name = f"the flow to child {pair.l} of {list(pair.prefix)}"
        witness = self.supply(name, circuit, wanted)
        H, (scale,) = _integers(witness["potential"]), _integers(witness["scale"])
        right = len(H) == len(states) and circuit.outflows(H) == [scale * w for w in wanted]
        demand(right and scale, f"{name} has the wrong outflows")
        return Fraction(sum(map(mul, wanted, H)), scale * (z_minus * z_plus) ** 2)

    def roots(self) -> list[tuple[Line, int, Fraction]]:
        """Each context, l and η for which the recursive flow was built."""
        listed = self.supply(FLOW_ROOTS, None, ())["roots"]
        roots = [(tuple(_integers(prefix)), int(l), Fraction(eta)) for prefix, l, eta in listed]
        demand(len(set(roots)) == len(roots), "a root of the flow is repeated")
        demand(all(0 < eta < 1 for *_, eta in roots), "an η is not between 0 and 1")
        return roots

    def levels(self, bins: CountedBins) -> list[int]:
        """The j at which to count N_j. Any choice gives true bounds."""
        if bins.e == 1:
            return list(range(400))
        return _integers(self.supply(f"the levels of {bins.R};{bins.P}", bins, ())["levels"])


def _integers(texts: Sequence[str]) -> list[int]:
    return [int(text, 0) for text in texts]
