from collections.abc import Callable
from functools import cache
from itertools import product

from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import dimension_bound
from tablelaw.enumerate.paper.states import lowered_margins
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.exact.numbers import Rational
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import MARGINS_ONLY, Claim
from tablelaw.proofs_checks.instance import Instance

claim = Claim("lemma-2.2", "Small entries are rare under large margins")


def compare_small_entries(
    instance: Instance,
    tally: Tally,
    last_threshold: Callable[[int], int],
    bound: Callable[[int, int], Rational],
) -> int:
    """Pr[cell < t] against `bound(a, t)` for t = 1..`last_threshold(a)`; returns how many exist.

    Tables with the cell at least t are as many as those with t taken off its row and column.
    A cell's lesser margin is the a that gives the strongest statement.
    """
    margins, count = instance.margins, instance.shared(_counter)
    cells = list(product(*map(range, margins.shape)))
    each, possible = max(3, instance.effort // max(1, len(cells))), 0
    for i, j in cells:
        a = min(margins.rows[i], margins.cols[j])
        last = last_threshold(a)
        possible += last
        for t in sorted({1 + k * (last - 1) // (each - 1) for k in range(each)} if last else ()):
            chance = 1 - mpq(count(lowered_margins(margins, (i, j), t)), count(margins))
            tally.chance_at_most(chance, bound(a, t), {"cell": (i, j), "a": a, "t": t})
    return possible


def _counter(_: Instance) -> Callable[..., int]:
    return cache(count_tables)


@claim.part(needs="a ≥ 4d and 0 < t ≤ a/2; it says nothing until a > 4td³", uses=MARGINS_ONLY)
def small_entries(instance: Instance, tally: Tally) -> Result:
    """In a uniform table, a cell with both margins ≥ a is below t with chance at most 4td³/a."""
    factor = 4 * dimension_bound(instance.margins) ** 3
    possible = compare_small_entries(
        instance, tally, lambda a: max(0, a - 1) // factor, lambda a, t: mpq(factor * t, a)
    )
    return tally.result(possible=possible, idle=f"no cell has both margins above 4d³ = {factor:,}")
