"""What `slack` found: as a table, JSON and CSV, with each quantity's growth along a family."""

import csv
import io
from dataclasses import dataclass, field
from math import log2
from statistics import linear_regression
from typing import Any, NamedTuple

from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.enclosure import Enclosure, show, surely_below
from tablelaw.exact.json_forms import parameters_json, value_json
from tablelaw.exact.numbers import brief
from tablelaw.exact.result import Result, Verdict, alterations_json, alterations_text, exit_status
from tablelaw.proofs_checks.check_view import slack_text
from tablelaw.proofs_checks.families import Family
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.proofs_checks.quantities import PAPERS_EXPONENTS
from tablelaw.runtime.display import Grid, Shown, View
from tablelaw.runtime.planted import planted_now

_HEADER = ("quantity", "instance", "states", "edges", "true value", "the paper's", "slack")
_LOGS = ("log2_value_low", "log2_value_high", "log2_bound", "log2_slack")


@dataclass(frozen=True)
class SlackRow:
    """`result.value` is the true value, and `result.bound` the paper's."""

    margins: Margins
    states: int | None  # None if the graph was over budget
    edges: int | None
    result: Result

    @property
    def quantity(self) -> str:
        return self.result.id


class Growth(NamedTuple):
    """In floats: log₂ of a quantity at each t, and a line through the later half."""

    quantity: str
    ts: list[int]
    logs: list[float]
    fitted_from: int
    exponent: float
    intercept: float
    papers_exponent: int | None


@dataclass(frozen=True, repr=False)
class SlackReport(Shown):
    rows: tuple[SlackRow, ...]
    parameters: dict[Margins, Parameters]
    variant: str | None = None
    family: Family | None = None
    fault: str | None = field(default_factory=planted_now)

    def __bool__(self) -> bool:
        return self.status() == 0

    def status(self) -> int:
        return exit_status(row.result.verdict for row in self.rows)

    def growth(self) -> list[Growth]:
        """For each quantity that is known on three or more members of the family."""
        t_of = {margins: t for t, margins in enumerate(self.family or (), 1)}
        points: dict[str, dict[int, float]] = {}
        for row in self.rows:
            if row.margins in t_of and row.result.value is not None:
                low, high = Enclosure.around(row.result.value).log2()
                if low != "-inf":
                    middle = (float(low) + float(high)) / 2
                    points.setdefault(row.quantity, {})[t_of[row.margins]] = middle
        fits = []
        for name, logs in points.items():
            if len(logs) >= 3:
                later = list(logs)[(len(logs) - 1) // 2 :]
                line = linear_regression([log2(t) for t in later], [logs[t] for t in later])
                papers = PAPERS_EXPONENTS.get(name)
                fits.append(Growth(name, [*logs], [*logs.values()], later[0], *line, papers))
        return fits

    def view(self) -> View:
        values = next(iter(self.parameters.values()))
        papers = all(each.are_the_papers() for each in self.parameters.values())
        whose = "the paper's parameters" if papers else "scaled parameters"
        lines: list[str | Grid] = [
            f"At {whose}{alterations_text(self.variant, self.fault)}. "
            f"Each least schedule brings its own ideal stage within 2^-{values.k}.",
            "",
            Grid(_HEADER, [_cells(row) for row in self.rows]),
        ]
        if self.family and (fits := self.growth()):
            header = ("quantity", "fitted growth", "fitted on", "the paper's bound")
            lines += [
                "",
                f"Along {self.family.pattern}. A fit only describes these instances.",
                Grid(header, [_fit_cells(fit) for fit in fits]),
            ]
        return lines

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
                "verdict": row.result.verdict.value,
                "summary": row.result.summary,
            }
            for row in self.rows
        ]
        fits = [
            {
                "quantity": fit.quantity,
                "fitted_exponent": round(fit.exponent, 3),
                "from_t": fit.fitted_from,
                "to_t": fit.ts[-1],
                "papers_exponent": fit.papers_exponent,
            }
            for fit in self.growth()
        ]
        return {**alterations_json(self.variant, self.fault), "slack": rows, "fits": fits}

    def to_csv(self) -> str:
        """Each number as a base-2 logarithm too, since the bounds pass the range of a float."""
        marks = alterations_json(self.variant, self.fault)
        columns = ["quantity", "instance", "states", "edges", "value", "bound", *_LOGS, "verdict"]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*columns, *marks])
        for row in self.rows:
            value, bound, verdict = row.result.value, row.result.bound, row.result.verdict
            cells: list[object] = [verdict, "", *[""] * len(_LOGS)]
            if value is not None and bound is not None:
                cells = [show(value), show(bound), *Enclosure.around(value).log2()]
                cells += [Enclosure.around(bound).log2()[1], row.result.log2_slack]
            sizes = row.states, row.edges
            writer.writerow([row.quantity, row.margins, *sizes, *cells, verdict, *marks.values()])
        return text.getvalue()


def _cells(row: SlackRow) -> list[str]:
    result = row.result
    sizes = ("" if size is None else brief(size) for size in (row.states, row.edges))
    opening = [row.quantity, short_margins(row.margins), *sizes]
    if result.value is None or result.bound is None:
        return [*opening, result.verdict.value, "", result.summary or str(result.witness)]
    slack = slack_text(result.log2_slack)
    if result.verdict is Verdict.OUTSIDE:
        slack += f"  outside: {result.summary.rpartition('; ')[2]}"
    elif result.verdict is not Verdict.HOLDS:
        slack += f"  {result.verdict}"
    if isinstance(result.value, Enclosure) and surely_below(
        2 * result.value.low, result.value.high
    ):
        slack += "  (or more: a loose enclosure)"
    return [*opening, show(result.value), show(result.bound), slack.strip()]


def _fit_cells(fit: Growth) -> list[str]:
    papers = "" if fit.papers_exponent is None else f"U^{fit.papers_exponent}"
    return [fit.quantity, f"t^{fit.exponent:.2f}", f"t = {fit.fitted_from}..{fit.ts[-1]}", papers]
