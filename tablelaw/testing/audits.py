"""One-line assertions on a sampler, a chain or a set of draws."""

from typing import Any, TypeVar

from tablelaw.audit.chain import audit_chain
from tablelaw.audit.draws import DrawsLike, audit_draws
from tablelaw.audit.report import Audit, ChainAudit, DrawsAudit, SamplerAudit
from tablelaw.audit.sampler import audit_sampler
from tablelaw.audit.signatures import Function
from tablelaw.enumerate.spaces.margins import Lines
from tablelaw.enumerate.spaces.space import SpaceLike
from tablelaw.exact.result import Verdict
from tablelaw.explore.rng_law import MOST_PATHS

Report = TypeVar("Report", bound=Audit)


def assert_sampler(
    sampler: Function | str,
    rows: SpaceLike | None = None,
    cols: Lines | None = None,
    *,
    exact: bool = False,
    **options: Any,
) -> SamplerAudit:
    """Assert that `audit_sampler` finds `holds`, or `consistent` unless `exact` is set."""
    __tracebackhide__ = True
    return _passed(audit_sampler(sampler, rows, cols, **_unhurried(options, exact)), exact)


def assert_chain(
    step: Function | str,
    rows: SpaceLike | None = None,
    cols: Lines | None = None,
    *,
    exact: bool = False,
    **options: Any,
) -> ChainAudit:
    """Assert that `audit_chain` finds `holds`, or `consistent` unless `exact` is set."""
    __tracebackhide__ = True
    return _passed(audit_chain(step, rows, cols, **_unhurried(options, exact)), exact)


def assert_draws(
    draws: DrawsLike, rows: SpaceLike | None = None, cols: Lines | None = None, **options: Any
) -> DrawsAudit:
    """Assert that `audit_draws` finds `consistent`. Unseeded draws may fail by chance."""
    __tracebackhide__ = True
    return _passed(audit_draws(draws, rows, cols, **options), exact=False)


def _unhurried(options: dict[str, Any], exact: bool) -> dict[str, Any]:
    """A test that needs `holds` must not depend on how fast the machine is."""
    return {"max_paths": MOST_PATHS} | options if exact else options


def _passed(audit: Report, exact: bool) -> Report:
    """An audit that is undecided does not pass."""
    __tracebackhide__ = True
    if not audit or (exact and audit.verdict != Verdict.HOLDS):
        raise AssertionError(repr(audit))
    return audit
