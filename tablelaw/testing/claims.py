"""The paper's claims, and your own conjectures, as pytest cases."""

from typing import Any

from tablelaw.exact.result import Verdict
from tablelaw.proofs_checks.check_report import counterexample
from tablelaw.proofs_checks.checking import Claims, sweep_jobs
from tablelaw.proofs_checks.jobs import Job


def claim_cases(claims: Claims = None, **sweep: Any) -> list[Any]:
    """For `pytest.mark.parametrize`: a case for each instance of a sweep.

    The keywords are `sweep`, or `shape` and `total`, as in `check_claims`.
    """
    import pytest

    return [pytest.param(job, id=job.key) for job in sweep_jobs(claims, **sweep)]


def assert_claims(case: Job) -> None:
    """Fail if a claim fails or is undecided on this case. Skip if none was tested."""
    import pytest

    __tracebackhide__ = True
    results = case.run().results
    problems = [counterexample(r) for r in results if r.verdict is Verdict.FAILS]
    problems += [repr(r) for r in results if r.verdict is Verdict.UNDECIDED]
    if problems:
        raise AssertionError("\n".join(problems))
    if not any(result.verdict is Verdict.HOLDS for result in results):
        pytest.skip("; ".join(map(repr, results)))
