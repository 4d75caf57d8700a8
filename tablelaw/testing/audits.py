"""One-line assertions on a sampler, a chain or a set of draws."""

from collections.abc import Callable
from typing import Any, TypeVar

import tablelaw
from tablelaw.audit.report import Audit
from tablelaw.exact.result import Verdict

Report = TypeVar("Report", bound=Audit)


def assert_sampler(
    sampler: Callable[..., Any] | str,
    rows: Any = None,
    cols: Any = None,
    *,
    exact: bool = False,
    **options: Any,
) -> Audit:
    """Assert that `audit_sampler` finds `holds`, or `consistent` unless `exact` is set."""
    __tracebackhide__ = True
    return _passed(tablelaw.audit_sampler(sampler, rows, cols, **options), exact)


def assert_chain(
    step: Callable[..., Any] | str,
    rows: Any = None,
    cols: Any = None,
    *,
    exact: bool = False,
    **options: Any,
) -> Audit:
    """Assert that `audit_chain` finds `holds`, or `consistent` unless `exact` is set."""
    __tracebackhide__ = True
    return _passed(tablelaw.audit_chain(step, rows, cols, **options), exact)


def assert_draws(draws: Any, rows: Any = None, cols: Any = None, **options: Any) -> Audit:
    """Assert that `audit_draws` finds `consistent`. Unseeded draws may fail by chance."""
    __tracebackhide__ = True
    return _passed(tablelaw.audit_draws(draws, rows, cols, **options), exact=False)


def _passed(audit: Report, exact: bool) -> Report:
    """An audit that is undecided does not pass."""
    __tracebackhide__ = True
    if audit.verdict != Verdict.HOLDS and (exact or audit.verdict != Verdict.CONSISTENT):
        raise AssertionError(repr(audit))
    return audit
