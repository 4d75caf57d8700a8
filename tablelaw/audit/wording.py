"""An audit's findings in words: a heading, one sentence and labelled lines."""

from collections.abc import Iterator, Sequence

from gmpy2 import mpq

from tablelaw.audit.evidence import CellEvent, Evidence, PairedDraws, Surprise
from tablelaw.audit.examination import Conclusion, Examination
from tablelaw.audit.findings import (
    SHOWN,
    AuditFindings,
    AuditMethod,
    ChainFindings,
    DrawsFindings,
    FunctionFindings,
    Ground,
    SamplerFindings,
    SweepTotals,
)
from tablelaw.audit.notes import audit_notes
from tablelaw.audit.pvalues import LEAST_P
from tablelaw.audit.weights import MeanWeight
from tablelaw.exact.enclosure import Enclosure, show
from tablelaw.exact.numbers import brief, counted, downward, outcome_text, ratio_text, upward
from tablelaw.exact.result import Verdict
from tablelaw.markov.long_run import Interval
from tablelaw.runtime.display import Grid, View
from tablelaw.truth.laws import HYPERGEOMETRIC, UNIFORM

Labelled = Iterator[tuple[str, str]]

_ANSWERS = {True: "yes", False: "no", None: "not decided"}


def audit_view(audit: AuditFindings) -> View:
    closing = audit_notes(audit)
    if audit.repeat:
        closing.append(f"Repeat: {audit.repeat}")
    opening: View = [audit_heading(audit), audit.summary, "", Grid((), list(_lines(audit)))]
    return [*opening, "", *closing] if closing else opening


def audit_heading(audit: AuditFindings) -> str:
    where = f" on {audit.space}" if audit.space else ""
    return f"{audit.id}{where}, against the {audit.law} law: {audit.verdict}"


def audit_summary(audit: AuditFindings) -> str:
    if audit.ground is Ground.EXAMINATION and audit.examination:
        return _examination_summary(audit, audit.examination)
    if isinstance(audit, DrawsFindings):
        return f"Not a table of this space: {audit.wrong_margins:,} of the {audit.cases:,} draws."
    assert isinstance(audit, FunctionFindings)
    if audit.ground is Ground.SWEEP and audit.sweep:
        return _sweep_summary(audit, audit.sweep)
    if audit.ground is Ground.TOO_FEW_RUNS and audit.acceptance and not audit.acceptance[1]:
        return (
            f"All {audit.runs:,} real runs returned None, which rejects a try. Return the table, "
            "or raise --runs if it is only rarely accepted."
        )
    if audit.ground is Ground.TOO_FEW_RUNS:
        return f"Too few of {counted(audit.runs, 'real run')} gave a table; raise --runs."
    if audit.ground is Ground.DEFECTS:
        return f"The {audit.id} does not always return a table of this space."
    if isinstance(audit, ChainFindings):
        return _chain_summary(audit)
    if _never_gives_a_table(audit):
        return "The sampler never returns a table of this space."
    return _distance_summary(
        audit, "The weighted law" if audit.mean_weight else "The sampler's law"
    )


def _never_gives_a_table(audit: AuditFindings) -> bool:
    """Then its defects are the whole story, and no table's share is worth a line."""
    if not isinstance(audit, SamplerFindings) or audit.method is not AuditMethod.PATHS:
        return False
    return sum(audit.faults.values(), mpq(0)) >= 1


def _law_phrase(law: str) -> str:
    """To follow "is" or "are"."""
    return law if law in (UNIFORM, HYPERGEOMETRIC) else f"distributed as {law}"


def _distance_summary(audit: FunctionFindings, what: str) -> str:
    if not audit.tv[1]:
        return f"{what} is exactly {_law_phrase(audit.law)}."
    distance = f"{what} has TV distance {interval_text(audit.tv)} from the {audit.law} law"
    if audit.tv[1] <= audit.tolerance:
        return f"{distance}, within the tolerance {upward(audit.tolerance)}."
    return f"{distance}."


