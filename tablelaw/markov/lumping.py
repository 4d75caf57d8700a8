"""Merge states that a walk from a given start can never tell apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from flint import fmpz_mat
from gmpy2 import bit_scan1, mpz

from tablelaw.exact.arrays import Indices, Integers, integers, sum_by
from tablelaw.markov.kernel import Kernel
from tablelaw.runtime.costs import LIBRARY_CALL, product_seconds

PRIME = 16_777_213  # below 2^24, so that thousands of products add up within a word
_LONG_SHIFT = 256  # bits


@dataclass(frozen=True, eq=False)
class Operator:
    """A sparse integer matrix, sorted by row, with every diagonal entry present."""

    rows: Indices
    columns: Indices
    entries: Integers

    @classmethod
    def summed(cls, rows: Indices, columns: Indices, entries: Integers) -> "Operator":
        width = int(columns.max()) + 1
        places, groups = np.unique(rows * width + columns, return_inverse=True)
        return cls(places // width, places % width, sum_by(groups, entries, len(places)))

    @cached_property
    def starts(self) -> Indices:
        return np.flatnonzero(np.diff(self.rows, prepend=-1))

    @property
    def size(self) -> int:
        return len(self.starts)

    def __call__(self, vector: Integers) -> Integers:
        terms = vector[self.columns]
        for apply, places, operands in self._factors:
            terms[places] = apply(terms[places], operands)
        return np.add.reduceat(terms, self.starts)

    @cached_property
    def _factors(self) -> list[tuple[np.ufunc, Indices, Integers]]:
        """Most entries of a lazy chain are 1, or a long power of two, and need no product."""
        twos = np.array([bit_scan1(entry) or 0 for entry in self.entries])
        shifted = np.flatnonzero(twos >= _LONG_SHIFT)
        rest = self.entries.copy()
        rest[shifted] >>= integers(twos[shifted])
        scaled = np.flatnonzero(rest != mpz(1))
        factors = [
            (np.multiply, scaled, rest[scaled]),
            (np.left_shift, shifted, integers(twos[shifted])),
        ]
        return [factor for factor in factors if len(factor[1])]

    def seconds(self, bits: int) -> float:
        """For one product with a vector of numbers this long."""
        seconds = LIBRARY_CALL.seconds(3) + product_seconds(len(self.entries), bits // 3, 1)
        for apply, _, operands in self._factors:
            short = sum(x.bit_length() for x in operands) // len(operands)
            seconds += product_seconds(len(operands), bits, short if apply is np.multiply else 1)
        return seconds

    def dense(self) -> fmpz_mat:
        matrix = fmpz_mat(self.size, self.size)
        for row, column, entry in zip(
            self.rows.tolist(), self.columns.tolist(), self.entries, strict=True
        ):
            matrix[row, column] = int(entry)
        return matrix

    @cached_property
    def _residues(self) -> Indices:
        return np.array(self.entries % PRIME, np.int64)

    def modular(self, vector: Indices) -> Indices:
        """The product modulo `PRIME`."""
        sums: Indices = np.add.reduceat(self._residues * vector[self.columns], self.starts)
        return sums % PRIME

    def minus(self, multiple: int) -> "Operator":
        """This matrix − multiple·I."""
        entries = self.entries.copy()
        entries[self.rows == self.columns] -= multiple
        return Operator(self.rows, self.columns, entries)


def lump(kernel: Kernel, start: int, rounds: int) -> tuple[Indices, Operator]:
    """Classes on which the walk's law is constant, and one step as a map on their values.

    Colour refinement by hashing proposes the classes. They are used only if, exactly, every
    member of a class receives the same from each class.
    """
    states = np.arange(kernel.size)
    rows = np.concatenate([kernel.targets, states])
    order = np.argsort(rows)
    step = Operator(
        rows[order],
        np.concatenate([kernel.sources, states])[order],
        np.concatenate([kernel.numerators, kernel.denominator - kernel.leaving])[order],
    )
    classes = _refine(step, start, rounds) if rounds else None
    if classes is not None:
        received = Operator.summed(step.rows, classes[step.columns], step.entries)
        leaders = np.unique(classes, return_index=True)[1]
        led = np.isin(received.rows, leaders)
        quotient = Operator.summed(
            classes[received.rows[led]], received.columns[led], received.entries[led]
        )
        if _rows_agree(received, quotient, classes):
            return classes, quotient
    return states, step


def _refine(step: Operator, start: int, rounds: int) -> Indices | None:
    random = np.random.default_rng(0)
    classes: Indices = (np.arange(step.size) != start).astype(np.int64)
    for _ in range(rounds):
        count = int(classes.max()) + 1
        keys = classes * PRIME + step.modular(random.integers(PRIME, size=count)[classes])
        distinct, classes = np.unique(keys, return_inverse=True)
        if len(distinct) == step.size:
            return None
        if len(distinct) == count:
            return np.asarray(classes)
    return None


def _rows_agree(received: Operator, quotient: Operator, classes: Indices) -> bool:
    lengths = np.bincount(received.rows)
    if not np.array_equal(lengths, np.bincount(quotient.rows)[classes]):
        return False
    twins = np.arange(len(received.rows))
    twins += np.repeat(quotient.starts[classes] - received.starts, lengths)
    return np.array_equal(received.columns, quotient.columns[twins]) and np.array_equal(
        received.entries, quotient.entries[twins]
    )
