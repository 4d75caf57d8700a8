"""Anyone's sampler, against the law that it should have: by its paths, and by real runs."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from gmpy2 import mpq

from tablelaw.audit.agreement import runs_agree
from tablelaw.audit.auditee import Auditee, FreshArguments
from tablelaw.audit.auditor import (
    DISAGREEMENT,
    PROBES,
    TRIES_PER_RUN,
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
from tablelaw.audit.plan import (
    ALPHA,
    TOLERANCE,
    UP_TO,
    AuditPlan,
    Probability,
    Weighing,
    audit_plan,
)
from tablelaw.audit.report import SamplerAudit
from tablelaw.audit.signatures import Function
from tablelaw.audit.sweep import audit_or_sweep
from tablelaw.audit.target import LawLike, TargetLaw, as_aim
from tablelaw.audit.thinning import FEWEST_DRAWS
from tablelaw.audit.weights import MeanWeight, as_logs, sample_mean, weighted_law
from tablelaw.enumerate.spaces.bounds import BoundsLike, as_bounds
from tablelaw.enumerate.spaces.margins import Lines, Table
from tablelaw.enumerate.spaces.space import SpaceLike
from tablelaw.exact.distribution import excess
from tablelaw.exact.result import Verdict
from tablelaw.explore.chooser import LARGEST_BATCH, Hindrance
from tablelaw.explore.explorer import Exploration
from tablelaw.explore.stopwatch import Stopwatch
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.truth.laws import UNIFORM

Paths = Exploration[CallOutcome]

_RUNS_TO_SEE_A_TABLE = 20  # with fewer for each, comparing table by table has little power
_SIGNS_OF_STATE = Hindrance.UNREPEATABLE, Hindrance.DISAGREEMENT, Hindrance.STAND_IN


def audit_sampler(
    sampler: Function | str,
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
    weights: bool = False,
    log_weights: bool = False,
) -> SamplerAudit:
    """Compare the law of `sampler(rows, cols, rng)` with `law`, exactly if its paths allow.

    It returns a table, a table and its importance weight, or None to reject that try. Without
    margins, all up to 3×3 with a total of at most `up_to` are swept, and the smallest that fail
    are reported. The cost is one call for each path, and `runs` more with a real generator.

    >>> def lopsided(rows, cols, rng):
    ...     return [[1, 0], [0, 1]] if rng.random() < 0.75 else [[0, 1], [1, 0]]
    >>> audit = audit_sampler(lopsided, [1, 1], [1, 1])
    >>> audit.verdict, audit.tv
    ('fails', (mpq(1,4), mpq(1,4)))
    """
    expect(weights, bool, "weights", "True or False")
    expect(log_weights, bool, "log_weights", "True or False")
    plan = audit_plan(tolerance, alpha, max_paths, runs, seed, Weighing.of(weights, log_weights))
    aim, limits = as_aim(law), as_bounds(bounds, zero_diagonal)
    auditor = _SamplerAuditor(Auditee(sampler, ("rows", "cols"), arrays, rng, plan.seed))
    return audit_or_sweep(auditor, (rows, cols), limits, aim, plan, up_to)


class _SamplerAuditor(Auditor[SamplerAudit]):
    kind, report = "sampler", SamplerAudit
    _seen: Collection[Table] = ()  # in the last judgement

    def probes(self, target: TargetLaw, plan: AuditPlan) -> list[FreshArguments]:
        return [_margins_of(target)] * min(PROBES, plan.runs // 4 + 1)

    def reader(self, target: TargetLaw, plan: AuditPlan) -> OutputReader:
        return OutputReader(target, takes_pairs=True, weighing=plan.weighing)

    def keeps_to(self, narrower: TargetLaw, plan: AuditPlan) -> bool:
        return bool(self._seen) and not any(map(narrower.space.broken_bound, self._seen))

    def judge(self, target: TargetLaw, plan: AuditPlan) -> SamplerAudit:
        reader, watch, self._seen = self.reader(target, plan), Stopwatch(), ()
        runs = self._real_runs(target, reader, plan.runs, plan.run_seconds)
        seconds_left = plan.run_seconds - watch.seconds()
        paths = self._paths(target, reader, plan)
        self._seen = _tables_among([*runs, *paths.masses])
        audit = replace(self.undecided(target, plan), runs=len(runs), paths=paths.paths)
        exact = _by_paths(audit, paths, target, plan)
        if not runs_agree(Counter(runs), paths, plan.strict_alpha, _in_excess(exact, paths)):
            audit = replace(audit, obstacle=DISAGREEMENT)
        elif exact.verdict == Verdict.UNDECIDED:
            audit = replace(
                audit, obstacle=paths.obstacle, tv=exact.tv, unexplored=exact.unexplored
            )
        else:
            raise_misuse(paths.masses)
            return _confirmed(exact, audit, runs, target, plan)
        if plan.runs_if_inexact > plan.runs and seconds_left > 0:
            if audit.obstacle and audit.obstacle.kind in _SIGNS_OF_STATE:
                # It may have stored numbers from the stand-in. Let it use them up.
                self._real_runs(target, reader, LARGEST_BATCH, seconds_left)
            runs += self._real_runs(target, reader, plan.runs_if_inexact - plan.runs, seconds_left)
        return _by_runs(replace(audit, runs=len(runs)), runs, target, plan)

    def _real_runs(
        self, target: TargetLaw, reader: OutputReader, wanted: int, seconds: float
    ) -> list[CallOutcome]:
        """Until so many are accepted, or the tries or the time run out."""
        arguments, runs, watch = _margins_of(target), list[CallOutcome](), Stopwatch()
        most = max(wanted, 100) * TRIES_PER_RUN
        for _ in track(range(wanted), "real runs", wanted):
            outcome = None
            while outcome is None:
                done = len(runs)
                is_late = done > FEWEST_DRAWS and not done % 8 and watch.seconds() > seconds
                if done == most or is_late:
                    return runs
                runs.append(outcome := self.auditee.run(arguments, reader))
        return runs

    def _paths(self, target: TargetLaw, reader: OutputReader, plan: AuditPlan) -> Paths:
        if obstacle := too_many_tables(target, plan):
            return Exploration({}, 0, obstacle)
        with self.auditee.exploring():
            paths = self.auditee.paths(_margins_of(target), reader, plan.paths)
        intruder = self.auditee.intruder()
        return Exploration({}, paths.paths, intruder) if intruder else paths


def _margins_of(target: TargetLaw) -> FreshArguments:
    rows, cols = target.space.rows, target.space.cols
    return lambda: ([*rows], [*cols])


def _tables_among(outcomes: list[CallOutcome]) -> set[Table]:
    returned = [each for each in outcomes if isinstance(each, Returned)]
    if len({each.weight is None for each in returned}) > 1:
        raise InputError("the sampler returns a weight with some tables, but not with all")
    return {each.table for each in returned}


def _confirmed(
    exact: SamplerAudit,
    blank: SamplerAudit,
    runs: list[CallOutcome],
    target: TargetLaw,
    plan: AuditPlan,
) -> SamplerAudit:
    """A pass on many tables must also stand the tests on cells, which have power there."""
    if exact.verdict == Verdict.FAILS or target.has_at_most(len(runs) // _RUNS_TO_SEE_A_TABLE):
        return exact
    if exact.mean_weight:  # the tests on weighted draws assume something, and so cannot overrule
        return exact
    strict = replace(blank, obstacle=DISAGREEMENT, alpha=plan.strict_alpha)
    tested = _by_runs(strict, runs, target, plan)
    return tested if tested.verdict == Verdict.FAILS else exact


def _by_paths(
    audit: SamplerAudit, paths: Paths, target: TargetLaw, plan: AuditPlan
) -> SamplerAudit:
    """The law given that a try is accepted. All unexplored mass might be accepted, anywhere."""
    returned = {each: p for each, p in paths.masses.items() if isinstance(each, Returned)}
    defects = {each: p for each, p in paths.masses.items() if isinstance(each, Defect)}
    is_weighted = any(each.weight is not None for each in returned)
    accepted = 1 - paths.masses.get(None, mpq(0))
    if not accepted:
        defects, accepted = {NEVER_ACCEPTS: mpq(1)}, mpq(1)
    faults = likeliest_first({defect: p / accepted for defect, p in defects.items()})
    faulty, unexplored = sum(faults.values(), mpq(0)), paths.unexplored / accepted
    audit = replace(
        audit,
        method=AuditMethod.PATHS,
        ground=Ground.DISTANCE,
        unexplored=unexplored,
        obstacle=paths.obstacle,
        faults=faults,
        witness=str(next(iter(faults))) if faults else None,
    )
    if None in paths.masses and NEVER_ACCEPTS not in faults:
        audit = replace(audit, acceptance=(accepted - paths.unexplored, accepted))
    # An unexplored path could have any weight. And a few paths are not worth a long list.
    if unexplored and (is_weighted or (2 * unexplored > 1 and not target.has_few_tables)):
        verdict = verdict_on((faulty, mpq(1)), plan.tolerance)
        return replace(audit, verdict=verdict, ground=Ground.DEFECTS, tv=(faulty, mpq(1)))
    if is_weighted:
        shares, mean = weighted_law(returned, plan.weighing)
        found = {table: share * (1 - faulty) for table, share in sorted(shares.items())}
        audit = replace(audit, mean_weight=MeanWeight(mean, target.count_to_estimate))
    else:
        found = {each.table: p / accepted for each, p in sorted(returned.items())}
    doubt = 1 - faulty - sum(found.values(), mpq(0))
    least = faulty + excess(found, target.masses)
    verdict = verdict_on((least, least + doubt), plan.tolerance)
    missing: list[Table] = [] if unexplored else [t for t in target.masses if t not in found]
    is_other = verdict == Verdict.FAILS
    return replace(
        audit,
        verdict=verdict,
        witness=audit.witness if is_other else None,
        tv=(least, least + doubt),
        found=found,
        target=target.masses,
        never_reached=tuple(missing),
        matches=rival_that_fits(found, doubt + faulty, target, plan.tolerance)
        if is_other
        else None,
    )


def _in_excess(exact: SamplerAudit, paths: Paths) -> list[CallOutcome]:
    """The outcomes that the paths find too likely. Together they are the best check of that."""
    over = {table for table, p in exact.found.items() if p > exact.target[table]}
    return [
        each
        for each in paths.masses
        if isinstance(each, Defect) or (each is not None and each.table in over)
    ]


def _by_runs(
    audit: SamplerAudit, runs: list[CallOutcome], target: TargetLaw, plan: AuditPlan
) -> SamplerAudit:
    raise_misuse(runs)
    returned = [each for each in runs if isinstance(each, Returned)]
    defects = Counter(each for each in runs if isinstance(each, Defect))
    accepted = len(returned) + defects.total()
    if accepted < len(runs):
        audit = replace(audit, acceptance=(mpq(accepted, len(runs)),) * 2)
    if (failed := failed_by_defects(audit, defects, accepted)) is not None:
        return failed
    if len(returned) < (1 if target.has_at_most(1) else min(FEWEST_DRAWS, plan.runs)):
        return audit
    logs = None
    if returned[0].weight is not None:
        logs = as_logs([each.weight for each in returned], plan.weighing or Weighing.PLAIN)
        audit = replace(audit, mean_weight=sample_mean(logs, len(runs), target))
    examiner = Examiner(target, audit.alpha, plan.tolerance, plan.seed)
    tables = stacked([each.table for each in returned], target)
    return audit.examined(examiner.as_independent(tables, logs), target)
