"""The paper's bounds are so loose that a wrong object may obey them. So the objects are checked."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import accumulate
from math import prod
from typing import Any

from gmpy2 import mpq

from tablelaw.enumerate.paper.parameters import paper_values
from tablelaw.enumerate.paper.unlisted import UnlistedBins
from tablelaw.exact.enclosure import Enclosure, Value
from tablelaw.exact.numbers import lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.laws.law import Law
from tablelaw.markov.kernel import Kernel
from tablelaw.proofs_checks.claim import BIN_CHAIN, MARGINS_ONLY, Claim, ran_at
from tablelaw.proofs_checks.claims.lemma_4_2 import transports
from tablelaw.proofs_checks.claims.theorem_5_1 import NO_BLOCK
from tablelaw.proofs_checks.displays import displays
from tablelaw.proofs_checks.flow import Flow
from tablelaw.proofs_checks.instance import Instance
from tablelaw.proofs_checks.literal import (
    TOO_LARGE,
    ShortRun,
    as_fraction,
    encloses,
    if_small,
    literal_block,
    literal_graph,
    most_bins,
    small_enough,
    values_of,
)
from tablelaw.proofs_checks.softened import ETAS, Softened, removed, softened
from tablelaw.recheck.dense import uniform_law
from tablelaw.recheck.exchange import LiteralGraph
from tablelaw.recheck.reals import Number, Span, between
from tablelaw.recheck.softened import LiteralFlow, LiteralWeights
from tablelaw.recheck.stages import Certified, Coupled, bin_circuit
from tablelaw.recheck.tables import all_tables, most_bits, paper_formulas
from tablelaw.recheck.unlisted import CountedBins
from tablelaw.recheck.walks import Rows
from tablelaw.sampler.algorithm import RULES
from tablelaw.sampler.bits import BitSource
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.exact import ExactSampler
from tablelaw.sampler.rules import offset_width
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.correction import Correction, correction_weights
from tablelaw.verify.witness_search import WitnessSearch, slowest_vector

claim = Claim("definitions", "Each object equals its literal definition", about=RULES)

_SMALL = "a small instance"
_LONG_D = 5000
_STEEP = 64  # from this A on, the literal bound on a path's gap is sharper than the one in use


def _same(tally: Tally, name: str, ours: object, literal: object) -> None:
    witness: dict[str, object] = {"object": name}
    if isinstance(ours, Mapping) and isinstance(literal, Mapping):
        key = next((k for k in (*literal, *ours) if ours.get(k) != literal.get(k)), None)
        witness["at"] = key
        if key is not None:
            ours, literal = ours.get(key), literal.get(key)
    tally.that(ours == literal, witness | {"ours": ours, "literal": literal})


def _within(tally: Tally, name: str, ours: Value, literal: Number) -> None:
    ends = Enclosure(*Span.of(literal))
    tally.that(encloses(ours, literal), {"object": name, "ours": ours, "literal": ends})


def _positive(masses: Mapping[Any, Any]) -> dict[Any, Any]:
    return {outcome: mass for outcome, mass in masses.items() if mass and outcome is not None}


def _same_rows(tally: Tally, name: str, kernel: Kernel, states: list[Any], rows: Rows[Any]) -> None:
    ours = {
        (X, states[y]): p
        for X, row in zip(states, kernel.rows, strict=True)
        for y, p in row.items()
    }
    _same(tally, name, ours, _positive({(X, Y): p for X in rows for Y, p in rows[X].items()}))


@claim.part("parameters", uses=MARGINS_ONLY)
def parameters(instance: Instance, tally: Tally) -> Result:
    """d, b, h, R and each of the paper's parameters follow the formulas of section 1 and (6.4)."""
    margins, accuracy = instance.margins, 3
    ours = paper_values(margins, accuracy, {})
    literal = paper_formulas(margins.rows, margins.cols, accuracy, {})
    _same(tally, "the parameters", values_of(ours), literal)
    for settings in ({"U": 5, "L": 3, "D": 3}, {"C": 6, "D": 7}):
        literal_values = paper_formulas(
            margins.rows, margins.cols, max(8, 2 * settings["D"]), settings
        )
        _same(
            tally,
            f"with {settings}",
            values_of(paper_values(margins, None, settings)),
            {**literal_values, **settings},
        )
    _same(tally, "R", ours.R, most_bits(literal))
    return tally.result()


