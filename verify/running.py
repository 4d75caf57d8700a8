"""Resolve the parameters, hand them to the paper's sampler, and run it."""

from collections.abc import Callable, Iterator

import numpy as np
from gmpy2 import mpq

from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.paper.parameters import GivenSettings, Parameters
from tablelaw.enumerate.spaces.margins import Lines, Margins, Table, as_count, as_margins
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.result import alterations_text
from tablelaw.runtime.arguments import expect_one_of
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import NEVER, PYTHON_STEP
from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.progress import track
from tablelaw.sampler.algorithm import VariantLike
from tablelaw.sampler.bits import BitSource, SeededBits
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.exact import ExactSampler
from tablelaw.verify.bin_chain import BinChain, bin_chains
from tablelaw.verify.choices import Choices
from tablelaw.verify.correction import Correction
from tablelaw.verify.kernels import SmallChain
from tablelaw.verify.laws import dense_parameters, require_defined
from tablelaw.verify.plan import Plan, make_plan

METHODS = ("dense", "bounded", "exact")
_TRIAL_STEPS = 200  # what a trial costs beside its walk

Seed = int | np.random.Generator | BitSource | None


class PaperSampler:
    """The algorithm with resolved `parameters`, running on a source of bits."""

    def __init__(
        self,
        draw: Callable[[BitSource], Table],
        parameters: Parameters,
        bits: BitSource,
        seconds: float,
        variant: str | None,
    ) -> None:
        self._draw, self.parameters, self._bits, self._seconds = draw, parameters, bits, seconds
        self.variant, self.fault = variant, planted_now()

    @property
    def bits_read(self) -> int:
        return self._bits.bits_read

    def draws(self, size: int) -> Iterator[Table]:
        size = as_count(size, "the size")
        require("running the sampler", seconds=min(size, NEVER) * self._seconds)
        return (self._draw(self._bits) for _ in track(range(size), "sampling", size))

    def draw(self) -> Table:
        return next(self.draws(1))

    def __repr__(self) -> str:
        altered = alterations_text(self.variant, self.fault)
        return f"PaperSampler({self.bits_read:,} bits read{altered}; {self.parameters})"


def paper_sampler(
    rows: Margins | Lines,
    cols: Lines | None = None,
    method: str = "exact",
    accuracy: int | None = None,
    settings: GivenSettings | None = None,
    paper: bool = False,
    seed: Seed = None,
    variant: VariantLike | None = None,
) -> PaperSampler:
    """One of the paper's `METHODS`. `seed` is an integer, a NumPy generator or a `BitSource`.

    >>> paper_sampler([1, 1], [2, 0], seed=1).draw()
    ((1, 0), (1, 0))
    """
    margins, choices = as_margins(rows, cols), Choices.checked(settings, accuracy, paper, variant)
    expect_one_of(method, METHODS, "method")
    if not isinstance(seed, np.random.Generator | np.random.SeedSequence | BitSource | None):
        seed = as_count(seed, "the seed")
    bits = seed if isinstance(seed, BitSource) else SeededBits(seed)
    name = choices.algorithm.name
    if method == "dense":
        values = dense_parameters(margins, choices)
        sampler = BoundedSampler(Layout(margins, 2, 0), values, 0, choices.algorithm)
        chains = [] if "complete" in choices.algorithm.changed else bin_chains([margins], values)
        seconds = PYTHON_STEP.seconds(_dense_steps(chains, values))
        return PaperSampler(sampler.completer(margins), values, bits, seconds, name)

    plan = make_plan(margins, choices)
    plan = plan.for_correction if method == "exact" else plan
    seconds = 0 if margins.is_trivial else draw_seconds(plan)
    require("running the sampler", seconds=seconds)
    bounded = bounded_sampler(plan.exact.small_chain, plan.parameters)
    if method == "bounded" or margins.is_trivial:
        return PaperSampler(bounded.draw, plan.parameters, bits, seconds, name)
    correction = Correction(plan)
    correction.require_weights()  # now, and not at whichever draw first takes the branch
    require_defined(correction)
    exact = ExactSampler(bounded, lambda: correction.weights)
    return PaperSampler(exact.draw, plan.parameters, bits, seconds, name)


def bounded_sampler(chain: SmallChain, parameters: Parameters) -> BoundedSampler:
    return BoundedSampler(chain.graph.layout, parameters, chain.graph.max_degree, chain.algorithm)


def _dense_steps(chains: list[BinChain], parameters: Parameters) -> int:
    """About how many steps one dense draw takes, at worst."""
    if not chains:
        return 10
    trials = parameters.J_D
    if trials > 100 and all(
        chain.layers or chain.unlisted or chain.size < 10**5 for chain in chains
    ):
        success = min(Enclosure.around(chain.ideal_success).rationals()[0] for chain in chains)
        trials = min(trials, int(1 / success) + 1)
    return trials * (parameters.H + _TRIAL_STEPS)


def draw_seconds(plan: Plan) -> float:
    """About how long one draw of the bounded sampler takes."""
    p, graph = plan.parameters, plan.graph
    draw = _dense_steps(plan.enclosed.bin_chains if plan.exact.bins else [], p)
    proposing = mpq(2 * len(graph.heads), len(graph.states) << min(p.q_s, 64))
    trials = min(mpq(p.J_o), mpq(graph.total_mass, graph.tables))
    walk = p.T * (mpq(1, 10) + proposing * draw / 2)
    return PYTHON_STEP.seconds(int(trials * (walk + draw + _TRIAL_STEPS)))
