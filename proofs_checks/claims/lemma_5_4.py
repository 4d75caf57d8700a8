import random
from collections.abc import Iterator
from typing import Any, NamedTuple

from gmpy2 import mpq

from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.enclosure import Enclosure, ball, is_at_most, precise
from tablelaw.exact.numbers import lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.markov.cuts import MOST_VERTICES, conductance, good_cut_ratio
from tablelaw.markov.kernel import Kernel, distance_from
from tablelaw.markov.mixing import mixing_time
from tablelaw.markov.mixing_bounds import ceiling
from tablelaw.markov.network import Network
from tablelaw.markov.powers import propagate
from tablelaw.markov.spectral import certified_gap
from tablelaw.proofs_checks.claim import BIN_CHAIN, Claim
from tablelaw.proofs_checks.instance import Instance
from tablelaw.runtime.errors import OverBudget
from tablelaw.verify.tuning import quickly

claim = Claim("lemma-5.4", "Mixing from a variance inequality, and from cuts")

_NEEDS = "P reversible and P(x,x) ≥ 1/2, which the chains tried are made to meet"
_MOST_STATES = 1500
_NO_CHAIN = f"no connected chain of 2 to {_MOST_STATES:,} states"


class _Chain(NamedTuple):
    name: Any
    kernel: Kernel
    masses: Integers
    gap: Enclosure

    @property
    def network(self) -> Network:
        return Network.of_chain(self.kernel, self.masses)


def _chain(name: Any, kernel: Kernel, masses: Integers) -> _Chain:
    return _Chain(name, kernel, masses, certified_gap(Network.of_chain(kernel, masses)))


def _real_chains(instance: Instance) -> list[_Chain]:
    """The small chain and some bin chains, with the fewest proposal bits that leave them lazy."""
    graph, chains = instance.graph, []
    if 1 < len(graph.states) <= _MOST_STATES and instance.chain.gap.low > 0:
        q_s = lg(2 * graph.max_degree)
        gap = instance.chain.gap.scaled(mpq(1, 1 << q_s))
        chains.append(
            _Chain(f"P with q_s = {q_s}", instance.chain.ideal_kernel(q_s), graph.weights, gap)
        )
    for chain in instance.some(instance.bin_chains, instance.effort // 30):
        if chain.size <= _MOST_STATES and chain.q_bin == lg(4 * chain.bins.dimension):
            chains.append(_chain(f"bins of {chain.bins.block}", chain.listing[2], chain.weights))
    return chains


def _generated_chains() -> Iterator[_Chain]:
    """Metropolis chains for random masses on random connected graphs."""
    for seed in range(24):
        rng = random.Random(seed)
        size = rng.randint(2, 11)
        masses = [rng.choice((1, 1, 2, 5, 40)) for _ in range(size)]
        pairs = {(rng.randrange(x), x) for x in range(1, size)}
        pairs |= {(x, y) for y in range(size) for x in range(y) if rng.random() < seed % 3 / 5}
        rows: list[dict[int, Any]] = [{} for _ in range(size)]
        for x, y in [*pairs, *(pair[::-1] for pair in pairs)]:
            rows[x][y] = min(mpq(masses[y], masses[x]), 1) / mpq(2 * size)
        yield _chain(f"generated from seed {seed}", Kernel.from_rows(rows), integers(masses))


@precise()
def _test_mixing(tally: Tally, chain: _Chain, starts: Any) -> None:
    """At the first t where the bound is below 1/2, with K as small as it is certified to be."""
    K, total = max(mpq(1), 1 / chain.gap.rationals()[0]), chain.masses.sum()
    least = ball(chain.masses.min(), total)
    t = ceiling(ball(K) * (2 / least).log())
    bound = Enclosure.around(ball(-t / K).exp() / least)
    for start in starts:
        witness = {"chain": chain.name, "start": start, "t": t}
        try:
            with quickly():
                law, denominator = propagate(chain.kernel, start, t)
        except OverBudget:
            # The distance never grows, so it is enough to get within the bound by then.
            target = [mpq(mass, total) for mass in chain.masses]
            needed = mixing_time(chain.kernel, target, bound.rationals()[0], [start])
            tally.that(needed <= t, witness | {"steps needed": needed})
        else:
            tally.chance_at_most(distance_from(law, denominator, chain.masses), bound, witness)


def _test_cuts(tally: Tally, chain: _Chain) -> None:
    """A single cut's ratio is at least κ, so passing with it is a pass with κ too."""
    every_cut = chain.kernel.size <= MOST_VERTICES
    ratio = (conductance if every_cut else good_cut_ratio)(chain.network)
    best, bound = chain.gap.reciprocal(), 2 / ratio**2
    witness = {"chain": chain.name, "κ" if every_cut else "κ at most": ratio}
    if every_cut or is_at_most(best, bound):
        tally.at_most(best, bound, witness)
    else:
        tally.that(None, witness)


@claim.part("mixing", _NEEDS, BIN_CHAIN)
def mixing(instance: Instance, tally: Tally) -> Result:
    """(5.14) If Var_π ≤ K·𝓔_P with K ≥ 1, then TV(Pᵗ(x,·), π) ≤ e^(−t/K)/π_min. Tried on the
    small chain and on bin chains, at one t."""
    chains = instance.shared(_real_chains)
    for chain in chains:
        size = chain.kernel.size
        _test_mixing(tally, chain, instance.some(range(size), min(8, 2 * instance.effort // size)))
    return tally.result(possible=sum(chain.kernel.size for chain in chains), idle=_NO_CHAIN)


@claim.part("cuts", _NEEDS, BIN_CHAIN)
def cuts(instance: Instance, tally: Tally) -> Result:
    """If every cut has flow at least κ times its lighter side's mass, then K = 2/κ² will do. The
    best K is reported. κ is exact up to 16 states; beyond, one cut bounds it."""
    for chain in instance.shared(_real_chains):
        _test_cuts(tally, chain)
    return tally.result(idle=_NO_CHAIN)


@claim.part("generated", _NEEDS, uses=None)
def generated(tally: Tally) -> Result:
    """Both statements, on seeded reversible chains, from every start and over every cut."""
    for chain in _generated_chains():
        _test_mixing(tally, chain, range(chain.kernel.size))
        _test_cuts(tally, chain)
    return tally.result()
