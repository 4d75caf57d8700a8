"""What each verdict asserts, worked out from the margins and the parameters alone."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from .dense import MOST_LISTED
from .exchange import LiteralGraph
from .reals import Number, Span, between, halved, not_above, power_of_half
from .rebuilt import Rebuilt
from .softened import LiteralFlow, LiteralWeights
from .stages import Coupled, blocks_with_bins, mixing_rate, offset_bias
from .tables import (
    NotCovered,
    Values,
    all_tables,
    demand,
    paper_formulas,
    table_count,
)
from .unlisted import CountedBins
from .witnesses import Circuit

FLOW = "lemma-4.2/flow"  # the one result that may have a U and a C of its own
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


def _small_entries(it: Rebuilt, bound: Callable[[int, int], Fraction]) -> Findings:
    """At each t where the bound says something. A cell that holds at least t can give t up."""
    if it.is_sampled:
        raise NotCovered("it tried only a sample of its cases")
    rows, cols, found = it.graph.rows, it.graph.cols, []
    for i, j in product(range(len(rows)), range(len(cols))):
        a, t = min(rows[i], cols[j]), 1
        while t <= a and 0 < bound(a, t) < 1:
            left = [r - t * (k == i) for k, r in enumerate(rows)]
            chance = 1 - Fraction(
                table_count(left, [c - t * (k == j) for k, c in enumerate(cols)]), it.graph.M
            )
            found.append(Inequality(chance, "≤", bound(a, t), {"cell": [i, j], "a": a, "t": t}))
            demand(len(found) <= MOST_LISTED, "it cannot have tried every case")
            t += 1
    return _each(found)


@_reads("lemma-2.2")
def _rare_small_entries(it: Rebuilt) -> Findings:
    return _small_entries(it, lambda a, t: Fraction(4 * t * it.d**3, a))


@_reads("sharp-small-entry")
def _sharp_small_entries(it: Rebuilt) -> Findings:
    e = (len(it.graph.rows) - 1) * (len(it.graph.cols) - 1)
    return _small_entries(it, lambda a, t: Fraction(t * e, a + e))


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


def _all_bins(it: Rebuilt) -> list[CountedBins]:
    return [CountedBins(block, it.p) for block in blocks_with_bins(it.graph)]


@_reads("theorem-5.1/offsets")
def _offsets(it: Rebuilt) -> Findings:
    kappas = {w: bins.kappa(w) for bins in _all_bins(it) for w in bins.w.values()}
    return _each([Inequality(offset_bias(w, k), "≤", halved(w, k)) for w, k in kappas.items()])


@_reads("theorem-5.1/accuracy")
def _dense_accuracy(it: Rebuilt) -> Findings:
    found = _within(it, "dense_distance", len(blocks_with_bins(it.graph)), it.p["h"])
    return found._replace(met=it.has_papers())


def _dense_conditions(it: Rebuilt) -> bool:
    d, A, B = it.d, it.p["A"], it.p["B"]
    roomy = all(min(R + P) >= 2 * B for R, P in blocks_with_bins(it.graph))
    steep = A > 0 and Fraction(2 * d**2, A) + Fraction(2 * d**3, B) <= Fraction(1, 4)
    return roomy and steep and it.p["allowance"] == d and max(8 * d**3, A * d) <= B


@_reads("proposition-5.2/flat")
def _flat(it: Rebuilt) -> Findings:
    blocks = _all_bins(it)
    true = all(bins.mean_weight_of_tables() == 1 for bins in blocks)
    met = all(it.p["allowance"] >= bins.e for bins in blocks)
    return Findings(sum(table_count(bins.R, bins.P) for bins in blocks), true=true, met=met)


@_reads("proposition-5.2/success")
def _ideal_success(it: Rebuilt) -> Findings:
    chances = map(it.certified.ideal_success, blocks_with_bins(it.graph))
    found = [Inequality(chance, "≥", Fraction(1, 64)) for chance in chances]
    return _each(found, met=_dense_conditions(it))


@_reads("proposition-5.5/holding")
def _bin_holding(it: Rebuilt) -> Findings:
    chances = (1 - Fraction(2 * bins.e, 2 ** it.p["q_bin"]) for bins in _all_bins(it))
    met = _dense_conditions(it) and it.has_papers("q_bin")
    return _each([Inequality(chance, "≥", Fraction(3, 4)) for chance in chances], met=met)


@_reads("proposition-5.5/conductance")
def _cut_ratio(it: Rebuilt) -> Findings:
    found = []
    for bins in _all_bins(it):
        if bins.e > 1 and bins.K_0**bins.e <= MOST_LISTED:
            raise NotCovered("its bins were listed")
        Z_B = it.certified.bin_weight((bins.R, bins.P))
        ends = bins.cut_ratio(Z_B, it.witnesses.levels(bins))
        ratio = between(*(end / 2 ** it.p["q_bin"] for end in ends))
        found.append(Inequality(ratio, "≥", Fraction(1, 10**5 * it.d**2 * bins.K_0)))
    return _each(found, met=_dense_conditions(it) and it.has_papers("q_bin"))


@_reads("proposition-5.5/mixing")
def _bin_mixing(it: Rebuilt) -> Findings:
    found, bound = [], power_of_half(4 * (it.p["h"] + it.d))
    for block in blocks_with_bins(it.graph):
        bins = CountedBins(block, it.p)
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


@_reads("proposition-6.1/mixing")
def _mixing(it: Rebuilt) -> Findings:
    """The bound from the gap starts below (C + 1)^(2d), and falls faster than e^(−t/d¹⁶⁰)."""
    g = it.graph
    if len(g.states) == 1:
        return Findings(0)
    rate = mixing_rate(1 / it.certified.inverse_gap[1], it.certified.leaving, it.p["q_s"])
    start = g.Lambda <= g.f[g.start] * (it.p["C"] + 1) ** (2 * it.d)
    faster = Inequality(rate, "≥", Fraction(1, it.d**160))
    return Findings(2, [faster], start, it.has_papers("U", "L", "q_s"))
