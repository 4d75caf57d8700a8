"""What each verdict asserts, worked out from the margins and the parameters alone."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, cached_property
from itertools import pairwise, product
from typing import Any, NamedTuple

from .dense import MOST_LISTED, LiteralBins
from .exchange import Children, LiteralGraph
from .reals import Number, Span, lies_in, magnitude, not_above, power_of_half
from .softened import LiteralFlow, LiteralWeights
from .stages import Certified, Coupled, Stepped, blocks_with_bins
from .tables import (
    Line,
    NotCovered,
    TooLarge,
    Values,
    all_tables,
    demand,
    paper_formulas,
    table_count,
)
from .witnesses import Circuit, Witnesses

_DENSE = ("B", "A", "allowance", "q_bin", "H", "J_D", "offset_bits")
SETTABLE = ("U", "L", "C", "q_s", "T", "J_o", *_DENSE, "D")
FLOW = "lemma-4.2/flow"  # the one result that may have a U and a C of its own
_MOST_BITS = 2**16
_MOST_SOFTENED_TERMS = 10**5


class Inequality(NamedTuple):
    value: Number
    relation: str  # "≤" or "≥"
    bound: Number
    where: dict[str, Any] | None = None  # what a result's witness says of this case


class Findings(NamedTuple):
    cases: int
    inequalities: tuple[Inequality, ...] | list[Inequality] = ()
    true: bool = True  # all that is not an inequality
    met: bool = True  # the statement's conditions
    also: tuple[int, ...] = ()  # other true numbers of cases, where a run may list more
    possible: int | None = None  # how many cases exist, if not all were tried


class Rebuilt:
    """One instance. The result in hand has its `own` parameters, and a `stated` figure that only
    guides the choice of method."""

    def __init__(self, rows: Line, cols: Line, p: Values, witnesses: Witnesses) -> None:
        self.p, self.d, self.witnesses = p, p["d"], witnesses
        self.stated: Number | None = None
        self.own: Values = {}
        demand(p["U"] >= 2, "U is below 2")
        self.graph = graph = LiteralGraph(rows, cols, p["U"], p["L"])
        if "C" in p and any(rows):
            demand(p["C"] > sum(rows) + len(graph.I) * len(graph.J) * p["L"], "C is too small")
        if "q_s" in p:
            demand(p["q_s"] >= (max(1, graph.degree) - 1).bit_length(), "q_s is too small")
        self.certified = Certified(graph, p, witnesses)
        self._stepped = cache(lambda bits: Stepped(graph, p, bits))

    def has_papers(self, *names: str) -> bool:
        paper = paper_formulas(self.graph.rows, self.graph.cols, self.p["k"], self.p)
        return all(self.p[name] == paper[name] for name in names or SETTABLE)

    @cached_property
    def pairs(self) -> list[Children]:
        contexts = self.graph.contexts.items()
        return [self.graph.children(c, l) for c, z in contexts for l in z if l - 1 in z]

    @cached_property
    def transports(self) -> list[Fraction]:
        return [self.witnesses.transport(self.graph, pair) for pair in self.pairs]

    def measured(self, figure: str, p: Values) -> Number:
        """One of the figures that `Stepped` and `Coupled` both give, as sharply as was stated."""
        stated, coupled = self.stated or 0, Coupled(self.certified, p)
        if not isinstance(stated, Span):  # laws are dyadic, so enough places round nothing
            exact = (self._stepped(places) for places in (2**10, 2**13, _MOST_BITS))
            return _first(figure, [*exact, coupled], lambda found: found == stated)
        width = Span(stated.high, stated.high).minus(Span(stated.low, stated.low)).high
        places, sharpness = 256 - magnitude(width), magnitude(stated.high) - magnitude(width)
        methods: list[Stepped | Coupled] = [coupled]
        if 0 < places < _MOST_BITS and p is self.p:
            stepped = self._stepped(1 << places.bit_length())
            methods = [stepped, coupled] if sharpness > 100 else [coupled, stepped]
        return _first(figure, methods, lambda found: lies_in(found, stated))

    def decided(self, figure: str, p: Values, bound: Number) -> Number:
        methods = [Coupled(self.certified, p), self._stepped(2**10), self._stepped(2**13)]
        return _first(figure, methods, lambda found: not_above(found, bound) is not None)


def _first(figure: str, methods: Sequence[object], will_do: Callable[[Number], bool]) -> Number:
    """By the first method that will do, or else by the first that is not too long."""
    found: list[Number] = []
    refusals = []
    for method in methods:
        try:
            found.append(getattr(method, figure)())
        except TooLarge as refusal:
            refusals.append(refusal)
            continue
        if will_do(found[-1]):
            return found[-1]
    if not found:
        raise refusals[0]
    return found[0]


STATEMENTS: dict[str, Callable[[Rebuilt], Findings]] = {}
Reading = Callable[[Rebuilt], Findings]


def _reads(*ids: str) -> Callable[[Reading], Reading]:
    def register(reading: Reading) -> Reading:
        STATEMENTS.update(dict.fromkeys(ids, reading))
        return reading

    return register


def _each(inequalities: list[Inequality], true: bool = True, met: bool = True) -> Findings:
    return Findings(len(inequalities), inequalities, true, met)


@_reads("states", "proposition-2.3/states")
def _states(it: Rebuilt) -> Findings:
    """The states are listed by their definition, so what is left to confirm is their number."""
    return Findings(len(it.graph.states) + it.graph.M, also=(len(it.graph.states),))


@_reads("fibers", "proposition-2.3/bijection")
def _unpadding(it: Rebuilt) -> Findings:
    g = it.graph
    if g.Z_0 <= MOST_LISTED:
        images = (g.unpad(X, a) for X in g.transversals for a in all_tables(*g.block[X]))
        true = sorted(z for z in images if z is not None) == all_tables(g.rows, g.cols)
    else:  # taking L off is injective, so it is enough to count
        left = [(g.residuals(x, 0) or [], g.residuals(q, 1) or []) for x, q in g.transversals]
        true = sum(table_count(*block) for block in left) == g.M
    return Findings(g.Z_0, true=true, also=(len(set(g.block.values())) + 1,))


@_reads("graph", "theorem-4.3/connected")
def _connected(it: Rebuilt) -> Findings:
    reached, size = {it.graph.start}, 0
    while size < len(reached):
        size = len(reached)
        reached |= {Y for X in reached for Y in it.graph.neighbours[X]}
    return Findings(size if len(it.graph.states) > 1 else 0, true=size == len(it.graph.states))


def _within(it: Rebuilt, figure: str, cases: int, accuracy: int) -> Findings:
    if not cases:
        return Findings(0)
    return Findings(cases, [Inequality(it.measured(figure, it.p), "≤", power_of_half(accuracy))])


@_reads("dense")
def _dense(it: Rebuilt) -> Findings:
    return _within(it, "dense_distance", len(blocks_with_bins(it.graph)), it.p["k"])


@_reads("chain")
def _chain(it: Rebuilt) -> Findings:
    g = it.graph
    runs = len(g.states) > 1 and min(len(g.rows), len(g.cols)) > 1
    return _within(it, "chain_distance", len(g.states) if runs else 0, it.p["k"])


@_reads("final")
def _final(it: Rebuilt) -> Findings:
    return _within(it, "final_distance", it.graph.M if it.graph.M > 1 else 0, it.p["k"])


def _for_correction(it: Rebuilt) -> Values:
    """At the paper's values, the exact sampler runs the bounded one with k = 2D."""
    if it.has_papers() and it.p["k"] < 2 * it.p["D"]:
        return paper_formulas(it.graph.rows, it.graph.cols, 2 * it.p["D"], {})
    return it.p


