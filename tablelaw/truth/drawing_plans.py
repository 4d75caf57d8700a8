"""How a space is drawn from: each independent part by its cheapest method, then put together.

Every method gives exactly the law asked for, so the choice among them affects only the time.
"""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from tablelaw.enumerate.spaces.listing import batch_size, table_dtype
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.enumerate.spaces.parts import SpacePart, SpaceSplit, is_binary, split_space
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.budget import fits, some_budget_allows
from tablelaw.runtime.costs import ARRAY_ENTRY, PYTHON_STEP, Cost, total_cost
from tablelaw.runtime.errors import OutOfReach, OverBudget
from tablelaw.runtime.methods import (
    COMPILED_CALL_SECONDS,
    UNAVAILABLE,
    Method,
    best_method,
    carry_out,
    no_method,
    run_in_turn,
)
from tablelaw.truth import (
    by_bisection,
    by_box,
    by_cycles,
    by_paths,
    by_recursion,
    by_rejection,
    by_shuffling,
    by_tilting,
    hypergeometric,
)
from tablelaw.truth.drawing import Draw, Drawn, by_attempts

Choice = tuple[bool, Method[Draw]]  # whether the method draws the transposes, and the method
Piloted = Callable[[Cost], Method[Draw]]  # a method whose estimate may take a share of a rival's

_QUICK_SECONDS = 0.05  # below this, estimating more methods within bounds would not pay
_LONG_SECONDS = 1
_UNRANKING_SECONDS = PYTHON_STEP.seconds(500)  # at the least
_TRIES_PRICED = 1000  # the sampler without bounds is chosen and priced for so many
_PLACING_BYTES = 48
_FEW_CELLS = 20


def drawing(space: Space, size: int, uniform: bool) -> Method[Draw]:
    """For `size` tables in all, from a space that is not empty."""
    split = split_space(space, uniform) if space.is_bounded else _plain_split(space, uniform)
    parts, methods = [], []
    for part in split.parts:
        if part.space.is_bounded:
            transposed, method = _within_bounds(part.space, size, uniform)
        elif space.is_bounded:
            transposed, method = False, drawing(part.space, size, uniform or is_binary(part.space))
        else:
            transposed, method = _on_sorted_margins(part.space.margins, size, uniform)
        parts.append((part, transposed))
        methods.append(method)
    placing = Cost(_PLACING_BYTES * space.cells, ARRAY_ENTRY.seconds(size * space.cells))
    return Method(
        total_cost([placing, *(method.cost for method in methods)]),
        lambda: _Assembly(space, split.forced, parts, run_in_turn(methods)),
    )


def _plain_split(space: Space, uniform: bool) -> SpaceSplit:
    """Without bounds there is at most one part. Its margins are positive and ascending."""
    rows, cols = list(space.rows), list(space.cols)
    forced: dict[tuple[int, int], int] = {}
    if space.margins.is_trivial or sum(map(bool, rows)) == 1 or sum(map(bool, cols)) == 1:
        only = space.margins.greedy_table()
        return SpaceSplit(
            {(i, j): x for i, row in enumerate(only) for j, x in enumerate(row) if x}, []
        )
    # A cell holds at least r + c − N, and taking that out leaves a uniform table uniform.
    while uniform and (least := max(rows) + max(cols) - sum(rows)) > 0:
        i, j = rows.index(max(rows)), cols.index(max(cols))
        forced[i, j] = forced.get((i, j), 0) + least
        rows[i], cols[j] = rows[i] - least, cols[j] - least
    down, across = (
        tuple(sorted(filter(side.__getitem__, range(len(side))), key=side.__getitem__))
        for side in (rows, cols)
    )
    free = Margins(tuple(rows[i] for i in down), tuple(cols[j] for j in across))
    return SpaceSplit(forced, [SpacePart(down, across, Space(free))])


class _Assembly:
    """Tables of the whole space, from draws of its parts."""

    def __init__(
        self,
        space: Space,
        forced: dict[tuple[int, int], int],
        parts: list[tuple[SpacePart, bool]],
        draws: list[Draw],
    ) -> None:
        self.draws, self.signs = draws, [part.sign for part, _ in parts]
        base, places = np.zeros(space.shape, table_dtype(space)), np.full(space.shape, -1)
        for place, entry in forced.items():
            base[place] = entry
        start = 0
        for part, transposed in parts:
            own, (m, n) = np.ix_(part.rows, part.cols), part.space.shape
            numbers = np.arange(start, start := start + m * n)
            places[own] = numbers.reshape(n, m).T if transposed else numbers.reshape(m, n)
            base[own] += np.array(part.base, base.dtype)
        self.base, self.places = base.ravel(), places.ravel()
        if space.is_bounded and space.total < 2**15:
            self.base = self.base.astype(np.int16)  # short entries are quicker to add
        self.in_place = np.array_equal(self.places, np.arange(space.cells))
        self.has_base, self.has_gaps = bool(base.any()), bool((places < 0).any())

    def __call__(self, generator: np.random.Generator, size: int) -> Drawn:
        pieces = []
        for draw, sign in zip(self.draws, self.signs, strict=True):
            drawn = draw(generator, size)
            pieces.append(drawn if sign > 0 else -drawn)
        if self.has_gaps or not pieces:
            pieces.append(np.zeros((size, 1), np.int8))
        cells = pieces[0] if len(pieces) == 1 else np.hstack(pieces)
        if not self.in_place:
            cells = cells.take(self.places, axis=1)
        if self.has_base or cells.dtype.hasobject:
            cells = cells.astype(self.base.dtype, copy=False) + self.base
        return cells


