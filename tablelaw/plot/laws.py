"""A law against uniform, and what an audit found."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from tablelaw.audit.findings import Compared
from tablelaw.audit.report import Audit
from tablelaw.enumerate.paper.layout import Views
from tablelaw.exact.numbers import outcome_text
from tablelaw.laws.law import EnclosedLaw, Law
from tablelaw.plot.picture import BLUE, ORANGE, VERMILION, Picture, new_picture
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError

_MOST_LABELLED = 24
_MOST_BARS = 60


def law(found: Law | EnclosedLaw) -> Picture:
    """Each outcome's probability, and how far it is from the uniform one."""
    expect(found, Law | EnclosedLaw, "the law", "what stage_law or load_law returns")
    if not isinstance(found, Law):
        raise InputError("an enclosed law has no masses to draw; set a shorter schedule")
    masses = np.array(found.approximations())
    even = masses.sum() / len(masses)
    picture, (left, right) = new_picture(f"The {found.origin}", 2, (10, 4.5))
    excess = 100 * (masses / even - 1) if even else masses
    noun = "states" if isinstance(found.outcomes[0], Views) else "outcomes"
    for panel, heights in ((left, masses), (right, excess)):
        if len(masses) <= _MOST_BARS:
            panel.bar(range(len(masses)), heights, color=np.where(excess > 0, VERMILION, BLUE))
        else:
            panel.plot(heights, ".", color=BLUE, markersize=2, rasterized=True)
        if len(masses) <= _MOST_LABELLED:
            panel.set_xticks(range(len(masses)), map(outcome_text, found), rotation=90, fontsize=8)
        panel.set_xlabel(f"{noun}, in lexicographic order")
    left.axhline(even, color="black", linestyle="--", label="uniform")
    left.set(ylabel="probability", ylim=(0, 1.2 * masses.max() or 1))
    left.legend(loc="upper left", frameon=False)
    right.axhline(0, color="black", linestyle="--")
    right.set_ylabel("excess over uniform (%)")
    return picture


def audit(report: Audit) -> Picture:
    """The most over- and under-weighted tables, and the cells whose marginals are furthest off."""
    expect(report, Audit, "the report", "that of audit_sampler, audit_chain or audit_draws")
    if report.margins is None:
        raise InputError("this audit found no single instance to draw; give margins")
    cells = {
        (i, j): report.cell_marginal(i, j) for i, j in product(*map(range, report.margins.shape))
    }
    worst = sorted(cells, key=lambda cell: -sum(abs(c.found - c.target) for c in cells[cell]))[:2]
    tables = [*report.overweighted(4), *report.underweighted(4)[::-1]]
    picture, panels = new_picture(report.heading(), len(worst) + bool(tables), (11, 4))
    if tables:
        _worst_tables(panels[0], tables, report.law)
    for panel, (i, j) in zip(panels[bool(tables) :], worst, strict=True):
        values, found, target = np.array(cells[i, j], float).reshape(-1, 3).T
        panel.bar(values, found, color=BLUE, label="found")
        panel.plot(
            values,
            target,
            "o",
            color=ORANGE,
            markersize=7 if len(values) < 20 else 3,
            label=report.law,
        )
        panel.set(xlabel=f"value of row {i + 1}, column {j + 1}", ylabel="probability")
        panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    picture.legend(
        *panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False
    )
    return picture


def _worst_tables(panel: Axes, tables: list[Compared], target: str) -> None:
    names = [outcome_text(each.outcome) for each in tables]
    panel.barh(names, [float(each.found) for each in tables], color=BLUE)
    panel.plot([float(each.target) for each in tables], names, "o", color=ORANGE)
    panel.invert_yaxis()
    panel.set(xlabel="probability", ylabel=f"the tables furthest from {target}")
