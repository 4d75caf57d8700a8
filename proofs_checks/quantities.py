"""The quantities whose true values `slack` sets beside the paper's bounds."""

from collections.abc import Callable

from flint import arb
from gmpy2 import mpq

from tablelaw.enumerate.paper.unlisted import UnlistedBins
from tablelaw.exact.arrays import Integers
from tablelaw.exact.enclosure import (
    Ball,
    Enclosure,
    Value,
    ball,
    greatest,
    precise,
    surely_below,
    two_to,
)
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing import mixing_time
from tablelaw.markov.mixing_bounds import ceiling
from tablelaw.markov.modes import steps_needed
from tablelaw.markov.spectral import certified_gap
from tablelaw.proofs_checks.claim import BIN_CHAIN, DENSE_SAMPLER, MARGINS_ONLY, Part, unless_papers
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.registry import select
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.enclosed_stages import small_chain_mixing
from tablelaw.verify.exact_stages import check_chain_parameters

_MOST_STATES_FOR_A_LEAST_TIME = 300


def _least_steps(kernel: Kernel, masses: Integers, start: int, accuracy: int) -> int:
    target = [mpq(mass, masses.sum()) for mass in masses]
    return mixing_time(kernel, target, mpq(1, 1 << accuracy), [start])


@precise()
def _least_trials(success: Value, size: int, accuracy: int) -> Value:
    """The least J with (1 − success)^J·(1 − 1/size) ≤ 2^(−accuracy)."""
    if size == 1:
        return 0
    ends = Enclosure.around(success)
    if not surely_below(ends.high, 1):
        return int(mpq(size - 1, size) > mpq(1, 1 << accuracy))
    goal = (two_to(-accuracy) / ball(size - 1, size)).log()
    needed = goal / (-ends.low.union(ends.high)).log1p()
    low, high = ceiling(needed.lower()), ceiling(needed)
    return low if low == high else Enclosure.between(low, high)


def _has_a_gap(instance: Instance, tally: Tally) -> bool:
    """A chain that has states to mix, and never does, is recorded as breaking the bound."""
    if len(instance.graph.states) == 1:
        return False
    check_chain_parameters(instance.chain, instance.constants)
    if instance.chain.gap.high == 0:
        tally.that(False, "the chain is not connected")
    return tally.is_true


def _least_T(instance: Instance, tally: Tally) -> Result:
    graph, chain, p = instance.graph, instance.chain, instance.constants
    if _has_a_gap(instance, tally):
        start = graph.states.start
        least: Value
        if len(graph.states) <= _MOST_STATES_FOR_A_LEAST_TIME:
            least = _least_steps(chain.ideal_kernel(p.q_s), graph.weights, start, p.k)
        else:
            needed = steps_needed(chain.network, mpq(1, 1 << p.q_s), start, mpq(1, 1 << p.k))
            enough = small_chain_mixing(chain, p.q_s).steps_for(two_to(-p.k))
            least = Enclosure.between(needed, enough)
        tally.at_most(least, p.T)
    return tally.result(unmet=unless_papers(p, ("U", "L", "q_s", "T")))


def _least_J_o(instance: Instance, tally: Tally) -> Result:
    graph, p = instance.graph, instance.constants
    tally.at_most(_least_trials(mpq(graph.tables, graph.total_mass), graph.tables, p.k), p.J_o)
    return tally.result(unmet=unless_papers(p, ("U", "L", "J_o")))


@precise()
def _walk_length(chain: BinChain, accuracy: int) -> Value:
    if chain.size <= _MOST_STATES_FOR_A_LEAST_TIME:
        return _least_steps(chain.listing[2], chain.weights, 0, accuracy)
    too_few = arb(0)
    if chain.layers:
        # On the n flat bins, the mean of v(v+1) grows by at most 2^(1−q_bin) a step, and has to
        # come within 2^(−accuracy)·n² of (n² − 1)/3.
        n = arb(chain.layers.runs[0].stop)
        too_few = ((n * n - 1) / 3 - two_to(-accuracy) * n * n) * two_to(chain.q_bin - 1)
    elif chain.unlisted:
        too_few = _steps_to_the_far_slab(chain.unlisted, accuracy)
    return Enclosure.between(too_few, chain.mixing.steps_for(two_to(-accuracy))).nonnegative()