def _on_sorted_margins(margins: Margins, size: int, uniform: bool) -> Choice:
    rows, cols = margins.rows, margins.cols
    if not uniform or min(rows[-1], cols[-1]) == 1:
        return False, best_method(hypergeometric.methods(rows, cols, size))
    ways = {False: (rows, cols)} if rows == cols else {False: (rows, cols), True: (cols, rows)}
    turned = {by_cycles.method(rows, cols, size): False}
    for transposed, sides in ways.items():
        turned[by_recursion.method(*sides, size)] = transposed
        turned[by_tilting.method(*sides, size)] = transposed
    for transposed, sides in ways.items():
        if _rival(turned).seconds > 2 * COMPILED_CALL_SECONDS + size * _UNRANKING_SECONDS:
            turned[by_bisection.method(Space(Margins(*sides)), size)] = transposed
    # Short rows go first: their trial is the cheaper, and so the one that a refusal should name.
    short_first = sorted(ways, key=lambda way: len(ways[way][1]))
    piloted = [(way, partial(by_rejection.method, *ways[way], size)) for way in short_first]
    return _after_pilots(turned, piloted, COMPILED_CALL_SECONDS)


def _within_bounds(space: Space, size: int, uniform: bool) -> Choice:
    binary = is_binary(space)
    uniform |= binary
    turned = {best_method(by_paths.methods(space, size, uniform), _QUICK_SECONDS): False}
    piloted: list[Piloted] = []
    if binary or not uniform:
        piloted.append(partial(by_shuffling.method, space, size))
    if not binary:
        piloted.append(partial(_from_all_tables, space, size, uniform))
    if uniform:
        piloted.append(partial(by_box.method, space, size))
        # On a small shape bisection is a rival that keeps hopeless pilots short.
        place = 0 if space.cells <= _FEW_CELLS else len(piloted)
        piloted.insert(place, partial(_by_bisection, space, size))
    return _after_pilots(turned, [(False, method) for method in piloted], _QUICK_SECONDS)


def _after_pilots(
    turned: dict[Method[Draw], bool], piloted: Iterable[tuple[bool, Piloted]], good_enough: float
) -> Choice:
    """The best of all. Nothing is called out of reach while a higher limit would try more."""
    cut_short = []
    for transposed, method in piloted:
        if (rival := _rival(turned)).seconds > good_enough:
            try:
                turned[method(rival)] = transposed
            except OutOfReach:
                continue
            except OverBudget as refusal:
                cut_short.append(refusal)
    best = best_method(turned)
    if cut_short and not some_budget_allows(best.cost):
        raise cut_short[0]
    return turned[best], best


def _rival(methods: Iterable[Method[Draw]]) -> Cost:
    cost = best_method(methods).cost
    return cost if fits(*cost) else UNAVAILABLE


def _by_bisection(space: Space, size: int, rival: Cost) -> Method[Draw]:
    """Even estimating bisection within bounds takes a while."""
    return by_bisection.method(space, size) if rival.seconds > _LONG_SECONDS else no_method()


def _from_all_tables(space: Space, size: int, uniform: bool, rival: Cost) -> Method[Draw]:
    """Draw without the bounds, and keep the tables that are within them."""
    unbounded = drawing(Space(space.margins), _TRIES_PRICED, uniform)
    if unbounded.cost.seconds > min(rival.seconds / 4, _LONG_SECONDS * 60):
        return no_method()
    draw = carry_out("a trial of drawing without the bounds", unbounded)
    caps = np.array(space.caps, table_dtype(space)).ravel()

    def attempt(generator: np.random.Generator, most: int, tries: int) -> tuple[Drawn, int]:
        drawn = draw(generator, min(tries, batch_size(space)))
        return drawn[(drawn <= caps).all(axis=1)][:most], len(drawn)

    return by_attempts(attempt, unbounded.cost.seconds / _TRIES_PRICED, 1, size, rival)
