"""How far each stage's law is from its target: by taking every step, or through spectral gaps."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache, cached_property
from math import ceil, log, prod

from .dense import MOST_LISTED, dense_masses
from .exchange import Block, LiteralGraph, State
from .reals import Number, Span, between, capped, halved, largest, power_of_half
from .tables import Table, TooLarge, Values, demand, greedy, table_count
from .unlisted import SHORT_PATH, CountedBins, Range
from .walks import Masses, Outcome, first_success, rounded_down, walk
from .witnesses import MOST_VERTICES, Circuit, Witnesses


def blocks_with_bins(graph: LiteralGraph) -> list[Block]:
    return sorted(block for block in set(graph.block.values()) if min(map(len, block)) > 1)


def bin_circuit(bins: CountedBins) -> Circuit:
    """Of the bin chain with certain proposals."""
    W = bins.W
    return Circuit.of(W, {(u, v): min(W[u], W[v]) for u in W for v in bins.kernel[u] if u < v})


class Stepped:
    """The laws themselves, exact or rounded down to `bits` places."""

    def __init__(self, graph: LiteralGraph, p: Values, bits: int | None = None) -> None:
        self.graph, self.p, self.bits = graph, p, bits
        self.mu = cache(lambda block: dense_masses(block, p, bits))

    @cached_property
    def chain(self) -> Masses[State]:
        Q = self.graph.kernel(self.p["q_s"], self.mu)
        return walk(Q, self.graph.start, self.p["T"], self.bits)

    @cached_property
    def trial(self) -> Masses[Table | None]:
        graph, law = self.graph, dict[Table | None, Fraction]()
        for X, mass in self.chain.items():
            for a, chance in self.mu(graph.block[X]).items():
                z = graph.unpad(X, a)
                law[z] = law.get(z, 0) + rounded_down(mass * chance, self.bits)
        return law

    @cached_property
    def final(self) -> Masses[Table]:
        fallback = greedy(self.graph.rows, self.graph.cols)
        return first_success(self.trial, self.p["J_o"], fallback, self.bits)

    def dense_distance(self) -> Number:
        laws = map(self.mu, blocks_with_bins(self.graph))
        return largest([_distance(law, dict.fromkeys(law, 1), len(law)) for law in laws])

    def chain_distance(self) -> Number:
        return _distance(self.chain, self.graph.f, self.graph.Lambda)

    def final_distance(self) -> Number:
        return _distance(self.final, dict.fromkeys(self.final, 1), self.graph.M)

    def excess(self) -> Number:
        """The greatest p(z) − 1/M."""
        return _with_lost(max(self.final.values()) - Fraction(1, self.graph.M), self.final)


def _distance(law: Masses[Outcome], weights: Mapping[Outcome, int], total: int) -> Number:
    """TV is the sum of what the masses have above their targets."""
    above = (max(Fraction(0), mass - Fraction(weights[z], total)) for z, mass in law.items())
    return _with_lost(sum(above, Fraction(0)), law)


def _with_lost(least: Fraction, law: Masses[Outcome]) -> Number:
    return between(least, least + 1 - sum(law.values()))


class Certified:
    """What does not depend on the schedule: gaps, and the total weights of bins."""

    def __init__(self, graph: LiteralGraph, p: Values, witnesses: Witnesses) -> None:
        self.graph, self.p, self.witnesses = graph, p, witnesses
        self.bin_weight, self.bin_gap = cache(self._bin_weight), cache(self._bin_gap)

    @cached_property
    def inverse_gap(self) -> Range:
        """Of P, over 2^q_s. Then f(X)·P(X,Y) is the number of completions that accept."""
        flows = {(X, Y): self.graph.accepting(X, Y) for X, Y in self.graph.edges}
        demand(all(n == self.graph.accepting(Y, X) for (X, Y), n in flows.items()), "P's balance")
        return self.witnesses.best_constant("the gap of P", Circuit.of(self.graph.f, flows))

    @cached_property
    def leaving(self) -> Fraction:
        """The greatest chance that P moves, times 2^q_s."""
        graph = self.graph
        return max(
            Fraction(sum(graph.accepting(X, Y) for Y in graph.neighbours[X]), graph.f[X])
            for X in graph.states
        )

    def _bin_weight(self, block: Block) -> Range:
        """Z_B."""
        bins = CountedBins(block, self.p)
        if bins.K_0**bins.e <= (MOST_LISTED if bins.e > 1 else SHORT_PATH):
            return (sum(bins.W.values(), Fraction(0)),) * 2
        return bins.total(Fraction(1, 2), self.witnesses.levels(bins))

    def _bin_gap(self, block: Block) -> Fraction:
        """At most the bin chain's gap, times 2^q_bin."""
        bins = CountedBins(block, self.p)
        if bins.K_0**bins.e > MOST_VERTICES:
            return 1 / bins.inverse_gap(self.bin_weight(block), self.witnesses.levels(bins))
        name = f"the gap on the bins of {block[0]};{block[1]}"
        return 1 / self.witnesses.best_constant(name, bin_circuit(bins))[1]

    def ideal_success(self, block: Block) -> Number:
        """The chance that v from W/Z_B, with uniform offsets, gives a table."""
        bins = CountedBins(block, self.p)
        share = table_count(*block) * bins.mean_weight_of_tables() / prod(bins.w.values())
        low, high = self.bin_weight(block)
        return between(share / high, min(Fraction(1), share / low))


