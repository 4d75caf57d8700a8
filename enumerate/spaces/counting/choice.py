"""Which counting method to use. Estimates come from operation counts, so a refusal repeats."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice
from math import prod

from gmpy2 import comb, fac

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import (
    power_sums,
    residues,
    roots_of_unity,
    sorted_margins,
    two_row_series,
    two_rows,
)
from tablelaw.enumerate.spaces.counting.sides import Side, positive_side, simplified
from tablelaw.enumerate.spaces.margins import Lines
from tablelaw.enumerate.spaces.parts import split_space
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.runtime.budget import fits, require
from tablelaw.runtime.costs import Cost, product_seconds
from tablelaw.runtime.methods import Method, best_method, carry_out, in_turn, run_in_turn
from tablelaw.runtime.short_loops import spares_compiler

# Below these times, estimating the other methods would not pay.
_GOOD_ENOUGH, _GOOD_ENOUGH_WITH_BOUNDS = 0.0005, 0.05
_ESTIMATING_SECONDS = 0.005  # for one recursion
BOUNDED_PLANNING_SECONDS = 0.003  # what even the simplest count within bounds costs
_FEW_HANDS = 30
_TINY_CELLS = 16  # counts of shapes up to this are remembered, since fibers repeat them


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
    if not space.is_bounded:
        return count_checked(space.rows, space.cols)
    m, n = space.shape
    return carry_out(f"counting {m}×{n} tables with these margins and bounds", counting(space))


def count_checked(rows: Iterable[int], cols: Iterable[int]) -> int:
    """The count, for margins known to be nonnegative Python integers with equal totals."""
    r, c = simplified(rows, cols)
    if len(r) < 2:
        return 1
    if len(c) == 2:
        return min(r[0], c[0]) + 1
    return (remembered_count if len(r) * len(c) <= _TINY_CELLS else _count)(r, c)


def _count(rows: Side, cols: Side) -> int:
    plain = best_method(_plain_methods(rows, cols), _GOOD_ENOUGH)
    best = _best_with_compiled(plain, rows, cols)
    require(f"counting {len(rows)}×{len(cols)} tables with these margins", *best.cost)
    if best is not plain and fits(*plain.cost) and spares_compiler(plain.cost.seconds):
        return plain.run()
    return best.run()


remembered_count = lru_cache(maxsize=1 << 14)(_count)


def count_cost(rows: Iterable[int], cols: Iterable[int]) -> Cost:
    """Of counting these margins, without bounds."""
    r, c = simplified(rows, cols)
    if len(r) < 2:
        return Cost()
    return _best_with_compiled(best_method(_plain_methods(r, c), _GOOD_ENOUGH), r, c).cost


def counting(space: Space) -> Method[int]:
    """How the space would be counted."""
    if not space.is_bounded:
        sides = space.rows, space.cols
        return Method(count_cost(*sides), partial(count_checked, *sides))
    if space.is_empty:
        return Method(Cost(), lambda: 0)
    methods = [_part_counting(part.space) for part in split_space(space).parts]
    return Method(in_turn(m.cost for m in methods), lambda: prod(run_in_turn(methods)))


def _part_counting(space: Space) -> Method[int]:
    if not space.is_bounded:
        return counting(space)
    return best_method(bounded_methods(space), _GOOD_ENOUGH_WITH_BOUNDS)


def _plain_methods(rows: Side, cols: Side) -> Iterator[Method[int]]:
    """Those that need no compiler."""
    if cols[-1] == 1:
        bits = len(cols) * len(rows).bit_length()
        cost = Cost(bits, product_seconds(bits.bit_length(), bits, bits))
        yield Method(cost, partial(multinomial, rows))
    for method in (two_rows, two_row_series, residues, power_sums):
        yield Method(method.cost(rows, cols), partial(method.count, rows, cols))


def _best_with_compiled(plain: Method[int], rows: Side, cols: Side) -> Method[int]:
    if plain.cost.seconds < _GOOD_ENOUGH:
        return plain
    methods = [plain]
    for sides in dict.fromkeys([(rows, cols), (cols, rows)]):
        for method in (roots_of_unity, sorted_margins):
            methods.append(Method(method.cost(*sides), partial(method.count, *sides)))
        if not fits(methods[-1].cost.memory):
            cost = sorted_margins.in_place_cost(*sides)
            methods.append(Method(cost, partial(sorted_margins.count_in_place, *sides)))
    return best_method(methods)


def bounded_methods(space: Space) -> Iterator[Method[int]]:
    """For positive margins. The methods that are quickest to estimate come first."""
    from tablelaw.enumerate.spaces.counting import bounded_residues
    from tablelaw.enumerate.spaces.recursion.paths import counts_by_recursion

    rows, cols, most = positive_side(space.rows), positive_side(space.cols), space.common_cap
    quick = []
    if most is not None:
        quick.append(
            Method(power_sums.cost(rows, cols), partial(power_sums.count, rows, cols, most))
        )
        for sides in ((rows, cols, most), (cols, rows, most)):
            quick.append(Method(roots_of_unity.cost(*sides), partial(roots_of_unity.count, *sides)))
    if most != 1:
        for turned in (space, space.transposed()):
            quick.append(
                Method(bounded_residues.cost(turned), partial(bounded_residues.count, turned))
            )
    others = counts_by_recursion(space)
    if quick and min(method.cost.seconds for method in quick) < _ESTIMATING_SECONDS:
        yield best_method(quick)
    else:
        yield best_method([*quick, *islice(others, 1)])
    yield from others


def multinomial(parts: Iterable[int]) -> int:
    """The ways to deal distinct things into hands of these sizes."""
    total, *others = sorted(parts, reverse=True)
    if len(others) > _FEW_HANDS and total < sum(others):
        return int(
            fac(total + sum(others))
            // prod(fac(k) ** n for k, n in Counter([total, *others]).items())
        )
    ways = 1
    for part in others:
        total += part
        ways *= comb(total, part)
    return int(ways)
