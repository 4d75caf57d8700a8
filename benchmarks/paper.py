"""Cases for the paper's side: propagation, the graph, gaps, dense laws, the sampler and sweeps."""

import random
import subprocess
import sys
import tempfile

import numpy as np
import plain
from flint import fmpz_mat
from harness import Case, Contender, Missing, run_command
from scipy.sparse import coo_array, eye_array
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import eigsh

import tablelaw
from tablelaw.enumerate.paper.bins import Bins
from tablelaw.markov.powers import propagate
from tablelaw.markov.spectral import certified_gap
from tablelaw.sampler.bits import SeededBits
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.verify.choices import Choices
from tablelaw.verify.dense_law import bin_kernel
from tablelaw.verify.kernels import SmallChain
from tablelaw.verify.laws import dense_parameters
from tablelaw.verify.plan import make_plan


def random_margins(rng, shape, total):
    """Positive margins."""

    def side(parts):
        cuts = [0, *sorted(rng.sample(range(1, total), parts - 1)), total]
        return tuple(np.diff(cuts).tolist())

    return tablelaw.Margins(side(shape[0]), side(shape[1]))


def with_states(rng, shape, low, high):
    """Random margins whose graph has this many states."""
    total = max(shape) + 1
    while True:
        margins = random_margins(rng, shape, total)
        rough = tablelaw.count_tables(margins)
        size = len(tablelaw.exchange_graph(margins).states) if rough < high / 8 else high + 1
        if low <= size <= high:
            return margins
        total = max(max(shape) + 1, total + (1 if size < low else -1))


def options(margins):
    return "--rows", ",".join(map(str, margins.rows)), "--cols", ",".join(map(str, margins.cols))


def flint_power(kernel, start, steps):
    matrix = fmpz_mat(kernel.size, kernel.size)
    for x, y, numerator in plain.integer_entries(kernel):
        matrix[x, y] = int(numerator)
    power = matrix**steps
    return [int(power[start, y]) for y in range(kernel.size)], int(kernel.denominator) ** steps


def storm(kernel, start, steps):
    """Storm's exact engine answers one step-bounded query: here the chance of being at the start,
    as an instantaneous reward. That is less than the whole law, which favours it."""
    try:
        import stormpy
    except ImportError:
        raise Missing from None
    lines = ["dtmc", "module chain", f"s : [0..{kernel.size - 1}] init {start};"]
    for x, row in enumerate(kernel.rows):
        lines.append(f"[] s={x} -> " + " + ".join(f"{p} : (s'={y})" for y, p in row.items()) + ";")
    with tempfile.NamedTemporaryFile("w", suffix=".pm") as file:
        file.write("\n".join([*lines, "endmodule", f"rewards s={start} : 1; endrewards", ""]))
        file.flush()
        program = stormpy.parse_prism_program(file.name)
    (query,) = stormpy.parse_properties(f"R=? [I={steps}]", program)
    model = stormpy.build_model[stormpy.Rational](program, query)
    return stormpy.model_checking(model, query)[model.initial_states[0]]


def law(function, *arguments):
    return Contender(lambda: function(*arguments), lambda found: plain.fingerprint(*found))


def propagation(margins, q_s, steps, every_peer=False):
    graph = tablelaw.exchange_graph(margins)
    q_s = q_s or tablelaw.paper_parameters(margins).q_s
    walk = SmallChain(graph).ideal_kernel(q_s), graph.states.start, steps
    peers = {"gmpy2 loop": law(plain.stepping_loop, *walk)}
    if every_peer:  # on larger chains these two take minutes
        peers["FLINT"] = law(flint_power, *walk)
        peers["Storm"] = Contender(lambda: storm(*walk), lambda _: None)
    name = f"propagate {margins}, {len(graph.states)} states, q_s = {q_s}, T = {steps:,}"
    return Case(name, law(propagate, *walk), peers, patience=12 if every_peer else 30)


def chain_command(margins, steps=20_000):
    graph = tablelaw.exchange_graph(margins)
    kernel = SmallChain(graph).ideal_kernel(tablelaw.paper_parameters(margins).q_s)
    words = "law", "chain", "--paper", "--set", f"T={steps}", *options(margins)
    loop = Contender(lambda: plain.stepping_loop(kernel, graph.states.start, steps), lambda _: None)
    name = f"`law chain --paper` on {margins}, {len(graph.states)} states, T = {steps:,}"
    return Case(name, command(*words).ours, {"gmpy2 loop": loop}, patience=100)


def graph_case(margins, peer=True):
    def build():
        graph = tablelaw.exchange_graph(margins)
        return len(graph.states), len(graph.heads), graph.connected

    peers = {"tuples and sets": lambda: plain.exchange_graph(margins.rows, margins.cols)}
    return Case(f"graph {margins}, {build()[0]:,} states", build, peers if peer else {}, patience=6)