@_reads("correction")
def _correction(it: Rebuilt) -> Findings:
    """n_z ≥ 0 says p(z) − 1/M ≤ 1/(M(2^D − 1)). The rest of Theorem 6.4 is then algebra."""
    g, D = it.graph, it.p["D"]
    if g.M == 1:
        return Findings(0)
    if D < 10**4:
        room: Number = Fraction(1, g.M * (2**D - 1)) if D else 1
    else:
        room = Span((1, D), (1, D)).minus(1).times(g.M).inverse()
    return Findings(
        g.M, [Inequality(it.measured("excess", _for_correction(it)), "≤", room)], also=(g.M + 3,)
    )


@_reads("theorem-6.4/nonnegative", "theorem-1.1/exact")
def _nonnegative(it: Rebuilt) -> Findings:
    found, D = _correction(it), it.p["D"]
    if not found.cases or (it.graph.M - 1).bit_length() > D:
        return found._replace(met=False)
    bound = power_of_half(2 * D)
    distance = it.decided("final_distance", _for_correction(it), bound)
    return found._replace(met=bool(not_above(distance, bound)))


@_reads("theorem-6.2/accuracy", "theorem-1.1/bounded")
def _accuracy(it: Rebuilt) -> Findings:
    return _final(it)._replace(met=it.has_papers())


