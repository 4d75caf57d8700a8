"""A Markov kernel on the states 0..n−1: sparse integer numerators over one denominator."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import lcm

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from tablelaw.exact.arrays import Indices, Integers, integers, sum_by
from tablelaw.exact.numbers import Rational, approximate


def distance_from(numerators: Integers, denominator: int, masses: Integers) -> Rational:
    """The total variation distance of a law from the one proportional to `masses`."""
    total = masses.sum()
    gaps = (abs(n * total - m * denominator) for n, m in zip(numerators, masses, strict=True))
    return mpq(sum(gaps), 2 * total * denominator)


@dataclass(frozen=True, eq=False, repr=False)
class Kernel:
    """Moves `sources[k]` → `targets[k]` have chance `numerators[k] / denominator`.

    Only moves between different states are listed, each once. What is left of a row holds.
    """

    size: int
    sources: Indices
    targets: Indices
    numerators: Integers
    denominator: int

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[int, Rational]]) -> "Kernel":
        """From one mapping of target to probability for each state."""
        moves = [(x, y, p) for x, row in enumerate(rows) for y, p in row.items() if x != y and p]
        denominator = lcm(*{int(p.denominator) for _, _, p in moves})
        return cls(
            len(rows),
            np.array([x for x, _, _ in moves], np.int64),
            np.array([y for _, y, _ in moves], np.int64),
            integers(p.numerator * (denominator // p.denominator) for _, _, p in moves),
            denominator,
        )

    @cached_property
    def leaving(self) -> Integers:
        """Each state's numerator of moving at all."""
        return sum_by(self.sources, self.numerators, self.size)

    @cached_property
    def rows(self) -> list[dict[int, Rational]]:
        """Each row as a mapping of target to probability, holding included and zeros left out."""
        rows: list[dict[int, Rational]] = [{} for _ in range(self.size)]
        states = list(range(self.size))
        for x, y, numerator in zip(
            self.sources.tolist() + states,
            self.targets.tolist() + states,
            [*self.numerators, *(self.denominator - self.leaving)],
            strict=True,
        ):
            if numerator:
                rows[x][y] = mpq(numerator, self.denominator)
        return rows

    def float_matrix(self) -> NDArray[np.float64]:
        """The dense matrix in floats, to guide a search."""
        matrix = np.zeros((self.size, self.size))
        matrix[self.sources, self.targets] = [
            approximate(numerator, self.denominator) for numerator in self.numerators
        ]
        np.fill_diagonal(matrix, 1 - matrix.sum(axis=1))
        return matrix

    def __repr__(self) -> str:
        return (
            f"Kernel({self.size:,} states, {len(self.sources):,} moves, "
            f"denominator of {self.denominator.bit_length():,} bits)"
        )
