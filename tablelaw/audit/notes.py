"""The remarks that close an audit's report: what was assumed, and what to try next."""

from collections.abc import Iterator

from tablelaw.audit.examination import Conclusion, Examination
from tablelaw.audit.findings import (
    AuditFindings,
    AuditMethod,
    ChainFindings,
    DrawsFindings,
    FunctionFindings,
    Narrower,
)
from tablelaw.audit.thinning import FEWEST_DRAWS
from tablelaw.exact.numbers import counted, downward
from tablelaw.exact.result import Verdict
from tablelaw.explore.obstacles import obstacle_text, remedy_text


def audit_notes(audit: AuditFindings) -> list[str]:
    notes = []
    if isinstance(audit, DrawsFindings) and audit.reading:
        notes.append(f"Each line was read as {audit.reading}.")
    if audit.matches:
        other = audit.matches
        how = "is" if audit.method is AuditMethod.PATHS else "is consistent with"
        notes.append(
            f"The law {how} the {other} one instead; if that is meant, pass --law {other}."
        )
    if audit.narrower:
        notes.append(narrower_note(audit.narrower))
    if audit.examination:
        notes += _examination_notes(audit, audit.examination)
    if isinstance(audit, FunctionFindings):
        notes += _function_notes(audit)
    return notes


def narrower_note(narrower: Narrower, separator: str = "\n") -> str:
    bounds, second = narrower.space.bounds, narrower.findings
    options = {"--max-cell 1": bounds.max_cell, "--zero-diagonal": bounds.zero_diagonal}
    wanted = " ".join(option for option, is_set in options.items() if is_set)
    hint = f"The outputs keep to tables with {bounds}; if that is meant, pass {wanted}."
    if second is None:
        return hint
    return f"{hint}{separator}On that space the verdict is {second.verdict}. {second.summary}"


def _examination_notes(audit: AuditFindings, examined: Examination) -> Iterator[str]:
    passed = examined.conclusion is Conclusion.NOTHING_FOUND
    if examined.burn_in:
        yield "The draws are correlated, so they were thinned until they passed as independent."
    if examined.unseen and examined.conclusion.verdict != Verdict.UNDECIDED:
        yield (
            "This assumes that tables with larger weights than any drawn hold at most "
            f"{downward(examined.unseen, 2)} of the target."
        )
    if passed and examined.size < FEWEST_DRAWS and len(audit.target) != 1:
        yield f"With {counted(examined.size, 'draw')}, almost any sampler would pass. Draw more."
    if passed and not audit.target:
        yield (
            "There are too many tables to test them whole. This speaks of the cells' marginals "
            "alone: a law with the right marginals would pass, however wrong."
        )


def _function_notes(audit: FunctionFindings) -> Iterator[str]:
    failed = audit.verdict == Verdict.FAILS
    if audit.sweep and failed:
        undecided = len(audit.sweep.undecided)
        tried = f"{audit.sweep.tried:,} tried" + (
            f" ({undecided:,} undecided)" if undecided else ""
        )
        yield f"These are the smallest margins that fail, of {tried}."
    if audit.sweep and not failed and not audit.sweep.has_choice:
        yield "Each of these margins has only one table, so no bias could show. Widen the sweep."
    if audit.obstacle:
        yield f"This is not exact, since {obstacle_text(audit.obstacle)}."
        yield f"To make it exact, {remedy_text(audit.obstacle)}."
    if audit.fails_with:
        yield f"With {audit.fails_with.full_name} it fails; --rng {audit.fails_with} shows how."
    if audit.may_mean_random_state:
        yield (
            "Here rng.randint includes its top, as in random.Random. If the function is written "
            "for NumPy's RandomState, pass --rng RandomState."
        )
    if audit.mean_weight and failed:
        yield "A weight is target over proposal, and --log-weights takes its logarithm."
    if isinstance(audit, ChainFindings) and audit.left_out:
        yield f"Left out: {audit.left_out}."