@_reads("lemma-2.1/repair")
def _repair(it: Rebuilt) -> Findings:
    g = it.graph
    repairs = {X: g.repair(X) for X in g.states if X[0] != X[1]}
    true = len({(g.defect_cells(X), Y) for X, Y in repairs.items()}) == len(repairs)
    for X, Y in repairs.items():
        s, t = (g.small[k] for k in g.defect_cells(X))
        large = t[0] in g.I and s[1] in g.J
        R = [r + (large and i == t[0]) for r, i in zip(g.block[X][0], g.I, strict=True)]
        P = [c + (large and j == s[1]) for c, j in zip(g.block[X][1], g.J, strict=True)]
        true = true and g.block.get(Y) == (tuple(R), tuple(P))
    return _each([Inequality(g.f[X], "≤", g.f.get(Y, 0)) for X, Y in repairs.items()], true)


@_reads("lemma-2.1/prefix")
def _prefix(it: Rebuilt) -> Findings:
    g, facts = it.graph, []
    for x, q in (X for X in g.states if X[0] != X[1]):
        s, t = g.defect_cells((x, q))
        if t > s:
            value = q[s] if g.small[s][0] == g.small[t][0] else x[s]
            facts.append(g.repair((x, q))[0][: s + 1] == (*x[:s], value))
    return Findings(len(facts), true=all(facts))


@_reads("lemma-2.1/crossing")
def _crossing(it: Rebuilt) -> Findings:
    g, found = it.graph, []
    for prefix, z in g.contexts.items():
        for pair in (g.children(prefix, l) for l in {*z, *(j + 1 for j in z)}):
            for t, c_t in pair.crossing.items():
                child = pair.plus if g.small[t][0] == g.small[len(prefix)][0] else pair.minus
                where = {"context": list(prefix), "l": pair.l, "t": list(g.small[t])}
                found.append(Inequality(c_t, "≤", g.mass(child), where))
    return _each(found)


@_reads("lemma-2.1/degree")
def _degree(it: Rebuilt) -> Findings:
    g = it.graph
    return Findings(len(g.states) if g.edges else 0, [Inequality(g.degree, "≤", 5 * it.d**2 + 1)])


@_reads("proposition-2.3/masses")
def _masses(it: Rebuilt) -> Findings:
    g, floor = it.graph, Fraction(1, (it.p["C"] + 1) ** (2 * it.d))
    defects = Inequality(g.Lambda, "≤", (1 + it.d**2) * g.Z_0)
    least = Inequality(Fraction(min(g.f.values()), g.Lambda), "≥", floor)
    return Findings(3, [defects, least], 0 < g.Z_0 <= g.Lambda)


@_reads("proposition-2.3/success")
def _success(it: Rebuilt) -> Findings:
    g, met = it.graph, not it.graph.I or it.p["U"] >= 8 * it.p["L"] * it.d**4
    return _each([Inequality(Fraction(g.M, g.Lambda), "≥", Fraction(1, 2 + 2 * it.d**2))], met=met)


@_reads("lemma-4.1")
def _log_concave(it: Rebuilt) -> Findings:
    """A log-concave sequence on an interval has no dip."""
    found, intervals = [], []
    for children in it.graph.contexts.values():
        z = {j: it.graph.mass(child) for j, child in sorted(children.items())}
        if len(z) > 1:
            intervals.append(all(b == a + 1 for a, b in pairwise(z)))
        inner = (j for j in z if j - 1 in z and j + 1 in z)
        found += [Inequality(z[j] ** 2, "≥", z[j - 1] * z[j + 1]) for j in inner]
    return Findings(len(found) + len(intervals), found, all(intervals))


