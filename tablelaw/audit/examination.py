"""The statistical verdict on tables that are all in the space, from a file or from real runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import product
from math import ceil

import numpy as np
from flint import arb
from gmpy2 import mpq

from tablelaw.audit import evidence
from tablelaw.audit.arrangement import row_keys
from tablelaw.audit.evidence import CellCounts, Evidence, PairedDraws, Surprise
from tablelaw.audit.pvalues import corrected, deviation_bound
from tablelaw.audit.target import CellPlace, TableMasses, TargetLaw
from tablelaw.audit.thinning import BURN_IN_SHARE, FEWEST_DRAWS, find_thinning
from tablelaw.audit.weights import P_FACTOR, resampled, unseen_share
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.exact.arrays import Floats, Indices
from tablelaw.exact.distribution import Distribution, excess
from tablelaw.exact.enclosure import Ball, Enclosure, ball, precise
from tablelaw.exact.result import Verdict
from tablelaw.runtime.errors import OverBudget
from tablelaw.truth.laws import as_tuples

INDEPENDENCE = "independence"
_BOUND_STEP = 10**4  # bounds on bias are rounded up to multiples of its reciprocal


class Conclusion(Enum):
    NOTHING_FOUND = auto()
    WRONG_LAW = auto()
    DEPENDENT = auto()
    NO_THINNING = auto()
    UNEVEN_WEIGHTS = auto()

    @property
    def verdict(self) -> Verdict:
        if self is Conclusion.NOTHING_FOUND:
            return Verdict.CONSISTENT
        is_fault = self in (Conclusion.WRONG_LAW, Conclusion.DEPENDENT)
        return Verdict.FAILS if is_fault else Verdict.UNDECIDED


@dataclass(frozen=True)
class Examination:
    """The tests on `size` draws, which are what thinning and resampling have left.

    With confidence 1 − `alpha` each, the law is within `tv_bound` of the target, and each cell's
    distribution function within `marginal_bound`. With weights, all this assumes that those
    larger than any seen hold at most the share `unseen` of the target.
    """

    conclusion: Conclusion
    size: int
    alpha: mpq
    tests: Mapping[str, Evidence]
    rejecting: tuple[str, ...]
    found: TableMasses = field(default_factory=dict)
    cell_counts: CellCounts = field(default_factory=dict)
    cell_laws: Mapping[CellPlace, Distribution] = field(default_factory=dict)
    thinning: int = 1
    burn_in: int = 0
    unseen: mpq | None = None
    matches: str | None = None  # the other named law, if these draws fail and would pass as that
    tv_bound: mpq | None = None
    marginal_bound: mpq | None = None

    @property
    def p_value(self) -> mpq:
        return corrected(min(test.p for test in self.tests.values()), len(self.tests))

    @property
    def witness(self) -> object:
        names = [INDEPENDENCE] if INDEPENDENCE in self.rejecting else self.rejecting
        for test in sorted((self.tests[name] for name in names), key=lambda test: test.p):
            if test.seen:
                return test.seen.event if isinstance(test.seen, Surprise) else test.seen
        return None


@dataclass(frozen=True)
class Examiner:
    """Fails independent draws from the target with chance at most `alpha`.

    A bias of up to `tolerance` in any event's chance is no fault. `logs` are those of the draws'
    importance weights, if they have any.
    """

    target: TargetLaw
    alpha: mpq
    tolerance: mpq = mpq(0)  # noqa: RUF009 (immutable)
    seed: int = 0

    def as_chain(self, tables: Indices, logs: Floats | None = None) -> Examination:
        """Thin the draws first, if they fail as they are and show correlation."""
        examined = self.as_independent(tables, logs)
        if examined.conclusion.verdict != Verdict.FAILS:
            return examined
        cells = _Sample(tables).columns.values()
        thinning = find_thinning(cells, 2 if _neighbours_depend(examined) else 1)
        if thinning == 1:
            return examined
        burn_in = len(tables) // BURN_IN_SHARE
        while thinning and len(tables) - burn_in >= FEWEST_DRAWS * thinning:
            kept = slice(burn_in, None, thinning)
            thinned = self.as_independent(tables[kept], None if logs is None else logs[kept])
            if not _neighbours_depend(thinned):
                return replace(thinned, thinning=thinning, burn_in=burn_in)
            thinning *= 2
        tests = {INDEPENDENCE: examined.tests[INDEPENDENCE]}
        rejecting = (INDEPENDENCE,) if INDEPENDENCE in examined.rejecting else ()
        return replace(
            examined,
            conclusion=Conclusion.NO_THINNING,
            tests=tests,
            rejecting=rejecting,
            matches=None,
        )

    @precise()
    def as_independent(self, tables: Indices, logs: Floats | None = None) -> Examination:
        given = _Sample(tables)
        sample = given if logs is None else _Sample(tables[resampled(logs, self.seed)])
        factor = 1 if logs is None else P_FACTOR
        tests = self._tests_of_law(sample, self.target, factor)
        tests[INDEPENDENCE] = evidence.dependence(given.columns, given.cell_counts, given.size)
        rejecting = self._rejecting(tests)
        counts = sample.table_counts if self.target.has_few_tables else {}
        examined = Examination(
            Conclusion.NOTHING_FOUND,
            sample.size,
            self.alpha,
            tests,
            rejecting,
            found={table: mpq(count, sample.size) for table, count in sorted(counts.items())},
            cell_counts=sample.cell_counts,
            cell_laws=self.target.cell_laws,
            unseen=None if logs is None else unseen_share(sample.size),
        )
        if INDEPENDENCE in rejecting:
            return replace(examined, conclusion=Conclusion.DEPENDENT)
        if rejecting:
            matches = self._rival_that_fits(sample, factor)
            return replace(examined, conclusion=Conclusion.WRONG_LAW, matches=matches)
        if sample.size < min(FEWEST_DRAWS, given.size):
            return replace(examined, conclusion=Conclusion.UNEVEN_WEIGHTS)
        return self._with_bias_bounds(examined)

    def _tests_of_law(
        self, sample: "_Sample", target: TargetLaw, factor: int
    ) -> dict[str, Evidence]:
        n, slack = sample.size, self.tolerance
        cells = evidence.cell_values(sample.cell_counts, target.cell_laws, n, slack)
        tests = {"cell marginals": cells}
        if target.has_few_tables:
            counts = sample.table_counts
            tests["single tables"] = evidence.single_tables(counts, target.law, n, slack)
            if n * slack < 1:  # this test knows of no tolerance, but cannot see so small a one
                tests["all tables"] = evidence.tables_together(counts, target.masses, n)
        return {name: test._replace(p=corrected(test.p, factor)) for name, test in tests.items()}

    def _rejecting(self, tests: Mapping[str, Evidence]) -> tuple[str, ...]:
        """Each test has an equal share of the false-alarm rate."""
        return tuple(name for name, test in tests.items() if test.p * len(tests) <= self.alpha)

    def _rival_that_fits(self, sample: "_Sample", factor: int) -> str | None:
        rival = self.target.aim.rival
        if rival is None:
            return None
        try:
            tests = self._tests_of_law(sample, TargetLaw(self.target.space, rival), factor)
        except OverBudget:
            return None
        return None if self._rejecting(tests) else rival.name

    def _with_bias_bounds(self, examined: Examination) -> Examination:
        """Say how far from the target a sampler could be, and still have given these draws."""
        n, laws, unseen = examined.size, examined.cell_laws, examined.unseen or 0
        gaps = (evidence.largest_cdf_gap(examined.cell_counts[c], laws[c], n) for c in laws)
        radius = deviation_bound(n, self.alpha / (2 * max(1, len(laws))))
        marginal_bound = _rounded_up(ball(max(gaps, default=mpq(0)) + unseen) + radius)
        if not self.target.has_few_tables:
            return replace(examined, marginal_bound=marginal_bound)
        # The expected distance of n draws from their own law is at most √((K − 1)/n) / 2.
        masses = self.target.masses
        noise = (arb(len(masses) - 1) / n).sqrt() / 2 + deviation_bound(n, self.alpha)
        tv_bound = _rounded_up(ball(excess(examined.found, masses) + unseen) + noise)
        return replace(examined, marginal_bound=marginal_bound, tv_bound=tv_bound)


def stacked(tables: Sequence[Table], target: TargetLaw) -> Indices:
    """One array, of Python integers if machine words are too short."""
    kind = np.int64 if target.space.total < 2**62 else object
    return np.array(tables, kind).reshape(len(tables), *target.space.shape)


def _neighbours_depend(examined: Examination) -> bool:
    seen = examined.tests[INDEPENDENCE].seen
    return INDEPENDENCE in examined.rejecting and isinstance(seen, PairedDraws) and seen.lag == 1


def _rounded_up(bound: Ball) -> mpq:
    steps = ceil(Enclosure.around(bound).rationals()[1] * _BOUND_STEP)
    return mpq(min(steps, _BOUND_STEP), _BOUND_STEP)


class _Sample:
    """Draws, counted by cell and by table."""

    def __init__(self, tables: Indices) -> None:
        self.tables, self.size = tables, len(tables)
        places = product(*map(range, tables.shape[1:]))
        self.columns = {(i, j): tables[:, i, j] for i, j in places}

    @cached_property
    def cell_counts(self) -> CellCounts:
        return {cell: _value_counts(column) for cell, column in self.columns.items()}

    @cached_property
    def table_counts(self) -> dict[Table, int]:
        free = [column for (i, j), column in self.columns.items() if i and j]
        keys = row_keys(free) if free else np.zeros(self.size, np.int64)
        distinct, counts = np.unique(keys, return_counts=True)
        example = np.empty(len(distinct), np.intp)
        example[np.searchsorted(distinct, keys)] = np.arange(self.size)
        return dict(zip(as_tuples(self.tables[example]), counts.tolist(), strict=True))


def _value_counts(column: Indices) -> dict[int, int]:
    """How often each value occurs, in increasing order of the values."""
    least = int(column.min())
    if column.dtype.kind == "O" or int(column.max()) - least > 4 * len(column):
        values, counts = np.unique(column, return_counts=True)
    else:
        counts = np.bincount(column - least)
        values, counts = np.flatnonzero(counts) + least, counts[counts > 0]
    return dict(zip(values.tolist(), counts.tolist(), strict=True))
