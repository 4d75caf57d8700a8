"""How many seeded mutants of the construction does `tablelaw check` kill, with no baseline?

A mutant changes one operator or constant. It is first run on a probe: graphs, laws, enclosures and
softened weights, on instances that the quick sweep does not have. If it changes none of them, or
only widens an enclosure, it is set aside. Otherwise the quick sweep runs until it first goes wrong,
skipping the jobs that never call the mutated function.

    python benchmarks/mutants.py [--seed N] [--count 200] [--only 3,17]
"""

import argparse
import ast
import importlib
import multiprocessing
import random
import re
import resource
import sys
from collections import Counter, defaultdict
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
CONSTRUCTION = (
    "enumerate/paper/{bins,edges,graph,layers,layout,parameters,states,unlisted}.py",
    "tablelaw/sampler/{bounded,dense,exact,rules}.py",
    "tablelaw/laws/{first_success}.py",
    "tablelaw/markov/{mixing_bounds}.py",
    "verify/{bin_chain,correction,dense_law,enclosed_stages,exact_stages,kernels}.py",
    "proofs_checks/{exposure,flow,pair_summation,softened}.py",
)
# Functions and calls that only word, estimate or validate.
ASIDE = re.compile(
    "cost|seconds|memory|terms|require|insist|expect|check|fits|track|roughly|brief"
    "|view$|repr|describe|text|heading|note|about|save|networkx|figures"
)
SWAPS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.FloorDiv: ast.Mult,
    ast.Div: ast.Mult, ast.Pow: ast.Mult, ast.LShift: ast.RShift, ast.RShift: ast.LShift,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq, ast.NotEq: ast.Eq, ast.And: ast.Or, ast.Or: ast.And, ast.USub: ast.UAdd,
}  # fmt: skip
OPPOSITES = {"min": "max", "minimum": "maximum", "any": "all", "low": "high", "lower": "upper"}
OPPOSITES |= {new: old for old, new in OPPOSITES.items()}
LIBRARIES = "flint gmpy2 joblib networkx numba scipy.linalg scipy.sparse.csgraph sympy"
PROBE_SECONDS, SWEEP_SECONDS, MEMORY = 10, 120, 6 * 2**30

UNCHANGED, SURVIVED = "changed no result", "survived"
FAILED, BROKE = "killed by a failed verdict", "killed by a crash, a hang or a refusal"


class Mutant(NamedTuple):
    file: Path
    site: int


def sites(node, inside=False):
    """The nodes that can be mutated, in a fixed order."""
    called = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
    name = node.name if isinstance(node, ast.FunctionDef) else called
    if ASIDE.search(name) or isinstance(node, ast.Raise | ast.JoinedStr | ast.arg):
        return
    if inside and replacement(node):
        yield node
    inside = inside or isinstance(node, ast.FunctionDef | ast.Lambda)
    for child in ast.iter_child_nodes(node):
        if child not in (getattr(node, "returns", None), getattr(node, "annotation", None)):
            yield from sites(child, inside)


def replacement(node):
    """A field of the node and its mutated value, or None."""
    if isinstance(node, ast.Constant) and type(node.value) is int:
        return "value", node.value + 1
    if isinstance(node, ast.Compare) and type(node.ops[0]) in SWAPS:
        return "ops", [SWAPS[type(node.ops[0])](), *node.ops[1:]]
    if type(getattr(node, "op", None)) in SWAPS:
        return "op", SWAPS[type(node.op)]()
    field = {ast.Name: "id", ast.Attribute: "attr"}.get(type(node))
    if field and getattr(node, field) in OPPOSITES and isinstance(node.ctx, ast.Load):
        return field, OPPOSITES[getattr(node, field)]
    return None


def mutated(mutant):
    """The module's tree, and the change in words."""
    tree = ast.parse(mutant.file.read_text())
    node = list(sites(tree))[mutant.site]
    before = ast.unparse(node)
    setattr(node, *replacement(node))
    place = f"{mutant.file.relative_to(ROOT)}:{node.lineno}:{node.col_offset + 1}"
    return tree, f"{place}  {before}  →  {ast.unparse(node)}"


def all_mutants():
    for pattern in CONSTRUCTION:
        folder, names, _ = re.split("[{}]", pattern)
        for file in (ROOT / folder / f"{name}.py" for name in names.split(",")):
            count = len(list(sites(ast.parse(file.read_text()))))
            yield from (Mutant(file, site) for site in range(count))