def _chain_summary(audit: ChainFindings) -> str:
    if audit.unreachable:
        start, end = map(outcome_text, audit.unreachable)
        if audit.ground is Ground.DISCONNECTED:
            return f"From {start} the chain never reaches {end}."
        return f"In real runs, the chain never got from {start} to {end}: it may be disconnected."
    if audit.ground is Ground.NOT_SEEN_TO_CONVERGE:
        how = f"kept to a cycle of {audit.period} steps" if audit.period else "never moved"
        return f"In real runs, the chain {how}: it may not converge."
    distance = _distance_summary(audit, "The stationary law")
    if audit.ground is Ground.PERIODIC:
        return f"{distance} But the chain has period {audit.period}, so it never converges."
    return distance


def _examination_summary(audit: AuditFindings, examined: Examination) -> str:
    draws, rate = _draws_phrase(audit), f"at a false-alarm rate of {upward(examined.alpha, 3)}"
    where = "" if isinstance(audit, DrawsFindings) else " in real runs"
    return {
        Conclusion.NOTHING_FOUND: f"Nothing wrong was found{where}, {rate}.",
        Conclusion.WRONG_LAW: f"{draws} are not {_law_phrase(audit.law)}, {rate}.",
        Conclusion.DEPENDENT: f"{draws} are not independent, {rate}.",
        Conclusion.NO_THINNING: "The draws are correlated, and no thinning leaves enough "
        "independent ones. Run the chain for longer.",
        Conclusion.UNEVEN_WEIGHTS: "The weights are so uneven that the draws are worth only "
        f"{examined.size:,} of the target. Draw more.",
    }[examined.conclusion]


def _draws_phrase(audit: AuditFindings) -> str:
    if isinstance(audit, ChainFindings):
        return f"After {audit.walk_length} real steps, exact draws of the target"
    weighted = "weighted " if audit.mean_weight else ""
    return f"The {weighted}draws" + ("" if isinstance(audit, DrawsFindings) else " from real runs")


def _sweep_summary(audit: FunctionFindings, sweep: SweepTotals) -> str:
    scope = f"all {sweep.tried:,} margins up to 3×3 with a total of at most {sweep.up_to}"
    if sweep.undecided:
        return f"Nothing fails on {scope}, but {len(sweep.undecided):,} are undecided."
    if audit.method is AuditMethod.DRAWS:
        rate = upward(audit.alpha, 3)
        return f"Nothing wrong was found on {scope}, at a false-alarm rate of {rate}."
    return _distance_summary(audit, f"On {scope}, the law")


def interval_text(interval: Interval) -> str:
    low, high = interval
    if low == high:
        text = brief(low)
        return text if text.startswith("≈") else f"exactly {text}"
    return f"between {downward(low)} and {upward(high)}" if low else f"at most {upward(high)}"


def _lines(audit: AuditFindings) -> Labelled:
    if isinstance(audit, DrawsFindings):
        yield "draws", brief(audit.cases)
        yield from _misfit_lines(audit)
    if audit.target:
        never = f", of which {audit.never_drawn:,} never drawn" if audit.examination else ""
        yield "tables", f"{len(audit.target):,}{never}"
    if isinstance(audit, FunctionFindings):
        yield from _function_lines(audit)
    if isinstance(audit, ChainFindings) and audit.kernel:
        yield from _chain_lines(audit)
    if audit.mean_weight:
        yield "mean weight", _mean_weight_text(audit.mean_weight)
    if audit.examination:
        yield from _examination_lines(audit, audit.examination)
    if not _never_gives_a_table(audit):
        yield from _share_lines(audit)
    if isinstance(audit, FunctionFindings):
        yield from _defect_lines(audit)


def _share_lines(audit: AuditFindings) -> Labelled:
    if _is_wrong_law(audit):
        yield from _weight_lines(audit)
    if isinstance(audit, SamplerFindings):
        missing = audit.never_reached
        yield from _labelled("never reached", [*map(outcome_text, missing[:SHOWN])], len(missing))


