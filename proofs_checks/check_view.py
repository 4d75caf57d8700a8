"""How the results of `check` read."""

import json
from collections import Counter
from collections.abc import Sequence

from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import brief, counted
from tablelaw.exact.result import Result, Verdict, alterations_text
from tablelaw.proofs_checks.baseline import BASELINE
from tablelaw.proofs_checks.coverage import COVERAGE, TESTED
from tablelaw.proofs_checks.ordering import Groups, by_part, instance_size, worst_violation
from tablelaw.runtime.display import Grid, View

Alterations = tuple[str | None, str | None]  # the variant, and the planted fault

_COUNTED = (Verdict.HOLDS, Verdict.FAILS, Verdict.VACUOUS, Verdict.OUTSIDE, Verdict.UNDECIDED)
_SCOPE = "Instance checks, not proofs (`constants` aside)."
_MOST_CHANGES = 20


def instance_view(
    results: Sequence[Result], margins: Margins, values: str, alterations: Alterations
) -> View:
    groups = by_part(results)
    rows = [(r.id, r.verdict.value, brief(r.cases), r.summary) for r, *_ in groups.values()]
    lines: list[str | Grid] = [
        f"{margins}{alterations_text(*alterations)}  {values}".rstrip(),
        f"{_SCOPE} A star marks the paper's value.",
        "",
        Grid(("claim", "verdict", "cases", "found"), rows, prose=True),
    ]
    for id, (result, *_) in groups.items():
        if id == BASELINE:
            lines += _changes(groups[id])
        elif result.verdict is Verdict.FAILS:
            lines += ["", counterexample(result)]
    return lines


def sweep_view(groups: Groups, jobs: int, alterations: Alterations) -> View:
    header = ["claim", *(verdict.value for verdict in _COUNTED), "cases", "tightest slack"]
    rows = [_sweep_row(id, results) for id, results in groups.items() if id != COVERAGE]
    heading = f"{counted(jobs, 'job')}{alterations_text(*alterations)}. {_SCOPE}"
    lines: list[str | Grid] = [heading, "", Grid(header, rows)]
    for id, results in groups.items():
        if id == BASELINE:
            lines += _changes(results)
        elif id == COVERAGE:
            lines += ["", *(result.summary for result in results)]
        else:
            lines += _problems(results)
    return lines


def _sweep_row(id: str, results: list[Result]) -> list[str]:
    results = results[:1] if id == BASELINE else results
    verdicts = Counter(result.verdict for result in results)
    measured = [r for r in results if r.verdict is Verdict.HOLDS and r.log2_slack is not None]
    is_general = id != BASELINE and not results[0].where and results[0].verdict is Verdict.HOLDS
    slack = results[0].summary if is_general else ""
    if measured:
        tightest = min(measured, key=lambda result: (result.log2_slack, instance_size(result)))
        slack = slack_text(tightest.log2_slack) + _on(tightest)
    cases = sum(result.cases for result in results if result.verdict in TESTED)
    return [id, *(str(verdicts[verdict] or "·") for verdict in _COUNTED), brief(cases), slack]


def _changes(results: list[Result]) -> list[str]:
    whole, *changes = results
    if whole.verdict in (Verdict.HOLDS, Verdict.VACUOUS):
        return []
    lines = ["", f"baseline: {whole.summary}", *(f"  {r.summary}" for r in changes[:_MOST_CHANGES])]
    if len(changes) > _MOST_CHANGES:
        lines.append(f"  … and {len(changes) - _MOST_CHANGES:,} more")
    return lines


def _problems(results: list[Result]) -> list[str]:
    if failed := [result for result in results if result.verdict is Verdict.FAILS]:
        smallest, worst = min(failed, key=instance_size), worst_violation(failed)
        if not smallest.where:
            return ["", counterexample(smallest)]
        opening = f"{smallest.id} fails; the smallest counterexample is {smallest.where}"
        lines = ["", opening, *_details(smallest)]
        if worst is not None and worst is not smallest:
            lines += [f"the worst violation is on {worst.where}", *_details(worst)]
        return lines
    for result in results:
        if result.verdict is Verdict.UNDECIDED:
            return ["", f"{result.id} is undecided{_on(result)}: {result.summary}"]
    return []


def counterexample(result: Result) -> str:
    return "\n".join([f"{result.id} fails{_on(result)}", *_details(result)])


def _on(result: Result) -> str:
    return f" on {result.where}" if result.where else ""


def _details(result: Result) -> list[str]:
    lines = [f"  {result.summary}"] if result.summary else []
    if result.witness is not None:
        lines.append(f"  witness: {json.dumps(jsonable(result.witness), ensure_ascii=False)}")
    if result.repeat:
        lines.append(f"  repeat: {result.repeat}")
    return lines


def unmet_requirement(parts: Sequence[str], in_a_sweep: bool) -> str:
    """Why `--require holds` gave status 1."""
    if not parts:
        return "--require holds: nothing was checked"
    how = "held on no instance" if in_a_sweep else "got another verdict"
    return f"--require holds: {counted(len(parts), 'part')} {how}: {', '.join(parts)}"


def slack_text(doublings: float | None) -> str:
    if doublings is None:
        return ""
    return f"×{2**doublings:.4g}" if abs(doublings) < 1000 else f"×2^{doublings:.4g}"
