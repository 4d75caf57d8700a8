"""Which counting method to use. Estimates come from operation counts, so the choice repeats.

A method is a module with `count(rows, cols)`, and `cost(rows, cols)` in nanoseconds and bytes.
"""

from collections.abc import Iterable
from functools import lru_cache
from types import ModuleType
from typing import NamedTuple

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import (
    power_sums,
    residues,
    roots_of_unity,
    sorted_margins,
    two_rows,
)
from tablelaw.enumerate.spaces.counting.partial_tables import PartialTables
from tablelaw.enumerate.spaces.counting.sides import NEVER, Side, simplified
from tablelaw.enumerate.spaces.margins import Lines
from tablelaw.enumerate.spaces.space import SpaceLike, as_space
from tablelaw.runtime.budget import fits, require
from tablelaw.runtime.costs import seconds_for
from tablelaw.runtime.errors import OverBudget

# Each method, and whether it matters which side it takes as the rows.
METHODS = (
    (two_rows, False),
    (residues, False),
    (power_sums, False),
    (roots_of_unity, True),
    (sorted_margins, True),
)
_GOOD_ENOUGH_NS = 500_000  # below this, estimating the other methods would not pay
_TINY_CELLS = 16  # counts of shapes up to this are remembered, since fibers repeat them


class Plan(NamedTuple):
    nanoseconds: int
    memory: int
    method: ModuleType
    rows: Side
    cols: Side

    @property
    def seconds(self) -> float:
        return seconds_for(self.nanoseconds, 10**9)


def count_tables(
    rows: SpaceLike,
    cols: Lines | None = None,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> int:
    """The exact number of tables with these margins, or with those of one observed table.

    Raises `OverBudget` at once if every method is estimated to pass the budget.

    >>> count_tables([220, 215, 93, 64], [108, 286, 71, 127])
    1225914276768514
    >>> count_tables([2] * 4, [2] * 4, bounds=1)
    90
    """
    space = as_space(rows, cols, bounds, zero_diagonal)
    if space.is_bounded:
        return 0 if space.is_empty else PartialTables(space).count
    return count_checked(space.rows, space.cols)


def count_checked(rows: Iterable[int], cols: Iterable[int]) -> int:
    """The count, for margins known to be nonnegative Python integers with equal totals."""
    r, c = simplified(rows, cols)
    if len(r) < 2:
        return 1
    if len(c) == 2:
        return min(r[0], c[0]) + 1
    return (remembered_count if len(r) * len(c) <= _TINY_CELLS else _count)(r, c)


def _count(rows: Side, cols: Side) -> int:
    plan = _cheapest(rows, cols)
    work = f"counting {len(rows)}×{len(cols)} tables with these margins"
    if plan.nanoseconds >= NEVER:
        raise OverBudget(f"{work} is out of reach: every method needs more than 1e21 s")
    require(work, plan.memory, plan.seconds)
    return int(plan.method.count(plan.rows, plan.cols))


remembered_count = lru_cache(maxsize=1 << 14)(_count)


def plan_count(rows: Iterable[int], cols: Iterable[int]) -> Plan:
    """How these margins would be counted, and at what cost."""
    r, c = simplified(rows, cols)
    return _cheapest(r, c) if len(r) > 1 else Plan(0, 0, two_rows, r, c)


def _cheapest(rows: Side, cols: Side) -> Plan:
    plans = []
    for method, either_side in METHODS:
        for sides in [(rows, cols), (cols, rows)][: 1 + either_side]:
            nanoseconds, memory = method.cost(*sides)
            plans.append(Plan(nanoseconds, memory, method, *sides))
            if nanoseconds < _GOOD_ENOUGH_NS:
                return plans[-1]
    return min(plans, key=lambda plan: (not fits(plan.memory, plan.seconds), plan.nanoseconds))