class Coupled:
    """Bounds on the same distances as `Stepped`, whose cost does not depend on the schedule."""

    def __init__(self, certified: Certified, p: Values) -> None:
        self.certified, self.graph, self.p = certified, certified.graph, p

    def bin_walk(self, block: Block, exponent: int) -> Span:
        """The distance from W/Z_B after H steps, from a bin with this E_v."""
        e = CountedBins(block, self.p).e
        rate = mixing_rate(self.certified.bin_gap(block), 2 * e, self.p["q_bin"])
        start = Span.of(*self.certified.bin_weight(block)).inverse().times(power_of_half(exponent))
        return _walk_error(rate, start, self.p["H"])

    def _dense(self, block: Block) -> Span:
        bins = CountedBins(block, self.p)
        if not bins.tables_weigh_one():
            raise TooLarge("bounding a dense law with so small an allowance")
        error = self.bin_walk(block, bins.exponent((0,) * bins.e))
        for w in bins.w.values():
            error = error.plus(offset_bias(w, bins.kappa(w)))
        success = self.certified.ideal_success(block)
        return _fallback_excess(table_count(*block), success, self.p["J_D"], error).nonnegative()

    @cached_property
    def epsilon(self) -> Span:
        return Span.of(largest([0, *map(self._dense, blocks_with_bins(self.graph))]))

    def dense_distance(self) -> Span:
        return self.epsilon

    def chain_distance(self) -> Span:
        """Each step of Q is within ε of P's, and P then forgets the difference."""
        graph, T = self.graph, self.p["T"]
        if len(graph.states) == 1:
            return Span.of(0)
        rate = mixing_rate(1 / self.certified.inverse_gap[1], self.certified.leaving, self.p["q_s"])
        lingers = Span.of(T)
        if rate:
            # Two starts are within min(1, (1 − rate)ᵗ/√π_min) after t steps. Add that up over t,
            # changing from the first bound to the second at any time.
            least = min(graph.f.values())
            time = ceil(Fraction(log(graph.Lambda) - log(least)) / 2 / rate)
            later = Span.of(1 - rate).power(time).times(1 / rate)
            later = later.times(Span.of(Fraction(graph.Lambda, least)).up_to_root())
            lingers = capped(later.plus(time), T)
        ideal = _walk_error(rate, Span.of(Fraction(graph.f[graph.start], graph.Lambda)), T)
        return capped(ideal.plus(self.epsilon.times(lingers)), 1)

    def excess(self) -> Span:
        error = capped(self.chain_distance().plus(self.epsilon), 1)
        M = self.graph.M
        return _fallback_excess(M, Fraction(M, self.graph.Lambda), self.p["J_o"], error)

    def final_distance(self) -> Span:
        return self.excess().nonnegative()


def offset_bias(w: int, kappa: int) -> Number:
    """From uniform. Of the w offsets, 2^κ mod w have one string more than the others."""
    heavier = pow(2, kappa, w)
    return halved(Fraction(heavier * (w - heavier), w), kappa)


def mixing_rate(gap: Fraction, leaving: Fraction | int, q: int) -> Fraction:
    """No eigenvalue but the first is above 1 − rate in size. Holding keeps them off −1."""
    return min(gap / 2**q, 2 * (1 - Fraction(leaving) / 2**q), Fraction(1))


def _walk_error(rate: Fraction, start_mass: Span, steps: int) -> Span:
    """For a reversible chain, TV ≤ ½·√(1/π(start) − 1)·(1 − rate)^steps."""
    spread = start_mass.inverse().minus(1).up_to_root().times(Fraction(1, 2))
    return capped(spread.times(Span.of(1 - rate).power(steps)), 1)


def _fallback_excess(size: int, success: Number, trials: int, error: Span) -> Span:
    """For trials within `error` of ideal ones: both the greatest mass − 1/size, and TV.

    In an ideal run each is (1 − success)^trials·(1 − 1/size). The two runs can part only in a
    trial that the ideal one reaches, and it reaches 1/success of them at most, on average.
    """
    ideal = Span.of(1).minus(success).nonnegative().power(trials).times(Fraction(size - 1, size))
    apart = capped(error.times(capped(Span.of(success).inverse(), trials)), 1)
    return Span.of(ideal.minus(apart), capped(ideal.plus(apart), 1))
