"""`check --report`: one self-contained page, for a reader who will not run anything."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby

from tablelaw.enumerate.paper.parameters import dimension_bound, paper_values
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.json_forms import jsonable
from tablelaw.exact.numbers import brief, counted, parse_integer
from tablelaw.exact.result import Result, Verdict, alterations_text
from tablelaw.proofs_checks.check_view import Alterations, slack_text
from tablelaw.proofs_checks.claim import Part
from tablelaw.proofs_checks.coverage import TESTED
from tablelaw.proofs_checks.ordering import Groups, instance_size
from tablelaw.proofs_checks.registry import CLAIMS

_PAPER = "Exact Uniform Sampling of Contingency Tables with Arbitrary Margins"
_SCOPE = (
    "A statement holds if its conditions were met and it was true on an instance, by exact "
    "arithmetic or a rigorous enclosure. That is evidence, and no proof: only the constants are "
    "proved in general. Where a statement was tested only with its parameters scaled down, "
    "its entry says so."
)
_LEGEND = (
    "An instance is written (row sums);(column sums). Slack is the factor between the true value "
    "and the paper's bound. Vacuous means that an instance gave a statement no case, and outside "
    "that its conditions were not met."
)
# Which verdict speaks for a statement, if it got several.
_PRECEDENCE = (Verdict.FAILS, Verdict.UNDECIDED, Verdict.HOLDS, Verdict.OUTSIDE, Verdict.VACUOUS)
_MEANINGS = {
    Verdict.FAILS: "false on some instance",
    Verdict.UNDECIDED: "refused or left open somewhere",
    Verdict.HOLDS: "true wherever it was tested",
    Verdict.OUTSIDE: "its conditions were never met",
    Verdict.VACUOUS: "no instance gave it a case",
}
_STYLE = """
:root { color-scheme: light dark; --rule: #8885; --quiet: #8881 }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 58rem; margin: 2rem auto; padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid var(--rule) }
h3 { font-size: 1rem; margin: 1.5rem 0 .25rem }
p { margin: .4rem 0 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .25rem .6rem .25rem 0 }
td { border-top: 1px solid var(--rule) }
.scroll { overflow-x: auto; margin: 1rem 0 }
dl { display: grid; grid-template-columns: 8rem minmax(0, 1fr); gap: .15rem 1rem; font-size: .9rem }
dt { opacity: .75 }
dd { margin: 0 }
dd, p { overflow-wrap: anywhere }
code { font-size: .8rem; background: var(--quiet); padding: .1rem .25rem; user-select: all }
.verdict { font-size: .8rem; font-weight: 600; padding: .1rem .45rem; border-radius: .3rem;
  white-space: nowrap; color: #222; background: #ddd }
.holds { background: #c6ecc9 } .fails { background: #f9bcbc } .undecided { background: #fbe3a1 }
article { break-inside: avoid }
@media (max-width: 36rem) { dl { display: block } dd { margin-bottom: .4rem } }
"""


def editor_page(groups: Groups, parts: Sequence[Part], jobs: int, alterations: Alterations) -> str:
    """All text passes through `escape`, since a conjecture's statement and witness are a user's."""
    run = [part for part in parts if part.id in groups]
    claims = {id: list(own) for id, own in groupby(run, key=lambda part: part.claim)}
    heading = f"Checks of the paper's statements{alterations_text(*alterations)}"
    lines = [
        '<!doctype html><html lang="en"><head><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{escape(heading)}</title><style>{_STYLE}</style></head><body>",
        f"<h1>{escape(heading)}</h1>",
        f"<p><cite>{_PAPER}</cite>, as tablelaw reads it: "
        f"{counted(len(run), 'statement')}, in {counted(jobs, 'job')}.</p>",
        f"<p>{escape(_SCOPE)}</p><p>{escape(_LEGEND)}</p>",
    ]
    standings = Counter(_standing(groups[part.id]) for part in run)
    lines += [
        f"<p>{_badge(verdict)} {counted(standings[verdict], 'statement')}: {meaning}</p>"
        for verdict, meaning in _MEANINGS.items()
        if standings[verdict]
    ]
    for id in (id for id in groups if id not in {part.id for part in run}):  # baseline, coverage
        lines += [f"<p>{_badge(r.verdict)} {escape(f'{id}: {r.summary}')}</p>" for r in groups[id]]
    lines += _overview(claims, groups)
    for id, own in claims.items():
        lines.append(f'<h2 id="{escape(id)}">{escape(_title(id))}</h2>')
        lines += [_article(part, groups[part.id]) for part in own]
    if skipped := list(_skipped(groups)):
        lines.append(f"<h2>Not part of this run</h2><p>{escape(', '.join(skipped))}</p>")
    return "\n".join([*lines, "</body></html>\n"])


def _skipped(groups: Groups) -> Iterator[str]:
    for claim in CLAIMS:
        left = [part.id for part in claim.parts if part.id not in groups]
        yield from [claim.id] if len(left) == len(claim.parts) else left


def _title(id: str) -> str:
    return next((f"{id}: {claim.title}" for claim in CLAIMS if claim.id == id), id)


def _standing(results: Sequence[Result]) -> Verdict:
    return min((result.verdict for result in results), key=_PRECEDENCE.index)


def _badge(verdict: Verdict, label: str = "") -> str:
    return f'<span class="verdict {verdict}">{escape(label)}{verdict}</span>'


def _overview(claims: dict[str, list[Part]], groups: Groups) -> Iterator[str]:
    yield '<div class="scroll"><table><tr><th>Claim</th><th>Its statements</th>'
    yield "<th>Held at the paper's values</th></tr>"
    for id, parts in claims.items():
        standings = Counter(_standing(groups[part.id]) for part in parts)
        badges = (_badge(v, f"{standings[v]} × ") for v in _PRECEDENCE if standings[v])
        at_papers = sum(_held_at_papers(groups[part.id]) for part in parts)
        yield f'<tr><td><a href="#{escape(id)}">{escape(_title(id))}</a></td>'
        yield f"<td>{' '.join(badges)}</td><td>{at_papers} of {len(parts)}</td></tr>"
    yield "</table></div>"


def _at_papers(result: Result) -> bool:
    """Whether each parameter that the statement depends on had the paper's value."""
    if result.instance is None:
        return not result.parameters
    sides = (tuple(map(parse_integer, result.instance[side])) for side in ("rows", "cols"))
    own = result.parameters
    # The schedules follow the accuracy, which is not kept. J_o = d⁴(k+1) gives it back.
    margins = Margins(*sides)
    accuracy = max(1, own.get("J_o", 0) // dimension_bound(margins) ** 4 - 1)
    return paper_values(margins, accuracy, own).are_the_papers(own)


def _held_at_papers(results: list[Result]) -> bool:
    held = (result for result in results if result.verdict is Verdict.HOLDS)
    return _standing(results) is not Verdict.FAILS and any(map(_at_papers, held))


def _article(part: Part, results: list[Result]) -> str:
    needs = "" if part.needs in ("any values", "none") else f" <em>Needs {escape(part.needs)}.</em>"
    facts = "".join(f"<dt>{name}</dt><dd>{text}</dd>" for name, text in _facts(results))
    return (
        f"<article><h3>{escape(part.id)} {_badge(_standing(results))}</h3>"
        f"<p>{escape(part.statement)}{needs}</p><dl>{facts}</dl></article>"
    )


def _facts(results: list[Result]) -> Iterator[tuple[str, str]]:
    """Each label, and its HTML."""
    failed = [result for result in results if result.verdict is Verdict.FAILS]
    held = [result for result in results if result.verdict is Verdict.HOLDS]
    shown = next(result for result in results if result.verdict is _standing(results))
    if failed:
        shown = min(failed, key=instance_size)
        witness = json.dumps(jsonable(shown.witness), ensure_ascii=False)
        yield "Counterexample", _found(shown)
        if shown.witness is not None:
            yield "Witness", f"<code>{escape(witness)}</code>"
    elif held:
        # The paper's own values count for most, then trying every case, and then many cases.
        best = max(held, key=lambda r: (_at_papers(r), r.possible is None, r.cases))
        shown = best if shown.verdict is Verdict.HOLDS else shown
        yield "Best evidence", _found(best)
        if len(held) > 1:
            cases = counted(sum(result.cases for result in held), "case")
            yield "In all", f"{cases} on {counted(len(held), 'instance')}"
        if measured := [result for result in held if result.log2_slack is not None]:
            tightest = min(measured, key=lambda r: (r.log2_slack, instance_size(r)))
            place = f" on {tightest.where}: {tightest.summary}" if tightest is not best else ""
            yield "Tightest slack", escape(slack_text(tightest.log2_slack) + place)
    if untested := list(_untested(results)):
        yield "Untested", "<br>".join(map(escape, untested))
    if shown.repeat:
        yield "Repeat it", f"<code>{escape(shown.repeat)}</code>"


def _found(result: Result) -> str:
    place = f" on {result.where}" if result.where else ""
    summary = f": {result.summary}" if result.summary else ""
    return escape(f"{counted(result.cases, 'case')}{place}{summary}")


def _untested(results: list[Result]) -> Iterator[str]:
    tested = [result for result in results if result.verdict in TESTED]
    if tested and not any(_at_papers(result) for result in tested):
        yield "It was not tested at the paper's own values."
    if sampled := [(r.cases, r.possible) for r in tested if r.possible is not None]:
        tried, possible = map(sum, zip(*sampled, strict=True))
        yield (
            f"On {counted(len(sampled), 'instance')}, "
            f"only {brief(tried)} of {brief(possible)} cases were tried."
        )
    for verdict in (Verdict.UNDECIDED, Verdict.OUTSIDE, Verdict.VACUOUS):
        if own := [result for result in results if result.verdict is verdict]:
            reason = Counter(result.summary for result in own).most_common(1)[0][0]
            link = ":" if len(own) == 1 else ", for example:"
            yield f"{verdict.capitalize()} on {counted(len(own), 'instance')}{link} {reason}."
