"""The recursive flow in the proof of Lemma 4.2, built in full, with every step tested."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import product

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Rationals
from tablelaw.exact.numbers import Rational
from tablelaw.proofs_checks.displays import Display, doubled
from tablelaw.proofs_checks.pair_summation import Pair
from tablelaw.proofs_checks.softened import Slice, Softened, removed
from tablelaw.runtime.remembering import Remembered


class Flow:
    """From child l − 1 to child l of the context `prefix`. States are in doubled coordinates.

    `broken` lists each (equation, display) that turned out false. `checked` counts all tests.
    """

    def __init__(self, weights: Softened, prefix: tuple[int, ...], l: int) -> None:
        self.weights, self.U, self.prefix, self.l = weights, weights.layout.U, prefix, l
        self._cells = weights.layout.small_cells
        self._leaf_mass: Remembered[Display, Rational] = Remembered(weights.shown(self._cells))
        self._fixed = 2 * len(prefix)
        self.broken: list[tuple[str, Display]] = []
        self.checked = 0
        self.edges: dict[tuple[Display, Display], Rational] = {}
        self.leaf_potential = mpq(0)

        self._context = doubled(prefix, self.U)
        root = (*self._context, l, self.U + 1 - l)
        self.z_minus, self.z_plus = self._masses(root)
        self._grow(root, np.array([1 / self.z_minus, -1 / self.z_plus]))
        self._expect(self.leaf_potential <= self.bound, "(4.7)", root)
        self._expect(self.energy <= self.leaf_potential, "energy ≤ leaf potentials", root)
        self._test_divergence()

    def _phi(self, display: Display) -> Slice:
        return self.weights.shown(self._cells[: len(display) // 2])

    def _masses(self, display: Display) -> Rationals:
        return self._phi(display).one_removal(display, range(self._fixed, len(display)))

    def _expect(self, true: bool, equation: str, display: Display) -> None:
        self.checked += 1
        if not true:
            self.broken.append((equation, display))

    def _grow(self, display: Display, h: Rationals) -> tuple[Rational, list[Rational]]:
        """A node's potential, and its Q_t for each small cell t not yet displayed."""
        masses = self._masses(display)
        self._expect(masses @ h == 0, "(4.2)", display)
        potential = masses @ (h * h)
        later, U = self._cells[len(display) // 2 :], self.U
        if not later:
            self._send(display, masses, h)
            self.leaf_potential += potential
            return potential, []

        pairs = [Pair(self._phi(display), display, cell, U + 1, self._fixed) for cell in later]
        forms = [h @ pair.weighted_V @ h for pair in pairs]
        split = pairs[0]
        g = split.g(h)
        children = [
            self._grow(split.at(j, U - j), np.append(h, [g[j], -g[j + 1]])) for j in range(U + 1)
        ]
        gain = 2 * sum(split.u[j] * g[j] ** 2 for j in range(1, U + 1))
        self._expect(sum(p for p, _ in children) - potential == gain <= -forms[0], "(4.4)", display)
        for k, cell in enumerate(later[1:]):
            rise = sum(child_forms[k] for _, child_forms in children) - forms[k + 1]
            phi = self.weights.shown((*split.phi.cells, cell))
            squares = sum(
                a
                * (U + 1 - a)
                * phi((*display, i, U - 2 - i, a, U + 1 - a))
                * (g[i + 2] - g[i + 1]) ** 2
                for i, a in product(range(U - 1), range(1, U + 1))
            )
            self._expect(rise == squares, "(4.6)", display)
            self._expect(rise >= 0, "(4.5)", display)
        return potential, forms

    def _send(self, display: Display, masses: Rationals, h: Rationals) -> None:
        clique = {k: removed(display, self._fixed + k) for k, mass in enumerate(masses) if mass}
        hub = clique.pop(int(np.argmax(masses)))
        for k, state in clique.items():
            unused = (state, hub) not in self.edges and (hub, state) not in self.edges
            self._expect(unused, "no edge serves two leaves", display)
            self.edges[state, hub] = masses[k] * h[k]

    @cached_property
    def energy(self) -> Rational:
        mass = self._leaf_mass
        return sum(amount**2 / mpq(min(mass[x], mass[y])) for (x, y), amount in self.edges.items())

    @cached_property
    def bound(self) -> Rational:
        """The right side of (4.7)."""
        shown, U = self._cells[: len(self.prefix) + 1], self.U
        crossing = sum(
            self.weights.shown((*shown, cell))(
                (*self._context, self.l - 1, U - self.l, a, U + 1 - a)
            )
            for cell, a in product(self._cells[len(shown) :], range(1, U + 1))
        )
        return transport_bound(self.z_minus, self.z_plus, crossing, U)

    def _demands(self) -> Iterator[tuple[Display, Rational]]:
        for rest in product(range(self.U + 1), repeat=len(self._cells) - len(self.prefix) - 1):
            for value, share in ((self.l - 1, 1 / self.z_minus), (self.l, -1 / self.z_plus)):
                state = doubled((*self.prefix, value, *rest), self.U)
                yield state, self._leaf_mass[state] * share

    def _test_divergence(self) -> None:
        """Every state that is not listed here has no flow and no demand."""
        surplus: dict[Display, Rational] = defaultdict(mpq)
        for (source, target), amount in self.edges.items():
            surplus[source] += amount
            surplus[target] -= amount
        for state, demand in self._demands():
            surplus[state] -= demand
        for state, amount in surplus.items():
            self._expect(amount == 0, "divergence", state)


def transport_bound(z_minus: Rational, z_plus: Rational, crossing: Rational, U: int) -> Rational:
    """The constant of (4.7) and (4.8), where `crossing` is Σ c_t."""
    return mpq(z_minus + z_plus + 2 * (U + 1) ** 2 * crossing) / (z_minus * z_plus)
