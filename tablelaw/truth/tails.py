"""Cells' laws under the uniform law on tables, from counts alone.

The tables with a_ij ≥ k are as many as those with k taken from row i, column j and the cell's
bound. That count is a polynomial in k, of degree (m−1)(n−1) at most, between the walls where some
rows and some columns have equal totals, but for cells that are full. So a long stretch needs only
a few counts.

Without bounds it needs fewer still. Each polynomial holds a little beyond its walls, so at a wall w
of p rows and q columns, the two sides agree for w − q(m − p) < k < w + p(n − q).
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import compress, islice, pairwise, product
from math import prod
from typing import NamedTuple

from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.enumerate.spaces.counting import sorted_margins
from tablelaw.enumerate.spaces.counting.choice import (
    BOUNDED_PLANNING_SECONDS,
    count_checked,
    count_tables,
    counting,
)
from tablelaw.enumerate.spaces.counting.completions import Completions
from tablelaw.enumerate.spaces.counting.sides import Side, positive_side
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.enumerate.spaces.parts import Place
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.budget import fits
from tablelaw.runtime.costs import NEVER, PYTHON_STEP, Cost
from tablelaw.runtime.methods import Method
from tablelaw.runtime.progress import showing_progress, track
from tablelaw.truth.cell_laws import CellLaws, Stretch, TailCell, plain_support

Tail = Callable[[int, int, int], int]  # the tables with at least k in row i and column j
Walls = dict[int, range]  # for each, the k at which its two sides are known to agree

_PLANNING_SECONDS = PYTHON_STEP.seconds(300)  # of a count without bounds
_CELL_BYTES = 2000
_MOST_WALLS = 1 << 16
_FEW_VALUES, _CELLS_SAMPLED = 30, 50


class Span(NamedTuple):
    """A stretch of k. Its polynomial is known by values of the one before, and then by counts."""

    start: int
    stop: int
    borrowed: range
    counted: range

    @property
    def needed(self) -> int:
        return self.counted.stop - self.counted.start  # it may be too long for `len`


def methods(space: Space) -> Iterator[Method[CellLaws]]:
    """Cells with the same margins, and the same bounds in their lines, have the same law."""
    like_row, like_col = first_alike(space), first_alike(space.transposed())
    rows, cols = sorted(set(like_row)), sorted(set(like_col))
    (memory, seconds), cells = counting(space).cost, len(rows) * len(cols)
    planning = BOUNDED_PLANNING_SECONDS if space.is_bounded else _PLANNING_SECONDS
    each = seconds + planning + PYTHON_STEP.seconds(10 * sum(space.shape))
    least = Cost(memory + cells * _CELL_BYTES, cells * planning + seconds)
    spans = cache(partial(_spans, space))

    def laws(tail: Tail, by_rows: bool) -> CellLaws:
        places = sorted(product(rows, cols), key=lambda place: place[not by_rows])
        found = _laws(space, {place: spans(*place) for place in places}, tail)
        return lambda i, j: found[like_row[i], like_col[j]]

    by_counting = partial(laws, _tail_by_counting(space), True)
    # Finding the walls is work too, so many cells are estimated from a few.
    step = cells // _CELLS_SAMPLED + 1
    some = [(rows[at // len(cols)], cols[at % len(cols)]) for at in range(0, cells, step)]
    if space.is_bounded and not fits(*least):  # each cell's range would take some flows
        points = space.margins.free_cells + 1
        counts = sum(min(space.caps[i][j], points) for i, j in some)
    else:
        counts = sum(span.needed for place in some for span in spans(*place))
    counts = counts * cells // len(some)
    yield Method(Cost(least.memory, least.seconds + min(counts, NEVER) * each), by_counting)
    if counts and not space.is_bounded:
        for by_rows, (needs, lines) in (
            (False, (space.rows, space.cols)),
            (True, (space.cols, space.rows)),
        ):
            memory, seconds = sorted_margins.cost(positive_side(needs), positive_side(lines))
            seconds = seconds * len(set(lines)) + PYTHON_STEP.seconds(counts * 5 * len(needs))
            tail = _tail_by_recursion(needs, lines, by_rows)
            yield Method(
                Cost(least.memory + memory, least.seconds + seconds), partial(laws, tail, by_rows)
            )


def first_alike(space: Space) -> list[int]:
    """For each row, the first that is just like it."""
    kinds: Sequence[Hashable] = space.rows
    if space.is_bounded and space.common_cap is None:
        kinds = list(zip(space.rows, space.caps, strict=True))
    first: dict[Hashable, int] = {}
    return [first.setdefault(kind, i) for i, kind in enumerate(kinds)]


def _laws(space: Space, spans: dict[Place, list[Span]], tail: Tail) -> dict[Place, TailCell]:
    tables = count_tables(space)
    wanted = [(*place, k) for place, own in spans.items() for span in own for k in span.counted]
    counts = []
    for i, j, k in track(wanted, "counting the cells' tails", len(wanted)):
        with showing_progress(None):
            counts.append(tail(i, j, k))
    found = iter(counts)
    return {
        place: TailCell(own[0].start - 1, tables, _stretches(own, found))
        for place, own in spans.items()
    }


def _stretches(spans: list[Span], counts: Iterator[int]) -> list[Stretch]:
    stretches: list[Stretch] = []
    for span in spans:
        values = list(islice(counts, span.needed))
        if span.borrowed:
            values[:0] = stretches[-1].continued(span.borrowed)
            early = Stretch(span.borrowed.start, span.stop, values)
            values = early.continued(range(span.start, span.start + len(values)))
        stretches.append(Stretch(span.start, span.stop, values))
    return stretches


def _spans(space: Space, i: int, j: int) -> list[Span]:
    """The stretches of k above the cell's least value."""
    values = _support(space, i, j)
    start, stop = values.start + 1, values.stop
    points = prod(len(side) - side.count(0) - 1 for side in (space.rows, space.cols)) + 1
    find_walls = _bounded_walls if space.is_bounded else _plain_walls
    walls = find_walls(space, i, j) if stop - start > max(points, 0) else None
    if walls is None:
        return [Span(start, stop, range(0), range(start, stop))]
    ends = [start, *sorted(wall for wall in walls if start < wall < stop), stop]
    spans, follows_polynomial = [], False
    for a, b in pairwise(ends):
        borrowed = walls[a] if follows_polynomial and b - a >= points else range(a, a)
        counted = range(borrowed.stop, min(borrowed.start + points, b))
        spans.append(Span(a, b, borrowed, counted))
        follows_polynomial = b - a >= points
    return spans


