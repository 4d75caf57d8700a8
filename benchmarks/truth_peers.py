"""Other ways to count and list tables, and plain-Python baselines where there is no peer.

barvinok is looked for in `.peers/bin` and on the path. The rest are Python packages:
passagemath-latte-4ti2, lrcalc and latticepts.
"""

import importlib
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from harness import Missing

from tablelaw import Margins, Space, as_space

ROOT = Path(__file__).parent.parent


def _module(name: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise Missing from error


def _inequalities(margins: Margins | Space) -> list[tuple[list[int], int]]:
    """Each limit on a cell as a·x + b ≥ 0, where x is the cells outside the last row and column."""
    space, (m, n) = as_space(margins), margins.shape
    free = [(i, j) for i in range(m - 1) for j in range(n - 1)]
    cells = {cell: ([int(cell == other) for other in free], 0) for cell in free}
    for k, r in enumerate(space.rows[:-1]):
        cells[k, n - 1] = [-(i == k) for i, _ in free], r
    for k, c in enumerate(space.cols[:-1]):
        cells[m - 1, k] = [-(j == k) for _, j in free], c
    cells[m - 1, n - 1] = [1] * len(free), space.rows[-1] - sum(space.cols[:-1])
    uppers = [
        ([-x for x in a], space.caps[i][j] - b)
        for (i, j), (a, b) in cells.items()
        if space.caps[i][j] < min(space.rows[i], space.cols[j])
    ]
    return [*cells.values(), *uppers]


def _matrix(lines: list[list[int]]) -> str:
    return "".join(f"{' '.join(map(str, x))}\n" for x in [[len(lines), len(lines[0])], *lines])


def barvinok(margins: Margins | Space) -> int:
    program = shutil.which("barvinok_count", path=ROOT / ".peers/bin") or shutil.which(
        "barvinok_count"
    )
    if not program:
        raise Missing
    text = _matrix([[1, *a, b] for a, b in _inequalities(margins)])
    return int(subprocess.check_output([program], input=text, text=True).split()[-1])


def latte(margins: Margins | Space) -> int:
    program = Path(next(iter(_module("sage_wheels").__path__)), "bin", "count")
    with TemporaryDirectory() as folder:
        Path(folder, "polytope").write_text(_matrix([[b, *a] for a, b in _inequalities(margins)]))
        words = [program, "--redundancy-check=none", "polytope"]
        subprocess.run(words, cwd=folder, capture_output=True, check=True)
        return int(Path(folder, "numOfLatticePoints").read_text())


def lrcalc(margins: Margins) -> int:
    """Σ_λ K(λ, r) K(λ, c), with the Kostka numbers from Pieri's rule."""
    multiply, sides = _module("lrcalc").mult, []
    for side in (margins.rows, margins.cols):
        kostka = Counter({(): 1})
        for margin in sorted(filter(None, side), reverse=True):
            previous, kostka = kostka, Counter()
            for shape, ways in previous.items():
                for larger in multiply(shape, [margin], min(margins.shape)):
                    kostka[larger] += ways
        sides.append(kostka)
    return sum(ways * sides[1][shape] for shape, ways in sides[0].items())


def latticepts(margins: Margins, size: int) -> Any:
    """The free cells of every table. It is told how many there are."""
    import numpy as np

    a, b = zip(*_inequalities(margins), strict=True)
    largest = min(max(margins.rows), max(margins.cols))
    box_enum = _module("latticepts").box_enum
    return box_enum(largest, np.array(a, np.int32), [-x for x in b], size, parallel=False)[0]


def plain_tables(rows: tuple[int, ...], cols: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """Flattened tables, by recursion on the rows."""
    if len(rows) == 1:
        yield cols
        return
    for first in _plain_rows(rows[0], cols):
        left = tuple(col - entry for col, entry in zip(cols, first, strict=True))
        for rest in plain_tables(rows[1:], left):
            yield first + rest


def _plain_rows(total: int, cols: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    if len(cols) == 1:
        yield (total,)
        return
    for entry in range(max(0, total - sum(cols[1:])), min(total, cols[0]) + 1):
        for rest in _plain_rows(total - entry, cols[1:]):
            yield (entry, *rest)


def plain_means(margins: Margins) -> list[Fraction]:
    tallies = [Counter() for _ in range(len(margins.rows) * len(margins.cols))]
    for table in plain_tables(margins.rows, margins.cols):
        for tally, entry in zip(tallies, table, strict=True):
            tally[entry] += 1
    return [Fraction(sum(k * n for k, n in tally.items()), tally.total()) for tally in tallies]


def plain_chi2_less(table: list[list[int]]) -> Fraction:
    """The share of tables with a smaller chi-square, from its whole distribution."""
    margins = Margins.of(table)
    products = [r * c for r in margins.rows for c in margins.cols]

    def value(cells: tuple[int, ...]) -> Fraction:
        return sum(Fraction(a * a, p) for a, p in zip(cells, products, strict=True) if p)

    tally = Counter(map(value, plain_tables(margins.rows, margins.cols)))
    observed = value(tuple(entry for row in table for entry in row))
    return Fraction(sum(n for x, n in tally.items() if x < observed), tally.total())