@claim.part("graph", _SMALL)
@if_small
def graph(instance: Instance, tally: Tally) -> Result:
    """The states, their blocks and weights f, X₀, Z₀, Λ, M, the edges, and the neighbours that the
    running sampler finds are those of section 2."""
    literal, ours, layout = instance.shared(literal_graph), instance.graph, instance.layout
    views = ours.states.views
    _same(tally, "the states", Counter(views), Counter(literal.states))
    _same(tally, "the transversals", views[: ours.states.transversals], literal.transversals)
    _same(tally, "f", dict(zip(views, ours.weights, strict=True)), literal.f)
    blocks = (literal_block(ours.blocks[k]) for k in ours.block_of)
    _same(tally, "the blocks", dict(zip(views, blocks, strict=True)), literal.block)
    _same(tally, "X₀", (views[ours.states.start], layout.start), (literal.start,) * 2)
    masses = ours.transversal_mass, ours.total_mass, ours.tables
    _same(tally, "Z₀, Λ and M", masses, (literal.Z_0, literal.Lambda, literal.M))
    edges = [
        tuple(sorted((views[x], views[y]))) for x, y in zip(ours.heads, ours.tails, strict=True)
    ]
    _same(tally, "the edges", Counter(edges), Counter(literal.edges))
    _same(tally, "the unit exchanges", Counter(edges[: ours.exchanges]), Counter(literal.exchanges))
    _same(tally, "the largest degree", ours.max_degree, literal.degree)
    least = max(2, layout.margins.total + len(literal.I) * len(literal.J) * layout.L + 1)
    _same(tally, "the least legal C", layout.least_capacity, least)
    for state in instance.some(views, instance.effort // 4):
        _same(tally, "the neighbours", layout.neighbours(state), literal.neighbours.get(state))
    return tally.result()


@claim.part("energy", _SMALL)
@if_small
def energy(instance: Instance, tally: Tally) -> Result:
    """The energy has the coefficients of (2.4). For each pair of adjacent children, z₋, z₊ and Σc_t
    are those of section 4, and the best constant is that of the literal E_σ."""
    literal, network = instance.shared(literal_graph), instance.graph.network
    views, search = instance.graph.states.views, WitnessSearch()
    edges = zip(network.heads, network.tails, network.conductances, strict=True)
    ours = {tuple(sorted((views[x], views[y]))): conductance for x, y, conductance in edges}
    _same(tally, "(2.4)", ours, literal.conductances())
    _same(tally, "the masses", dict(zip(views, network.masses, strict=True)), literal.f)
    cases = {(c.witness["context"], c.witness["l"]): c for c in instance.shared(transports)}
    pairs = {(prefix, l) for prefix, z in literal.contexts.items() for l in z if l - 1 in z}
    _same(tally, "the adjacent children", sorted(cases), sorted(pairs))
    for key in sorted(pairs & cases.keys()):
        case, pair = cases[key], literal.children(*key)
        z_minus, z_plus = literal.mass(pair.minus), literal.mass(pair.plus)
        crossing = 2 * (literal.U + 1) ** 2 * sum(pair.crossing.values())
        bound = mpq(z_minus + z_plus + crossing, z_minus * z_plus)
        _same(
            tally,
            f"(4.8) at {key}",
            (case.lighter, case.sharp_bound),
            (min(z_minus, z_plus), bound),
        )
        _within(tally, f"E_σ at {key}", case.best or 0, search.transport(literal, pair))
    return tally.result()


def _literal_weights(weights: Softened) -> LiteralWeights:
    layout = weights.layout
    graph = LiteralGraph(layout.margins.rows, layout.margins.cols, layout.U, layout.L)
    return LiteralWeights(graph, weights.gauges.C, as_fraction(weights.eta))


@claim.part("softened", _SMALL)
@if_small
def softened_sums(instance: Instance, tally: Tally) -> Result:
    """Φ and its two-removal matrices are the sums of F_η in section 3, on seeded displays, and the
    flow has the energy and the bound (4.7) of section 4."""
    instance.shared(literal_graph)
    small_enough(instance.layout.least_capacity <= 25 * instance.effort)
    weights, rng = instance.shared(softened)[ETAS[1]], instance.random("definitions")
    literal, cells = _literal_weights(weights), weights.cells

    def mass(shown: tuple[tuple[int, int], ...], values: tuple[int, ...]) -> Fraction:
        return literal.mass({cell: values[2 * k : 2 * k + 2] for k, cell in enumerate(shown)})

    for attempt in range(1 + instance.effort // 8):
        summed = rng.sample(cells, min(len(cells) - 1, 1 + attempt % 3)) if cells else []
        while prod(weights.capacity[cell] + 1 for cell in summed) > 10 * instance.effort:
            summed.pop()
        shown = tuple(cell for cell in cells if cell not in summed)
        phi = weights.shown(shown)
        for values in displays(phi, 0, 2, rng):
            _same(tally, f"Φ{values} on {shown}", phi(values), mass(shown, values))
        for p in displays(phi, 2, 1, rng) if len(summed) < 2 else ():
            active = sorted(rng.sample(range(len(p)), min(4, len(p))))
            sums = [[mass(shown, removed(removed(p, i), h)) for h in active] for i in active]
            _same(tally, f"M at {p} on {shown}", phi.two_removals(p, active).tolist(), sums)
    start, U = weights.layout.start.x, weights.layout.U
    terms = (U + 1) ** 3 * (weights.gauges.C + 1) ** len(weights.layout.large_cells)
    if len(start) > 2 and terms <= 10 * instance.effort:
        prefix, l = start[:-3], max(1, start[-3])
        flow, expected = Flow(weights, prefix, l), LiteralFlow(literal, prefix, l)
        _same(tally, "the flow", (flow.energy, flow.bound), (expected.energy, expected.bound))
    return ran_at(tally.result(), {"U": U, "L": weights.layout.L})


@claim.part("bins", _SMALL, BIN_CHAIN)
@if_small
def bins(instance: Instance, tally: Tally) -> Result:
    """The widths, κ, E_v, Z_B, the ideal success and the bin chain are those of section 5, and the
    gap in use is no more than the true one. So are the sums by layers, and the bounds that stand
    in where bins are too many to list."""
    chains = [chain for chain in instance.bin_chains if chain.size <= most_bins(instance)]
    values = values_of(instance.constants.with_values({"offset_bits": 2}))
    for chain in instance.some(chains, 1 + instance.effort // 50):
        literal = CountedBins(literal_block(chain.bins.block), values)
        widths = [*literal.w.values(), 1, 2, 3, 4]
        _same(tally, "w", dict(zip(chain.bins.free, chain.bins.widths, strict=True)), literal.w)
        _same(tally, "κ", [offset_width(w, 2) for w in widths], list(map(literal.kappa, widths)))
        corners, exponents, kernel = chain.listing
        levels = {v: literal.exponent(v) for v in literal.W}
        _same(tally, "E_v", dict(zip(corners, exponents, strict=True)), levels)
        _same_rows(tally, "the bin chain", kernel, corners, literal.kernel)
        flat = chain.bins.tables_weigh_one()
        _same(tally, "whether tables surely have W = 1", flat, literal.tables_weigh_one())
        _bin_sums(tally, chain, literal, sorted(levels.values()))
    idle = TOO_LARGE if instance.bin_chains else NO_BLOCK
    return tally.result(idle=idle)


def _bin_sums(tally: Tally, chain: BinChain, literal: CountedBins, levels: list[int]) -> None:
    weights = list(literal.W.values())
    total, share = sum(weights, Fraction(0)), Fraction(chain.tables, prod(literal.w.values()))
    _within(tally, "Z_B", chain.total_weight, total)
    _within(tally, "the ideal success", chain.ideal_success, share / total)
    # Any one function bounds the gap from above. The slowest comes within a hair of it.
    circuit = bin_circuit(literal)
    gap = 1 / circuit.quotient(slowest_vector(circuit))
    _within(tally, "the gap in use", Enclosure.between(chain.mixing.gap, 4 * literal.e), gap)
    lightest = Enclosure.between(chain.mixing_from_lightest.start_mass, 1)
    _within(tally, "the lightest bin", lightest, min(weights) / total)
    if chain.layers:
        cuts = zip(accumulate(weights), weights[1:], strict=False)
        ratio = min(weight / min(prefix, total - prefix) for prefix, weight in cuts)
        _within(tally, "the least cut ratio", chain.layers.least_cut_ratio(), ratio)
        return
    unlisted = UnlistedBins(chain.bins)
    _within(tally, "Z_B from counts", unlisted.total_weight(), total)
    _within(tally, "the gap from paths", unlisted.gap(), gap)
    for level in range(3):
        count = sum(exponent <= level for exponent in levels)
        _within(tally, f"N_{level}", Enclosure.between(*unlisted.up_to(level)), count)


@claim.part("unlisted", "a block with too many bins to list, and few free cells", BIN_CHAIN)
@if_small
def unlisted_bins(instance: Instance, tally: Tally) -> Result:
    """Where bins are not listed, the bounds on Z_B, the ideal success, the cut ratio, the walk and
    the dense law are no tighter than the formulas in the manual allow."""
    most, p = most_bins(instance), instance.constants
    chains = [c for c in instance.bin_chains if c.unlisted or (c.layers and c.size > most)]
    for chain in chains[:1]:
        block, e = literal_block(chain.bins.block), chain.bins.dimension
        small_enough(e <= 4 and 4**e * sum(block[0]).bit_length() <= 60 * instance.effort)
        # The walk is then the greatest error of a trial.
        p = p.with_values(
            {"H": chain.size**2 << 80, "J_D": 2**400, "offset_bits": chain.size << 400}
        )
        values, search = values_of(p), WitnessSearch()
        certified, literal = (
            Certified(LiteralGraph(*block, 2, 0), values, search),
            CountedBins(block, values),
        )
        low, high = Z_B = certified.bin_weight(block)
        _within(tally, "Z_B", chain.total_weight, between(low, high))
        summed = chain.layers or chain.unlisted
        fine = high < 2 * low
        if summed and fine:
            ratio = between(*literal.cut_ratio(Z_B, search.levels(literal)))
            _within(tally, "the least cut ratio", summed.least_cut_ratio(), ratio)
        if fine and literal.tables_weigh_one() and (chain.unlisted or p.A >= _STEEP):
            coupled = Coupled(certified, values)
            _within(tally, "the ideal success", chain.ideal_success, certified.ideal_success(block))
            _within(tally, "ε", chain.bounds(p).distance(), coupled.epsilon)
    return tally.result(idle="no block with too many bins to list")


@claim.part("kernels", _SMALL, BIN_CHAIN)
@if_small
def kernels(instance: Instance, tally: Tally) -> Result:
    """P and Q are those of section 6 and (6.7), entry by entry, and the certified gap of P meets
    that of the literal P, which is pinned to six figures."""
    run, views = instance.shared(ShortRun), instance.graph.states.views
    q_s, literal = run.parameters.q_s, run.literal
    _same_rows(
        tally, "P", instance.chain.ideal_kernel(q_s), views, literal.kernel(q_s, uniform_law)
    )
    _same_rows(tally, "Q", run.plan.exact.kernel, views, literal.kernel(q_s, run.stepped.mu))
    if len(views) > 1:
        low, high = run.certified.inverse_gap
        ours, true = instance.chain.gap, Enclosure(*Span.of(1 / high, 1 / low))
        tally.that(ours.overlaps(true), {"object": "the gap of P", "ours": ours, "literal": true})
        _same(tally, "the chance of leaving", instance.chain.busiest, run.certified.leaving)
    return run.result(tally)


@claim.part("laws", _SMALL, BIN_CHAIN)
@if_small
def laws(instance: Instance, tally: Tally) -> Result:
    """At a short schedule, each stage's exact law and its distance from its target are those of
    (6.5) to (6.8)."""
    run = instance.shared(ShortRun)
    ours, literal = run.plan.exact, run.stepped
    for block, law in zip(instance.graph.blocks, ours.dense, strict=True):
        _same(tally, f"μ on {block}", _positive(law), _positive(literal.mu(literal_block(block))))
    if not instance.margins.is_trivial:
        _same(tally, "the chain's law", _positive(ours.chain), _positive(literal.chain))
        _same(tally, "g", _positive(ours.trial), _positive(literal.trial))
        _same(tally, "p", _positive(ours.final), _positive(literal.final))
        _within(tally, "the chain's distance", ours.chain_distance, literal.chain_distance())
        _within(tally, "p's distance", ours.final.distance_against(1), literal.final_distance())
        correction = Correction(run.plan)
        _within(tally, "the greatest p(z) − 1/M", correction.excess.value, literal.excess())
        _same(tally, "the room for it", correction.room, Fraction(1, 3 * run.literal.M))
    if ours.bins:
        _within(tally, "ε", run.plan.dense_distance(1).value, literal.dense_distance())
    return run.result(tally)


@claim.part("enclosures", _SMALL, BIN_CHAIN)
@if_small
def enclosures(instance: Instance, tally: Tally) -> Result:
    """Each enclosed law contains the exact one. At long schedules, none is tighter than the
    couplings in the manual allow."""
    run = instance.shared(ShortRun)
    if instance.graph.tables == 1:
        return tally.result(idle="one table")
    enclosed, exact, uniform = run.plan.enclosed, run.stepped, Fraction(1, run.literal.M)
    _within(tally, "the chain's distance", enclosed.chain.distance, exact.chain_distance())
    for table, mass in _positive(exact.trial).items():
        _within(
            tally,
            f"g{table} − 1/Λ",
            enclosed.trial.difference,
            mass - Fraction(1, run.literal.Lambda),
        )
    for law in (enclosed.final, run.plan.exact.final.enclosed):
        _within(tally, "p's distance", law.distance, exact.final_distance())
        for table, mass in exact.final.items():
            _within(tally, f"p{table} − 1/M", law.difference_at(table), mass - uniform)
    for plan in run.longer_plans():
        enclosed, coupled = plan.enclosed, Coupled(run.certified, values_of(plan.parameters))
        at = f" at {plan.parameters.text(('T', 'J_o', 'H', 'J_D', 'offset_bits'))}"
        _within(tally, f"ε{at}", enclosed.dense_distance, coupled.epsilon)
        _within(
            tally, f"the chain's distance{at}", enclosed.chain.distance, coupled.chain_distance()
        )
        _within(tally, f"p's distance{at}", enclosed.final.distance, coupled.final_distance())
        _within(tally, f"p(z₀) − 1/M{at}", enclosed.final.exceptions[0][1], coupled.excess())
    far = Correction(run.plan_at(run.parameters.with_values({"D": _LONG_D})))
    _within(tally, "the room at a large D", far.room, Fraction(1, run.literal.M * (2**_LONG_D - 1)))
    return run.result(tally)


@claim.part("correction", _SMALL, BIN_CHAIN)
@if_small
def correction_branch(instance: Instance, tally: Tally) -> Result:
    """The exact sampler takes its correction branch when D bits are all zero. There each string of
    bits is tried: table z gets n_z of (6.9), and the rest are rejected. p is the uniform law,
    rounded to a few bits so that the strings are few."""
    run, margins = instance.shared(ShortRun), instance.margins
    tables, D = all_tables(margins.rows, margins.cols), run.parameters.D
    size, whole = len(tables), 4 << lg(len(tables))
    if size == 1:
        return tally.result(idle="one table")
    small_enough(size * whole <= 30 * instance.effort)
    masses = [whole // size + (k < whole % size) for k in range(size)]
    weights = [(whole << D) - size * (2**D - 1) * mass for mass in masses]
    bounded = BoundedSampler(instance.layout, run.parameters, instance.graph.max_degree)
    sampler = ExactSampler(bounded, lambda: correction_weights(Law(tables, masses, whole), D))

    def draw(*script: int) -> tuple[object, int]:
        """The table, and the bits read, if the reads give `script` and then zeros."""
        reads = iter(script)
        bits = BitSource(lambda width: next(reads, 0) % (1 << width))
        return sampler.draw(bits), bits.bits_read

    width = lg(size * whole)
    outcomes = Counter(draw(0, ticket) for ticket in range(1 << width))
    accepted = {table: n for (table, read), n in outcomes.items() if read == D + width}
    _same(
        tally,
        "the tickets of each table",
        accepted,
        _positive(dict(zip(tables, weights, strict=True))),
    )
    for first in range(1, 1 << D):
        bits = BitSource(lambda _: 0)
        _same(tally, "the other branch", draw(first), (bounded.draw(bits), D + bits.bits_read))
    return run.result(tally)
