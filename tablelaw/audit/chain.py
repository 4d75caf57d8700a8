"""Anyone's Markov chain on tables: its exact kernel and what that converges to, and real runs."""

from dataclasses import dataclass, field, replace

from gmpy2 import mpq

from tablelaw.audit.agreement import runs_agree
from tablelaw.audit.auditee import Auditee, FreshArguments
from tablelaw.audit.auditor import (
    DISAGREEMENT,
    PROBES,
    Auditor,
    failed_by_defects,
    likeliest_first,
    rival_that_fits,
    too_many_tables,
    verdict_on,
)
from tablelaw.audit.examination import Examiner, stacked
from tablelaw.audit.findings import AuditMethod, Ground
from tablelaw.audit.outputs import (
    NEVER_ACCEPTS,
    CallOutcome,
    Defect,
    OutputReader,
    Returned,
    raise_misuse,
)
from tablelaw.audit.plan import ALPHA, TOLERANCE, UP_TO, AuditPlan, Probability, audit_plan
from tablelaw.audit.report import ChainAudit
from tablelaw.audit.signatures import Function
from tablelaw.audit.sweep import audit_or_sweep
from tablelaw.audit.target import LawLike, TargetLaw, as_aim
from tablelaw.audit.thinning import FEWEST_DRAWS
from tablelaw.audit.walks import WALK_LENGTH, Walks, table_arguments, take_walks
from tablelaw.enumerate.spaces.bounds import BoundsLike, as_bounds
from tablelaw.enumerate.spaces.margins import Lines, Table
from tablelaw.enumerate.spaces.space import SpaceLike
from tablelaw.exact.result import Verdict
from tablelaw.explore.chooser import Hindrance, Obstacle
from tablelaw.explore.explorer import Exploration, PathLimits
from tablelaw.explore.stopwatch import Stopwatch
from tablelaw.markov.long_run import LongRun, Moves
from tablelaw.runtime.budget import budget, current_budget
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import UNIFORM

_SPEED_SHARE = 20  # the gap and the mixing time may each take this fraction of the limit on time
_RUNS_TO_SEE_A_CLOSED_SPACE = 400
_RUNS_TO_SEE_A_ROW = 200  # with fewer for each table, comparing row by row has little power


def audit_chain(
    step: Function | str,
    rows: SpaceLike | None = None,
    cols: Lines | None = None,
    *,
    law: LawLike = UNIFORM,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
    tolerance: Probability = TOLERANCE,
    alpha: Probability = ALPHA,
    max_paths: int | None = None,
    runs: int | None = None,
    seed: int = 0,
    up_to: int = UP_TO,
    arrays: bool = False,
    rng: str | None = None,
) -> ChainAudit:
    """Check that `step(table, rng)` converges to `law` from any start, exactly if its paths allow.

    A chain that is disconnected or periodic fails, whatever laws it keeps. A step that returns
    None is tried again. The options are those of `audit_sampler`, and the tables share
    `max_paths` equally.

    >>> def flip(table, rng):
    ...     return table[::-1] if rng.random() < 0.25 else table
    >>> audit = audit_chain(flip, [1, 1], [1, 1])
    >>> audit.verdict, audit.reversible, audit.mixing_time
    ('holds', True, 1)
    """
    plan = audit_plan(tolerance, alpha, max_paths, runs, seed)
    aim, limits = as_aim(law), as_bounds(bounds, zero_diagonal)
    auditor = _ChainAuditor(Auditee(step, ("table",), arrays, rng, plan.seed), rows is not None)
    return audit_or_sweep(auditor, (rows, cols), limits, aim, plan, up_to)


@dataclass
class _Steps:
    """The paths from each table. They stop short of the last one if the `obstacle` is too great."""

    paths: dict[Table, Exploration[CallOutcome]] = field(default_factory=dict)
    obstacle: Obstacle | None = None
    spent: int = 0


