"""Each cell's exact distribution, mean and variance, without listing the tables."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from itertools import chain
from operator import index
from typing import TypeVar

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import two_row_series
from tablelaw.enumerate.spaces.counting.sides import positive_side
from tablelaw.enumerate.spaces.margins import Lines
from tablelaw.enumerate.spaces.parts import SpaceSplit, is_binary, split_space
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.numbers import Rational, brief, counted
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import PYTHON_STEP, Cost
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.methods import Method, best_method, carry_out, in_turn, run_in_turn
from tablelaw.truth import flows, tails
from tablelaw.truth.cell_laws import (
    CellLaw,
    CellLaws,
    HypergeometricCell,
    Masses,
    MovedCell,
    TailCell,
)
from tablelaw.truth.laws import UNIFORM, law_name

Figure = TypeVar("Figure")

_VALUE_BYTES, _VALUE_STEPS = 150, 10  # for one probability
_CELL_BYTES, _CELL_STEPS = 700, 120  # for one cell's figures, and their text
_COPIES_OF_MASSES = 3  # the masses, and the tails of each row
_QUICK_SECONDS = 0.05  # below this, estimating more methods would not pay


class CellMarginals(Shown):
    """`[i, j]` is the law of one cell, from 0. `means` and `variances` are tuples of rows.

    A law is written out only when asked for, so moments are there even for enormous margins.
    """

    def __init__(self, space: Space, law: str, cells: CellLaws) -> None:
        self.space, self.margins, self.law, self.cell = space, space.margins, law, cells
        self._masses = cache(_masses)

    @cached_property
    def means(self) -> tuple[tuple[Rational, ...], ...]:
        return self._by_rows(lambda cell: cell.mean)

    @cached_property
    def variances(self) -> tuple[tuple[Rational, ...], ...]:
        return self._by_rows(lambda cell: cell.variance)

    @cached_property
    def supports(self) -> tuple[tuple[range, ...], ...]:
        return self._by_rows(lambda cell: cell.support)

    def _by_rows(self, figure: Callable[[CellLaw], Figure]) -> tuple[tuple[Figure, ...], ...]:
        self.require_all_moments()
        m, n = self.space.shape
        return tuple(tuple(figure(self.cell(i, j)) for j in range(n)) for i in range(m))

    def __getitem__(self, place: tuple[int, int]) -> Law:
        m, n = self.space.shape
        try:
            i, j = place
            cell = self.cell(range(m)[index(i)], range(n)[index(j)])
        except (TypeError, ValueError, IndexError) as error:
            raise InputError(f"a cell is from [0, 0] to [{m - 1}, {n - 1}], not {place}") from error
        _require_writing([cell])
        origin = Origin.on(f"cell [{i}, {j}] of the {self.law}", self.space)
        return Law(cell.support, *self._masses(cell), origin)

    def require_all_moments(self) -> None:
        cells = self.space.cells
        seconds = PYTHON_STEP.seconds(cells * _CELL_STEPS)
        require(f"going through {counted(cells, 'cell')}", cells * _CELL_BYTES, seconds)

    def require_all_laws(self) -> None:
        """Raise `OverBudget` unless every cell's law can be written out."""
        _require_writing(list(chain.from_iterable(self._by_rows(lambda cell: cell))))

    def view(self) -> View:
        rows = [
            (str(i), str(j), *texts)
            for i, row in enumerate(self._by_rows(cache(_figures)))
            for j, texts in enumerate(row)
        ]
        heading = f"cells under the {Origin.on(self.law, self.space)}"
        return [heading, Grid(("row", "column", "values", "mean", "variance"), rows)]


def _masses(cell: CellLaw) -> Masses:
    return cell.masses()


def _figures(cell: CellLaw) -> tuple[str, str, str]:
    values = f"{brief(cell.support.start)} to {brief(cell.support.stop - 1)}"
    return values, brief(cell.mean), brief(cell.variance)


