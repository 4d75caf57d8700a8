"""`slack`: each of the paper's bounds beside the true value."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from math import gcd
from typing import Any

from flint import arb
from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import (
    Parameters,
    Settings,
    checked_settings,
)
from tablelaw.enumerate.spaces.margins import Margins, as_count, as_margins
from tablelaw.exact.arrays import Integers
from tablelaw.exact.enclosure import Enclosure, Value, ball, greatest, precise, show, two_to
from tablelaw.exact.json_forms import parameters_json, value_json
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result, Verdict
from tablelaw.exact.tally import Tally
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing import mixing_time
from tablelaw.markov.mixing_bounds import ceiling
from tablelaw.proofs_checks.check_report import short_margins, slack_text
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.registry import select
from tablelaw.runtime.display import html_table, text_table
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.runtime.progress import track
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.enclosed_stages import small_chain_mixing

DEFAULT_ACCURACY = 20
_MOST_STATES_FOR_A_LEAST_TIME = 300
_WITH_A_BLOCK = Margins((1, 10**40, 10**40), (1, 10**40, 10**40))
_HEADER = ("quantity", "instance", "states", "edges", "true value", "the paper's", "slack")


def _least_steps(kernel: Kernel, masses: Integers, start: int, accuracy: int) -> int:
    target = [mpq(mass, masses.sum()) for mass in masses]
    return mixing_time(kernel, target, mpq(1, 1 << accuracy), [start])


@precise()
def _least_trials(success: Value, size: int, accuracy: int) -> Value:
    """The least J with (1 − success)^J·(1 − 1/size) ≤ 2^(−accuracy)."""
    if size == 1:
        return 0
    ends = Enclosure.around(success)
    if not ends.high < 1:
        return int(mpq(size - 1, size) > mpq(1, 1 << accuracy))
    goal = (two_to(-accuracy) / ball(size - 1, size)).log()
    needed = goal / (-ends.low.union(ends.high)).log1p()
    low, high = ceiling(needed.lower()), ceiling(needed)
    return low if low == high else Enclosure.between(low, high)


def _least_T(instance: Instance, tally: Tally) -> None:
    graph, p = instance.graph, instance.constants
    if len(graph.states) > _MOST_STATES_FOR_A_LEAST_TIME:
        enough = small_chain_mixing(instance.chain, p.q_s).steps_for(two_to(-p.k))
        tally.at_most(Enclosure.between(0, enough), p.T)
    elif len(graph.states) > 1:
        kernel = instance.chain.ideal_kernel(p.q_s)
        tally.at_most(_least_steps(kernel, graph.weights, graph.states.start, p.k), p.T)


def _least_J_o(instance: Instance, tally: Tally) -> None:
    graph, p = instance.graph, instance.constants
    tally.at_most(_least_trials(mpq(graph.tables, graph.total_mass), graph.tables, p.k), p.J_o)


@precise()
def _walk_length(chain: BinChain, accuracy: int) -> Value:
    if chain.size <= _MOST_STATES_FOR_A_LEAST_TIME:
        return _least_steps(chain.listing[2], chain.weights, 0, accuracy)
    too_few = arb(0)
    if chain.layers:
        # On the n flat bins, the mean of v(v+1) grows by at most 2^(1−q_bin) a step, and has to
        # come within 2^(−accuracy)·n² of (n² − 1)/3.
        n = arb(chain.layers.runs[0].stop)
        too_few = ((n * n - 1) / 3 - two_to(-accuracy) * n * n) * two_to(chain.q_bin - 1)
    return Enclosure.between(too_few, chain.mixing.steps_for(two_to(-accuracy))).nonnegative()


def _least_H(instance: Instance, tally: Tally) -> None:
    if lengths := [_walk_length(chain, instance.constants.k) for chain in instance.bin_chains]:
        tally.at_most(greatest(lengths), instance.constants.H)


def _least_J_D(instance: Instance, tally: Tally) -> None:
    p = instance.constants
    if trials := [_least_trials(c.ideal_success, c.tables, p.k) for c in instance.bin_chains]:
        tally.at_most(greatest(trials), p.J_D)


def _inverse_gap(instance: Instance, tally: Tally) -> None:
    p = instance.constants
    if len(instance.graph.states) > 1 and instance.chain.gap.low > 0:
        tally.at_most(instance.chain.gap.reciprocal().scaled(1 << p.q_s), p.d**160)


def _from_claim(id: str) -> Callable[[Instance, Tally], Any]:
    return select([id])[0].check


QUANTITIES: dict[str, Callable[[Instance, Tally], Any]] = {
    "inverse gap": _inverse_gap,
    "Poincaré constant": _from_claim("theorem-4.3/poincare"),
    "transport constant": _from_claim("lemma-4.2/transport"),
    "trial success": _from_claim("proposition-2.3/success"),
    "dense success": _from_claim("proposition-5.2/success"),
    "least T": _least_T,
    "least J_o": _least_J_o,
    "least H": _least_H,
    "least J_D": _least_J_D,
}


@dataclass(frozen=True)
class SlackRow:
    """`result.value` is the true value, and `result.bound` the paper's."""

    quantity: str
    margins: Margins
    states: int
    edges: int
    result: Result


