import random
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import Formulas
from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.enclosure import Enclosure, Value, ball, is_at_most, precise
from tablelaw.exact.numbers import Rational, lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.cuts import MOST_VERTICES, conductance, good_cut
from tablelaw.markov.kernel import Kernel, distance_from
from tablelaw.markov.mixing import mixing_time
from tablelaw.markov.mixing_bounds import ceiling
from tablelaw.markov.network import Network
from tablelaw.markov.powers import likely_cost, propagate
from tablelaw.markov.rounded_walk import enclosed_distance, rounded_walk_cost
from tablelaw.markov.spectral import certified_gap
from tablelaw.proofs_checks.claim import BIN_CHAIN, Claim
from tablelaw.proofs_checks.instance import DEFAULT_EFFORT, Instance
from tablelaw.runtime.budget import fits
from tablelaw.runtime.errors import OverBudget
from tablelaw.verify.starting import quickly

claim = Claim("lemma-5.4", "Mixing from a variance inequality, and from cuts")

_NEEDS = "P reversible and P(x,x) ≥ 1/2, which the chains tried are made to meet"
_MOST_STATES = 1500  # of a chain that is tried, or more with a greater effort
_EXACT_SECONDS = 0.0005  # for each unit of effort, on one walk
_HAIR_LESS = 1 - mpq(1, 2**20)
_NO_CHAIN = "no connected, reversible chain of two or more states"


class _Chain(NamedTuple):
    name: str
    kernel: Kernel
    masses: Integers
    gap: Enclosure

    @property
    def network(self) -> Network:
        return Network.of_chain(self.kernel, self.masses)


def _chain(name: str, kernel: Kernel, masses: Integers) -> _Chain:
    return _Chain(name, kernel, masses, certified_gap(Network.of_chain(kernel, masses)))


