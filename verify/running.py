"""Resolve the parameters, hand them to the paper's sampler, and run it."""

from collections.abc import Callable, Iterator
from typing import Any

from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import Parameters, Settings
from tablelaw.enumerate.spaces.margins import Table, as_count, as_margins
from tablelaw.exact.enclosure import Enclosure
from tablelaw.runtime.budget import require
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.progress import track
from tablelaw.sampler.bits import BitSource, SeededBits
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.exact import ExactSampler
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.correction import Correction
from tablelaw.verify.laws import dense_parameters, require_defined
from tablelaw.verify.plan import Plan, make_plan

METHODS = ("dense", "bounded", "exact")
_STEPS_A_SECOND = 10**7


class PaperSampler:
    """The paper's algorithm with resolved `parameters`, running on a source of bits."""

    def __init__(
        self,
        draw: Callable[[BitSource], Table],
        parameters: Parameters,
        bits: BitSource,
        seconds: Any,
    ) -> None:
        self._draw, self.parameters, self._bits, self._seconds = draw, parameters, bits, seconds

    @property
    def bits_read(self) -> int:
        return self._bits.bits_read

    def draws(self, size: int) -> Iterator[Table]:
        size = as_count(size, "the size")
        require("running the sampler", seconds=size * self._seconds)
        return (self._draw(self._bits) for _ in track(range(size), "sampling", size))

    def draw(self) -> Table:
        return next(self.draws(1))

    def __repr__(self) -> str:
        return f"PaperSampler({self.bits_read:,} bits read; {self.parameters})"


def paper_sampler(
    rows: Any,
    cols: Any = None,
    method: str = "exact",
    accuracy: int | None = None,
    settings: Settings | None = None,
    paper: bool = False,
    seed: Any = None,
) -> PaperSampler:
    """One of the paper's `METHODS`. `seed` is an integer, a NumPy generator or a `BitSource`.

    >>> paper_sampler([1, 1], [2, 0], seed=1).draw()
    ((1, 0), (1, 0))
    """
    margins = as_margins(rows, cols)
    if method not in METHODS:
        raise InputError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if isinstance(seed, int):
        as_count(seed, "the seed")
    bits = seed if isinstance(seed, BitSource) else SeededBits(seed)
    if method == "dense":
        values = dense_parameters(margins, accuracy, settings, paper)
        if not margins.free_cells:
            return PaperSampler(lambda _: margins.greedy_table(), values, bits, 0)
        seconds = mpq(_dense_steps([BinChain(margins, values)], values)) / _STEPS_A_SECOND
        return PaperSampler(DenseSampler(margins, values).draw, values, bits, seconds)

    plan = make_plan(margins, accuracy, settings, paper)
    plan = plan.for_correction if method == "exact" else plan
    seconds = 0 if margins.is_trivial else draw_seconds(plan)
    require("running the sampler", seconds=seconds)
    bounded = BoundedSampler(plan.graph.layout, plan.parameters, plan.graph.max_degree)
    if method == "bounded" or margins.is_trivial:
        return PaperSampler(bounded.draw, plan.parameters, bits, seconds)
    correction = Correction(plan)
    correction.require_weights()  # now, and not at whichever draw first takes the branch
    require_defined(correction)
    return PaperSampler(
        ExactSampler(bounded, correction.weights).draw, plan.parameters, bits, seconds
    )


def _dense_steps(chains: list[BinChain], parameters: Parameters) -> Any:
    """About how many steps one dense draw takes, at worst."""
    trials = parameters.J_D
    if trials > 100 and all(chain.layers or chain.size < 10**5 for chain in chains):
        success = min(Enclosure.around(chain.ideal_success).rationals()[0] for chain in chains)
        trials = min(trials, 1 / success)
    return trials * (parameters.H + 200)


def draw_seconds(plan: Plan) -> Any:
    """About how long one draw of the bounded sampler takes."""
    p, graph = plan.parameters, plan.graph
    draw = _dense_steps(plan.enclosed.bin_chains, p) if plan.exact.bins else 10
    proposing = mpq(2 * len(graph.heads), len(graph.states) << min(p.q_s, 64))
    trials = min(p.J_o, mpq(graph.total_mass, graph.tables))
    return trials * (p.T * (mpq(1, 10) + proposing * draw / 2) + draw + 200) / _STEPS_A_SECOND
