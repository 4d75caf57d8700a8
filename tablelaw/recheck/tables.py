"""The tables with given margins, and the paper's parameters."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations
from operator import sub

Line = tuple[int, ...]
Table = tuple[Line, ...]
Values = Mapping[str, int]  # parameters, by the paper's names


class TooLarge(Exception):
    """Work that would take a literal reading far too long."""


class NotCovered(Exception):
    """A form of a result that this checker does not read."""


class Refused(Exception):
    """Something that a certificate states, or supplies, is wrong."""


def demand(true: object, complaint: str) -> None:
    if not true:
        raise Refused(complaint)


def ceil_log2(x: int) -> int:
    return (x - 1).bit_length()


def lines(total: int, limits: Sequence[int]) -> Iterator[Line]:
    """Every way to split `total` into parts within `limits`, in lexicographic order."""
    if not limits:
        if total == 0:
            yield ()
        return
    for first in range(max(0, total - sum(limits[1:])), min(total, limits[0]) + 1):
        for rest in lines(total - first, limits[1:]):
            yield (first, *rest)


def all_tables(rows: Sequence[int], cols: Sequence[int]) -> list[Table]:
    """Ω, in row-major lexicographic order."""
    if not rows:
        return [] if any(cols) else [()]
    return [
        (first, *rest)
        for first in lines(rows[0], cols)
        for rest in all_tables(rows[1:], tuple(map(sub, cols, first)))
    ]


def greedy(rows: Sequence[int], cols: Sequence[int]) -> Table:
    """Each cell in turn takes the smaller of what its row and its column still need."""
    row_needs, col_needs = list(rows), list(cols)
    table = [[0] * len(cols) for _ in rows]
    for i in range(len(rows)):
        for j in range(len(cols)):
            table[i][j] = min(row_needs[i], col_needs[j])
            row_needs[i] -= table[i][j]
            col_needs[j] -= table[i][j]
    return tuple(map(tuple, table))


def table_count(rows: Sequence[int], cols: Sequence[int]) -> int:
    """|Ω|, for margins of any length in digits. It is 0 if one is negative."""
    if min((0, *rows, *cols)) < 0:
        return 0
    m, n = (sum(margin > 16 for margin in side) for side in (rows, cols))
    if min(m, n) > 1 and (m - 1) * (n - 1) > 4:
        raise TooLarge(f"counting {m}×{n} tables with large margins")
    return _count(_positive(rows), _positive(cols))


def _positive(margins: Sequence[int]) -> Line:
    return tuple(sorted(filter(None, margins)))


@cache
def _count(rows: Line, cols: Line) -> int:
    """A table is its entries' last bits, plus twice a table with about half its margins."""
    if len(rows) < 2 or len(cols) < 2:
        return 1
    # Of a large margin, only its parity matters to the last bits.
    few_rows = tuple(min(r, 2 * len(cols) + r % 2) for r in rows)
    few_cols = tuple(min(c, 2 * len(rows) + c % 2) for c in cols)
    total = 0
    for (in_rows, in_cols), ways in _last_bits(few_rows, few_cols).items():
        half_rows = [(r - ones) // 2 for r, ones in zip(rows, in_rows, strict=True)]
        half_cols = [(c - ones) // 2 for c, ones in zip(cols, in_cols, strict=True)]
        total += ways * _count(_positive(half_rows), _positive(half_cols))
    return total


@cache
def _last_bits(rows: Line, cols: Line) -> Counter[tuple[Line, Line]]:
    """The 0-1 matrices that leave each margin even and nonnegative, counted by their margins."""
    found: Counter[tuple[Line, Line]] = Counter()
    if not rows:
        if not any(c % 2 for c in cols):
            found[(), (0,) * len(cols)] = 1
        return found
    for ones in range(rows[0] % 2, rows[0] + 1, 2):
        for chosen in combinations([j for j, c in enumerate(cols) if c], ones):
            left = tuple(c - (j in chosen) for j, c in enumerate(cols))
            for (in_rows, in_cols), ways in _last_bits(rows[1:], left).items():
                with_row = tuple(c + (j in chosen) for j, c in enumerate(in_cols))
                found[(ones, *in_rows), with_row] += ways
    return found


def paper_formulas(rows: Sequence[int], cols: Sequence[int], k: int, given: Values) -> Values:
    """What the paper makes of each parameter, if those before it have the values `given`."""
    d = 10 + (len(rows) + 1) * (len(cols) + 1)
    p = {"d": d, "k": k, "U": d**20, "L": d**12}
    p["C"] = sum(rows) + d * given.get("L", p["L"]) + given.get("U", p["U"]) + 2
    b = p["b"] = d + ceil_log2(given.get("C", p["C"]) + 2)
    h = p["h"] = d**4 * (k + b) ** 2
    p |= {"q_s": ceil_log2(32 * d**2), "T": d**200 * (k + b) ** 2, "J_o": d**4 * (k + 1)}
    p |= {"B": d**8, "A": d**4, "allowance": d, "q_bin": ceil_log2(8 * d)}
    p |= {"H": d**50 * (h + 1) ** 2, "J_D": d**4 * (h + 1), "offset_bits": 4 * (h + d)}
    return p | {"D": d**6 * b**2}


def most_bits(p: Values) -> int:
    """R of (6.4)."""
    Q_0, r_max = p["q_bin"] + 8 * p["A"] * p["d"], p["b"] + 1 + p["offset_bits"]
    R_D = p["J_D"] * (p["H"] * Q_0 + p["d"] * r_max)
    return p["J_o"] * (p["T"] * (R_D + p["q_s"]) + R_D)
