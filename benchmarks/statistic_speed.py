"""Time Fisher's r×c test beside R's `fisher.test` and PyPI's `fisher-rxc`, in CPU seconds.

    python benchmarks/statistic_speed.py [--seed S] [--rscript PATH] [--timeout SECONDS]
    python benchmarks/statistic_speed.py --hard     # where the peers give up, and the volume test

Each peer gets the least workspace, among powers of ten, in which it finishes. Every contender is
warmed up, and short runs are repeated for their best time.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import tablelaw

Table = list[list[int]]
Timing = tuple[float, float]  # seconds, and the p-value

PUBLISHED = {
    "Mehta and Patel, 5×7": [
        [1, 2, 2, 1, 1, 0, 1],
        [2, 0, 0, 2, 3, 0, 0],
        [0, 1, 1, 1, 2, 7, 3],
        [1, 1, 2, 0, 0, 0, 1],
        [0, 1, 1, 1, 1, 0, 0],
    ],
    "job satisfaction, 4×4": [[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]],
    "Titanic, 4×2": [[122, 203], [167, 118], [528, 178], [673, 212]],
    "fisher-rxc's 4×5": [[8, 3, 5, 5, 6], [4, 3, 8, 6, 5], [2, 5, 3, 7, 6], [4, 8, 2, 3, 6]],
    "2×15, total 4,749": [
        [1088, 126, 342, 516, 594, 578, 528, 378, 272, 160, 68, 40, 22, 4, 2],
        [12, 1, 5, 4, 5, 1, 2, 1, 0, 0, 0, 0, 0, 0, 0],
    ],
}
HARD = {
    "2×2, total 9,322,038": [[4155, 4903], [805463, 8507517]],
    "fisher-rxc's 5×5": [
        [8, 8, 3, 5, 2],
        [5, 3, 3, 0, 2],
        [8, 9, 9, 0, 0],
        [9, 4, 5, 3, 2],
        [4, 6, 6, 1, 0],
    ],
}
SEEDED = [(2, 15, 220), (2, 8, 400), (3, 3, 800), (3, 5, 150), (3, 8, 90), (4, 4, 120), (4, 6, 70)]
SEEDED += [(5, 5, 60), (6, 6, 50)]
DEPENDENCE = 0.3  # the spread of the cells' log odds about independence
REPEATED_BELOW = 1  # second

R_PROGRAM = """
x <- matrix(c({cells}), {rows}, byrow = TRUE)
invisible(fisher.test(matrix(1:6, 2)))
for (size in 2 * 10^(5:8)) {{
  run <- function() system.time(p <<- fisher.test(x, workspace = size)$p.value)
  cpu <- try(sum(run()[1:2]), silent = TRUE)
  if (is.numeric(cpu)) {{
    if (cpu < {repeated}) cpu <- min(cpu, sum(run()[1:2]))
    cat(cpu, format(p, digits = 15))
    break
  }}
}}
"""
RXC_PROGRAM = """
import fisher, time
def run(size):
    start = time.process_time()
    p = fisher.exact({table}, size)
    return time.process_time() - start, p
for size in (2 * 10**k for k in range(5, 9)):
    cpu, p = run(size)
    if p >= 0:
        print(min(cpu, run(size)[0]) if cpu < {repeated} else cpu, p)
        break
"""


def seeded(seed: int) -> Iterator[tuple[str, Table]]:
    rng = np.random.default_rng(seed)
    for m, n, total in SEEDED:
        odds = np.outer(rng.dirichlet([5] * m), rng.dirichlet([5] * n))
        odds *= np.exp(DEPENDENCE * rng.normal(size=(m, n)))
        table = rng.multinomial(total, odds.ravel() / odds.sum()).reshape(m, n)
        yield f"seeded {m}×{n}, total {total}", table.tolist()


def ours(table: Table) -> Timing:
    times: list[float] = []
    while len(times) < 3 and sum(times) < REPEATED_BELOW:
        start = time.process_time()
        found = tablelaw.statistic_law("fisher", table, law="hypergeometric")
        times.append(time.process_time() - start)
    return min(times), float(found.p_value)


def peer(command: list[str], timeout: float) -> Timing | str:
    if not shutil.which(command[0]):
        return "not installed"
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=timeout)
    except subprocess.TimeoutExpired:
        return f"over {timeout:g} s"
    try:
        seconds, p = map(float, run.stdout.split()[-2:])
    except ValueError:
        return "not installed" if "ModuleNotFound" in run.stderr else "gives up"
    return seconds, p


def shown(timing: Timing | str) -> str:
    if isinstance(timing, str):
        return timing
    return f"{timing[0]:.3g} s" if timing[0] >= 1 else f"{1000 * timing[0]:.0f} ms"


def compare(name: str, table: Table, options: argparse.Namespace) -> bool:
    fill = {"rows": len(table), "table": table, "repeated": REPEATED_BELOW}
    fill["cells"] = ",".join(str(count) for row in table for count in row)
    own = ours(table)
    peers = [
        peer([options.rscript, "-e", R_PROGRAM.format(**fill)], options.timeout),
        peer([sys.executable, "-c", RXC_PROGRAM.format(**fill)], options.timeout),
    ]
    finished = [timing for timing in peers if not isinstance(timing, str)]
    # The peers take probabilities within about 10⁻⁷ of one another as tied.
    wrong = [f"{p:.6g}" for _, p in finished if abs(p - own[1]) > 1e-5 * own[1]]
    ratio = f"{min(finished)[0] / own[0]:.1f}×" if finished else ""
    p_value = (f"{own[1]:.6g}" if own[1] else "below 1e-308") + (
        f" (a peer has {', '.join(wrong)})" if wrong else ""
    )
    print(f"| {name} | {p_value} | {' | '.join(map(shown, [own, *peers]))} | {ratio} |", flush=True)
    return not wrong


def volume_test() -> None:
    table = tablelaw.read_table(Path(__file__).parent.parent / "examples" / "hair_and_eyes.csv")
    cpu, clock = time.process_time(), time.perf_counter()
    found = tablelaw.statistic_law("chi2", table)
    cpu, clock = time.process_time() - cpu, time.perf_counter() - clock
    less, equal = (p * found.tables for p in (found.p_less, found.p_equal))
    print(f"\nVolume test: {less} smaller and {equal} equal, of {found.tables} tables,")
    print(f"in {cpu:.0f} s of CPU time and {clock:.0f} s by the clock.")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rscript", default="Rscript")
    parser.add_argument("--timeout", type=float, default=15, help="seconds for each peer")
    parser.add_argument("--hard", action="store_true")
    options = parser.parse_args()
    ours(PUBLISHED["job satisfaction, 4×4"])
    cases = HARD.items() if options.hard else [*PUBLISHED.items(), *seeded(options.seed)]
    print("| table | p-value | tablelaw | R | fisher-rxc | against the faster |")
    print("|---|---|---|---|---|---|")
    agreed = [compare(name, table, options) for name, table in cases]
    if options.hard:
        volume_test()
    return not all(agreed)


if __name__ == "__main__":
    sys.exit(main())
