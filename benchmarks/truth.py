"""Cases for count, list, sample, marginals and statistic, through the API and the command.

EXACT (Miller and Harrison) cannot be installed. Its recorded figures are scaled by how barvinok
runs here against its own recorded time.
"""

import json
import random
from collections.abc import Iterator
from functools import cache, partial
from itertools import pairwise
from typing import Any

import truth_peers as peers
from harness import Case, Contender, Missing, Recorded, measure, run_command

import tablelaw
from tablelaw import Margins
from tablelaw.enumerate.spaces.counting import residues
from tablelaw.enumerate.spaces.counting.choice import remembered_count

RECORDS = json.loads((peers.ROOT / "tests/enumerate/known_counts.json").read_text())["cases"]
KNOWN = {case["name"]: Margins(tuple(case["rows"]), tuple(case["cols"])) for case in RECORDS}
SECONDS = {case["name"]: case["cpu_seconds"] for case in RECORDS}
EXACT = "EXACT (recorded, scaled)"
EXACT_DRAWS_PER_SECOND = {
    "Diaconis-Gangolli": 170,
    "6x6, all 10": 10_600,
    "30x30, all 3": 44_000,
    "birth and death months": 222,
    "hair and eye colour": 1 / 90,  # as its authors report
}
SIZES = ("small", "usual", "ten times")
# For each size: the shape, and the least and the largest row margin.
REGIMES = {
    "two rows": [(2, 20, 200, 600), (2, 50, 500, 1500), (2, 50, 5000, 15000)],
    "thin": [(3, 8, 30, 90), (3, 12, 100, 300), (3, 12, 1000, 3000)],
    "huge margins": [(m, n, 10**29, 10**30) for m, n in ((3, 4), (4, 5), (5, 5))],
    "middling": [(5, 5, 5, 30), (6, 6, 5, 30), (8, 8, 5, 30)],
    "many small margins": [(12, 12, 0, 5), (30, 30, 0, 4), (100, 100, 0, 4)],
}
POLYTOPE_CELLS = 30  # barvinok and LattE are hopeless on more free cells than this


