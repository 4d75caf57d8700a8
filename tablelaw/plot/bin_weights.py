"""The dense sampler's bin weights around the polytope of real tables."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.parameters import DENSE_SCHEDULE, GivenSettings
from tablelaw.enumerate.spaces.margins import Lines, Margins, as_margins
from tablelaw.exact.numbers import approximate, brief
from tablelaw.plot.picture import BLUE, ORANGE, VERMILION, Picture, new_picture
from tablelaw.proofs_checks.jobs import short_margins
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError
from tablelaw.verify.choices import Choices
from tablelaw.verify.laws import dense_parameters

_MOST_DRAWN = 300  # bins on an axis; more are sampled evenly
_FAINTEST = 20  # halvings


def bins(
    rows: Margins | Lines, cols: Lines | None = None, settings: GivenSettings | None = None
) -> Picture:
    """W(v) for a block with one or two free cells. Unset parameters are tuned."""
    block = as_margins(rows, cols)
    if block.free_cells not in (1, 2):
        raise InputError(
            f"bins are drawn for one or two free cells; {block} has {block.free_cells}"
        )
    expect(settings, Mapping | None, "the settings", "a mapping from names to values")
    unused = dict.fromkeys(DENSE_SCHEDULE, 0)
    grid = Bins(block, dense_parameters(block, Choices.checked({**unused, **(settings or {})}, 1)))
    title = (
        f"Bin weights of {short_margins(block)}: "
        f"B = {brief(grid.B)}, A = {brief(grid.A)}, allowance = {grid.allowance}"
    )
    picture, (panel,) = new_picture(title, size=(8, 4.5) if grid.dimension == 1 else (7.5, 6))
    steps = min(grid.side, _MOST_DRAWN)
    starts = np.array([k * grid.side // steps for k in range(steps + 1)], object)
    corners = np.stack(np.meshgrid(*[starts[:-1]] * grid.dimension), axis=-1)
    exponents = grid.exponents(corners.reshape(-1, grid.dimension)).reshape(corners.shape[:-1])
    weights = 0.5 ** np.minimum(exponents, _FAINTEST).astype(float)
    labels = [
        f"bin of row {i + 1}, column {j + 1} (each {brief(w)} wide)"
        for (i, j), w in zip(grid.free, grid.widths, strict=True)
    ]
    edges = starts.astype(float)
    if grid.dimension == 1:
        (i, j), (width,) = grid.free[0], grid.widths
        reach = approximate(min(block.rows[i], block.cols[j]), width)
        panel.axvspan(0, reach, color=ORANGE, alpha=0.35, label="the polytope of real tables")
        panel.stairs(weights, edges, baseline=None, color=BLUE, linewidth=2, label="W(v)")
        panel.set(xlabel=labels[0], ylabel="weight", ylim=(0, 1.1), xlim=(0, edges[-1]))
    else:
        norm = LogNorm(min(0.5, weights.min()), 1)
        mesh = panel.pcolormesh(edges, edges, weights, norm=norm, cmap="cividis", rasterized=True)
        picture.colorbar(mesh, label="weight W(v)")
        _outline(panel, grid)
        panel.set(xlabel=labels[0], ylabel=labels[1], aspect="equal")
    panel.locator_params(axis="x" if grid.dimension == 1 else "both", integer=True)
    panel.legend(loc="upper right")
    return picture


def _outline(panel: Axes, grid: Bins) -> None:
    axis = np.linspace(0, float(grid.side), 600)
    points = np.stack(np.meshgrid(axis, axis), axis=-1)
    origin = np.array(list(map(approximate, grid.origin, grid.scales)))
    slopes = np.array([list(map(approximate, row, grid.scales)) for row in grid.slopes])
    depth = (origin + points @ slopes).min(axis=-1)
    panel.contourf(axis, axis, depth, [0, np.inf], colors="none", hatches=["//"])
    panel.contour(axis, axis, depth, [0], colors=VERMILION, linewidths=2)
    panel.fill(
        [], [], fill=False, hatch="//", edgecolor=VERMILION, label="the polytope of real tables"
    )
