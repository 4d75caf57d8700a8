"""A claim that the user asked for, and that a whole sweep never tested, is no pass."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tablelaw.exact.result import Result, Verdict
from tablelaw.proofs_checks.claim import Part, is_named
from tablelaw.proofs_checks.sweeps import named_sweep

COVERAGE = "coverage"  # the id of these results
TESTED = (Verdict.HOLDS, Verdict.FAILS)


def untested(
    names: Iterable[str], parts: Sequence[Part], results: Sequence[Result]
) -> Iterator[Result]:
    """An undecided result for each of `names` that has no verdict, with what would give it one."""
    for name in names:
        own = [result for result in results if is_named(result.id, name)]
        if any(result.verdict in (*TESTED, Verdict.UNDECIDED) for result in own):
            continue
        reasons = Counter(result.summary for result in own).most_common(1)
        why = reasons[0][0] if reasons else "no instance of this sweep takes it"
        summary = f"{name} was tested nowhere: {why}. "
        part = next(part for part in parts if part.is_named_by(name))
        if part.needs != "any values":
            summary += f"It needs {part.needs}. "
        if any(part in job.parts for job in named_sweep("quick")):
            summary += f"`tablelaw check {name}`, with no other option, has instances that test it"
        else:
            summary += "Try a larger --shape or --total, or give margins"
        yield Result(COVERAGE, Verdict.UNDECIDED, 0, summary)
