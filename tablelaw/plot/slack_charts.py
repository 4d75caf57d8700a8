"""How loose each bound is, and how the true values grow along a family."""

from math import log10

import numpy as np
from matplotlib.ticker import LogLocator, NullFormatter, ScalarFormatter

from tablelaw.exact.result import Result, Verdict, alterations_text
from tablelaw.plot.picture import BLUE, ORANGE, VERMILION, Picture, new_picture
from tablelaw.plot.symbols import typeset
from tablelaw.proofs_checks.check_report import CheckReport
from tablelaw.proofs_checks.slack_report import Growth, SlackReport
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError

_GROWING = ("Poincaré constant", "inverse gap", "transport constant", "least T")


def slack(report: SlackReport | CheckReport) -> Picture:
    """Each bound's slack; or, for a family of three or more, the true values' growth."""
    expect(report, SlackReport | CheckReport, "the report", "that of bound_slack or check_claims")
    if isinstance(report, CheckReport):
        held = [result for result in report if result.verdict is Verdict.HOLDS]
        return _looseness(held, alterations_text(*report.alterations))
    altered = alterations_text(report.variant, report.fault)
    fits = [fit for fit in report.growth() if fit.quantity in _GROWING]
    if report.family and fits:
        return _growth(fits, f"Growth along {report.family.pattern}{altered}")
    return _looseness([r.result for r in report.rows if r.result.verdict is Verdict.HOLDS], altered)


def _growth(fits: list[Growth], title: str) -> Picture:
    picture, panels = new_picture(title, len(fits), (1 + 3.2 * len(fits), 4.2))
    for panel, fit in zip(panels, fits, strict=True):
        ts, values = np.array(fit.ts, float), 2.0 ** np.array(fit.logs)
        panel.loglog(ts, values, "o", color=BLUE, markersize=4, label="true value")
        fitted = ts[ts >= fit.fitted_from]
        label = f"a fit: $t^{{{fit.exponent:.2f}}}$"
        panel.loglog(fitted, 2**fit.intercept * fitted**fit.exponent, color=ORANGE, label=label)
        panel.set_ylim(values.min() / 2, values.max() * 4)
        if fit.papers_exponent is not None:
            slope = values[0] * (ts / ts[0]) ** fit.papers_exponent
            label = f"slope of the paper's $U^{{{fit.papers_exponent}}}$"
            panel.loglog(ts, slope, "--", color=VERMILION, label=label)
        panel.set(title=typeset(fit.quantity), xlabel="$t$")
        panel.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.xaxis.set(major_formatter=ScalarFormatter(), minor_formatter=NullFormatter())
        panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), frameon=False, fontsize=9)
    return picture


def _factor_text(decades: float) -> str:
    if decades < 3:
        return f"×{10**decades:,.3g}"
    return f"$\\times 10^{{{decades:.0f}}}$" if decades < 1000 else f"×10^{decades:.4g}"


def _looseness(results: list[Result], altered: str) -> Picture:
    """How many times each bound exceeds the truth: a tick for each instance, on a log scale."""
    decades: dict[str, list[float]] = {}
    for result in results:
        if result.log2_slack is not None:
            decades.setdefault(typeset(result.id), []).append(max(0, result.log2_slack) * log10(2))
    if not decades:
        raise InputError("no result here has a slack to draw")
    picture, (panel,) = new_picture(
        f"How loose each bound is{altered}", size=(8, 1.5 + 0.3 * len(decades))
    )
    widest = min(400, max(max(values) for values in decades.values()))
    for name, values in decades.items():
        least = min(values)
        panel.barh(name, min(least, widest), color=BLUE, height=0.6)
        panel.plot(
            np.minimum(values, widest), [name] * len(values), "|", color=ORANGE, markersize=11
        )
        text = _factor_text(least)
        panel.annotate(
            text, (min(max(values), widest), name), (6, 0), textcoords="offset points", va="center"
        )
    panel.invert_yaxis()
    panel.set(
        xlim=(0, 1.15 * widest + 1),
        xlabel="powers of ten between the bound and the true value\n"
        "(bar and label: the tightest instance; ticks: each instance)",
    )
    return picture