def _is_wrong_law(audit: AuditFindings) -> bool:
    if audit.examination:
        return audit.examination.conclusion is Conclusion.WRONG_LAW
    return audit.verdict == Verdict.FAILS and audit.ground is Ground.DISTANCE


def _labelled(label: str, texts: Sequence[str], total: int | None = None) -> Labelled:
    """The first few of `texts`, under one label."""
    total = len(texts) if total is None else total
    for k, text in enumerate(texts[:SHOWN]):
        yield "" if k else label, text
    if total > SHOWN:
        yield "", f"… and {total - SHOWN:,} more"


def _misfit_lines(audit: DrawsFindings) -> Labelled:
    texts = [f"draw {number:,}: {defect.detail}" for number, (_, defect) in audit.misfits.items()]
    kinds = dict.fromkeys(defect.kind for _, defect in audit.misfits.values())
    yield from _labelled(", ".join(kinds), texts, audit.wrong_margins)


def _function_lines(audit: FunctionFindings) -> Labelled:
    by_paths, sweep = audit.method is AuditMethod.PATHS, audit.sweep
    if sweep and audit.ground is Ground.SWEEP:
        by_draws = f", {sweep.by_draws:,} of them judged by real runs" if sweep.by_draws else ""
        yield "swept", counted(sweep.tried, "pair of margins", "pairs of margins") + by_draws
        yield from _labelled("undecided", [str(space) for space in sweep.undecided])
        yield from _labelled("could have missed", list(_missed_in_sweep(sweep)))
    if by_paths or audit.ground is Ground.SWEEP:
        yield "paths", brief(audit.paths)
    if by_paths and audit.unexplored:
        yield "unexplored mass", f"at most {upward(audit.unexplored)}"
    flavour, arrays = audit.convention
    handed = flavour.full_name + (" and NumPy arrays" if arrays else "")
    yield "real runs", f"{audit.runs:,} with {handed}" + (", which agree" if by_paths else "")
    if audit.acceptance:
        yield "acceptance", _acceptance_text(audit, audit.acceptance)


def _missed_in_sweep(sweep: SweepTotals) -> Iterator[str]:
    if sweep.missed_if_positive:
        yield f"a TV distance of up to {upward(sweep.missed_if_positive)} on positive margins"
    if sweep.missed and sweep.missed != sweep.missed_if_positive:
        yield f"a TV distance of up to {upward(sweep.missed)} on margins with a zero"


def _acceptance_text(audit: FunctionFindings, acceptance: Interval) -> str:
    low, high = acceptance
    if audit.method is AuditMethod.DRAWS:
        return f"{ratio_text(low.numerator, low.denominator, 3)} of the real runs"
    if isinstance(audit, ChainFindings) and low != high and not audit.unexplored:
        return f"from {brief(low)} to {brief(high)}, by table"
    return interval_text(acceptance)


def _chain_lines(audit: ChainFindings) -> Labelled:
    yield "connected", _ANSWERS[audit.connected]
    yield "period", str(audit.period or _ANSWERS[None])
    if audit.closed_classes == 1:
        yield "stationary TV", interval_text(audit.tv)
        yield "reversible", _ANSWERS[audit.reversible]
    elif audit.closed_classes:
        yield "closed classes", brief(audit.closed_classes)
        yield "worst one's TV", interval_text(audit.tv)
    if audit.gap:
        yield "spectral gap", repr(audit.gap)
    if audit.mixing_time_bounds:
        steps = " to ".join(map(brief, sorted(set(audit.mixing_time_bounds))))
        yield "mixing time", f"{steps} (worst start, TV 1/4)"


