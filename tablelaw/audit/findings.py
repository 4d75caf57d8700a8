"""What an audit found, as data. `wording` puts it in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from heapq import nlargest
from typing import NamedTuple

from gmpy2 import mpq

from tablelaw.audit.auditee import Convention
from tablelaw.audit.examination import Conclusion, Examination
from tablelaw.audit.outputs import Defect
from tablelaw.audit.target import TableMasses
from tablelaw.audit.weights import MeanWeight
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.result import Result
from tablelaw.explore.chooser import Obstacle
from tablelaw.explore.flavours import Flavour
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.long_run import Interval
from tablelaw.runtime.errors import InputError

SHOWN = 3  # tables or defects of each kind in a report
UNKNOWN: Interval = mpq(0), mpq(1)


class AuditMethod(StrEnum):
    PATHS = "paths"
    DRAWS = "draws"


class Ground(Enum):
    """What a verdict rests on."""

    DISTANCE = auto()
    DEFECTS = auto()
    DISCONNECTED = auto()
    PERIODIC = auto()
    EXAMINATION = auto()
    TOO_FEW_RUNS = auto()
    NOT_SEEN_TO_CONVERGE = auto()
    SWEEP = auto()


class Compared(NamedTuple):
    """An outcome (a table, or a cell's value) with its found and its target probability."""

    outcome: Table | int
    found: mpq
    target: mpq


class Narrower(NamedTuple):
    """A bounded space that holds every output, and the audit there unless it was refused."""

    space: Space
    findings: "AuditFindings | None"


class SweepTotals(NamedTuple):
    tried: int
    up_to: int
    by_draws: int
    undecided: tuple[Space, ...]
    has_choice: bool  # whether any of the margins has two tables
    missed: mpq | None  # the largest TV distance that real runs leave open
    missed_if_positive: mpq | None  # the same, on margins with no zero


@dataclass(frozen=True, repr=False, kw_only=True)
class AuditFindings(Result):
    """`found` and `target` map tables to probabilities. Both are empty if tables were not listed.

    `matches` names the other law, if the audit failed and that one fits.
    """

    space: Space | None
    law: str
    method: AuditMethod
    ground: Ground
    found: TableMasses = field(default_factory=dict)
    target: TableMasses = field(default_factory=dict)
    examination: Examination | None = None
    mean_weight: MeanWeight | None = None
    matches: str | None = None
    narrower: Narrower | None = None

    @property
    def margins(self) -> Margins | None:
        return self.space.margins if self.space else None

    @property
    def p_value(self) -> mpq | None:
        """An upper bound, for all the tests on draws together."""
        if self.examination:
            return self.examination.p_value
        return mpq(0) if (self.method, self.ground) == (AuditMethod.DRAWS, Ground.DEFECTS) else None

    @property
    def tests(self) -> dict[str, mpq]:
        tests = self.examination.tests if self.examination else {}
        return {name: test.p for name, test in tests.items()}

    @property
    def tv_bound(self) -> mpq | None:
        return self.examination.tv_bound if self.examination else None

    @property
    def marginal_bound(self) -> mpq | None:
        return self.examination.marginal_bound if self.examination else None

    @property
    def never_drawn(self) -> int | None:
        return len(self.target) - len(self.found) if self.examination and self.target else None

    @property
    def doubt(self) -> mpq:
        """How far a mass in `found` may be below the true one."""
        return mpq(0)

    def overweighted(self, most: int = SHOWN) -> list[Compared]:
        """The tables with more than their share, the worst first."""
        return self._worst(1, most, mpq(0))

    def underweighted(self, most: int = SHOWN) -> list[Compared]:
        return self._worst(-1, most, self.doubt)

    def cell_marginal(self, i: int, j: int) -> list[Compared]:
        """Each value of cell (i, j), counted from 0, with its found and target probability."""
        if self.space is None:
            raise InputError("this audit is of a sweep; give margins to see a cell's marginal")
        m, n = self.space.shape
        if i not in range(m) or j not in range(n):
            raise InputError(f"the cell must be from (0, 0) to ({m - 1}, {n - 1}), not {(i, j)}")
        if examined := self.examination:
            counts, law = examined.cell_counts[i, j], examined.cell_laws[i, j]
            return [Compared(v, mpq(counts.get(v, 0), examined.size), p) for v, p in law.items()]
        found, target = _cell_law(self.found, i, j), _cell_law(self.target, i, j)
        return [Compared(v, found.get(v, mpq(0)), target[v]) for v in sorted(target)]

    def _worst(self, sign: int, most: int, beyond: mpq) -> list[Compared]:
        found, target, zero = self.found, self.target, mpq(0)
        gaps = {table: sign * (found.get(table, zero) - p) for table, p in target.items()}
        worst = [table for table in nlargest(most, gaps, gaps.__getitem__) if gaps[table] > beyond]
        return [Compared(table, found.get(table, zero), target[table]) for table in worst]


@dataclass(frozen=True, repr=False, kw_only=True)
class DrawsFindings(AuditFindings):
    """`cases` is the number of draws. `misfits` has the first few that are not in the space."""

    alpha: mpq
    wrong_margins: int = 0  # draws that are not in the space, for whatever reason
    misfits: Mapping[int, tuple[Table, Defect]] = field(default_factory=dict)  # by number, from 1
    reading: str | None = None  # how flattened tables were read, if that had to be found out

    @property
    def correlated(self) -> bool:
        examined = self.examination
        if examined is None:
            return False
        dependent = examined.conclusion in (Conclusion.DEPENDENT, Conclusion.NO_THINNING)
        return dependent or examined.burn_in > 0

    @property
    def thinning(self) -> int:
        return self.examination.thinning if self.examination else 1


@dataclass(frozen=True, repr=False, kw_only=True)
class FunctionFindings(AuditFindings):
    """`tv` encloses the distance from the target, from paths alone. Equal ends make it exact.

    `unexplored` is the mass that the `paths` leave open, and `obstacle` says why. `faults` gives
    each defect's probability, or its frequency among the real `runs` if the method is draws.
    `acceptance` is the chance that a try does not return None, found in the same way.
    """

    convention: Convention
    tolerance: mpq
    alpha: mpq
    tv: Interval = UNKNOWN
    paths: int = 0
    runs: int = 0
    unexplored: mpq = UNKNOWN[1]
    obstacle: Obstacle | None = None
    faults: Mapping[Defect, mpq] = field(default_factory=dict)
    acceptance: Interval | None = None
    sweep: SweepTotals | None = None
    may_mean_random_state: bool = False
    fails_with: Flavour | None = None  # the generator that was tried first, if it is not this one

    @property
    def swept(self) -> int | None:
        """The number of margins tried, if none were given."""
        return self.sweep.tried if self.sweep else None

    @property
    def doubt(self) -> mpq:
        return self.tv[1] - self.tv[0] if self.method is AuditMethod.PATHS else mpq(0)


@dataclass(frozen=True, repr=False, kw_only=True)
class SamplerFindings(FunctionFindings):
    """`never_reached` lists the tables that no path returns. It is empty if paths were left."""

    never_reached: tuple[Table, ...] = ()


@dataclass(frozen=True, repr=False, kw_only=True)
class ChainFindings(FunctionFindings):
    """`found` is the stationary law, and `kernel` is on the tables in the order of `target`.

    If mass is `unexplored`, each row of `kernel` is only within that of the true one. A figure
    that is undefined or was not decided is None. `left_out` says which was over budget.
    """

    kernel: Kernel | None = None
    connected: bool | None = None
    closed_classes: int | None = None
    period: int | None = None
    reversible: bool | None = None
    gap: Enclosure | None = None
    mixing_time_bounds: tuple[int, int] | None = None
    unreachable: tuple[Table, Table] | None = None  # the second, from the first
    walk_length: int = 0
    left_out: str | None = None

    @property
    def mixing_time(self) -> int | None:
        """The least t with TV ≤ 1/4 from the worst start, if that was decided."""
        bounds = self.mixing_time_bounds
        return bounds[0] if bounds and bounds[0] == bounds[1] else None


def _cell_law(masses: TableMasses, i: int, j: int) -> dict[int, mpq]:
    law: dict[int, mpq] = {}
    for table, mass in masses.items():
        law[table[i][j]] = law.get(table[i][j], 0) + mass
    return law