def _transports(it: Rebuilt) -> Iterator[tuple[Fraction, int, int, int, dict[str, Any]]]:
    for pair, best in zip(it.pairs, it.transports, strict=True):
        z_minus, z_plus = it.graph.mass(pair.minus), it.graph.mass(pair.plus)
        where = {"context": list(pair.prefix), "l": pair.l, "z₋": z_minus, "z₊": z_plus}
        yield best, z_minus, z_plus, sum(pair.crossing.values()), where


@_reads("lemma-4.2/transport")
def _transport(it: Rebuilt) -> Findings:
    bound = 2 + 2 * it.d * (it.p["U"] + 1) ** 2
    return _each([Inequality(min(a, b) * c, "≤", bound, w) for c, a, b, _, w in _transports(it)])


@_reads("lemma-4.2/unsoftened")
def _unsoftened(it: Rebuilt) -> Findings:
    found = []
    for best, z_minus, z_plus, crossing, where in _transports(it):
        bound = Fraction(z_minus + z_plus + 2 * (it.p["U"] + 1) ** 2 * crossing, z_minus * z_plus)
        found.append(Inequality(best, "≤", bound, where))
    return _each(found)


@_reads(FLOW)
def _flow(it: Rebuilt) -> Findings:
    """It may run at the least U that gives the same block, and at the least legal C."""
    rows, cols, large = it.graph.rows, it.graph.cols, len(it.graph.I) * len(it.graph.J)
    below = [m for m in rows + cols if m < it.p["U"]] if large else [min(max(rows), max(cols))]
    demand(it.own["U"] in (it.p["U"], 1 + max([1, *below])), "its U is wrong")
    graph, C = LiteralGraph(rows, cols, it.own["U"], it.p["L"]), it.own["C"] if large else 0
    demand(not large or C in (it.p["C"], sum(rows) + large * graph.L + 1), "its C is wrong")
    if (graph.U + 1) ** len(graph.small) * (C + 1) ** large > _MOST_SOFTENED_TERMS:
        raise NotCovered("its sums are too long to redo")
    weights, found = cache(lambda eta: LiteralWeights(graph, C, eta)), []
    for prefix, l, eta in it.witnesses.roots():
        flow = LiteralFlow(weights(eta), prefix, l)
        where = {"η": str(eta), "context": list(prefix), "l": l}
        found.append(Inequality(flow.energy, "≤", flow.bound, where))
    possible = 3 * ((graph.U + 1) ** len(graph.small) - 1)  # for three values of η
    return Findings(len(found), found, possible=possible if possible > len(found) else None)


def _variance(it: Rebuilt, name: str, states: list[Any], bound: int) -> Findings:
    if len(states) < 2:
        return Findings(0)
    masses = dict.fromkeys(it.graph.states, 0) | {X: it.graph.f[X] for X in states}
    ends = it.witnesses.best_constant(name, Circuit.of(masses, it.graph.conductances()))
    return _each([Inequality(Span.of(*ends), "≤", bound)])


@_reads("theorem-4.3/transversals")
def _on_transversals(it: Rebuilt) -> Findings:
    return _variance(it, "(4.11)", it.graph.transversals, 4 * it.d**2 * (it.p["U"] + 1) ** 6)


@_reads("theorem-4.3/poincare")
def _poincare(it: Rebuilt) -> Findings:
    bound = (1 + 2 * it.d**2) * 4 * it.d**2 * (it.p["U"] + 1) ** 6 + 2
    return _variance(it, "(4.9)", it.graph.states, bound)


@_reads("theorem-5.1/accuracy")
def _dense_accuracy(it: Rebuilt) -> Findings:
    found = _within(it, "dense_distance", len(blocks_with_bins(it.graph)), it.p["h"])
    return found._replace(met=it.has_papers())


def _dense_conditions(it: Rebuilt) -> bool:
    d, A, B = it.d, it.p["A"], it.p["B"]
    roomy = all(min(R + P) >= 2 * B for R, P in blocks_with_bins(it.graph))
    steep = A > 0 and Fraction(2 * d**2, A) + Fraction(2 * d**3, B) <= Fraction(1, 4)
    return roomy and steep and it.p["allowance"] == d and max(8 * d**3, A * d) <= B


