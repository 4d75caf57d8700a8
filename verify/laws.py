"""`law`: one stage's law, exact if its digits fit the budget and enclosed if not."""

from typing import Any

from tablelaw.enumerate.paper.parameters import (
    DENSE,
    DENSE_SCHEDULE,
    Parameters,
    Settings,
    checked_accuracy,
    checked_settings,
    insist,
    paper_parameters,
)
from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.enumerate.spaces.space import as_space
from tablelaw.exact.enclosure import is_at_most, two_to
from tablelaw.laws.law import EnclosedLaw, Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.truth.laws import table_law
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.correction import Correction
from tablelaw.verify.dense_law import dense_law
from tablelaw.verify.enclosed_stages import enclosed_first_success
from tablelaw.verify.plan import make_plan
from tablelaw.verify.tuning import dense_schedule, starting_values

STAGES = ("dense", "chain", "trial", "final", "exact", "uniform", "hypergeometric")


def stage_law(
    stage: str,
    rows: Any,
    cols: Any = None,
    accuracy: int | None = None,
    settings: Settings | None = None,
    paper: bool = False,
    *,
    bounds: BoundsLike = None,
    zero_diagonal: bool = False,
) -> Law | EnclosedLaw:
    """The law of one of `STAGES`. For "dense", the margins are the block's.

    >>> schedule = {"q_s": 4, "T": 3, "J_o": 2}
    >>> stage_law("final", [1, 1], [1, 1], settings=schedule)[[[0, 1], [1, 0]]]
    mpq(3491,1048576)
    """
    space = as_space(rows, cols, bounds, zero_diagonal)
    if stage not in STAGES:
        raise InputError(f"there is no stage {stage!r}; choose from {', '.join(STAGES)}")
    if stage in ("uniform", "hypergeometric"):
        if accuracy is not None or settings or paper:
            raise InputError(f"the {stage} law has no parameters and no accuracy")
        return table_law(space, law=stage)
    if space.bounds:
        raise InputError("the paper's sampler has no cell bounds; use uniform or hypergeometric")
    margins = space.margins
    if stage == "dense":
        return _dense(margins, dense_parameters(margins, accuracy, settings, paper))
    plan = make_plan(margins, accuracy, settings, paper)
    if stage == "exact":
        return _mixture(Correction(plan.for_correction))
    try:
        law: Law | EnclosedLaw = getattr(plan.exact, stage)
    except OverBudget as refusal:
        law = _informative(getattr(plan.enclosed, stage), refusal)
    return law


def _informative(law: EnclosedLaw, refusal: OverBudget) -> EnclosedLaw:
    if law.distance.low == 0 and law.distance.high >= 1:
        raise refusal
    return law


def dense_parameters(
    block: Margins, accuracy: int | None, settings: Settings | None, paper: bool
) -> Parameters:
    """For the dense sampler on its own, with `block` as the whole instance."""
    accuracy, settings = checked_accuracy(accuracy), checked_settings(settings)
    if paper:
        return paper_parameters(block, None, accuracy, settings)
    values = starting_values(block, count_tables(block), block.free_cells, accuracy, settings)
    if not block.free_cells or set(DENSE_SCHEDULE) <= settings.keys():
        return values
    schedule = dense_schedule([BinChain(block, values)], two_to(-values.k))
    return values.with_values(schedule | settings)


def _dense(block: Margins, parameters: Parameters) -> Law | EnclosedLaw:
    try:
        return dense_law(block, parameters)
    except OverBudget as refusal:
        origin = Origin("dense", block.rows, block.cols, parameters.values(DENSE))
        bounds = BinChain(block, parameters).bounds(parameters)
        return _informative(enclosed_first_success(bounds, block, origin), refusal)


def require_defined(correction: Correction) -> None:
    """Raise unless the exact sampler is known to be defined."""
    if correction.plan.graph.tables > 1:
        defined = is_at_most(correction.excess.value, correction.room)
        if defined is None:
            raise OverBudget(f"cannot tell if a weight is negative: {correction.excess.advice}")
        insist(defined, "no negative weight n_z", "one is; raise --accuracy to 2D, or T and J_o")


def _mixture(correction: Correction) -> Law:
    """By (6.9), the mixture is uniform whenever it is defined."""
    require_defined(correction)
    tables = correction.plan.exact.tables
    origin = correction.plan.exact.origin("exact")
    return Law(tables, [1] * len(tables), len(tables), origin)
