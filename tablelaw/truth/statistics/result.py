"""A statistic's law on a space of tables, and an observed table's place in it."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_count, as_table
from tablelaw.enumerate.spaces.space import Space, SpaceLike, as_space
from tablelaw.exact.enclosure import Enclosure, Value
from tablelaw.exact.numbers import Rational
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.display import Shown, View
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.truth.laws import UNIFORM, law_name
from tablelaw.truth.sampling import Seed
from tablelaw.truth.statistics.definitions import StatisticLike, as_statistic
from tablelaw.truth.statistics.estimation import draw_tails
from tablelaw.truth.statistics.methods import Question
from tablelaw.truth.statistics.wording import Tails, tails_view

_OFFER = "--estimate N (in Python, estimate=N) estimates the tails from N exact draws"


class StatisticLaw(Shown):
    """A statistic's `distribution`, which is worked out when it is first read.

    With an observed table, `observed` is its value, and `p_less`, `p_equal` and `p_greater` are
    the probabilities of a smaller, an equal and a greater one. `p_value` is the sum of the last
    two. They are rationals or enclosures, as `kind` says. With only margins, all five are None.
    """

    def __init__(self, question: Question, tails: Tails | None) -> None:
        self.question, self.tails = question, tails
        self.name, self.law, self.space = question.statistic.name, question.law, question.space
        self.margins, self.draws = self.space.margins, tails.draws if tails else None
        chances: Sequence[Value | None] = tails.chances if tails else [None] * 4
        self.p_less, self.p_equal, self.p_greater, self.p_value = chances

    @property
    def kind(self) -> Literal["exact", "enclosed", "estimated"]:
        if self.draws:
            return "estimated"
        return "enclosed" if isinstance(self.p_value, Enclosure) else "exact"

    @cached_property
    def observed(self) -> Rational | None:
        return self.question.statistic.value(self.tails.table) if self.tails else None

    @cached_property
    def tables(self) -> int:
        return count_tables(self.space)

    @cached_property
    def distribution(self) -> Law:
        """A `Law` on the statistic's values, in ascending order."""
        values, masses = self.question.distribution()
        origin = Origin.on(f"{self.name} under the {self.law}", self.space)
        return Law(values, masses, sum(masses), origin)

    def view(self) -> View:
        return tails_view(self.question, self.tails) if self.tails else self.distribution.view()


def statistic_law(
    statistic: StatisticLike,
    rows: SpaceLike,
    cols: Lines | None = None,
    law: str = UNIFORM,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
    exact: bool = False,
    estimate: int | None = None,
    seed: Seed = None,
) -> StatisticLaw:
    """An observed table's tail probabilities or, given only margins, the whole distribution.

    `statistic` is "chi2", "fisher", "g", one made by `additive`, or a function of a tuple of rows
    that returns an integer or a fraction. Tails are rationals where that is cheap or `exact` is
    set, and otherwise enclosures. `estimate` asks for intervals from so many exact draws instead.

    >>> statistic_law("fisher", [[3, 1], [1, 3]], law="hypergeometric").p_value
    mpq(17,35)
    """
    expect(exact, bool, "exact", "True or False")
    has_table = cols is None and not isinstance(rows, Margins | Space)
    table = as_table(rows) if has_table else None
    space = as_space(rows if table is None else table, cols, bounds, zero_diagonal)
    question = Question(as_statistic(statistic), space, law_name(law))
    if table is None:
        if estimate is not None:
            raise InputError("an estimate is of an observed table's tails, so give the table")
        space.require_tables()
        found = StatisticLaw(question, None)
        _ = found.distribution  # all that margins alone can ask for
        return found
    if estimate is not None:
        size = as_count(estimate, "the number of draws")
        if exact or not size:
            raise InputError("an estimate needs at least one draw, and cannot also be exact")
        draws = draw_tails(question.statistic, space, question.law, table, size, seed)
        return StatisticLaw(question, Tails(table, draws.intervals(), draws))
    try:
        return StatisticLaw(question, Tails(table, question.chances(table, exact), None))
    except OverBudget as refusal:
        raise type(refusal)(f"{refusal}. {_OFFER}") from None
