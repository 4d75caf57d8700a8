"""Section 3's displays: all of them where they are few, and a seeded choice where they are not."""

import random
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import combinations, product

from flint import fmpz_poly

from tablelaw.enumerate.paper.layout import Cell
from tablelaw.proofs_checks.softened import Slice, Softened

Display = tuple[int, ...]


def count_displays(
    weights: Softened, shown: Sequence[Cell], either: Sequence[Cell], excess: int
) -> int:
    """How many displays have this excess, if each cell of `either` may be shown or summed."""

    def capacities(cells: Sequence[Cell]) -> tuple[int, ...]:
        return tuple(sorted([weights.capacity[cell] for cell in cells]))

    return _count(capacities(shown), capacities(either), excess)


@lru_cache(1024)
def _count(shown: tuple[int, ...], either: tuple[int, ...], excess: int) -> int:
    series = fmpz_poly([1])
    for k, capacity in enumerate(shown + either):
        summed = fmpz_poly([0] * capacity + [int(k >= len(shown))])
        series *= fmpz_poly([1] * (capacity + 1)) ** 2 + summed
    return int(series[sum(shown + either) + excess])


def displays(phi: Slice, excess: int, most: int, rng: random.Random) -> list[Display]:
    """Up to `most` distinct in-box values of the shown cells, `excess` above balance in total."""
    if count_displays(phi.weights, phi.cells, (), excess) <= most:
        return list(_every(phi.capacities, phi.balance + excess))
    return sorted({_wander(phi, excess, rng) for _ in range(most)})


def _every(capacities: Sequence[int], total: int) -> Iterator[Display]:
    if not capacities:
        yield from [()] * (total == 0)
        return
    for first in range(max(0, total - sum(capacities[1:])), min(capacities[0], total) + 1):
        yield from ((first, *rest) for rest in _every(capacities[1:], total - first))


def _wander(phi: Slice, excess: int, rng: random.Random) -> Display:
    """Start from a padded table, where the penalty has its corners, and go a random way off."""
    layout = phi.weights.layout
    table = layout.margins.greedy_table()
    values = []
    for i, j in phi.cells:
        entry = table[i][j] + layout.L * ((i, j) not in layout.number)
        values += [entry, phi.weights.capacity[i, j] - entry]
    moves = rng.choice((0, 1, 2, 4, 8, phi.balance))
    for change in [1] * excess + [-1, 1] * moves:
        free = [k for k, v in enumerate(values) if 0 <= v + change <= phi.capacities[k]]
        values[rng.choice(free)] += change
    return tuple(values)


def shown_sets(cells: Sequence[Cell], most: int, rng: random.Random) -> list[tuple[Cell, ...]]:
    """Nonempty sets of cells to show, while the others are summed."""
    if 2 ** len(cells) - 1 <= most:
        return [s for size in range(len(cells)) for s in combinations(cells, size + 1)]
    picks = (rng.sample(range(len(cells)), rng.randint(1, len(cells))) for _ in range(most))
    return sorted({tuple(cells[k] for k in sorted(pick)) for pick in picks})


def doubled(x: Sequence[int], U: int, q: Sequence[int] | None = None) -> Display:
    """x and y = U − q for each small cell in turn. Without q, it is a transversal's."""
    values = [0] * (2 * len(x))
    values[::2], values[1::2] = x, [U - entry for entry in q or x]
    return tuple(values)


def patterns(cells: int, U: int) -> Iterator[Display]:
    """Every in-box transversal and defect on this many small cells, in doubled coordinates."""
    for x in product(range(U + 1), repeat=cells):
        yield (values := doubled(x, U))
        for s, t in product(range(cells), repeat=2):
            if s != t and x[s] < U and x[t] > 0:
                yield defect_pattern(values, s, t)


def defect_pattern(transversal: Sequence[int], negative: int, positive: int) -> Display:
    values = list(transversal)
    values[2 * negative + 1] -= 1
    values[2 * positive + 1] += 1
    return tuple(values)