def _require_writing(cells: list[CellLaw]) -> None:
    sizes = [(cell.support.stop - cell.support.start, cell.bits) for cell in cells]
    require(
        f"writing out {counted(sum(n for n, _ in sizes), 'probability', 'probabilities')}",
        sum(n * (_VALUE_BYTES + bits // 8) for n, bits in sizes),
        PYTHON_STEP.seconds(sum(n * _VALUE_STEPS * (1 + bits // 4096) for n, bits in sizes)),
    )


def cell_marginals(
    rows: SpaceLike,
    cols: Lines | None = None,
    law: str = UNIFORM,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> CellMarginals:
    """Every cell's exact law, mean and variance.

    >>> cells = cell_marginals([2, 2], [2, 2])
    >>> cells[0, 0][1], cells.means[0][0], cells.variances[0][0]
    (mpq(1,3), mpq(1,1), mpq(2,3))
    """
    space, law = as_space(rows, cols, bounds, zero_diagonal), law_name(law)
    space.require_tables()
    method = marginals_method(space, law == UNIFORM)
    return CellMarginals(space, law, carry_out("finding every cell's law", method))


def marginals_method(space: Space, uniform: bool) -> Method[CellLaws]:
    return _by_parts(space, uniform) if space.is_bounded else _whole(space, uniform)


def _whole(space: Space, uniform: bool) -> Method[CellLaws]:
    if not space.is_bounded and not (uniform and space.total):
        rows, cols, total = space.rows, space.cols, space.total
        law = cache(HypergeometricCell)
        return Method(Cost(), lambda: lambda i, j: law(rows[i], cols[j], total))
    if not space.is_bounded:
        return best_method([_by_series(space), *tails.methods(space)])
    return best_method(_within_bounds(space, uniform or is_binary(space)), _QUICK_SECONDS)


def _by_series(space: Space) -> Method[CellLaws]:
    """With two rows or two columns, one count holds every cell's law."""
    transposed = len(positive_side(space.rows)) != 2
    pair, lines = (space.cols, space.rows) if transposed else (space.rows, space.cols)
    sides = positive_side(pair), positive_side(lines)

    def run() -> CellLaws:
        masses, smaller = two_row_series.cell_masses(sides[0][0], sides[1]), sides[0][0]

        @cache
        def law(own: int, line: int) -> CellLaw:
            if not (own and line):
                return TailCell(0, 1, [])
            in_order = masses[line] if own == smaller else masses[line][::-1]
            return TailCell.of_masses(dict(enumerate(in_order)))

        return lambda i, j: law(pair[j], lines[i]) if transposed else law(pair[i], lines[j])

    memory, seconds = two_row_series.cost(*sides)
    return Method(Cost(_COPIES_OF_MASSES * memory, seconds), run)


def _within_bounds(space: Space, uniform: bool) -> Iterator[Method[CellLaws]]:
    yield from flows.methods(space, uniform)
    if uniform:
        yield from tails.methods(space)


def _by_parts(space: Space, uniform: bool) -> Method[CellLaws]:
    split = split_space(space, uniform)
    methods = [_whole(part.space, uniform) for part in split.parts]
    cost = in_turn(method.cost for method in methods)
    return Method(cost, lambda: _assembled(split, run_in_turn(methods)))


def _assembled(split: SpaceSplit, laws: list[CellLaws]) -> CellLaws:
    moved, constant = cache(MovedCell), cache(lambda value: TailCell(value, 1, []))
    # A line may be in several parts, but two lines share at most one.
    in_rows, in_cols = (
        defaultdict[int, dict[int, int]](dict),
        defaultdict[int, dict[int, int]](dict),
    )
    for k, part in enumerate(split.parts):
        for places, lines in ((in_rows, part.rows), (in_cols, part.cols)):
            for own, line in enumerate(lines):
                places[line][k] = own

    def law(i: int, j: int) -> CellLaw:
        for k in in_rows[i].keys() & in_cols[j].keys():
            part, place = split.parts[k], (in_rows[i][k], in_cols[j][k])
            return moved(laws[k](*place), part.base_at(*place), part.sign)
        return constant(split.forced.get((i, j), 0))

    return law