def _mean_weight_text(weight: MeanWeight) -> str:
    if weight.relative_error is None:
        mean = show(weight.mean)
    else:
        estimate = Enclosure.around(weight.mean).low.str(6, radius=False)
        mean = f"about {estimate} (standard error {weight.relative_error:.2%})"
    return mean if weight.tables is None else f"{mean}, for {counted(weight.tables, 'table')}"


def _examination_lines(audit: AuditFindings, examined: Examination) -> Labelled:
    selection = []
    if examined.thinning > 1:
        start = f" after the first {examined.burn_in:,}" if examined.burn_in else ""
        selection.append(f"one in {examined.thinning:,}{start}")
    if examined.unseen:
        selection.append("resampled by weight")
    if isinstance(audit, ChainFindings):
        selection.append(f"each {audit.walk_length} steps on from an exact draw")
    if selection:
        yield "tested", ", ".join([brief(examined.size), *selection])
    for name, test in examined.tests.items():
        seen = _seen_text(test) if name in examined.rejecting else ""
        yield name, _p_text(test.p) + (f": {seen}" if seen else "")
    missed = []
    if examined.marginal_bound:
        shift = upward(examined.marginal_bound)
        missed.append(f"a shift of up to {shift} in a cell's distribution function")
    if examined.tv_bound:
        missed.append(f"a TV distance of up to {upward(examined.tv_bound)}")
    if missed and isinstance(audit, ChainFindings):
        missed.append("bias that builds up over more steps, and parts that never meet")
    yield from _labelled("could have missed", missed)


def _p_text(p: mpq) -> str:
    return "p < 1e-250" if p < LEAST_P * 10**50 else f"p ≤ {upward(p, 2)}"


def _seen_text(test: Evidence) -> str:
    seen = test.seen
    if isinstance(seen, PairedDraws):
        apart = "successive draws" if seen.lag == 1 else f"draws {seen.lag:,} apart"
        return f"{apart} are too {'alike' if seen.alike else 'unlike'} in cell {list(seen.cell)}"
    if not isinstance(seen, Surprise):
        return ""
    event = outcome_text(seen.event)
    if isinstance(seen.event, CellEvent):
        cell, relation, value = seen.event
        event = f"cell {list(cell)} is {'≤ ' if relation == '≤' else ''}{value}"
    expected = ratio_text(seen.size * seen.chance.numerator, seen.chance.denominator, 6)
    return f"{event} in {seen.times:,} of {seen.size:,} draws, where {expected} are expected"


def _weight_lines(audit: AuditFindings) -> Labelled:
    sides = ("over-weighted", audit.overweighted()), ("under-weighted", audit.underweighted())
    for label, worst in sides:
        texts = [
            f"{outcome_text(table)}  has {_share_text(audit, found, target)}, not {brief(target)}"
            for table, found, target in worst
        ]
        yield from _labelled(label, texts)


def _share_text(audit: AuditFindings, share: mpq, target: mpq) -> str:
    if audit.method is AuditMethod.DRAWS:
        return f"{ratio_text(share.numerator, share.denominator, 3)} of the draws"
    if not audit.doubt:
        return brief(share)
    if isinstance(audit, ChainFindings):
        return f"about {ratio_text(share.numerator, share.denominator, 6)}"
    return (
        f"at least {downward(share)}"
        if share > target
        else f"at most {upward(share + audit.doubt)}"
    )


def _defect_lines(audit: FunctionFindings) -> Labelled:
    for kind in dict.fromkeys(defect.kind for defect in audit.faults):
        of_kind = [(defect, p) for defect, p in audit.faults.items() if defect.kind == kind]
        texts = [f"{defect.detail}, {_how_often(audit, p)}" for defect, p in of_kind[:SHOWN]]
        yield from _labelled(kind, texts, len(of_kind))


def _how_often(audit: FunctionFindings, p: mpq) -> str:
    if audit.method is AuditMethod.DRAWS:
        return f"in {int(p * audit.runs):,} of the real runs"
    return f"with probability {f'at least {downward(p)}' if audit.obstacle else brief(p)}"
