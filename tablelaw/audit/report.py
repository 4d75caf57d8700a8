"""What the audits return: findings that can be shown, and written as JSON."""

from dataclasses import replace
from typing import Self

from tablelaw.audit import wording
from tablelaw.audit.examination import Examination
from tablelaw.audit.findings import (
    AuditFindings,
    ChainFindings,
    Compared,
    DrawsFindings,
    FunctionFindings,
    Ground,
    SamplerFindings,
)
from tablelaw.audit.notes import audit_notes
from tablelaw.audit.target import TargetLaw
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.result import Verdict
from tablelaw.explore.obstacles import obstacle_text, remedy_text
from tablelaw.runtime.display import Shown, View


class Audit(AuditFindings, Shown):
    __repr__ = Shown.__repr__

    @property
    def notes(self) -> list[str]:
        return audit_notes(self)

    def heading(self) -> str:
        return wording.audit_heading(self)

    def view(self) -> View:
        return wording.audit_view(self)

    def examined(self, examination: Examination, target: TargetLaw) -> Self:
        """With the verdict of the tests on draws."""
        return replace(
            self,
            verdict=examination.conclusion.verdict,
            ground=Ground.EXAMINATION,
            witness=examination.witness,
            found=examination.found,
            target=target.masses if target.has_few_tables else {},
            examination=examination,
            matches=examination.matches,
        )

    def finished(self, repeat: str | None) -> Self:
        """With its summary and, if it fails, a witness and the command that repeats it."""
        audit = replace(self, summary=wording.audit_summary(self))
        if self.verdict != Verdict.FAILS:
            return audit
        witness = self.witness or next((each.outcome for each in self.overweighted(1)), None)
        return replace(audit, witness=witness, repeat=repeat)

    def to_json(self) -> dict[str, object]:
        second = self.narrower.findings if self.narrower else None
        names = "p_value", "tests", "never_drawn", "tv_bound", "marginal_bound", "mean_weight"
        return super().to_json() | {
            **self._fields("law", "method", "matches", "notes", *names),
            "overweighted": list(map(_compared_json, self.overweighted())),
            "underweighted": list(map(_compared_json, self.underweighted())),
            "narrower": None if second is None else second.to_json(),
        }

    def _fields(self, *names: str) -> dict[str, object]:
        return {name: jsonable(getattr(self, name)) for name in names}


class DrawsAudit(DrawsFindings, Audit):
    def to_json(self) -> dict[str, object]:
        return super().to_json() | self._fields("alpha", "wrong_margins", "correlated", "thinning")


class FunctionAudit(FunctionFindings, Audit):
    def to_json(self) -> dict[str, object]:
        faults = [
            {"kind": defect.kind.value, "detail": defect.detail, "probability": jsonable(mass)}
            for defect, mass in self.faults.items()
        ]
        obstacle = self.obstacle and {
            "kind": self.obstacle.kind.value,
            "reason": obstacle_text(self.obstacle),
            "remedy": remedy_text(self.obstacle),
        }
        return super().to_json() | {
            **self._fields("tv", "unexplored", "swept", "alpha", "paths", "runs", "acceptance"),
            "exact": self.tv[0] == self.tv[1],
            "faults": faults,
            "rng": self.convention.flavour.value,
            "obstacle": obstacle,
        }


class SamplerAudit(SamplerFindings, FunctionAudit):
    def to_json(self) -> dict[str, object]:
        return super().to_json() | self._fields("never_reached")


class ChainAudit(ChainFindings, FunctionAudit):
    def to_json(self) -> dict[str, object]:
        law = self.found if self.kernel else {}
        names = "connected", "period", "reversible", "mixing_time", "mixing_time_bounds"
        return super().to_json() | {
            **self._fields(*names),
            "gap": jsonable(self.gap and self.gap.rationals()),
            "stationary": jsonable([{"table": t, "probability": p} for t, p in law.items()]),
        }


def _compared_json(each: Compared) -> object:
    return jsonable({"table": each.outcome, "found": each.found, "target": each.target})
