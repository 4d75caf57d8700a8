"""The paper's claims, and your own conjectures, as pytest cases."""

from tablelaw.enumerate.paper.parameters import GivenSettings
from tablelaw.exact.result import Verdict
from tablelaw.proofs_checks.check_view import counterexample
from tablelaw.proofs_checks.families import Instances
from tablelaw.proofs_checks.jobs import Job
from tablelaw.proofs_checks.selection import Claims, Scope, Selection
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.verify.choices import Choices


def claim_cases(
    claims: Claims = None,
    *,
    sweep: str | None = None,
    shape: tuple[int, int] | None = None,
    total: int | None = None,
    instances: Instances | None = None,
    positive: bool = False,
    settings: GivenSettings | None = None,
    variant: VariantLike | None = None,
) -> list[object]:
    """For `pytest.mark.parametrize`: a case for each instance of a sweep, as in `check_claims`."""
    import pytest

    scope = Scope(sweep, shape, total, instances, positive)
    jobs = scope.jobs(Selection.of(claims), Choices.checked(settings, variant=variant))
    if not jobs:
        raise InputError("the sweep has no instance for these claims")
    return [pytest.param(job, id=job.key) for job in jobs]


def assert_claims(case: Job) -> None:
    """Fail if a claim fails or is undecided on this case. Skip if none was tested."""
    import pytest

    __tracebackhide__ = True
    expect(case, Job, "the case", "one that pytest.mark.parametrize takes from claim_cases")
    results = case.run().results
    problems = [counterexample(r) for r in results if r.verdict is Verdict.FAILS]
    problems += [repr(r) for r in results if r.verdict is Verdict.UNDECIDED]
    if problems:
        raise AssertionError("\n".join(problems))
    if not any(result.verdict is Verdict.HOLDS for result in results):
        pytest.skip("; ".join(map(repr, results)))
