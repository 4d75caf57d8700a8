"""Which method answers a question about a statistic."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from math import inf
from typing import TypeVar

from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.counting.choice import counting
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.numbers import Rational
from tablelaw.runtime.budget import fits, require, some_budget_allows
from tablelaw.runtime.errors import OutOfReach, OverBudget
from tablelaw.truth.laws import UNIFORM
from tablelaw.truth.statistics.chances import Chances
from tablelaw.truth.statistics.definitions import (
    BUILT_IN,
    Additive,
    ProductOfFactors,
    Statistic,
    SumOfTerms,
)
from tablelaw.truth.statistics.halves import Halves
from tablelaw.truth.statistics.listing import Listing
from tablelaw.truth.statistics.search import Search
from tablelaw.truth.statistics.two_by_two import TwoByTwo, is_two_by_two

Answer = TypeVar("Answer")

# What a rational answer may cost, in seconds, before an enclosure is given instead.
_CHEAP_FOR_PRODUCTS, _CHEAP_FOR_SUMS, _CHEAP_FOR_TWO_BY_TWO = 0.03, 5, 0.2
_COUNTING_SECONDS = 2
_TRIAL_SECONDS, _TRIAL_SHARE = 0.5, 1 / 8  # for the network, when halves could take over


@dataclass(frozen=True)
class Question:
    statistic: Statistic
    space: Space
    law: str

    def chances(self, observed: Table, exact: bool) -> Chances:
        return _first_answer(self._ways_to_tails(observed, exact))

    def distribution(self) -> tuple[list[Rational], list[int]]:
        """The values in rising order, and whole numbers proportional to their masses."""
        return _first_answer(self._ways_to_distribution())

    def _ways_to_tails(self, observed: Table, exact: bool) -> Iterator[Callable[[], Chances]]:
        statistic, uniform = self.statistic, self.law == UNIFORM
        cheap = _CHEAP_FOR_PRODUCTS if isinstance(statistic, ProductOfFactors) else _CHEAP_FOR_SUMS
        if statistic in BUILT_IN.values() and is_two_by_two(self.space):
            within = inf if exact else min(cheap, _CHEAP_FOR_TWO_BY_TWO)
            yield partial(TwoByTwo(self.space).chances, statistic, observed, uniform, within)
        elif isinstance(statistic, Additive) and self._has_choices:
            yield lambda: self._searched(statistic, observed, inf if exact else cheap)
        yield lambda: self._listing.chances(observed)

    def _ways_to_distribution(self) -> Iterator[Callable[[], tuple[list[Rational], list[int]]]]:
        statistic, space, uniform = self.statistic, self.space, self.law == UNIFORM
        if isinstance(statistic, Additive) and self._has_choices:
            yield lambda: Search(statistic, space, uniform, None).distribution()
        yield lambda: self._listing.distribution()

    def _searched(self, statistic: Additive, observed: Table, exact_within: float) -> Chances:
        search = Search(statistic, self.space, self.law == UNIFORM, observed)
        counts_a_sum = search.uniform and isinstance(statistic, SumOfTerms)
        if counts_a_sum and len(search.cells.rows) in (3, 4):
            # The network's cost shows only as it goes, so it is tried for a while.
            with suppress(OverBudget):
                return search.chances(exact_within, _TRIAL_SECONDS)
            halves = Halves(search.scale)
            if fits(*halves.cost):
                with suppress(OverBudget):
                    return search.chances(exact_within, halves.cost.seconds * _TRIAL_SHARE)
                return Chances.exact(*halves.counts(), count_tables(self.space))
            if some_budget_allows(halves.cost):
                with suppress(OverBudget):
                    return search.chances(exact_within)
                require("finding the tails", *halves.cost)  # the estimate that can be trusted
        return search.chances(exact_within)

    @property
    def _has_choices(self) -> bool:
        return all(sum(map(bool, side)) > 1 for side in (self.space.rows, self.space.cols))

    @cached_property
    def _listing(self) -> Listing:
        # Tables that take long even to count are far too many to list.
        is_last_resort = isinstance(self.statistic, Additive)
        if is_last_resort and counting(self.space).cost.seconds > _COUNTING_SECONDS:
            raise OutOfReach("listing these tables is out of reach")
        return Listing(self.statistic, self.space, self.law)


def _first_answer(ways: Iterator[Callable[[], Answer]]) -> Answer:
    """If all are refused, the first refusal that a higher limit would lift stands."""
    refusals = []
    for way in ways:
        try:
            return way()
        except OverBudget as refusal:
            refusals.append(refusal.with_traceback(None))  # which would hold its arrays
    raise min(refusals, key=lambda refusal: isinstance(refusal, OutOfReach))
