"""Exact random tables. No float decides a draw."""

from collections.abc import Iterator

import numpy as np

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.listing import (
    Tables,
    batch_size,
    checked_dtype,
    table_bytes,
    table_dtype,
)
from tablelaw.enumerate.spaces.margins import Lines, as_count
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.numbers import counted
from tablelaw.runtime.budget import require
from tablelaw.runtime.methods import carry_out
from tablelaw.runtime.progress import track
from tablelaw.truth.drawing import Drawn
from tablelaw.truth.drawing_plans import drawing
from tablelaw.truth.laws import UNIFORM, law_name

Seed = int | np.random.Generator | None

_BATCH_SECONDS = 0.2  # slow draws come in small batches, to show progress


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

    Entries are int64, or Python integers if the total is beyond that; with bounds they are as in
    `list_tables`. `seed` is an integer or a NumPy generator. The same arguments give the same
    tables.

    >>> sample_tables([3, 4], [2, 5], size=100, seed=1).sum(axis=2)[-1].tolist()
    [3, 4]
    """
    space, size = as_space(rows, cols, bounds, zero_diagonal), as_count(size, "the size")
    kind = checked_dtype(space, None) if space.bounds else table_dtype(space)
    require(f"holding {counted(size, 'table')}", memory=size * table_bytes(space, kind))
    tables, filled = np.empty((size, space.cells), kind), 0
    for batch in _batches(space, size, seed, law):
        tables[filled : filled + len(batch)] = batch
        filled += len(batch)
    return tables.reshape(size, *space.shape)


def iter_samples(space: Space, size: int, seed: Seed, law: str) -> Iterator[Tables]:
    """The draws of `sample_tables`, in arrays of bounded size."""
    for batch in _batches(space, size, seed, law):
        yield batch.astype(table_dtype(space), copy=False).reshape(len(batch), *space.shape)


def _batches(space: Space, size: int, seed: Seed, law: str) -> Iterator[Drawn]:
    law, generator = law_name(law), as_generator(seed)
    space.require_tables()
    if not size:
        return
    method = drawing(space, size, law == UNIFORM)
    draw = carry_out(f"drawing {counted(size, f'{law} table')} with these margins", method)
    step = min(batch_size(space), int(_BATCH_SECONDS * size / max(method.cost.seconds, 1e-9)) + 1)
    for start in track(range(0, size, step), "drawing tables", -(-size // step)):
        yield draw(generator, min(step, size - start))


def as_generator(seed: Seed) -> np.random.Generator:
    given = seed is None or isinstance(
        seed, np.random.Generator | np.random.SeedSequence | np.random.BitGenerator
    )
    return np.random.default_rng(seed if given else as_count(seed, "the seed"))