def probe():
    """Results that users see: exact ones as text, and enclosures as their ends."""
    import tablelaw as t

    def plain(value):
        return (value.low_end, value.high_end) if isinstance(value, t.Enclosure) else str(value)

    huge = 10**45
    dense = {"B": 2, "A": 5, "allowance": 2, "q_bin": 3, "H": 9, "J_D": 3, "offset_bits": 2}
    short = dense | {"U": 3, "L": 1, "q_s": 5, "T": 6, "J_o": 3}
    long = short | {"T": 10**9, "J_o": 200, "H": 10**8, "J_D": 30, "offset_bits": 70}
    for rows, cols in ([5, 1, 4], [3, 7]), ([1, 4, 5], [3, 4, 3]), ([2, 1], [1, 0, 2]):
        yield str(t.exchange_graph(rows, cols, short).figures())
        for stage in ("chain", "trial", "final"):
            yield str(dict(t.stage_law(stage, rows, cols, settings=short)))
    yield str(dict(t.stage_law("dense", [9, 7], [5, 8, 3], settings=dense)))
    yield str(t.paper_parameters([4, 2], [3, 3], 7).values())
    for method in ("bounded", "exact"):
        schedule = short | {"D": 1, "T": 40, "J_o": 30, "H": 20, "J_D": 9}
        sampler = t.paper_sampler([4, 1, 3], [5, 3], method, 4, schedule, seed=1)
        yield str(list(sampler.draws(30)))
    runs = [
        t.verify_instance([4, 1, 3], [5, 3], 3, short | {"T": 90, "J_o": 40, "H": 60}),
        t.verify_instance([4, 1, 3], [5, 3], 3, long),
        t.verify_instance([1, huge, huge], [huge - 1, huge + 2], 9, paper=True),
        t.verify_instance([3 * huge, 4 * huge], [huge, 2 * huge, 4 * huge], 9, paper=True),
    ]
    claims = ["lemma-3.3/weighted-sum", "lemma-4.1", "lemma-4.2", "theorem-4.3", "proposition-6.1"]
    runs.append(t.check_claims(claims, [3, 2], [1, 4], settings={"U": 3, "L": 2}, effort=8))
    for margins in ([huge, 2 * huge], [2 * huge, huge]), ([huge, 2 * huge], [huge] * 3):
        claims = ["proposition-5.2/success", "proposition-5.5/conductance"]
        runs.append(t.check_claims(claims, *margins, accuracy=9, paper=True))
    for result in (result for run in runs for result in run.results):
        yield from (result.verdict.value, plain(result.value), plain(result.bound))


def changes_a_result(expected):
    from flint import arb

    def same(old, new):
        if isinstance(old, str) or isinstance(new, str):
            return old == new
        return arb(new[0]) <= arb(old[0]) and arb(old[1]) <= arb(new[1])

    return not all(same(old, new) for old, new in zip(expected, probe(), strict=True))


def quick_sweep():
    """With `definitions` first, since it is the likeliest to fail."""
    from tablelaw.proofs_checks.registry import PARTS, select
    from tablelaw.proofs_checks.sweeps import named_sweep, narrowed

    jobs, first = named_sweep("quick"), select(["definitions"])
    return narrowed(jobs, first) + narrowed(jobs, [part for part in PARTS if part not in first])


def first_trouble(numbers):
    jobs = quick_sweep()
    for result in (result for number in numbers for result in jobs[number].run().results):
        if result.verdict in ("fails", "undecided"):
            return FAILED if result.verdict == "fails" else BROKE
    return SURVIVED


def jobs_by_function(files):
    """Which jobs of the quick sweep call each function. No other job can notice a mutant in it."""
    reached, jobs = defaultdict(list), quick_sweep()
    for number, job in enumerate(jobs):
        called = set()
        sys.settrace(lambda frame, *_, note=called.add: note(frame.f_code))
        results = job.run().results
        sys.settrace(None)
        if any(result.verdict in ("fails", "undecided") for result in results):
            return None
        for file, name in {(code.co_filename, code.co_name) for code in called}:
            if (path := resolved(file)) in files:
                reached[path, name].append(number)
    return dict(reached)


@cache
def resolved(file):
    return Path(file).resolve()


def function_of(mutant):
    """The name of the innermost function around it."""
    tree = ast.parse(mutant.file.read_text())
    site, name = list(sites(tree))[mutant.site], None
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda) and site in ast.walk(node):
            name = getattr(node, "name", "<lambda>")
    return name


def in_child(mutant, seconds, work, *arguments):
    """`work(*arguments)` in a new process that imports the mutant. None if it crashes or hangs."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if mutant:
            sys.stderr, usual = None, SourceFileLoader.get_code

            def get_code(loader, name):
                if Path(loader.path).resolve() != mutant.file:
                    return usual(loader, name)
                return compile(mutated(mutant)[0], loader.path, "exec")

            SourceFileLoader.get_code = get_code
        sender.send(work(*arguments))

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    sender.close()
    try:
        return receiver.recv()
    except EOFError:
        return None
    finally:
        child.join()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    parser.add_argument("--only", help="the numbers of the mutants to run")
    options = parser.parse_args()
    for library in LIBRARIES.split():
        importlib.import_module(library)
    every = list(all_mutants())
    chosen = dict(enumerate(random.Random(options.seed).sample(every, options.count)))
    numbers = map(int, options.only.split(",")) if options.only else chosen
    expected = in_child(None, 10 * PROBE_SECONDS, lambda: list(probe()))
    if not expected or in_child(None, PROBE_SECONDS, changes_a_result, expected) is not False:
        sys.exit("the probe does not repeat on the code as it is")
    reached = in_child(None, 5 * SWEEP_SECONDS, jobs_by_function, {m.file for m in every})
    if reached is None:
        sys.exit("the quick sweep does not pass on the code as it is")
    fates = Counter()
    for number in numbers:
        fate, mutant = UNCHANGED, chosen[number]
        if in_child(mutant, PROBE_SECONDS, changes_a_result, expected) is not False:
            jobs = reached.get((mutant.file, function_of(mutant)), [])
            fate = in_child(mutant, SWEEP_SECONDS, first_trouble, jobs) or BROKE
        fates[fate] += 1
        print(f"{number:3} {fate}: {mutated(mutant)[1][:170]}", file=sys.stderr, flush=True)
    print(f"| of {fates.total()} mutants, drawn from {len(every):,} | |\n|---|---|")
    for fate in (UNCHANGED, FAILED, BROKE, SURVIVED):
        print(f"| {fate} | {fates[fate]} |")
    killed = fates[FAILED] + fates[BROKE]
    share = killed / max(1, killed + fates[SURVIVED])
    print(f"| killed, of those that changed a result | {share:.1%} |")


if __name__ == "__main__":
    main()
