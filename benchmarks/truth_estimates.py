"""Ground truth's estimates beside the time and memory that the work then takes.

python benchmarks/truth_estimates.py [SEED]
"""

import random
import resource
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from multiprocessing import get_context
from time import process_time

from truth import KNOWN, afresh, generated
from truth_bounds import RECORDS, known, sparse, with_any_bounds

import tablelaw
from tablelaw import as_space
from tablelaw.enumerate.spaces.counting.choice import counting
from tablelaw.enumerate.spaces.ranking import walk_cost
from tablelaw.runtime.costs import Cost
from tablelaw.truth.drawing_plans import drawing
from tablelaw.truth.marginals import marginals_method


def jobs(seed: int) -> Iterator[tuple[str, Cost, Callable[[], object]]]:
    source = random.Random(seed)
    spaces = {
        "months": as_space(KNOWN["birth and death months"]),
        "8×8": as_space(generated(source, 8, 8, 5, 30)),
        "5×6 near 10³⁰": as_space(generated(source, 5, 6, 10**29, 10**30)),
        "60×60, margins to 5": as_space(generated(source, 60, 60, 1, 5)),
        "lizards": known(RECORDS[1]),
        "0-1, 50×50": sparse(source, 50, 130, 7),
        "digraphs, 30 vertices": as_space([3] * 30, [3] * 30, 1, True),
        "5×5, bounds to 14": with_any_bounds(source, 5, 5, 14),
        "4×5, bounds to 10³⁰": with_any_bounds(source, 4, 5, 10**30),
    }
    for name, space in spaces.items():
        yield f"count: {name}", counting(space).cost, partial(tablelaw.count_tables, space)
    for name in ("months", "lizards", "digraphs, 30 vertices", "4×5, bounds to 10³⁰"):
        size = 100 if "10³⁰" in name else 20_000
        draw = partial(tablelaw.sample_tables, spaces[name], size=size, seed=seed)
        yield f"sample {size:,}: {name}", drawing(spaces[name], size, True).cost, draw
    small = {
        "hair and eye colour": as_space(KNOWN["hair and eye colour"]),
        "finches": known(RECORDS[0]),
        "CEOs": known(RECORDS[2]),
        "5×5, bounds to 10": with_any_bounds(source, 5, 5, 10),
    }
    for name, space in small.items():
        cost = marginals_method(space, True).cost
        yield f"marginals: {name}", cost, partial(tablelaw.cell_marginals, space)
        third = tablelaw.count_tables(space) // 3
        yield f"unrank: {name}", walk_cost(space), partial(tablelaw.unrank_table, third, space)


def compare(jobs: Iterator[tuple[str, Cost, Callable[[], object]]]) -> None:
    """Tracing misses what FLINT and GMP allocate, so the growth of the process is shown too."""
    print("| work | estimated s | CPU s | estimated MiB | traced MiB | grown MiB |")
    print("|---|---|---|---|---|---|", flush=True)
    tablelaw.list_tables([40] * 3, [30] * 4)  # loads the compiler, which is in no estimate
    for job in jobs:
        child = get_context("fork").Process(target=_print_line, args=job)
        child.start()
        child.join()


def _print_line(name: str, cost: Cost, work: Callable[[], object]) -> None:
    before = _peak_mib()
    afresh(work)  # which also loads whatever it needs
    grown, start = _peak_mib() - before, process_time()
    afresh(work)
    seconds, memory = process_time() - start, "| |"
    if cost.memory > 2**24:
        tracemalloc.start()
        afresh(work)
        traced = tracemalloc.get_traced_memory()[1]
        memory = f"{cost.memory / 2**20:.0f} | {traced / 2**20:.0f} | {grown:.0f}"
    print(f"| {name} | {cost.seconds:.2g} | {seconds:.2g} | {memory} |", flush=True)


def _peak_mib() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    compare(jobs(int(sys.argv[1]) if sys.argv[1:] else 0))