def gap_case(margins, exact_peer=False):
    network = tablelaw.exchange_graph(margins).network
    enclosure = certified_gap(network)
    ends = network.heads, network.tails
    upper = coo_array((np.ones(len(ends[0])), ends), shape=(network.size,) * 2)
    matrix = laplacian(upper + upper.T).tocsr()

    def scipy_gap():
        start = np.random.default_rng(0).random(network.size)
        shifted = matrix + eye_array(network.size)  # or it misses the eigenvalue 0
        return max(eigsh(shifted, 2, which="SA", v0=start, tol=1e-4, return_eigenvectors=False)) - 1

    def sympy_gap():
        import sympy

        roots = sympy.Matrix(matrix.toarray().astype(int)).charpoly().intervals(sup=2, eps=1e-3)
        return float(roots[1][0][1])

    def agrees(gap):
        return bool(enclosure.low * 0.99 <= gap <= enclosure.high * 1.01)

    name, peer = ("sympy", sympy_gap) if exact_peer else ("SciPy eigsh, uncertified", scipy_gap)
    ours = Contender(lambda: certified_gap(network), lambda gap: bool(gap.high < gap.low * 1.01))
    return Case(
        f"certified gap {margins}, {network.size:,} states",
        ours,
        {name: Contender(peer, agrees)},
        3,
    )


def dense_case(block, **settings):
    p = dense_parameters(block, Choices(settings))
    corners, _, kernel = bin_kernel(Bins(block, p), p.q_bin, 4 * p.B)
    fixed = p.values(("B", "A", "allowance", "q_bin", "H", "J_D", "offset_bits"))
    return Case(
        f"dense law {block}, {len(corners):,} bins, H = {p.H:,}",
        Contender(
            lambda: tablelaw.stage_law("dense", block, settings=fixed),
            lambda _: plain.fingerprint(*propagate(kernel, 0, p.H)),
        ),
        {"gmpy2 loop": law(plain.stepping_loop, kernel, 0, p.H)},
        patience=3,
    )


def sampler_case(margins, draws, **settings):
    plan = make_plan(margins, Choices(settings))
    ours = BoundedSampler(plan.graph.layout, plan.parameters, plan.graph.max_degree)
    literal = plain.BitByBit(plan, 0)

    def run_ours():
        bits = SeededBits(0)
        return [ours.draw(bits) for _ in range(draws)]

    def contender(run):
        return Contender(run, lambda drawn: set(map(tablelaw.Margins.of, drawn)))

    peer = contender(lambda: [literal.draw() for _ in range(draws)])
    name = f"bounded sampler {margins}, q_s = {plan.parameters.q_s}, {draws} draws"
    return Case(name, contender(run_ours), {"bit by bit": peer}, patience=6)


def command(*words):
    return Case(
        f"`tablelaw {' '.join(words)}`", Contender(lambda: run_command(*words), lambda _: None)
    )


def start_up(*words):
    empty = "import typer; app = typer.Typer(); app.command()(lambda: None); app()"
    arguments = [sys.executable, "-c", empty, *(w for w in words if w == "--help")]
    peer = Contender(lambda: subprocess.run(arguments, capture_output=True), lambda _: None)
    ours = command(*words)
    return Case(f"start-up {ours.name}", ours.ours, {"empty Typer app": peer})


def cases(seed):
    rng, M = random.Random(seed), tablelaw.Margins
    yield propagation(M((2, 2), (2, 2)), None, 20_000, every_peer=True)
    yield propagation(M((4, 3), (2, 3, 2)), None, 20_000, every_peer=True)
    yield propagation(with_states(rng, (2, 3), 60, 99), None, 20_000)
    yield chain_command(M((3, 4), (2, 2, 3)))
    for shape, low, high in (((2, 3), 50, 99), ((2, 3), 200, 300), ((3, 3), 350, 600)):
        yield chain_command(with_states(rng, shape, low, high))
    for steps in (10, 200, 2000):
        yield propagation(with_states(rng, (2, 3), 100, 300), 7, steps)
    for low in (300, 5000, 50_000):
        yield graph_case(with_states(rng, (3, 3), low, 2 * low))
    yield graph_case(M((18,) * 3, (18,) * 3), peer=False)
    yield gap_case(M((4, 3), (2, 3, 2)), exact_peer=True)
    for low in (1000, 10_000):
        yield gap_case(with_states(rng, (3, 3), low, int(1.3 * low)))
    yield dense_case(random_margins(rng, (2, 3), 20))
    yield dense_case(M((20, 25), (12, 15, 18)), B=3)
    yield dense_case(random_margins(rng, (3, 3), 14))
    yield dense_case(random_margins(rng, (2, 3), 20), H=20_000)
    yield dense_case(M((20, 25), (12, 15, 18)), B=3, H=16_000)
    yield dense_case(random_margins(rng, (3, 3), 14), H=6000)
    yield sampler_case(M((2, 2, 2), (2, 2, 2)), 20)
    yield sampler_case(M((2, 2), (2, 2)), 3, q_s=14)
    yield sampler_case(M((1, 4, 4), (1, 4, 4)), 150)
    yield command("verify", *options(M((1, 4, 4), (1, 4, 4))))
    yield command("verify", *options(M((4, 4, 4), (4, 4, 4))))
    yield command("verify", *options(M((2,) * 4, (2,) * 4)))
    yield command("verify", "--paper", *options(M((3, 3), (3, 3))))
    for t in (8, 12):
        yield command("check", "theorem-4.3/poincare", *options(M((t,) * 3, (t,) * 3)))
    yield command("check", "--jobs", "1")
    yield command("check", "--faults")
    yield command("slack")
    yield command("check", "--shape", "3x3", "--total", "6", "--shard", "1/23")
    yield start_up("--help")
    yield start_up("count", *options(M((2, 2), (2, 2))))
