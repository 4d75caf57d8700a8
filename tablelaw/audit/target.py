"""The law that a sampler should have, on one space of tables."""

import random
from bisect import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, product
from reprlib import repr as shortened

from gmpy2 import mpq

from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.distribution import Distribution
from tablelaw.exact.numbers import outcome_text
from tablelaw.explore.discrete import exact_value, whole_weights
from tablelaw.runtime.budget import budget, current_budget
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.runtime.progress import track
from tablelaw.runtime.user_code import blaming, load_function
from tablelaw.truth.laws import HYPERGEOMETRIC, UNIFORM, as_tuples, table_law
from tablelaw.truth.marginals import cell_marginals
from tablelaw.truth.sampling import iter_samples

CellPlace = tuple[int, int]
LawLike = str | Callable[[Table], object]
TableMasses = Mapping[Table, mpq]

FEW_TABLES = 20_000  # up to this many, draws are tested as whole tables too
_VERY_FEW = 300  # up to this many, the cells' laws come quickest from the list
_COUNTING_SECONDS = 5  # tables that take longer to count are not few


@dataclass(frozen=True)
class Aim:
    """A named law, or a user's `weight` for each table. `option` is what --law takes, if any."""

    name: str
    option: str | None
    weight: Callable[[Table], object] | None = None

    @property
    def rival(self) -> "Aim | None":
        """The law that this one is commonly mistaken for."""
        return None if self.weight else as_aim(HYPERGEOMETRIC if self.name == UNIFORM else UNIFORM)


def as_aim(law: object) -> Aim:
    if callable(law):
        return Aim(getattr(law, "__name__", "given").strip("<>"), None, law)
    if isinstance(law, str) and law.lower() in (UNIFORM, HYPERGEOMETRIC):
        return Aim(law.lower(), law.lower())
    if isinstance(law, str) and ":" in law:
        return Aim(law.rpartition(":")[2], law, load_function(law))
    raise InputError(
        f"the law must be {UNIFORM}, {HYPERGEOMETRIC}, or a function FILE.py:NAME that gives a "
        f"table's weight, not {shortened(law)}"
    )


@dataclass(frozen=True)
class TargetLaw:
    space: Space
    aim: Aim

    @cached_property
    def count(self) -> int | None:
        """The number of tables that the law can give, if that is quick to find."""
        if self.aim.weight:
            return len(self.law)
        try:
            with budget(seconds=min(_COUNTING_SECONDS, current_budget().seconds)):
                return int(count_tables(self.space))
        except OverBudget:
            return None

    @property
    def count_to_estimate(self) -> int | None:
        """What importance weights average to, if they are one over the proposal's chance."""
        return self.count if self.aim.name == UNIFORM else None

    def has_at_most(self, tables: int) -> bool:
        return self.count is not None and self.count <= tables

    @property
    def has_few_tables(self) -> bool:
        return self.has_at_most(FEW_TABLES)

    @cached_property
    def law(self) -> Distribution:
        """Every table of positive mass, in lexicographic order."""
        if self.aim.weight is None:
            return table_law(self.space, law=self.aim.name)
        tables = table_law(self.space).outcomes
        with blaming(f"the law {self.aim.name}"):
            given = [self.aim.weight(table) for table in track(tables, "weights", len(tables))]
        weights = whole_weights(map(self._checked_weight, tables, given))
        if not any(weights):
            raise InputError(f"the law {self.aim.name} gives weight 0 to all of {self.space}")
        kept = {table: weight for table, weight in zip(tables, weights, strict=True) if weight}
        return Distribution(kept, kept.values(), sum(weights))

    @cached_property
    def masses(self) -> TableMasses:
        law = self.law
        shares = {numerator: mpq(numerator, law.denominator) for numerator in set(law.numerators)}
        return dict(zip(law.outcomes, map(shares.__getitem__, law.numerators), strict=True))

    @cached_property
    def cell_laws(self) -> dict[CellPlace, Distribution]:
        places = list(product(*map(range, self.space.shape)))
        if self.aim.weight or self.has_at_most(FEW_TABLES if self.space.is_bounded else _VERY_FEW):
            return {(i, j): self._listed_cell_law(i, j) for i, j in places}
        marginals = cell_marginals(self.space, law=self.aim.name)
        marginals.require_all_laws()
        return {(i, j): marginals[i, j] for i, j in places}

    def excludes(self, table: Table) -> bool:
        """Whether the user's law gives no weight to this table of the space."""
        return self.aim.weight is not None and table not in self.masses

    def draw(self, size: int, seed: int) -> list[Table]:
        """Exact, independent draws."""
        if not (self.aim.weight or self.has_few_tables):
            batches = iter_samples(self.space, size, seed, self.aim.name)
            return [table for batch in batches for table in as_tuples(batch)]
        ends, rng = list(accumulate(map(int, self.law.numerators))), random.Random(f"start {seed}")
        return [self.law.outcomes[bisect(ends, rng.randrange(ends[-1]))] for _ in range(size)]

    def _listed_cell_law(self, i: int, j: int) -> Distribution:
        totals: dict[int, int] = {}
        for table, numerator in zip(self.law.outcomes, self.law.numerators, strict=True):
            totals[table[i][j]] = totals.get(table[i][j], 0) + numerator
        values = sorted(totals)
        return Distribution(values, map(totals.__getitem__, values), self.law.denominator)

    def _checked_weight(self, table: Table, given: object) -> mpq:
        try:
            weight = exact_value(given)
        except (TypeError, ValueError, OverflowError):
            weight = None
        if weight is None or weight < 0:
            raise InputError(
                f"the law {self.aim.name} gives {outcome_text(table)} the weight "
                f"{shortened(given)}, which is not a number from 0 up"
            )
        return weight
