"""How long certificates take to replay, and how long large blocks take at the paper's values.

python benchmarks/certificates.py [--seed N] [--only TEXT]
"""

import argparse
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

HUGE = 10**40
REPLAYS = {
    "`verify` on (1,4,4);(1,4,4), the README's example": "verify --rows 1,4,4 --cols 1,4,4",
    "`verify --paper` on (3,3);(3,3)": "verify --rows 3,3 --cols 3,3 --paper --accuracy 20",
    "`verify` on 354 states": "verify --rows 5,5 --cols 3,3,4 --set U=6",
    "`verify --paper` on 354 states": "verify --rows 5,5 --cols 3,3,4 --paper",
    "Theorem 4.3 and Lemma 4.2 on 354 states": (
        "check theorem-4.3 lemma-4.2 --rows 5,5 --cols 3,3,4"
    ),
    "`verify --paper` on a 3×3 block with margins of 10⁴⁰": (
        f"verify --rows {HUGE},{HUGE},{HUGE} --cols {HUGE},{HUGE},{HUGE} --paper"
    ),
}


def seconds(*command):
    """The CPU time of Python with these arguments, which must end with status 0."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, *command], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def block_options(rng, size, small):
    """Seeded margins of about 10⁴⁰, perhaps after a row and a column with margin 1."""
    rows = [rng.randrange(2 * HUGE, 3 * HUGE) for _ in range(size)]
    cols = [rng.randrange(HUGE, 2 * HUGE) for _ in range(size - 1)]
    cols.append(sum(rows) - sum(cols))
    sides = (",".join(map(str, [1, *side] if small else side)) for side in (rows, cols))
    return "--rows {} --cols {}".format(*sides).split()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", help="run the cases whose names contain this")
    options = parser.parse_args()
    print("| run | replay | certificate |\n|---|---|---|")
    for name in (name for name in REPLAYS if options.only in name):
        with tempfile.TemporaryDirectory() as folder:
            seconds("-m", "tablelaw", *REPLAYS[name].split(), "--certificate", folder)
            size = Path(folder, "certificate.json").stat().st_size
            print(f"| {name} | {seconds('-I', '-S', folder):.1f} s | {size / 1000:,.0f} kB |")
    print("\n| `verify --paper` on | time |\n|---|---|")
    for size, small in ((size, small) for size in (3, 4, 5) for small in (False, True)):
        name = f"a {size}×{size} block, {'with a small row and column' if small else 'alone'}"
        if options.only in name:
            where = block_options(random.Random(options.seed), size, small)
            print(f"| {name} | {seconds('-m', 'tablelaw', 'verify', '--paper', *where):.1f} s |")


if __name__ == "__main__":
    main()
