"""The two laws on tables, written out in full.

Under the uniform law all tables are equally likely. The hypergeometric law is that of independent
rows and columns given the margins: a table's mass is proportional to 1 / Π a_ij!.
"""

from functools import reduce
from math import prod

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting.choice import multinomial
from tablelaw.enumerate.spaces.listing import (
    Entry,
    Tables,
    count_for_listing,
    iter_batches,
    require_listing,
)
from tablelaw.enumerate.spaces.margins import Lines, Table
from tablelaw.enumerate.spaces.parts import is_binary
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.costs import NEVER, PYTHON_STEP, Cost, total_cost
from tablelaw.runtime.errors import InputError

UNIFORM, HYPERGEOMETRIC = "uniform", "hypergeometric"

_LINE_STEPS = 1.5  # one line's share of a table's hypergeometric weight, for each 512 bits


def law_name(law: str) -> str:
    name = law.lower() if isinstance(law, str) else None
    if name not in (UNIFORM, HYPERGEOMETRIC):
        raise InputError(f"the law must be {UNIFORM} or {HYPERGEOMETRIC}, not {law!r}")
    return str(name)


def table_law(
    rows: SpaceLike,
    cols: Lines | None = None,
    law: str = UNIFORM,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Law:
    """Every table with its exact probability, in lexicographic order.

    >>> table_law([2, 2], [2, 2], "hypergeometric")[[[1, 1], [1, 1]]]
    mpq(2,3)
    """
    space, law = as_space(rows, cols, bounds, zero_diagonal), law_name(law)
    weights = Weights(space, law)
    require_listing(space, weights.tables, total_cost([tuple_cost(space), weights.each]))
    tables: list[Table] = []
    numerators: list[int] = []
    for batch in iter_batches(space):
        tables += as_tuples(batch)
        numerators += weights.of(batch).tolist()
    origin = Origin.on(law, space)
    return Law(tables, numerators, sum(numerators), origin)


def as_tuples(batch: Tables) -> list[Table]:
    return [tuple(map(tuple, table)) for table in batch.tolist()]


def tuple_cost(space: Space) -> Cost:
    """Of turning one table of an array into a tuple of rows."""
    m, n = space.shape
    return Cost(100 + m * (60 + 16 * n), PYTHON_STEP.seconds(m * (n + 4) / 2))


class Weights:
    """Whole numbers proportional to the tables' masses under a law, and what `each` costs.

    A hypergeometric weight is the product of the lines' multinomial coefficients. Lines are rows
    or columns, whichever gives the shorter numbers.
    """

    def __init__(self, space: Space, law: str) -> None:
        space.require_tables()
        self._space, self.tables = space, count_for_listing(space)
        self._equal = law == UNIFORM or self.tables == 1 or is_binary(space)
        self._by_columns = max(space.rows, default=0) > max(space.cols, default=0)
        self._lines, self._across = (space.rows, space.cols)[:: -1 if self._by_columns else 1]
        self.each = Cost()
        if not self._equal:
            total = space.total
            bits = sum(k * (1 + (total // k).bit_length()) for k in sorted(self._across)[:-1] if k)
            steps = _LINE_STEPS * len(self._lines) * (1 + min(bits, NEVER) // 512)
            self.each = Cost(64 + min(bits, NEVER) // 8, PYTHON_STEP.seconds(steps))

    def denominator(self) -> int:
        if self._equal:
            return self.tables
        if self._space.is_bounded:
            return int(sum(self.of(batch).sum() for batch in iter_batches(self._space)))
        return multinomial(self._across)

    def of(self, batch: Tables) -> NDArray[Entry]:
        if self._equal:
            return np.ones(len(batch), np.int64)
        lines = batch.transpose(2, 0, 1) if self._by_columns else batch.transpose(1, 0, 2)
        return reduce(np.multiply, map(self._multinomials, lines))

    def _multinomials(self, lines: NDArray[Entry]) -> NDArray[Entry]:
        """Each line's multinomial coefficient, worked out once for each distinct line."""
        lowest = lines.min(axis=0)
        spans = (lines.max(axis=0) - lowest + 1).tolist()
        kind = np.int64 if prod(spans) < 2**63 else object
        codes = (lines - lowest).astype(kind) @ np.cumprod(np.array([1, *spans[:-1]], kind))
        _, first, which = np.unique(codes, return_index=True, return_inverse=True)
        return np.array([multinomial(line) for line in lines[first].tolist()], object)[which]