class _ChainAuditor(Auditor[ChainAudit]):
    kind, report = "chain", ChainAudit

    def __init__(self, auditee: Auditee, with_speed: bool) -> None:
        super().__init__(auditee)
        self._with_speed = with_speed

    def probes(self, target: TargetLaw, plan: AuditPlan) -> list[FreshArguments]:
        starts = target.draw(min(PROBES, plan.runs // 4 + 1), plan.seed + 1)
        return list(map(table_arguments, starts))

    def reader(self, target: TargetLaw, plan: AuditPlan) -> OutputReader:
        return OutputReader(target)

    def keeps_to(self, narrower: TargetLaw, plan: AuditPlan) -> bool:
        if narrower.has_at_most(1):
            return False
        reader, before = OutputReader(narrower), self.auditee.convention
        try:
            self.auditee.settle(self.probes(narrower, plan), reader)
            brief = replace(plan, runs=_RUNS_TO_SEE_A_CLOSED_SPACE)
            walks = take_walks(self.auditee, narrower, reader, brief)
        except OverBudget:
            return False
        finally:
            self.auditee.convention = before
        return not walks.defects() and not walks.has_stalled

    def judge(self, target: TargetLaw, plan: AuditPlan) -> ChainAudit:
        reader = OutputReader(target)
        walks = take_walks(self.auditee, target, reader, plan)
        raise_misuse(walks.defects())
        steps = self._steps(target, reader, plan)
        audit = replace(
            self.undecided(target, plan),
            runs=walks.calls,
            paths=steps.spent,
            walk_length=WALK_LENGTH,
        )
        # How often a table is stepped from is itself random, so every number is allowed for.
        alpha = plan.strict_alpha / (walks.calls * max(1, len(steps.paths)))
        for table, paths in steps.paths.items():
            if table in walks.steps and not runs_agree(walks.steps[table], paths, alpha):
                return _by_walks(replace(audit, obstacle=DISAGREEMENT), walks, target, plan)
            raise_misuse(paths.masses)
        exact = _by_paths(audit, steps, target, self._with_speed)
        if exact.verdict == Verdict.UNDECIDED:
            obstacle = exact.obstacle or Obstacle(Hindrance.MANY)
            return _by_walks(replace(audit, obstacle=obstacle), walks, target, plan)
        if exact.verdict == Verdict.FAILS or target.has_at_most(walks.calls // _RUNS_TO_SEE_A_ROW):
            return exact
        strict = replace(audit, obstacle=DISAGREEMENT, alpha=plan.strict_alpha)
        tested = _by_walks(strict, walks, target, plan)
        return tested if tested.verdict == Verdict.FAILS else exact

    def _steps(self, target: TargetLaw, reader: OutputReader, plan: AuditPlan) -> _Steps:
        steps = _Steps(obstacle=too_many_tables(target, plan))
        if steps.obstacle or not target.count:
            return steps
        size, (most, seconds, replays) = target.count, plan.paths
        limits = PathLimits(most // size, seconds, max(2, replays // size))
        # The first table shows whether paths are of any use, before all are listed.
        first = target.draw(1, plan.seed)[0]
        with self.auditee.exploring():
            watch = Stopwatch()
            steps.paths[first] = trial = self.auditee.paths(
                table_arguments(first), reader, limits._replace(replays=2)
            )
            steps.spent, steps.obstacle = trial.paths, trial.obstacle
            is_slow = watch.seconds() * size > 4 * seconds
        if trial.unexplored <= plan.tolerance and not is_slow:
            self._from_every_table(steps, list(target.masses), reader, limits, plan)
        elif not trial.obstacle:
            steps.obstacle = Obstacle(Hindrance.SLOW, size=trial.paths * size)
        if intruder := self.auditee.intruder():
            return _Steps({}, intruder, steps.spent)
        return steps

    def _from_every_table(
        self,
        steps: _Steps,
        tables: list[Table],
        reader: OutputReader,
        limits: PathLimits,
        plan: AuditPlan,
    ) -> None:
        seconds, watch = plan.paths.seconds, Stopwatch()
        steps.spent = 0
        with self.auditee.exploring():
            for done, table in enumerate(track(tables, "tables", len(tables)), 1):
                paths = self.auditee.paths(table_arguments(table), reader, limits)
                steps.paths[table], steps.spent = paths, steps.spent + paths.paths
                steps.obstacle = steps.obstacle or paths.obstacle
                if paths.obstacle and paths.obstacle.kind is Hindrance.UNREPEATABLE:
                    steps.paths, steps.obstacle = {}, paths.obstacle
                if paths.unexplored > plan.tolerance:
                    return
                elapsed = watch.seconds()
                if elapsed > seconds / 16 and elapsed * len(tables) > 1.25 * seconds * done:
                    steps.obstacle = Obstacle(
                        Hindrance.SLOW, size=steps.spent * len(tables) // done
                    )
                    return


def _by_paths(audit: ChainAudit, steps: _Steps, target: TargetLaw, with_speed: bool) -> ChainAudit:
    """Each row is the law of a step given that it is accepted."""
    faults: dict[Defect, mpq] = {}
    rows: dict[Table, dict[Table, mpq]] = {}
    acceptances, worst = [], mpq(0)
    for table, paths in steps.paths.items():
        accepted = 1 - paths.masses.get(None, mpq(0))
        acceptances += [accepted - paths.unexplored, accepted]
        masses = {each: p / accepted for each, p in paths.masses.items() if each is not None}
        defects = {each: p for each, p in masses.items() if isinstance(each, Defect)}
        defects = defects if accepted else {NEVER_ACCEPTS: mpq(1)}
        faults |= {defect.starting_from(table): p for defect, p in defects.items()}
        worst = max(worst, sum(defects.values(), mpq(0)))
        rows[table] = {each.table: p for each, p in masses.items() if isinstance(each, Returned)}
    rejects = any(None in paths.masses for paths in steps.paths.values())
    audit = replace(
        audit,
        method=AuditMethod.PATHS,
        obstacle=steps.obstacle,
        unexplored=max((paths.unexplored for paths in steps.paths.values()), default=mpq(1)),
        faults=likeliest_first(faults),
        acceptance=(min(acceptances), max(acceptances)) if rejects else None,
    )
    if worst > audit.tolerance:
        witness = str(next(iter(audit.faults)))
        return replace(audit, verdict=Verdict.FAILS, ground=Ground.DEFECTS, witness=witness)
    if len(rows) != target.count:
        return audit
    try:
        chain = _long_run(rows, target)
        audit = _with_long_run(audit, chain, target)
    except OverBudget as refusal:
        return replace(audit, obstacle=Obstacle(Hindrance.ANALYSIS, str(refusal)))
    return _with_speed(audit, chain) if with_speed and audit.closed_classes == 1 else audit


def _long_run(rows: dict[Table, dict[Table, mpq]], target: TargetLaw) -> LongRun:
    place = {table: x for x, table in enumerate(target.masses)}
    moves: list[Moves] = []
    slack = mpq(0)
    for table, x in place.items():
        total = sum(rows[table].values(), mpq(0))
        moves.append({place[end]: p / total for end, p in rows[table].items()} or {x: mpq(1)})
        slack = max(slack, 1 - total)
    return LongRun(moves, slack, list(target.masses.values()))


def _with_long_run(audit: ChainAudit, chain: LongRun, target: TargetLaw) -> ChainAudit:
    tables, closed = list(target.masses), chain.closed_classes
    # A move that was not seen could still join the classes, or break the period.
    all_seen = audit.obstacle is None
    audit = replace(
        audit,
        ground=Ground.DISTANCE,
        found={table: chain.stationary.get(x, mpq(0)) for x, table in enumerate(tables)},
        target=target.masses,
        tv=chain.distance_from_guess(),
        unexplored=chain.slack,
        kernel=chain.kernel,
        connected=chain.connected if chain.connected or all_seen else None,
        closed_classes=len(closed) if len(closed) == 1 or all_seen else None,
        period=chain.period if all_seen or (chain.connected and chain.period == 1) else None,
        reversible=chain.reversible() if len(closed) == 1 else None,
    )
    if audit.connected is False:
        start, end = closed[0][0], min(set(range(len(tables))) - set(closed[0]))
        missed = 1 - sum((chain.guess[x] for x in closed[0]), mpq(0))
        return replace(
            audit,
            verdict=Verdict.FAILS,
            ground=Ground.DISCONNECTED,
            tv=(max(audit.tv[0], missed), audit.tv[1]),
            unreachable=(tables[start], tables[end]),
            witness={"from": tables[start], "never_reaches": tables[end]},
        )
    verdict = verdict_on(audit.tv, audit.tolerance)
    if verdict == Verdict.FAILS:
        matches = rival_that_fits(audit.found, chain.stationary_error, target, audit.tolerance)
        return replace(audit, verdict=verdict, matches=matches)
    if audit.period is None:
        return audit
    if audit.period > 1:
        witness = {"period": audit.period}
        return replace(audit, verdict=Verdict.FAILS, ground=Ground.PERIODIC, witness=witness)
    return replace(audit, verdict=verdict)


def _with_speed(audit: ChainAudit, chain: LongRun) -> ChainAudit:
    """Add the gap and the mixing time. The verdict stands if they are over budget."""
    try:
        with budget(seconds=current_budget().seconds / _SPEED_SHARE):
            if chain.connected:
                audit = replace(audit, gap=chain.gap())
            if chain.period == 1:
                audit = replace(audit, mixing_time_bounds=chain.mixing_time())
    except OverBudget as refusal:
        return replace(audit, left_out=str(refusal))
    return audit


def _by_walks(audit: ChainAudit, walks: Walks, target: TargetLaw, plan: AuditPlan) -> ChainAudit:
    accepted = walks.calls - walks.rejections()
    if accepted < walks.calls:
        audit = replace(audit, acceptance=(mpq(accepted, walks.calls),) * 2)
    if (failed := failed_by_defects(audit, walks.defects(), accepted)) is not None:
        return failed
    if walks.has_stalled or len(walks.ends) < min(FEWEST_DRAWS, plan.runs):
        return audit
    examiner = Examiner(target, audit.alpha, WALK_LENGTH * plan.tolerance, plan.seed)
    audit = audit.examined(examiner.as_independent(stacked(walks.ends, target)), target)
    audit = replace(audit, matches=None)  # a few steps do not reach the stationary law
    if audit.verdict == Verdict.FAILS or target.has_at_most(1):
        return audit
    # Keeping the law is not enough, and real runs cannot show that a rare move is impossible.
    doubtful = replace(
        audit, verdict=Verdict.UNDECIDED, ground=Ground.NOT_SEEN_TO_CONVERGE, witness=None
    )
    classes = walks.closed_classes()
    if len(classes) > 1:
        return replace(doubtful, unreachable=(classes[0][0], classes[1][0]))
    if classes and classes[0][1] > 1:
        return replace(doubtful, period=classes[0][1])
    return audit if walks.has_moved() else doubtful