def _steps_to_the_far_slab(bins: UnlistedBins, accuracy: int) -> Ball:
    """By the Carne–Varopoulos bound, t steps reach bins b away with chance at most
    2·exp(−b²/2t)/√π(start)."""
    _, b, _, far = bins.slabs
    needed = far - mpq(1, 1 << accuracy)
    if needed <= 0:
        return arb(0)
    start = two_to(-bins.bins.exponent((0,) * bins.bins.dimension)) / bins.total_weight().high
    return b**2 / (2 * (2 / (start.sqrt() * ball(needed))).log())


@precise()
def _bin_gap(chain: BinChain) -> Enclosure:
    """2^q_bin times the spectral gap."""
    if chain.unlisted:
        return chain.unlisted.gap()
    if chain.layers and chain.size > _MOST_STATES_FOR_A_LEAST_TIME:
        # The function min(v, n − 1) on the n flat bins bounds it from above.
        n = chain.layers.runs[0].stop
        return Enclosure.between(chain.mixing.gap, mpq(12, n * (n + 1)) if n > 1 else 4)
    return certified_gap(chain.network).scaled(1 << chain.q_bin)


def _bin_inverse_gap(instance: Instance, tally: Tally) -> Result:
    p = instance.constants
    if gaps := [_bin_gap(chain).reciprocal().scaled(1 << p.q_bin) for chain in instance.bin_chains]:
        tally.at_most(greatest([*gaps]), p.d**32)
    return tally.result(unmet=unless_papers(p, BIN_CHAIN))


def _least_H(instance: Instance, tally: Tally) -> Result:
    if lengths := [_walk_length(chain, instance.constants.k) for chain in instance.bin_chains]:
        tally.at_most(greatest(lengths), instance.constants.H)
    return tally.result(unmet=unless_papers(instance.constants, (*BIN_CHAIN, "H")))


def _least_J_D(instance: Instance, tally: Tally) -> Result:
    p = instance.constants
    if trials := [_least_trials(c.ideal_success, c.tables, p.k) for c in instance.bin_chains]:
        tally.at_most(greatest(trials), p.J_D)
    return tally.result(unmet=unless_papers(p, (*BIN_CHAIN, "J_D")))


def _inverse_gap(instance: Instance, tally: Tally) -> Result:
    p = instance.constants
    if _has_a_gap(instance, tally):
        tally.at_most(instance.chain.gap.reciprocal().scaled(1 << p.q_s), p.d**160)
    return tally.result(unmet=unless_papers(p, ("U", "L", "q_s")))


def _measured(name: str, measure: Callable[..., Result], about: tuple[str, ...] = ()) -> Part:
    return Part(name, "", "", MARGINS_ONLY, measure, about)


def _from_claim(name: str, id: str) -> Part:
    (part,) = select([id])
    return _measured(name, part.check, part.about)


QUANTITIES = (
    _measured("inverse gap", _inverse_gap),
    _from_claim("Poincaré constant", "theorem-4.3/poincare"),
    _from_claim("transport constant", "lemma-4.2/transport"),
    _from_claim("trial success", "proposition-2.3/success"),
    _from_claim("dense success", "proposition-5.2/success"),
    _from_claim("bin cut ratio", "proposition-5.5/conductance"),
    _measured("bin inverse gap", _bin_inverse_gap, DENSE_SAMPLER),
    _measured("least T", _least_T),
    _measured("least J_o", _least_J_o),
    _measured("least H", _least_H, DENSE_SAMPLER),
    _measured("least J_D", _least_J_D, DENSE_SAMPLER),
)

# The power of U in what the paper proves. Margins that stay small need U above them.
PAPERS_EXPONENTS = {
    "inverse gap": 6,
    "Poincaré constant": 6,
    "transport constant": 2,
    "trial success": 0,
    "least T": 6,
    "least J_o": 0,
}
