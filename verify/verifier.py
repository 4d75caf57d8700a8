"""`verify`: every stage's law on one instance, each with a verdict."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import (
    CHAIN,
    DENSE,
    GRAPH,
    GivenSettings,
)
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_margins
from tablelaw.exact.enclosure import Enclosure, Value, halvings, is_at_most, show
from tablelaw.exact.numbers import brief, counted
from tablelaw.exact.result import Result, Verdict
from tablelaw.exact.tally import Tally
from tablelaw.runtime.errors import OverBudget
from tablelaw.runtime.storage import PathLike
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.verify.certificate import certificate_folder, write_certificate
from tablelaw.verify.choices import Choices, command_line
from tablelaw.verify.correction import Correction
from tablelaw.verify.plan import Found, Plan, make_plan
from tablelaw.verify.structure import check_connected, check_states, check_unpadding, one_state
from tablelaw.verify.verification import Verification

_ONE_TABLE = "one table; margins with two positive rows and two positive columns give more"


def verify_instance(
    rows: Margins | Lines,
    cols: Lines | None = None,
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
    paper: bool = False,
    variant: VariantLike | None = None,
    certificate: PathLike | None = None,
) -> Verification:
    """Check every stage of the sampler against its target, to within 2^(−accuracy).

    Parameters that `settings` leaves unset are tuned, or with `paper` have the paper's values.
    `certificate` is a folder in which to leave what replays the verdicts.

    >>> verify_instance([2, 2], [2, 2])["final"].verdict
    'holds'
    """
    choices = Choices.checked(settings, accuracy, paper, variant)
    folder = None if certificate is None else certificate_folder(certificate, choices)
    plan = make_plan(as_margins(rows, cols), choices)
    graph = plan.graph
    stages: dict[str, Callable[[str], Result]] = {
        "states": lambda id: check_states(graph, id),
        "fibers": lambda id: check_unpadding(graph, id),
        "graph": lambda id: check_connected(graph, id),
        "dense": lambda id: _dense(plan, id),
        "chain": lambda id: _chain(plan, id),
        "final": lambda id: _final(plan, id),
        "correction": lambda id: _correction(plan.for_correction, id),
    }
    about: dict[str, Any] = {
        "instance": graph.margins.to_json(),
        "parameters": plan.parameters.values(),
        "repeat": command_line("verify", *choices.options(graph.margins)),
        "variant": graph.variant,
    }
    results = {id: replace(_within_budget(id, run), **about) for id, run in stages.items()}
    distance = 0 if graph.tables == 1 else results["final"].value
    known = Enclosure.between(0, 1) if distance is None else Enclosure.around(distance)
    found = Verification(plan, tuple(results.values()), known)
    if folder:
        write_certificate(folder, graph.margins, plan.parameters.k, found.to_json())
    return found


def _within_budget(id: str, run: Callable[[str], Result]) -> Result:
    try:
        return run(id)
    except OverBudget as refusal:
        return Result(id, Verdict.UNDECIDED, 0, str(refusal))


def _judge(
    plan: Plan, id: str, find: Callable[[Value], Found], what: str, cases: int, uses: Iterable[str]
) -> Result:
    """Values set by the user that miss the accuracy are outside, and no failure of the paper."""
    bound, tally = halvings(plan.parameters.k), Tally(id)
    found = find(bound)
    tally.at_most(found.value, bound, cases=cases)
    result, within = tally.result(), is_at_most(found.value, bound)
    relation = {True: "within", False: "not within", None: "not shown to be within"}[within]
    assert result.value is not None
    summary = (
        f"{found.kind} {what}: TV {show(result.value)}, {relation} 2^-{brief(plan.parameters.k)}"
    )
    if within is False and (blamed := plan.set_by_user(uses)):
        summary += f", with {', '.join(blamed)} as set"
        result = replace(result, verdict=Verdict.OUTSIDE)
    return replace(result, summary="; ".join(filter(None, [summary, found.advice])))


def _never_arrives(plan: Plan, remaining: mpq) -> bool:
    """Whether a variant misses the accuracy at any schedule, so that no setting is to blame."""
    return not is_at_most(remaining, halvings(plan.parameters.k))


def _dense(plan: Plan, id: str) -> Result:
    blocks, margins = len(plan.exact.drawn_blocks), plan.graph.margins
    if not blocks:
        seconds = [
            sorted(side)[-2] if len(side) > 1 else 0 for side in (margins.rows, margins.cols)
        ]
        cure = f"--set U={min(seconds)} gives one"
        cure = cure if min(seconds) >= 2 else "it takes two rows and two columns with margins ≥ 2"
        return Result(id, Verdict.VACUOUS, 0, f"no block of at least 2×2; {cure}")
    what = f"law of {counted(blocks, 'block')}, the worst against uniform"
    return _judge(plan, id, plan.dense_distance, what, blocks, DENSE if plan.exact.bins else ())


def _chain(plan: Plan, id: str) -> Result:
    states = len(plan.graph.states)
    if states == 1 or plan.graph.margins.is_trivial:
        return Result(id, Verdict.VACUOUS, 0, _ONE_TABLE if states > 1 else one_state(plan.graph))
    what = "law after T steps of Q, against π"
    hopeless = plan.long_run and _never_arrives(plan, plan.long_run.chain_distance)
    uses = () if hopeless else (*GRAPH, "q_s", "T", *DENSE)
    return _judge(plan, id, plan.chain_distance, what, states, uses)


def _final(plan: Plan, id: str) -> Result:
    if plan.graph.tables == 1:
        return Result(id, Verdict.VACUOUS, 0, _ONE_TABLE)
    what = "output law, against uniform"
    hopeless = plan.long_run and _never_arrives(plan, plan.long_run.output_distance)
    uses = () if hopeless else (*GRAPH, *CHAIN, *DENSE)
    return _judge(plan, id, plan.final_distance, what, plan.graph.tables, uses)


def _correction(plan: Plan, id: str) -> Result:
    if plan.graph.tables == 1:
        return Result(id, Verdict.VACUOUS, 0, _ONE_TABLE)
    correction, tally, p = Correction(plan), Tally(id), plan.parameters
    excess = correction.excess
    tally.at_most(excess.value, correction.room, cases=plan.graph.tables)
    if not tally.is_true:
        negative = is_at_most(excess.value, correction.room) is False
        excused = negative and (plan.settings or p.k < 2 * p.D)
        note = "so a weight is negative" if negative else excess.advice
        result = tally.result(note, unmet=correction.unmet() if excused else ())
        return replace(result, summary=f"p(z) − 1/M = {result.summary}")
    if weights := correction.cheap_weights:
        tally.that(min(weights.numerators) >= 0, "a weight is negative")
        tally.that(not weights.missing, "the weights do not sum to M·2^R")
        tally.that(correction.is_uniform(weights), "the mixture is not uniform")
        sums = f"they sum to M·2^R, with R = {brief(plan.exact.final.denominator.bit_length() - 1)}"
    else:
        sums = "their sum is M·2^R since p has mass 1 (not written out)"
    result = tally.result()
    if not tally.is_true:
        return replace(result, summary=result.witness)
    opening = f"{excess.kind}, at k = {brief(p.k)}" if excess.kind == "enclosed" else excess.kind
    summary = f"{opening}: no weight is negative, and {sums}, so the mixture is uniform"
    return replace(result, summary=summary)
