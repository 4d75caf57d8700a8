"""How an observed table's tails are shown."""

from dataclasses import dataclass
from itertools import chain

from flint import arb

from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.enclosure import Ball, Enclosure, Value, ball, precise
from tablelaw.exact.numbers import brief, counted, downward, ratio_text, upward
from tablelaw.laws.origin import Origin
from tablelaw.runtime.display import Grid, View
from tablelaw.truth.laws import UNIFORM
from tablelaw.truth.statistics.chances import Chances
from tablelaw.truth.statistics.definitions import CHI_SQUARE, FISHER, ProductOfFactors
from tablelaw.truth.statistics.estimation import CONFIDENCE, Draws
from tablelaw.truth.statistics.methods import Question

_TAILS = ("less", "equal", "greater", "greater or equal")
_LONGEST_FRACTION_BITS = 100
_FIGURES, _INTERVAL_FIGURES = 12, 4


@dataclass(frozen=True)
class Tails:
    """An observed table and its chances, with the draws behind them if they are estimates."""

    table: Table
    chances: Chances
    draws: Draws | None


def tails_view(question: Question, tails: Tails) -> View:
    origin = Origin.on(question.law, question.space)
    heading = f"{question.statistic.name} under the {origin}: {_observed(question, tails.table)}"
    if tails.draws:
        return [heading, *_estimates(tails.draws, tails.chances), *_reminder(question)]
    chances = tails.chances
    if isinstance(chances.less, Enclosure):
        grid = Grid(("", "probability"), list(zip(_TAILS, map(decimal_text, chances), strict=True)))
        kind = f"enclosed, to {_FIGURES} digits"
    else:
        rows = [
            (name, decimal_text(p), _fraction(p)) for name, p in zip(_TAILS, chances, strict=True)
        ]
        grid, kind = Grid(("", "probability", "exactly"), rows), "exact"
    lines = [f"p-value: {decimal_text(chances.at_least)} ({kind})"]
    if question.statistic is CHI_SQUARE and question.law == UNIFORM:
        lines.append(f"volume test: {decimal_text(chances.less)} of all tables have a smaller chi2")
    return [heading, grid, *lines, *_reminder(question)]


def _reminder(question: Question) -> View:
    """`fisher` and `g` are mostly wanted for the usual test, whose law is not the default."""
    if question.law == UNIFORM and isinstance(question.statistic, ProductOfFactors):
        return ["For the usual test of independence, choose the hypergeometric law."]
    return []


def decimal_text(value: Value) -> str:
    """Twelve figures, however small it is."""
    if not isinstance(value, Enclosure):
        return ratio_text(value.numerator, value.denominator, _FIGURES)
    with precise():
        return _figures((value.low + value.high) / 2, _FIGURES)


def _estimates(draws: Draws, chances: Chances) -> View:
    shares = [ratio_text(hits, draws.size, 6) for hits in draws.hits()]
    ends = (Enclosure.around(chance).rationals() for chance in chances)
    intervals = [
        f"[{downward(low, _INTERVAL_FIGURES)}, {upward(high, _INTERVAL_FIGURES)}]"
        for low, high in ends
    ]
    header = ("", "draws", "estimate", f"{100 * CONFIDENCE}% interval")
    return [
        Grid(header, list(zip(_TAILS, map(brief, draws.hits()), shares, intervals, strict=True))),
        f"p-value: in {intervals[-1]} (an estimate from {counted(draws.size, 'exact draw')}, "
        f"with Clopper and Pearson's {100 * CONFIDENCE}% interval)",
    ]


def _observed(question: Question, table: Table) -> str:
    """The observed value in its conventional form."""
    statistic, margins = question.statistic, Margins.of(table)
    if not isinstance(statistic, ProductOfFactors):
        return f"observed {brief(statistic.value(table))}"
    with precise(margins.total.bit_length()):
        above = sum(map(statistic.log, chain(*table, [margins.total])), arb(0))
        log = above - sum(map(statistic.log, margins.rows + margins.cols), arb(0))
        if statistic is FISHER:
            return f"the table's chance under independence is ≈{_figures((-log).exp(), 6)}"
        return f"observed G² ≈{_figures(ball(0) if log.contains(0) else 2 * log, 6)}"


def _figures(number: Ball, figures: int) -> str:
    digits, _, power = number.mid().str(figures, radius=False, more=True).partition("e")
    digits = digits.rstrip("0").removesuffix(".") if "." in digits else digits
    return f"{digits}e{int(power):+03d}" if power else digits


def _fraction(chance: Value) -> str:
    is_short = (
        not isinstance(chance, Enclosure)
        and chance.denominator.bit_length() <= _LONGEST_FRACTION_BITS
    )
    return str(chance) if is_short else "(long)"
