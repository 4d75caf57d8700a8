"""`verify` with default settings on seeded instances up to 3×3 with N ≤ 12."""

import argparse
import random
from collections import Counter
from time import perf_counter

import tablelaw


def margins(rng):
    """Of N items dealt at random into a table with two or three lines each way."""
    total = rng.randint(4, 12)

    def side():
        lines = range(rng.choice((2, 3, 3)))
        dealt = rng.choices(lines, [1 + 2 * rng.random() for _ in lines], k=total)
        return [dealt.count(line) for line in lines]

    return side(), side()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200)
    options = parser.parse_args()
    rng, verdicts, kinds, times = random.Random(options.seed), Counter(), Counter(), []
    for _ in range(options.count):
        start, instance = perf_counter(), margins(rng)
        report = tablelaw.verify_instance(*instance)
        times.append((round(perf_counter() - start, 2), instance))
        verdicts.update(result.verdict.value for result in report.results)
        kinds[report["final"].summary.split()[0]] += report["final"].verdict != "vacuous"
    times.sort()
    print(f"verdicts: {dict(verdicts)}; final law: {dict(+kinds)}")
    print(f"seconds: median {times[len(times) // 2][0]}, slowest {times[-3:]}")
    return int(not set(verdicts) <= {"holds", "vacuous"})


if __name__ == "__main__":
    raise SystemExit(main())
