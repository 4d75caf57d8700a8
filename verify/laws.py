"""`law`: one stage's law, exact if its digits fit the budget and enclosed if not."""

from functools import reduce

import gmpy2

from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.parameters import (
    DENSE,
    DENSE_SCHEDULE,
    GivenSettings,
    Parameters,
    insist,
    paper_values,
)
from tablelaw.enumerate.spaces.bounds import BoundsLike
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Lines, Margins
from tablelaw.enumerate.spaces.space import SpaceLike, as_space
from tablelaw.exact.enclosure import is_at_most, surely_below, two_to
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.laws.law import EnclosedLaw, Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.arguments import expect_one_of
from tablelaw.runtime.budget import fits
from tablelaw.runtime.errors import InputError, OverBudget
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.truth.laws import table_law
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.choices import Choices
from tablelaw.verify.completions import completion_law
from tablelaw.verify.correction import Correction, mixture
from tablelaw.verify.enclosed_stages import enclosed_first_success
from tablelaw.verify.plan import make_plan
from tablelaw.verify.starting import starting_values, tuned_settings
from tablelaw.verify.tuning import dense_schedule

STAGES = ("dense", "chain", "trial", "final", "exact", "uniform", "hypergeometric")


def stage_law(
    stage: str,
    rows: SpaceLike,
    cols: Lines | None = None,
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
    paper: bool = False,
    variant: VariantLike | None = None,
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
    expect_one_of(stage, STAGES, "stage")
    choices = Choices.checked(settings, accuracy, paper, variant)
    if stage in ("uniform", "hypergeometric"):
        if choices != Choices():
            raise InputError(f"the {stage} law has no parameters, accuracy or variant")
        return table_law(space, law=stage)
    if space.bounds:
        raise InputError("the paper's sampler has no cell bounds; use uniform or hypergeometric")
    margins = space.margins
    if stage == "dense":
        return _dense(margins, choices)
    plan = make_plan(margins, choices)
    if stage == "exact":
        return _mixture(Correction(plan.for_correction))
    try:
        return _as_it_fits(getattr(plan.exact, stage))
    except OverBudget as refusal:
        return _informative(getattr(plan.enclosed, stage), refusal)


def _as_it_fits(law: Law) -> Law | EnclosedLaw:
    """A law is only called exact if its digits can be had."""
    return law.enclosed if isinstance(law, FirstSuccessLaw) and not fits(*law.cost) else law


def _informative(law: EnclosedLaw, refusal: OverBudget) -> EnclosedLaw:
    if surely_below(0, law.distance.low) or surely_below(law.distance.high, 1):
        return law
    raise refusal


def dense_parameters(block: Margins, choices: Choices) -> Parameters:
    """For the dense sampler on its own, with `block` as the whole instance."""
    if choices.paper:
        return paper_values(block, choices.accuracy, choices.settings)
    settings = tuned_settings(block, choices, lambda _: Layout(block, 2, 0))
    tables = count_tables(block)
    values = starting_values(block, tables, block.free_cells, choices.accuracy, settings)
    if not block.free_cells or set(DENSE_SCHEDULE) <= settings.keys():
        return values
    if "complete" in choices.algorithm.changed and min(*block.rows, *block.cols) < values.B:
        return values
    schedule = dense_schedule([BinChain(block, values)], two_to(-values.k))
    return values.with_values(schedule | settings)


def _dense(block: Margins, choices: Choices) -> Law | EnclosedLaw:
    parameters, variant = dense_parameters(block, choices), choices.algorithm.name
    origin = Origin("dense", block.rows, block.cols, parameters.values(DENSE), variant=variant)
    try:
        law = completion_law(block, parameters, choices.algorithm)
        law.origin = origin
        return _as_it_fits(law)
    except OverBudget as refusal:
        if "complete" in choices.algorithm.changed:
            raise
        bounds = BinChain(block, parameters).bounds(parameters)
        return _informative(enclosed_first_success(bounds, block, origin), refusal)


def require_defined(correction: Correction) -> None:
    """Raise unless the exact sampler is known to be defined."""
    if correction.plan.graph.tables > 1:
        defined = is_at_most(correction.excess.value, correction.room)
        if defined is None:
            raise OverBudget(f"cannot tell if a weight is negative: {correction.excess.advice}")
        insist(defined, "no negative weight n_z", "one is; raise --accuracy to 2D, or T and J_o")


class _UniformByIdentity(Law):
    def heading(self) -> str:
        return f"{super().heading()}; by (6.9), as no weight is negative. They are too long to mix"


def _mixture(correction: Correction) -> Law:
    """The bounded sampler's law mixed with the weights, or (6.9) where they are over budget."""
    require_defined(correction)
    stages = correction.plan.exact
    tables, origin = stages.tables, stages.origin("exact")
    if len(tables) == 1:  # which is returned at once
        return Law(tables, [1], 1, origin)
    try:
        weights = correction.weights
    except OverBudget:
        return _UniformByIdentity(tables, [1] * len(tables), len(tables), origin)
    numerators, denominator = mixture(stages.final, weights, correction.D)
    common = reduce(gmpy2.gcd, numerators, denominator)
    return Law(tables, (n // common for n in numerators), denominator // common, origin)
