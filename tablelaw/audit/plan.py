"""An audit's options, checked once, and the command that has the same ones."""

import shlex
from dataclasses import dataclass
from enum import StrEnum
from reprlib import repr as shortened

from gmpy2 import mpq

from tablelaw.audit.target import TargetLaw
from tablelaw.enumerate.spaces.margins import as_count
from tablelaw.exact.numbers import outcome_text
from tablelaw.explore.explorer import PathLimits
from tablelaw.explore.rng_law import MOST_PATHS
from tablelaw.runtime.budget import current_budget
from tablelaw.runtime.errors import InputError
from tablelaw.truth.laws import UNIFORM

Probability = float | str | mpq
Options = dict[str, object]  # of a command: True for a flag, and None or False if left out

TOLERANCE = mpq(1, 10**9)
ALPHA = mpq(1, 1000)
RUNS = 10_000
RUNS_IF_INEXACT = 50_000
UP_TO = 4
LARGEST_LOG = 10**12  # in size, of a weight's logarithm; beyond it, floats lose the weight

# These apply unless the number of paths or of runs is given.
_PATH_SECONDS = 7
_RUN_SECONDS = 4


class Weighing(StrEnum):
    """How importance weights are given. The values are the options' names."""

    PLAIN = "weights"
    LOGS = "log-weights"

    @classmethod
    def of(cls, plain: bool, logs: bool) -> "Weighing | None":
        if plain and logs:
            raise InputError("give the weights or their logarithms, not both")
        if logs:
            return cls.LOGS
        return cls.PLAIN if plain else None


@dataclass(frozen=True)
class AuditPlan:
    """How hard to look at a function on one space."""

    tolerance: mpq
    alpha: mpq
    paths: PathLimits
    runs: int
    runs_if_inexact: int
    run_seconds: float
    seed: int
    weighing: Weighing | None
    options: Options

    @property
    def strict_alpha(self) -> mpq:
        """The rate at which real runs may overrule a law that every path has shown."""
        return self.alpha / 1000


def audit_plan(
    tolerance: object,
    alpha: object,
    max_paths: object,
    runs: object,
    seed: object,
    weighing: Weighing | None = None,
) -> AuditPlan:
    distance, rate = as_probability(tolerance, "tolerance"), as_rate(alpha)
    seconds = current_budget().seconds
    paths = PathLimits(MOST_PATHS, min(_PATH_SECONDS, seconds / 4))
    if max_paths is not None:
        paths = PathLimits(as_positive(max_paths, "the most paths"), seconds / 2)
    count = RUNS if runs is None else as_positive(runs, "the number of runs")
    options: Options = {
        "tolerance": None if distance == TOLERANCE else distance,
        "alpha": None if rate == ALPHA else rate,
        "max-paths": max_paths,
        "runs": runs,
        "seed": seed or None,
        "log-weights": weighing is Weighing.LOGS,
    }
    return AuditPlan(
        distance,
        rate,
        paths._replace(replays=max(count, paths.replays)),
        count,
        RUNS_IF_INEXACT if runs is None else count,
        min(_RUN_SECONDS, seconds / 4) if runs is None else seconds / 2,
        as_count(seed, "the seed"),
        weighing,
        options,
    )


def as_probability(value: object, name: str) -> mpq:
    """A number in [0, 1), read as written: 1e-9 is 10⁻⁹, not the float nearest to it."""
    try:
        number = mpq(str(value))
    except (ValueError, ZeroDivisionError):
        number = None
    if number is None or not 0 <= number < 1:
        raise InputError(f"the {name} must be a number from 0 to below 1, not {shortened(value)}")
    return number


def as_rate(alpha: object) -> mpq:
    if not (rate := as_probability(alpha, "false-alarm rate")):
        raise InputError("the false-alarm rate must be above 0")
    return rate


def as_positive(value: object, name: str) -> int:
    if not (count := as_count(value, name)):
        raise InputError(f"{name} must be at least 1")
    return count


def audit_command(kind: str, source: str | None, target: TargetLaw, options: Options) -> str | None:
    """The command for this audit, unless some part of it exists only as a Python value."""
    space, law = target.space, target.aim.option
    if source is None or law is None or space.bounds.cells is not None:
        return None
    every: Options = {
        kind: source,
        "rows": outcome_text(space.rows),
        "cols": outcome_text(space.cols),
        "max-cell": space.bounds.max_cell,
        "zero-diagonal": space.bounds.zero_diagonal,
        "law": None if law == UNIFORM else law,
    }
    words = ["tablelaw", "audit"]
    for name, value in (every | options).items():
        if value is not None and value is not False:
            words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return shlex.join(words)
