"""Uniform tables with many small margins, by Burnside's lemma.

A table is an orbit of the matchings between the rows' units and the columns' units, under
permutations within rows and within columns. Every orbit holds equally many pairs of a permutation
and a matching that it fixes, so a uniform pair gives a uniform table. Such a pair has one cycle
type on both sides, weighted as in the count by power sums, and it matches cycles of equal length.
"""

import random
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from math import perm
from operator import mul, sub

import numpy as np
from gmpy2 import mpz

from tablelaw.enumerate.spaces.counting import power_sums
from tablelaw.enumerate.spaces.counting.sides import Side
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method
from tablelaw.truth.drawing import Draw, Drawn, long_integers

_LINE_STEPS = 10  # giving one line its cycles, for each unit of the largest margin

CycleType = tuple[int, ...]  # how many cycles have length 2, 3, …; all other units are fixed


def method(rows: Side, cols: Side, size: int) -> Method[Draw]:
    memory, seconds = power_sums.cost(rows, cols)
    steps = size * _LINE_STEPS * (len(rows) + len(cols)) * min(rows[-1], cols[-1])
    return Method(
        Cost(2 * memory, 2 * seconds + PYTHON_STEP.seconds(steps)), lambda: _Pairs(rows, cols)
    )


class _Pairs:
    def __init__(self, rows: Side, cols: Side) -> None:
        factorials: list[int] = list(accumulate(range(1, sum(rows) + 1), mul, initial=mpz(1)))
        self.types: list[CycleType] = []
        self.ends: list[int] = [mpz(0)]
        for ones, cycles, weight in power_sums.paired_terms(rows, cols):
            self.types.append(cycles)
            self.ends.append(self.ends[-1] + weight * factorials[ones])
        self.rows, self.cols = _Permutations(rows), _Permutations(cols)

    def __call__(self, generator: np.random.Generator, size: int) -> Drawn:
        source = long_integers(generator)
        out = np.zeros((size, len(self.rows.lines) * len(self.cols.lines)), np.int64)
        for table in out:
            cycles = self.types[bisect_right(self.ends, source.randrange(int(self.ends[-1]))) - 1]
            owners = zip(
                self.rows.draw(cycles, source), self.cols.draw(cycles, source), strict=True
            )
            for length, (in_rows, in_cols) in enumerate(owners, 1):
                if in_rows:
                    cells = np.array(in_rows) * len(self.cols.lines) + generator.permutation(
                        in_cols
                    )
                    np.add.at(table, cells, length)
        return out


class _Permutations:
    """Permutations that keep each line's units together."""

    def __init__(self, lines: Side) -> None:
        self.lines = lines
        self._ways: dict[CycleType, list[int]] = {}
        self._shares: dict[tuple[int, CycleType], list[tuple[CycleType, int, list[int]]]] = {}

    def ways(self, cycles: CycleType) -> list[int]:
        """At i, how many permutations of the first i lines have this type."""
        if cycles not in self._ways:
            ways = [int(not any(cycles))]
            for i, line in enumerate(self.lines):
                ways.append(ways[i] + sum(n * rest[i] for _, n, rest in self.shares(line, cycles)))
            self._ways[cycles] = ways
        return self._ways[cycles]

    def shares(self, line: int, cycles: CycleType) -> list[tuple[CycleType, int, list[int]]]:
        """Each part of `cycles` that a line can take, in how many ways, and the rest's `ways`."""
        if (line, cycles) not in self._shares:
            self._shares[line, cycles] = [
                (taken, n, self.ways(tuple(map(sub, cycles, taken))))
                for taken, n in _types_within(line, cycles)
                if any(taken)
            ]
        return self._shares[line, cycles]

    def draw(self, cycles: CycleType, source: random.Random) -> list[list[int]]:
        """For a uniform permutation of this type, the line of each cycle, by length from 1."""
        owners: list[list[int]] = [[] for _ in range(len(cycles) + 1)]
        ways = self.ways(cycles)
        index = source.randrange(ways[-1])
        for i in range(len(self.lines) - 1, -1, -1):
            fixed = self.lines[i]
            if index >= ways[i]:
                index -= ways[i]
                shares = self.shares(fixed, cycles)
                ends = list(accumulate((n * rest[i] for _, n, rest in shares), initial=0))
                chosen = bisect_right(ends, index) - 1
                taken, _, ways = shares[chosen]
                index, cycles = (index - ends[chosen]) % ways[i], tuple(map(sub, cycles, taken))
                for length, repeats in enumerate(taken, 2):
                    owners[length - 1] += [i] * repeats
                    fixed -= length * repeats
            owners[0] += [i] * fixed
        return owners


def _types_within(units: int, most: CycleType, length: int = 2) -> Iterator[tuple[CycleType, int]]:
    """Each type with at most so many cycles, and how many permutations of `units` have it."""
    if not most:
        yield (), 1
        return
    ways = 1
    for k in range(min(most[0], units // length) + 1):
        for longer, others in _types_within(units - k * length, most[1:], length + 1):
            yield (k, *longer), ways * others
        ways = ways * perm(units - k * length, length) // (length * (k + 1))