def _real_chains(instance: Instance) -> tuple[list[_Chain], list[int]]:
    """The chains to try, with the fewest bits that leave them lazy; and the sizes of all."""
    graph, small, chains, sizes = instance.graph, instance.chain, [], []
    most = _MOST_STATES * max(1, instance.effort // DEFAULT_EFFORT)
    if len(graph.states) > 1 and small.is_reversible and small.is_connected:
        sizes.append(len(graph.states))
        if len(graph.states) <= most:
            q_s = lg(2 * graph.max_degree)
            gap = small.gap.scaled(mpq(1, 1 << q_s))
            chains.append(
                _Chain(f"P with q_s = {q_s}", small.ideal_kernel(q_s), graph.weights, gap)
            )
    lazy = [c for c in instance.bin_chains if c.q_bin == lg(4 * c.bins.dimension)]
    for chain in instance.some([c for c in lazy if c.size <= most], instance.effort // 30):
        chains.append(_chain(f"bins of {chain.bins.block}", chain.listing[2], chain.weights))
    sizes += [chain.size for chain in lazy]
    if sizes and not chains:
        needed = DEFAULT_EFFORT * -(-min(sizes) // _MOST_STATES)
        raise OverBudget(f"the least chain has {min(sizes):,} states; --effort {needed} takes it")
    return chains, sizes


def _generated_chains() -> Iterator[_Chain]:
    """Metropolis chains for random masses on random connected graphs."""
    for seed in range(24):
        rng = random.Random(seed)
        size = rng.randint(2, 11)
        masses = [rng.choice((1, 1, 2, 5, 40)) for _ in range(size)]
        pairs = {(rng.randrange(x), x) for x in range(1, size)}
        pairs |= {(x, y) for y in range(size) for x in range(y) if rng.random() < seed % 3 / 5}
        rows: list[dict[int, Rational]] = [{} for _ in range(size)]
        for x, y in [*pairs, *(pair[::-1] for pair in pairs)]:
            rows[x][y] = mpq(min(masses[y], masses[x]), 2 * size * masses[x])
        yield _chain(f"generated from seed {seed}", Kernel.from_rows(rows), integers(masses))


def _is_sharp(found: Enclosure) -> bool:
    low, high = found.rationals()
    return 100 * high <= 101 * low


def _distance(chain: _Chain, start: int, t: int, effort: int) -> Value:
    """Exact if the effort allows, or if machine words do not get it to 1%."""
    kernel = chain.kernel
    entries = kernel.size + len(kernel.sources)
    exact = likely_cost(kernel.size, entries, lg(kernel.denominator), t)
    rounded = rounded_walk_cost(kernel.size, t)
    if exact.seconds > max(rounded.seconds, _EXACT_SECONDS * effort) and fits(*rounded):
        distance = enclosed_distance(kernel, start, t, chain.masses)
        if _is_sharp(distance):
            return distance
    return distance_from(*propagate(kernel, start, t), chain.masses)


@precise()
def _test_mixing(tally: Tally, chain: _Chain, starts: Iterable[int], effort: int) -> None:
    """At the first t where the bound is surely below 1/2, and with the least K."""
    low, high = chain.gap.rationals()
    # A sharp gap is taken whole, and a hair more, so that the bounds from two machines' guesses
    # overlap, as baselines need.
    slow, fast = min(mpq(1), low), min(mpq(1), high if _is_sharp(chain.gap) else low)
    total = chain.masses.sum()
    least = ball(chain.masses.min(), total)
    t = ceiling((2 / least).log() / ball(slow))
    bound = Enclosure.between(*(ball(-t * gap).exp() / least for gap in (fast, slow * _HAIR_LESS)))
    for start in starts:
        witness = {"chain": chain.name, "start": start, "t": t}
        try:
            with quickly():
                tally.chance_at_most(_distance(chain, start, t, effort), bound, witness)
        except OverBudget:
            # The distance never grows, so it is enough to get within the bound by then.
            target = [mpq(mass, total) for mass in chain.masses]
            needed = mixing_time(chain.kernel, target, bound.rationals()[0], [start])
            tally.that(needed <= t, witness | {"steps needed": needed})


def _test_cuts(tally: Tally, chain: _Chain) -> None:
    """A single cut's ratio is at least κ, so passing with it is a pass with κ too."""
    best = chain.gap.reciprocal()
    if chain.kernel.size <= MOST_VERTICES:
        kappa = conductance(chain.network)
        tally.at_most(best, mpq(2, kappa**2), {"chain": chain.name, "κ": kappa})
        return
    ratio = good_cut(chain.network)[0]
    # Which cut is found may differ between machines. As κ ≥ gap/2, these ends hold 2/κ² on all.
    bound = Enclosure.between(mpq(2, ratio**2), 8 * best.rationals()[1] ** 2)
    witness = {"chain": chain.name, "κ at most": ratio}
    if is_at_most(best, bound):
        tally.at_most(best, bound, witness)
    else:
        tally.that(None, witness)


@claim.part("mixing", _NEEDS, BIN_CHAIN)
def mixing(instance: Instance, tally: Tally) -> Result:
    """(5.14) If Var_π ≤ K·𝓔_P with K ≥ 1, then TV(Pᵗ(x,·), π) ≤ e^(−t/K)/π_min. Tried on the
    small chain and on bin chains, at one t."""
    chains, sizes = instance.shared(_real_chains)
    for chain in chains:
        size = chain.kernel.size
        starts = instance.some(range(size), min(8, 2 * instance.effort // size))
        _test_mixing(tally, chain, starts, instance.effort)
    return tally.result(possible=sum(sizes), idle=_NO_CHAIN)


@claim.part("cuts", _NEEDS, BIN_CHAIN)
def cuts(instance: Instance, tally: Tally) -> Result:
    """If every cut has flow at least κ times its lighter side's mass, then K = 2/κ² will do. The
    best K is reported. κ is exact up to 16 states; beyond, one cut bounds it."""
    chains, sizes = instance.shared(_real_chains)
    for chain in chains:
        _test_cuts(tally, chain)
    return tally.result(possible=len(sizes), idle=_NO_CHAIN)


@claim.part("generated", _NEEDS, uses=None)
def generated(_: Formulas, tally: Tally) -> Result:
    """Both statements, on seeded reversible chains, from every start and over every cut."""
    for chain in _generated_chains():
        _test_mixing(tally, chain, range(chain.kernel.size), DEFAULT_EFFORT)
        _test_cuts(tally, chain)
    return tally.result()
