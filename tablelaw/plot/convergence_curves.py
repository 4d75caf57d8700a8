"""Each stage's true distance beside its certified bound."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from numpy.typing import ArrayLike

from tablelaw.exact.arrays import Integers
from tablelaw.exact.enclosure import two_to
from tablelaw.exact.numbers import approximate
from tablelaw.exact.result import alterations_text
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing_bounds import Mixing
from tablelaw.plot.picture import BLUE, GREY, VERMILION, Picture, new_picture
from tablelaw.plot.symbols import typeset
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import FLOAT_PRODUCT
from tablelaw.runtime.errors import InputError
from tablelaw.verify.verification import Verification

_POINTS = 128
_FINEST = 30  # halvings that floats still show truly
_MOST_BINS = 2000

Curve = tuple[Sequence[int], ArrayLike, ArrayLike]  # the schedule, the distance, and its bound


def _walk(kernel: Kernel, masses: Integers, start: int, mixing: Mixing, accuracy: int) -> Curve:
    require(
        f"drawing a chain of {kernel.size:,} states",
        40 * kernel.size**2,
        FLOAT_PRODUCT.seconds(32 * kernel.size**3),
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
    expect(verification, Verification, "the report", "that of verify_instance")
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
            trials.tolist(),
            bound * (1 - approximate(1, graph.tables)),
            bound,
        )
    if not curves:
        raise InputError("no stage of this instance has anything to converge")
    title = f"Convergence on {short_margins(graph.margins)}"
    title += alterations_text(graph.variant, graph.fault)
    picture, panels = new_picture(title, len(curves), (2 + 3.2 * len(curves), 4.2))
    legend: dict[str, Artist] = {}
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
        panel.set(title=typeset(what), xlabel=typeset(name), ylim=(2.0 ** (-accuracy - 5), 1.5))
        panel.locator_params(axis="x", nbins=5)
        legend |= dict(zip(*panel.get_legend_handles_labels()[::-1], strict=True))
    panels[0].set_ylabel("total variation distance")
    columns = 4 if len(curves) > 1 else 2
    picture.legend(
        handles=list(legend.values()), loc="outside lower center", ncols=columns, frameon=False
    )
    return picture
