"""Exact random tables. No float takes part in a draw.

Every method gives exactly the law asked for, so the choice among them affects only the time.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import sorted_margins
from tablelaw.enumerate.spaces.counting.choice import count_checked
from tablelaw.enumerate.spaces.counting.partial_tables import PartialTables
from tablelaw.enumerate.spaces.counting.sides import COMPILED_START_NS, NEVER, Side, positive_side
from tablelaw.enumerate.spaces.listing import (
    Tables,
    batch_size,
    require_listing,
    table_bytes,
    table_dtype,
)
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_count
from tablelaw.enumerate.spaces.ranking import table_at, walk_cost
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.numbers import counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.progress import track
from tablelaw.truth import by_cycles, by_rejection, hypergeometric
from tablelaw.truth.drawing import Draw, Offer, long_integers
from tablelaw.truth.laws import UNIFORM, law_name

Seed = int | np.random.Generator | None

RECURSION_STEP_NS = 10  # one cell or one unit, on the way down the counts of partial tables
_BATCH_NS = 2 * 10**8  # slow draws come in small batches, to show progress


def sample_tables(
    rows: SpaceLike,
    cols: Lines | None = None,
    size: int = 1,
    seed: Seed = None,
    law: str = UNIFORM,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Tables:
    """Independent exact draws, as an array of shape (size, m, n).

    Entries are int64, or Python integers if the total is beyond that. `seed` is an integer or a
    NumPy generator. The same arguments give the same tables.

    >>> sample_tables([3, 4], [2, 5], size=100, seed=1).sum(axis=2)[-1].tolist()
    [3, 4]
    """
    margins, size = as_space(rows, cols, bounds, zero_diagonal), as_count(size, "the size")
    kind = table_dtype(margins)
    require(f"holding {counted(size, 'table')}", memory=size * table_bytes(margins, kind))
    tables, filled = np.empty((size, *margins.shape), kind), 0
    for batch in iter_samples(margins, size, seed, law):
        tables[filled : filled + len(batch)] = batch
        filled += len(batch)
    return tables


def iter_samples(space: Space, size: int, seed: Seed, law: str) -> Iterator[Tables]:
    """The draws of `sample_tables`, in arrays of bounded size."""
    law, generator, kind = law_name(law), as_generator(seed), table_dtype(space)
    margins = space.margins
    if space.is_bounded:
        space.require_tables()
        counts, source = PartialTables(space, law != UNIFORM), long_integers(generator)
        for start in range(0, size, step := batch_size(space)):
            drawn = [counts.draw(source) for _ in range(min(step, size - start))]
            yield np.array(drawn, kind).reshape(-1, *space.shape)
        return
    forced, free = _split_forced(margins) if law == UNIFORM else (None, margins)
    rows, cols = positive_side(free.rows), positive_side(free.cols)
    if min(len(rows), len(cols)) < 2 or not size:
        require_listing(space, size)
        only = np.array(margins.greedy_table(), kind).reshape(margins.shape)
        for start in range(0, size, step := batch_size(margins)):
            yield np.broadcast_to(only, (min(step, size - start), *only.shape))
        return

    offer = _best_offer(rows, cols, size, law)
    draw, places = offer.prepare(), _places(free, transposed=offer.rows != rows)
    empty = np.flatnonzero(places < 0)
    step = min(batch_size(margins), _BATCH_NS * size // (offer.nanoseconds + 1) + 1)
    for start in track(range(0, size, step), "drawing tables", -(-size // step)):
        drawn = draw(generator, min(step, size - start)).astype(kind, copy=False)
        batch = drawn.take(places, axis=1, mode="clip")
        batch[:, empty] = 0
        batch = batch.reshape(len(batch), *margins.shape)
        yield batch if forced is None else batch + forced


def as_generator(seed: Seed) -> np.random.Generator:
    given = seed is None or isinstance(
        seed, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator
    )
    return np.random.default_rng(seed if given else as_count(seed, "the seed"))


def _split_forced(margins: Margins) -> tuple[NDArray[Any] | None, Margins]:
    """What every table holds in each cell, if anything, and the margins without it."""
    total = margins.total
    if margins.is_trivial or max(margins.rows) + max(margins.cols) <= total:
        return None, margins
    rows, cols = np.array(margins.rows, object), np.array(margins.cols, object)
    forced = np.maximum(rows[:, None] + cols - total, 0)
    free = Margins(tuple(rows - forced.sum(axis=1)), tuple(cols - forced.sum(axis=0)))
    return forced.astype(table_dtype(margins)), free


def _places(margins: Margins, transposed: bool) -> NDArray[Any]:
    """Where each cell is in a flattened table on the sorted positive margins, or −1."""
    i, j = (
        np.argsort(sorted(range(len(side)), key=side.__getitem__)) - side.count(0)
        for side in (margins.rows, margins.cols)
    )
    i = i[:, None]
    places = j * (i.max() + 1) + i if transposed else i * (j.max() + 1) + j
    return np.where((i < 0) | (j < 0), -1, places).ravel()


def _best_offer(rows: Side, cols: Side, size: int, law: str) -> Offer:
    if law == UNIFORM:
        ways = dict.fromkeys([(rows, cols), (cols, rows)])
        offers = [offer(*way, size) for offer in (_by_recursion, _by_bisection) for way in ways]
        offers.append(by_cycles.offer(rows, cols, size))
        for way in ways:
            over_budget, rival_ns = min(map(Offer.rank, offers))
            if over_budget or rival_ns > COMPILED_START_NS:
                offers.append(by_rejection.offer(*way, size, NEVER if over_budget else rival_ns))
    else:
        offers = hypergeometric.offers(rows, cols, size)
    best = min(offers, key=Offer.rank)
    work = f"drawing {counted(size, f'{law} table')} with these margins"
    if best.nanoseconds >= NEVER:
        raise OverBudget(f"{work} is out of reach: every method needs more than 1e21 s")
    require(work, best.memory, best.seconds)
    return best


def _by_recursion(rows: Side, cols: Side, size: int) -> Offer:
    def prepare() -> Draw:
        from tablelaw.truth import by_recursion

        return by_recursion.prepare(rows, cols)

    nanoseconds, memory = sorted_margins.cost(rows, cols)
    nanoseconds += size * (len(rows) * len(cols) + sum(rows)) * RECURSION_STEP_NS
    return Offer(nanoseconds, memory, rows, cols, prepare)


def _by_bisection(rows: Side, cols: Side, size: int) -> Offer:
    """Unrank a uniform integer. Slow, but it takes any margins that can be counted."""
    margins = Margins(rows, cols)

    def draw(tables: int, generator: np.random.Generator, size: int) -> NDArray[Any]:
        source = long_integers(generator)
        drawn = [table_at(Space(margins), source.randrange(tables), tables) for _ in range(size)]
        return np.array(drawn, object).reshape(size, -1)

    nanoseconds = size * walk_cost(margins)
    return Offer(nanoseconds, 0, rows, cols, lambda: partial(draw, count_checked(rows, cols)))