@_reads("proposition-5.2/success")
def _ideal_success(it: Rebuilt) -> Findings:
    chances = map(it.certified.ideal_success, blocks_with_bins(it.graph))
    found = [Inequality(chance, "≥", Fraction(1, 64)) for chance in chances]
    return _each(found, met=_dense_conditions(it))


@_reads("proposition-5.5/holding")
def _bin_holding(it: Rebuilt) -> Findings:
    blocks = [LiteralBins(block, it.p) for block in blocks_with_bins(it.graph)]
    chances = (1 - Fraction(2 * bins.e, 2 ** it.p["q_bin"]) for bins in blocks)
    met = _dense_conditions(it) and it.has_papers("q_bin")
    return _each([Inequality(chance, "≥", Fraction(3, 4)) for chance in chances], met=met)


@_reads("proposition-5.5/mixing")
def _bin_mixing(it: Rebuilt) -> Findings:
    found, bound = [], power_of_half(4 * (it.p["h"] + it.d))
    for block in blocks_with_bins(it.graph):
        bins = LiteralBins(block, it.p)
        # The penalty is convex, so the lightest bin is at a vertex of the cube.
        lightest = max(map(bins.exponent, product((0, bins.K_0 - 1), repeat=bins.e)))
        found.append(Inequality(Coupled(it.certified, it.p).bin_walk(block, lightest), "≤", bound))
    return _each(found, met=it.has_papers())


def _moves(it: Rebuilt) -> list[tuple[Any, Any]]:
    return [(X, Y) for X in it.graph.states for Y in it.graph.neighbours[X]]


def _shifts(it: Rebuilt) -> dict[Any, dict[tuple[int, int], int]]:
    g = it.graph
    return {(g.block[X], g.block[Y]): g.shift(X, Y) for X, Y in _moves(it) if g.I}


@_reads("proposition-6.1/shift")
def _shift(it: Rebuilt) -> Findings:
    shifts, true = _shifts(it), True
    for (source, target), D in shifts.items():
        R, P = map(list, source)
        for (i, j), change in D.items():
            R[i], P[j] = R[i] + change, P[j] + change
        opposite = {cell: -change for cell, change in D.items()}
        true = true and (tuple(R), tuple(P)) == target and shifts[target, source] == opposite
    sizes = (max(map(abs, D.values())) for D in shifts.values())
    return _each([Inequality(size, "≤", 10 * it.d) for size in sizes], true)


@_reads("sharp-shift")
def _sharp_shift(it: Rebuilt) -> Findings:
    changes = [[abs(v) for v in D.values() if v] for D in _shifts(it).values()]
    true = all(size == 1 for sizes in changes for size in sizes)
    return _each([Inequality(len(sizes), "≤", 3) for sizes in changes], true)


@_reads("proposition-6.1/reversible")
def _reversible(it: Rebuilt) -> Findings:
    g = it.graph
    return Findings(
        len(g.edges), true=all(g.accepting(*e) == g.accepting(*e[::-1]) for e in g.edges)
    )


@_reads("proposition-6.1/holding")
def _holding(it: Rebuilt) -> Findings:
    g, codes = it.graph, 2 ** it.p["q_s"]
    least = Inequality(1 - it.certified.leaving / codes, "≥", Fraction(1, 2))
    return Findings(len(g.states) if g.edges else 0, [least], met=codes >= 2 * g.degree)


@_reads("proposition-6.1/edges")
def _edges(it: Rebuilt) -> Findings:
    g, found = it.graph, []
    for X, Y in _moves(it):
        chance = Fraction(g.accepting(X, Y), g.f[X] * 2 ** it.p["q_s"])
        found.append(Inequality(chance, "≥", Fraction(min(g.f[X], g.f[Y]), g.f[X] * 128 * it.d**2)))
    return _each(found, met=it.has_papers("q_s") and (not g.I or it.p["L"] >= 80 * it.d**5))


@_reads("proposition-6.1/gap")
def _gap(it: Rebuilt) -> Findings:
    if len(it.graph.states) == 1:
        return Findings(0)
    inverse = Span.of(*it.certified.inverse_gap).times(2 ** it.p["q_s"])
    met = it.has_papers("U", "L", "q_s")
    return _each([Inequality(inverse, "≤", 98_560 * it.d**126)], met=met)
