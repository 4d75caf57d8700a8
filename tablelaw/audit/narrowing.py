"""A second verdict, for outputs that fail on all tables but keep to 0-1 or an empty diagonal."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from tablelaw.audit.findings import Narrower
from tablelaw.audit.notes import narrower_note
from tablelaw.audit.report import Audit
from tablelaw.audit.target import TargetLaw
from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.result import Verdict
from tablelaw.runtime.errors import OverBudget

Report = TypeVar("Report", bound=Audit)


def _narrower_targets(target: TargetLaw) -> Iterator[TargetLaw]:
    """The same law on the usual bounded spaces that are really smaller, the smallest first."""
    m, n = target.space.shape
    if target.space.bounds or target.aim.weight:
        return
    for bounds in [Bounds(1, True), Bounds(1), Bounds(None, True)] if m == n else [Bounds(1)]:
        space = Space(target.space.margins, bounds)
        # A bound that the margins imply anyway would only confuse the hint.
        is_idle = bounds.max_cell is not None and not Space(space.margins, Bounds(1)).is_bounded
        if space.is_bounded and not is_idle and not space.is_empty:
            yield TargetLaw(space, target.aim)


def with_second_verdict(
    target: TargetLaw,
    audit_on: Callable[[TargetLaw], Report],
    keeps_to: Callable[[TargetLaw], bool],
) -> Report:
    """The audit on `target`. If it fails or is refused, add the one on a space that fits better."""

    def narrower() -> Narrower | None:
        for other in _narrower_targets(target):
            if keeps_to(other) and (other.count is None or other.count != target.count):
                try:
                    return Narrower(other.space, audit_on(other))
                except OverBudget:
                    return Narrower(other.space, None)
        return None

    try:
        audit = audit_on(target)
    except OverBudget as refusal:
        if second := narrower():
            raise OverBudget(f"{refusal}. {narrower_note(second, ' ')}") from None
        raise
    return replace(audit, narrower=narrower()) if audit.verdict == Verdict.FAILS else audit
