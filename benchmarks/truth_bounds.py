"""Cases for counts and draws within cell bounds: `python benchmarks/harness.py truth_bounds`."""

import json
import random
from collections.abc import Iterator
from functools import partial

import truth_peers as peers
from harness import Case, Contender
from truth import afresh, recorded

import tablelaw
from tablelaw import Space, as_space

RECORDS = json.loads((peers.ROOT / "tests/enumerate/known_bounded_counts.json").read_text())[
    "cases"
]
DRAWS = 200_000
SHAPES = ((3, 3), (3, 5), (4, 4), (4, 5), (5, 5))


def known(record: dict) -> Space:
    bounds = record.get("bounds", record.get("max_cell"))
    return as_space(record["rows"], record["cols"], bounds, record.get("zero_diagonal", False))


def with_any_bounds(source: random.Random, m: int, n: int, largest: int) -> Space:
    """Random bounds, and the margins of a random table within them."""
    bounds = [[source.randint(largest // 4, largest) for _ in range(n)] for _ in range(m)]
    return as_space([[source.randint(0, bound) for bound in row] for row in bounds], None, bounds)


def sparse(source: random.Random, n: int, total: int, largest: int) -> Space:
    """The margins of so many ones, placed at random, in which the largest is as given."""
    while True:
        ones = set(source.sample(range(n * n), total))
        space = as_space([[int(i * n + j in ones) for j in range(n)] for i in range(n)], None, 1)
        if max(space.rows + space.cols) == largest:
            return space


def cases(seed: int) -> Iterator[Case]:
    source, count = random.Random(seed), partial(afresh, tablelaw.count_tables)
    for record in RECORDS:
        space, peer = known(record), record.get("EXACT", {})
        rivals = recorded(peer["count_seconds"]) if "count_seconds" in peer else {}
        yield Case(
            f"count: {record['name']}",
            Contender(partial(count, space), partial(_is, record)),
            rivals,
            2,
        )
        if "draws_a_second" in peer:
            draw = partial(tablelaw.sample_tables, space, size=DRAWS, seed=seed)
            ours = Contender(draw, partial(_within, space))
            yield Case(
                f"sample {DRAWS:,}: {record['name']}",
                ours,
                recorded(DRAWS / peer["draws_a_second"]),
            )
    for total in (180, 210):
        yield Case(
            f"count: 70x70 with {total} ones", partial(count, sparse(source, 70, total, 8)), {}, 2
        )
    yield Case(
        "count: 3-regular digraphs on 20 vertices",
        partial(count, as_space([3] * 20, [3] * 20, 1, True)),
    )
    for m, n in SHAPES:
        for name, largest in (("10", 10), ("10^30", 10**30)):
            space = with_any_bounds(source, m, n, largest)
            rivals = {
                "barvinok": partial(peers.barvinok, space),
                "LattE": partial(peers.latte, space),
            }
            yield Case(
                f"count: {m}x{n}, bounds to {name}", partial(count, space), rivals, 1 + (m == 5)
            )


def _is(record: dict, found: int) -> None:
    assert found == int(record["count"])


def _within(space: Space, tables) -> None:
    assert (tables.sum(axis=2) == space.rows).all() and (tables.sum(axis=1) == space.cols).all()
    assert tables.min() >= 0 and (tables.max(axis=0) <= space.caps).all()
