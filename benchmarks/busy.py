"""CPU time beside busy processes, as in CI, with BLAS left alone and with it on one thread.

python benchmarks/busy.py
"""

import os
import resource
import subprocess
import sys
from statistics import median

CHAIN = "law chain --paper --set T=20000 --rows 3,4 --cols 2,2,3"
JOBS = {
    "`law chain --paper`": ["-m", "tablelaw", *CHAIN.split()],
    "the same in Python": [
        "-c",
        "import tablelaw as t; t.stage_law('chain', [3, 4], [2, 2, 3], None, {'T': 20000}, True)",
    ],
    "a gap on 12,831 states, in Python": [
        "-c",
        "import tablelaw as t; t.check_claims('theorem-4.3/poincare', [5] * 3, [5] * 3)",
    ],
}
REPEATS = 5


def cpu_seconds(arguments, **threads):
    environment = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, *arguments]
    subprocess.run(command, env=environment | threads, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main():
    spin = [sys.executable, "-c", "while True: pass"]
    spinners = [subprocess.Popen(spin) for _ in range(os.cpu_count())]
    print("| work | default | one thread | ratio |\n|---|---|---|---|")
    try:
        for name, arguments in JOBS.items():
            runs = [
                (cpu_seconds(arguments), cpu_seconds(arguments, OPENBLAS_NUM_THREADS="1"))
                for _ in range(REPEATS)
            ]
            default, single = map(median, zip(*runs, strict=True))
            print(f"| {name} | {default:.2f} s | {single:.2f} s | {default / single:.2f} |")
    finally:
        for spinner in spinners:
            spinner.kill()


if __name__ == "__main__":
    main()
