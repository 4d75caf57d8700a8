"""Measure the audits' false alarms and power. Every run on one Python gives the same figures.

Usage: python benchmarks/audit_calibration.py [SAMPLES]

Each line audits independent samples, seeded 0, 1, 2, …, at a false-alarm rate of 0.05: at the
default, 0.001, too few would fail to be counted.
"""

import random
import sys
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import random_table

from tablelaw import audit_chain, audit_draws, audit_sampler, list_tables, sample_tables
from tablelaw.runtime.user_code import load_module

EXAMPLES = Path(__file__).parents[1] / "examples"
SAMPLERS, CHAINS = (load_module(EXAMPLES / name) for name in ("samplers.py", "chains.py"))
TWOS = [2, 2, 2], [2, 2, 2]
GALTON = [50, 104, 51], [46, 99, 60]
HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
ALPHA = 0.05
judge = partial(audit_draws, alpha=ALPHA)


def exact_draws(margins, size, seed):
    return judge(sample_tables(*margins, size=size, seed=seed))


def scipy_draws(margins, size, seed):
    return judge(random_table(*margins, seed=seed).rvs(size), law="hypergeometric")


def tilted(margins, size, seed):
    tables, rng = np.asarray(list_tables(*margins)), np.random.default_rng(seed)
    weights = 1 + 0.1 * rng.permutation(np.resize([1, -1], len(tables)))
    return judge(rng.choice(tables, size, p=weights / weights.sum()))


def weighted(power, margins, size, seed):
    rng = random.Random(seed)
    tables, weights = zip(*(SAMPLERS.importance(*margins, rng) for _ in range(size)), strict=True)
    return judge(tables, weights=np.array(weights, float) ** power)


def chain_draws(step, margins, size, seed):
    rng, tables = random.Random(seed), [sample_tables(*margins, seed=seed)[0].tolist()]
    while len(tables) < size:
        if moved := step([list(row) for row in tables[-1]], rng):
            tables.append(moved)
    return judge(tables)


def inexact_sampler(margins, size, seed):
    options = {"law": "hypergeometric", "alpha": ALPHA, "runs": size, "seed": seed}
    return audit_sampler(SAMPLERS.normal_keys, *margins, **options, max_paths=1)


def inexact_chain(step, margins, size, seed):
    return audit_chain(step, *margins, alpha=ALPHA, runs=size, seed=seed, max_paths=1)


# What is audited, how, on what margins, with how many draws or runs, and the share of SAMPLES.
RIGHT = [
    ("exact draws", exact_draws, TWOS, 1000, 1),
    ("SciPy's draws", scipy_draws, HAIR_AND_EYE, 1000, 0.4),
    ("weighted draws", partial(weighted, 1), TWOS, 500, 0.4),
    ("weighted draws", partial(weighted, 1), HAIR_AND_EYE, 1000, 0.1),
    ("`swap`, unthinned", partial(chain_draws, CHAINS.swap), TWOS, 5000, 0.4),
    ("`heat_bath`, unthinned", partial(chain_draws, CHAINS.heat_bath), GALTON, 10_000, 0.2),
    ("real runs of `normal_keys`", inexact_sampler, TWOS, 500, 0.4),
    ("real walks of `swap`", partial(inexact_chain, CHAINS.swap), TWOS, 400, 0.4),
]
WRONG = [
    ("each table 10% off", tilted, TWOS, 2000, 0.2),
    ("each table 10% off", tilted, TWOS, 10_000, 0.2),
    ("square roots of the weights", partial(weighted, 0.5), TWOS, 2000, 0.1),
    (
        "`swap_until_moved`, unthinned",
        partial(chain_draws, CHAINS.swap_until_moved),
        TWOS,
        20_000,
        0.04,
    ),
    (
        "real walks of `swap_until_moved`",
        partial(inexact_chain, CHAINS.swap_until_moved),
        TWOS,
        4000,
        0.04,
    ),
]


def main(samples):
    print("| source | truth | rows | draws | audits | fail | undecided |")
    print("|---|---|---|---|---|---|---|")
    for truth, cases in (("right", RIGHT), ("wrong", WRONG)):
        for name, audit, margins, size, share in cases:
            seeds = range(max(1, round(share * samples)))
            verdicts = Counter(audit(margins, size, seed).verdict for seed in seeds)
            counts = size, len(seeds), verdicts["fails"], verdicts["undecided"]
            cells = name, truth, ",".join(map(str, margins[0])), *(f"{n:,}" for n in counts)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 500)
