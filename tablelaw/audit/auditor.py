"""What the audits of a sampler and of a chain share: their course, and the rules of a verdict."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Generic, TypeVar

from gmpy2 import mpq

from tablelaw.audit.auditee import Auditee, FreshArguments
from tablelaw.audit.findings import AuditMethod, Ground
from tablelaw.audit.narrowing import with_second_verdict
from tablelaw.audit.outputs import Defect, OutputReader
from tablelaw.audit.plan import ALPHA, AuditPlan, audit_command
from tablelaw.audit.pvalues import binomial_tail
from tablelaw.audit.report import FunctionAudit
from tablelaw.audit.target import TableMasses, TargetLaw
from tablelaw.exact.distribution import excess
from tablelaw.exact.result import Verdict
from tablelaw.explore.chooser import Hindrance, Obstacle
from tablelaw.markov.long_run import Interval
from tablelaw.runtime.errors import OverBudget

FunctionReport = TypeVar("FunctionReport", bound=FunctionAudit)

PROBES = 32  # trial calls, from which the function's convention is found
TRIES_PER_RUN = 10  # on average, before real runs of a function that rejects are cut short
DISAGREEMENT = Obstacle(Hindrance.DISAGREEMENT)


class Auditor(ABC, Generic[FunctionReport]):
    """Audits one function, on one target after another."""

    kind: str  # "sampler" or "chain"
    report: type[FunctionReport]

    def __init__(self, auditee: Auditee) -> None:
        self.auditee = auditee

    @abstractmethod
    def probes(self, target: TargetLaw, plan: AuditPlan) -> list[FreshArguments]: ...

    @abstractmethod
    def reader(self, target: TargetLaw, plan: AuditPlan) -> OutputReader: ...

    @abstractmethod
    def judge(self, target: TargetLaw, plan: AuditPlan) -> FunctionReport:
        """The findings, under the auditee's present convention."""

    @abstractmethod
    def keeps_to(self, narrower: TargetLaw, plan: AuditPlan) -> bool:
        """Whether the function, which has just failed, seems meant for this smaller space."""

    def audit(self, target: TargetLaw, plan: AuditPlan) -> FunctionReport:
        return with_second_verdict(
            target,
            lambda law: self._audit_once(law, plan),
            lambda narrower: self.keeps_to(narrower, plan),
        )

    def _audit_once(self, target: TargetLaw, plan: AuditPlan) -> FunctionReport:
        auditee, probes, reader = self.auditee, self.probes(target, plan), self.reader(target, plan)
        auditee.settle(probes, reader)
        audit = self.judge(target, plan)
        if audit.verdict == Verdict.FAILS:
            for convention in auditee.alternatives(list(audit.faults), probes, reader):
                auditee.convention = convention
                if _explains(other := self.judge(target, plan), audit):
                    audit = replace(other, fails_with=audit.convention.flavour)
                    break
            auditee.convention = audit.convention
        if audit.verdict == Verdict.FAILS and auditee.may_mean_random_state(probes, reader):
            audit = replace(audit, may_mean_random_state=True)
        cases = audit.paths if audit.method is AuditMethod.PATHS else audit.runs
        value = audit.tv[0] if audit.tv[0] == audit.tv[1] else None
        options = plan.options | auditee.options()
        repeat = audit_command(self.kind, auditee.reference, target, options)
        return replace(audit, cases=cases, value=value).finished(repeat)

    def undecided(self, target: TargetLaw, plan: AuditPlan) -> FunctionReport:
        """The findings before anything is known."""
        return self.report(
            id=self.kind,
            verdict=Verdict.UNDECIDED,
            cases=0,
            bound=plan.tolerance,
            instance=target.space.to_json(),
            space=target.space,
            law=target.aim.name,
            method=AuditMethod.DRAWS,
            ground=Ground.TOO_FEW_RUNS,
            convention=self.auditee.convention,
            tolerance=plan.tolerance,
            alpha=plan.alpha,
        )


def _explains(other: FunctionAudit, failed: FunctionAudit) -> bool:
    """Whether the generator caused a failure. A second look that is no sharper shows nothing."""
    if other.faults or (failed.method is AuditMethod.PATHS and other.method is AuditMethod.DRAWS):
        return False
    is_blatant = failed.p_value is None or failed.p_value < failed.alpha**4
    return bool(failed.faults) or (is_blatant and bool(other))


def too_many_tables(target: TargetLaw, plan: AuditPlan) -> Obstacle | None:
    """A right sampler or chain has a path for each table, at least."""
    if target.has_at_most(plan.paths.paths):
        return None
    return Obstacle(Hindrance.OUTCOMES)


def verdict_on(tv: Interval, tolerance: mpq) -> Verdict:
    if not tv[1]:
        return Verdict.HOLDS
    if tv[0] > tolerance:
        return Verdict.FAILS
    return Verdict.CONSISTENT if tv[1] <= tolerance else Verdict.UNDECIDED


def rival_that_fits(
    found: TableMasses, doubt: mpq, target: TargetLaw, tolerance: mpq
) -> str | None:
    """The other named law, if a law within `doubt` of `found` is surely that one."""
    rival = target.aim.rival
    if rival is None or doubt > tolerance:
        return None
    try:
        distance = excess(found, TargetLaw(target.space, rival).masses)
    except OverBudget:
        return None
    return rival.name if distance + doubt <= tolerance else None


def likeliest_first(defects: Mapping[Defect, mpq]) -> dict[Defect, mpq]:
    return dict(sorted(defects.items(), key=lambda item: -item[1]))


def failed_by_defects(
    audit: FunctionReport, defects: Counter[Defect], tries: int
) -> FunctionReport | None:
    """If real runs went wrong more often than the tolerance explains."""
    if not defects:
        return None
    is_tolerant = tries * audit.tolerance > ALPHA
    if is_tolerant and binomial_tail(defects.total(), tries, audit.tolerance) > audit.alpha:
        return None
    faults = {defect: mpq(times, audit.runs) for defect, times in defects.most_common()}
    witness = str(next(iter(faults)))
    return replace(
        audit, verdict=Verdict.FAILS, ground=Ground.DEFECTS, faults=faults, witness=witness
    )
