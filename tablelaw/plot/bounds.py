"""True values beside their bounds: convergence of each stage, and slack."""

from math import log10
from typing import Any

import numpy as np

from tablelaw.exact.arrays import Integers
from tablelaw.exact.enclosure import two_to
from tablelaw.exact.numbers import approximate
from tablelaw.exact.result import Verdict
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing_bounds import Mixing
from tablelaw.plot.picture import BLUE, GREY, ORANGE, VERMILION, Picture, new_picture
from tablelaw.proofs_checks.check_report import CheckReport
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.proofs_checks.slack_report import SlackReport
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import InputError
from tablelaw.verify.verification import Verification

_POINTS = 128
_FINEST = 30  # halvings that floats still show truly
_MOST_BINS = 2000

Curve = tuple[Any, Any, Any]  # the schedule, the distance, and its bound


def _walk(kernel: Kernel, masses: Integers, start: int, mixing: Mixing, accuracy: int) -> Curve:
    require(
        f"drawing a chain of {kernel.size:,} states", 40 * kernel.size**2, 1e-9 * kernel.size**3
    )
    stride = mixing.steps_for(two_to(-accuracy - 2)) // _POINTS + 1
    matrix = np.linalg.matrix_power(kernel.float_matrix(), stride)
    total = masses.sum()
    target = np.array([approximate(mass, total) for mass in masses])
    law, distances = (np.arange(kernel.size) == start).astype(float), []
    for _ in range(_POINTS):
        distances.append(np.abs(law - target).sum() / 2)
        law = law @ matrix
    steps = [stride * k for k in range(_POINTS)]
    return steps, distances, [float(mixing.distance(t)) for t in steps]


def convergence(verification: Verification) -> Picture:
    """Each ideal stage's distance against its schedule, beside the certified bound."""
    plan, p = verification.plan, verification.parameters
    graph, accuracy = plan.graph, min(p.k, _FINEST)
    curves: dict[tuple[str, str], Curve] = {}
    for chain in [c for c in plan.enclosed.bin_chains if c.size <= _MOST_BINS][:1]:
        curve = _walk(chain.listing[2], chain.weights, 0, chain.mixing, accuracy)
        curves["H", f"bin chain of {short_margins(chain.bins.block)}"] = curve
    if len(graph.states) > 1:
        kernel = plan.exact.small_chain.ideal_kernel(p.q_s)
        curve = _walk(kernel, graph.weights, graph.states.start, plan.enclosed.mixing, accuracy)
        curves["T", "small chain P"] = curve
    if graph.total_mass > graph.tables > 1:
        failure = 1 - approximate(graph.tables, graph.total_mass)
        trials = np.arange(max(2, int((accuracy + 4) / -np.log2(failure))))
        bound = failure**trials
        curves["J_o", "stationary trials"] = (
            trials,
            bound * (1 - approximate(1, graph.tables)),
            bound,
        )
    if not curves:
        raise InputError("no stage of this instance has anything to converge")
    title = f"Convergence on {short_margins(graph.margins)}"
    picture, panels = new_picture(title, len(curves), (2 + 3.2 * len(curves), 4.2))
    legend: dict[str, Any] = {}
    for panel, ((name, what), (steps, distances, bounds)) in zip(
        panels, curves.items(), strict=True
    ):
        panel.semilogy(steps, distances, color=BLUE, linewidth=2, label="true distance")
        panel.semilogy(steps, bounds, color=VERMILION, linestyle="--", label="certified bound")
        if accuracy == p.k:
            panel.axhline(
                2.0**-p.k, color="black", linestyle=":", label=f"the goal, $2^{{-{p.k}}}$"
            )
        if getattr(p, name) <= 2 * steps[-1]:
            panel.axvline(getattr(p, name), color=GREY, label="the value used")
        panel.set(title=what, xlabel=name, ylim=(2.0 ** (-accuracy - 5), 1.5))
        panel.locator_params(axis="x", nbins=5)
        legend |= dict(zip(*panel.get_legend_handles_labels()[::-1], strict=True))
    panels[0].set_ylabel("total variation distance")
    picture.legend(
        handles=list(legend.values()), loc="outside lower center", ncols=4, frameon=False
    )
    return picture


def slack(report: SlackReport | CheckReport) -> Picture:
    """How many times each bound exceeds the truth: a dot for each instance, on a log scale."""
    if isinstance(report, SlackReport):
        results = [row.result for row in report.rows]
    else:
        results = [result for result in report if result.verdict is Verdict.HOLDS]
    decades: dict[str, list[float]] = {}
    for result in results:
        if result.log2_slack is not None:
            decades.setdefault(result.id, []).append(max(0, result.log2_slack) * log10(2))
    if not decades:
        raise InputError("no result here has a slack to draw")
    picture, (panel,) = new_picture("How loose each bound is", size=(8, 1.5 + 0.3 * len(decades)))
    widest = min(400, max(max(values) for values in decades.values()))
    for name, values in decades.items():
        least = min(values)
        panel.barh(name, min(least, widest), color=BLUE, height=0.6)
        panel.plot(
            np.minimum(values, widest), [name] * len(values), "|", color=ORANGE, markersize=11
        )
        text = (
            f"×{10**least:,.3g}"
            if least < 3
            else f"×10^{least:.4g}"
            if least >= 1000
            else f"$\\times 10^{{{least:.0f}}}$"
        )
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