def _support(space: Space, i: int, j: int) -> range:
    if not space.is_bounded:
        return plain_support(space.rows[i], space.cols[j], space.total)
    held = space.some_table()[i][j]

    def farthest(beyond: int) -> int:
        near = held
        while abs(beyond - near) > 1:
            middle = (near + beyond) // 2
            if space.lowered(i, j, middle, closed=True).is_empty:
                beyond = middle
            else:
                near = middle
        return near

    return range(farthest(-1), farthest(space.caps[i][j] + 1) + 1)


def _plain_walls(space: Space, i: int, j: int) -> Walls | None:
    """Each k at which some rows, with row i, total some columns, unless they are too many."""
    rows, cols = positive_side(_without(space.rows, i)), positive_side(_without(space.cols, j))
    if _subsets(rows) * _subsets(cols) > _MOST_WALLS // 4:
        return None
    m, n, walls = len(rows) + 1, len(cols) + 1, Walls()
    for (down, others), (across, q) in product(_totals_and_sizes(rows), _totals_and_sizes(cols)):
        wall, p = space.rows[i] + down - across, others + 1
        own = range(wall - q * (m - p) + 1, wall + p * (n - q))
        known = walls.get(wall, own)
        walls[wall] = range(max(own.start, known.start), min(own.stop, known.stop))
    return walls


def _totals_and_sizes(side: Side) -> set[tuple[int, int]]:
    subsets = {(0, 0)}
    for line in side:
        subsets |= {(total + line, size + 1) for total, size in subsets}
    return subsets


def _bounded_walls(space: Space, i: int, j: int) -> Walls | None:
    """Each k at which a cut between row i and column j can be tight, unless they are too many."""
    m, n = space.shape
    binding = [
        (a, b, cap)
        for a, caps in enumerate(space.caps)
        for b, cap in enumerate(caps)
        if 0 < cap < min(space.rows[a], space.cols[b]) and (a, b) != (i, j)
    ]
    if 2 ** (m + n - 2 + len(binding) // 2) > _MOST_WALLS:
        return None
    walls: set[int] = set()
    for inside in product((0, 1), repeat=m + n):
        down, across = inside[:m], inside[m:]
        if down[i] and not across[j]:
            balance = sum(compress(space.rows, down)) - sum(compress(space.cols, across))
            walls |= _with_any_of({balance}, [(across[b] - down[a]) * cap for a, b, cap in binding])
    return {wall: range(wall, wall) for wall in walls}


def _with_any_of(sums: set[int], steps: list[int]) -> set[int]:
    for step in filter(None, steps):
        sums |= {value + step for value in sums}
    return sums


def _subsets(side: Side) -> int:
    return prod(repeats + 1 for repeats in Counter(side).values())


def _without(side: Side, at: int) -> Side:
    return side[:at] + side[at + 1 :]


def _tail_by_counting(space: Space) -> Tail:
    most = space.common_cap

    def less(i: int, j: int, k: int) -> tuple[Side, Side]:
        rows, cols = space.rows, space.cols
        return (rows[i] - k, *_without(rows, i)), (cols[j] - k, *_without(cols, j))

    @cache
    def with_common_cap(i: int, j: int, k: int) -> int:
        return count_tables(Space(Margins(*less(i, j, k)), Bounds(most)))

    def tail(i: int, j: int, k: int) -> int:
        if not space.is_bounded:
            return count_checked(*less(i, j, k))
        stop = min(space.rows[i], space.cols[j]) + 1
        if most is None or stop > _FEW_VALUES * (most + 1):
            return count_tables(space.lowered(i, j, k))
        # Keep the one cap K: x^k + … + x^K is (x^k − x^(K+1)) / (1 − x^(K+1)) times 1 + … + x^K.
        added, taken = (range(first, stop, most + 1) for first in (k, most + 1))
        count = partial(with_common_cap, i, j)
        return sum(map(count, added)) - sum(map(count, taken))

    return tail


def _tail_by_recursion(needs: Side, lines: Side, by_rows: bool) -> Tail:
    """One recursion over sorted margins, begun at some line, holds every tail in that line."""

    @lru_cache(maxsize=1)
    def begun_at(line: int) -> Completions:
        return Completions(
            positive_side(needs), (lines[line], *positive_side(_without(lines, line)))
        )

    def tail(i: int, j: int, k: int) -> int:
        at, line = (j, i) if by_rows else (i, j)
        return begun_at(line).count((needs[at] - k, *positive_side(_without(needs, at))))

    return tail