def generated(source: random.Random, m: int, n: int, least: int, largest: int) -> Margins:
    """Random rows, and columns with the same total and about the same spread."""
    rows = [source.randint(least, largest) for _ in range(m)]
    shares = [source.randint(least, largest) for _ in range(n)]
    ends = (sum(rows) * sum(shares[:j]) // sum(shares) for j in range(n + 1))
    return Margins(tuple(rows), tuple(b - a for a, b in pairwise(ends)))


def uneven(source: random.Random, m: int, n: int, total: int, largest: int) -> Margins:
    """Positive margins that fall off as word counts do, each side's largest being as given."""

    def side(lines: int) -> tuple[int, ...]:
        while True:
            drawn = source.choices(range(lines), [1 / (k + 2) for k in range(lines)], k=total)
            sums = tuple(map(drawn.count, range(lines)))
            if min(sums) > 0 and max(sums) == largest:
                return sums

    return Margins(side(m), side(n))


def options(margins: Margins) -> list[str]:
    rows, cols = (",".join(map(str, side)) for side in (margins.rows, margins.cols))
    return [f"--rows={rows}", f"--cols={cols}"]


@cache
def slowness() -> float:
    """How many times longer barvinok takes here than on the recording machine."""
    seconds = measure(partial(peers.barvinok, KNOWN["5x5, all 20"]), 120).seconds
    if seconds is None:
        raise Missing
    return seconds / SECONDS["5x5, all 20"]["barvinok"]


def recorded(seconds: float) -> dict[str, Recorded]:
    return {EXACT: Recorded(lambda: seconds * slowness())}


def afresh(function: Any, *arguments: Any, **keywords: Any) -> Any:
    remembered_count.cache_clear()
    residues._remainders.cache_clear()  # it is keyed by the margins
    return function(*arguments, **keywords)


def cases(seed: int) -> Iterator[Case]:
    source = random.Random(seed)
    inputs = KNOWN | {
        f"{regime}, {size}": generated(source, *shape)
        for regime, shapes in REGIMES.items()
        for size, shape in zip(SIZES, shapes, strict=True)
    }
    for name, margins in inputs.items():
        yield from counting(name, margins)
    sparse = partial(afresh, tablelaw.count_tables, uneven(random.Random(seed), 19, 20, 113, 21))
    yield Case("count: sparse and uneven, 19x20", sparse, patience=10)
    yield from listing("4x4, all 7", Margins((7,) * 4, (7,) * 4))
    yield from listing("3x4", Margins((20, 15, 10), (14, 12, 10, 9)))
    for size, largest in zip(SIZES, (20, 36, 64), strict=True):
        margins = generated(source, 3, 3, largest * 3 // 4, largest)
        yield from listing(f"3x3, {size}", margins)
        yield from distributions(size, margins, seed)
    inputs["lopsided"] = Margins((2, 10**40, 10**40), (3, 10**40, 10**40 - 1))
    for name, margins in inputs.items():
        if name in EXACT_DRAWS_PER_SECOND or name not in KNOWN:
            yield from sampling(name, margins, seed)
    for name in ("hair and eye colour", "birth and death months", "4x4 near 10^30"):
        yield Case(f"marginals: {name}", Contender(partial(means, KNOWN[name])))


def counting(name: str, margins: Margins) -> Iterator[Case]:
    rivals: dict[str, Any] = {}
    if margins.free_cells <= POLYTOPE_CELLS:
        rivals |= {"barvinok": partial(peers.barvinok, margins)}
        rivals |= {"LattE": partial(peers.latte, margins)}
    if margins.total < 10**4:
        rivals |= {"lrcalc": partial(peers.lrcalc, margins)}
    if "EXACT" in SECONDS.get(name, ()):
        rivals |= recorded(SECONDS[name]["EXACT"])
    yield Case(f"count: {name}", partial(afresh, tablelaw.count_tables, margins), rivals)
    if name.endswith("usual"):
        command = Contender(partial(run_command, "count", *options(margins)), int)
        yield Case(f"count command: {name}", command, rivals)


def listing(name: str, margins: Margins) -> Iterator[Case]:
    def digest(free: Any) -> tuple[int, list[int]]:
        return len(free), (free.astype("int64") ** 3).sum(axis=0).ravel().tolist()

    def plain_text() -> bytes:
        tables = peers.plain_tables(margins.rows, margins.cols)
        return "".join(",".join(map(str, table)) + "\n" for table in tables).encode()

    size = tablelaw.count_tables(margins)
    yield Case(
        f"list: {name}",
        Contender(partial(afresh, tablelaw.list_tables, margins), lambda t: digest(t[:, :-1, :-1])),
        {"latticepts": Contender(partial(peers.latticepts, margins, size), digest)},
    )
    yield Case(
        f"list command: {name}",
        Contender(partial(run_command, "list", *options(margins)), hash),
        {"plain Python": Contender(plain_text, hash)},
    )


def sampling(name: str, margins: Margins, seed: int) -> Iterator[Case]:
    def checked(tables: Any) -> None:
        assert (tables.sum(axis=2) == margins.rows).all() and tables.min() >= 0
        assert (tables.sum(axis=1) == margins.cols).all()

    rate = EXACT_DRAWS_PER_SECOND.get(name)
    size = 100_000 if rate else 1000
    rivals = recorded(size / rate) if rate else {}
    draw = partial(afresh, tablelaw.sample_tables, margins, size=size, seed=seed)
    yield Case(f"sample {size:,}: {name}", Contender(draw, checked), rivals)
    if rate:
        words = ["sample", *options(margins), "--size", size, "--seed", seed]
        command = Contender(partial(run_command, *words), lambda text: text.count(b"\n"))
        yield Case(f"sample command {size:,}: {name}", command, rivals)


def means(margins: Margins) -> list[Any]:
    return [mean for row in afresh(tablelaw.cell_marginals, margins).means for mean in row]


def distributions(size: str, margins: Margins, seed: int) -> Iterator[Case]:
    plain = {"plain Python": partial(peers.plain_means, margins)}
    yield Case(f"marginals: {size}", partial(means, margins), plain)
    rank = random.Random(seed).randrange(tablelaw.count_tables(margins))
    table = [list(row) for row in tablelaw.unrank_table(rank, margins)]
    yield Case(
        f"statistic: {size}",
        lambda: afresh(tablelaw.statistic_law, "chi2", table).p_less,
        {"plain Python": partial(peers.plain_chi2_less, table)},
    )