@dataclass(frozen=True, repr=False)
class SlackReport:
    rows: tuple[SlackRow, ...]
    parameters: dict[Margins, Parameters]

    def status(self) -> int:
        return 3 if any(row.result.value is None for row in self.rows) else 0

    def _heading(self) -> str:
        values = next(iter(self.parameters.values()))
        whose = "the paper's parameters" if values.are_the_papers() else "scaled parameters"
        return f"At {whose}. Each least schedule brings its own ideal stage within 2^-{values.k}."

    def _lines(self) -> list[list[str]]:
        return [
            [
                row.quantity,
                short_margins(row.margins),
                brief(row.states),
                brief(row.edges),
                *(
                    [
                        show(row.result.value),
                        show(row.result.bound),
                        slack_text(row.result.log2_slack),
                    ]
                    if row.result.value is not None
                    else ["undecided", "", row.result.summary]
                ),
            ]
            for row in self.rows
        ]

    def __repr__(self) -> str:
        return f"{self._heading()}\n\n{text_table(_HEADER, self._lines())}"

    def _repr_html_(self) -> str:
        return html_table(self._heading(), _HEADER, self._lines())

    def to_json(self) -> dict[str, Any]:
        rows = [
            {
                "quantity": row.quantity,
                "instance": row.margins.to_json(),
                "parameters": parameters_json(self.parameters[row.margins].values()),
                "states": row.states,
                "edges": row.edges,
                "value": value_json(row.result.value),
                "bound": value_json(row.result.bound),
                "log2_slack": row.result.log2_slack,
            }
            for row in self.rows
        ]
        return {"slack": rows}

    def to_csv(self) -> str:
        """Each number as a base-2 logarithm too, since the bounds pass the range of a float."""
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        logs = ("log2_value_low", "log2_value_high", "log2_bound", "log2_slack")
        writer.writerow(["quantity", "instance", "states", "edges", "value", "bound", *logs])
        for row in self.rows:
            value, bound, cells = row.result.value, row.result.bound, ["undecided"]
            if value is not None:
                cells = [show(value), show(bound), *Enclosure.around(value).log2()]
                cells += [Enclosure.around(bound).log2()[1], str(row.result.log2_slack or "")]
            writer.writerow([row.quantity, row.margins, row.states, row.edges, *cells])
        return text.getvalue()


def family(shape: tuple[int, int] = (2, 2), up_to: int = 6) -> list[Margins]:
    """The least margins with equal rows and equal columns, times t = 1..`up_to`."""
    height, width = shape
    if min(height, width, as_count(up_to, "--up-to")) < 1:
        raise InputError("the shape must be at least 1x1, and --up-to at least 1")
    common = gcd(height, width)
    return [
        Margins((t * width // common,) * height, (t * height // common,) * width)
        for t in range(1, up_to + 1)
    ]


def _rows(instance: Instance) -> Iterator[SlackRow]:
    graph = instance.graph
    for quantity, measure in QUANTITIES.items():
        try:
            measure(instance, tally := Tally(quantity))
            result = tally.result()
        except OverBudget as refusal:
            result = Result(quantity, Verdict.UNDECIDED, 0, str(refusal))
        if result.verdict is not Verdict.VACUOUS:
            yield SlackRow(quantity, graph.margins, len(graph.states), len(graph.heads), result)


def bound_slack(
    instances: Iterable[Any] | None = None,
    accuracy: int | None = None,
    settings: Settings | None = None,
) -> SlackReport:
    """The paper's bounds against the truth, on each `(rows, cols)` pair or `Margins`.

    The default is (t,t);(t,t) for t = 1..6, and one instance large enough to have a block.
    """
    given = [*family(), _WITH_A_BLOCK] if instances is None else instances
    margins = [m if isinstance(m, Margins) else as_margins(*m) for m in given]
    accuracy = DEFAULT_ACCURACY if accuracy is None else accuracy
    if not margins or as_count(accuracy, "the accuracy") > 1000:
        raise InputError("give at least one instance, and an accuracy of at most 1,000")
    rows: list[SlackRow] = []
    parameters = {}
    for each in track(margins, "instances", len(margins)):
        instance = Instance(each, checked_settings(settings), accuracy, paper=True)
        parameters[each] = instance.parameters
        rows += _rows(instance)
    rows.sort(key=lambda row: list(QUANTITIES).index(row.quantity))
    return SlackReport(tuple(rows), parameters)
