"""Measure the false-alarm rate and the power of `audit_draws`. Every run gives the same figures.

Usage: python benchmarks/audit_calibration.py [REPEATS]
"""

import random
import sys
from pathlib import Path

import numpy as np
from scipy.stats import random_table

from tablelaw import audit_draws, iter_tables
from tablelaw.runtime.display import text_table
from tablelaw.runtime.user_code import load_module
from tablelaw.truth.sampling import sample_tables

EXAMPLES = Path(__file__).parents[1] / "examples"
SAMPLERS, CHAINS = (load_module(EXAMPLES / name) for name in ("samplers.py", "chains.py"))
TWOS = [2, 2, 2], [2, 2, 2]
GALTON = [50, 104, 51], [46, 99, 60]
HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
RATES = 0.05, 0.001


def uniform(margins, size, seed):
    return sample_tables(*margins, size=size, seed=seed)


def scipy_tables(margins, size, seed):
    return random_table(*margins, seed=seed).rvs(size)


def cell_by_cell(margins, size, seed):
    rng = random.Random(seed)
    return [SAMPLERS.cell_by_cell(*margins, rng) for _ in range(size)]


def tilted(margins, size, seed):
    """Half of the tables 10% too likely and half 10% too unlikely: a TV distance near 0.05."""
    tables, rng = np.array(list(iter_tables(*margins))), np.random.default_rng(seed)
    weights = 1 + 0.1 * rng.permutation(np.resize([1, -1], len(tables)))
    return rng.choice(tables, size, p=weights / weights.sum())


def unthinned_swaps(margins, size, seed):
    rng, table = random.Random(seed), np.array(uniform(margins, 1, seed)[0]).tolist()
    return [np.array(CHAINS.swap(table, rng)) for _ in range(size)]


# The source, its margins, the draws in a sample, the target, and the share of REPEATS to run.
CASES = [
    (uniform, TWOS, 20, "uniform", 1),
    (uniform, TWOS, 1000, "uniform", 1),
    (scipy_tables, TWOS, 1000, "hypergeometric", 1),
    (uniform, GALTON, 1000, "uniform", 0.2),
    (scipy_tables, HAIR_AND_EYE, 1000, "hypergeometric", 10),
    (scipy_tables, TWOS, 200, "uniform", 0.1),
    (cell_by_cell, TWOS, 50, "uniform", 0.1),
    (cell_by_cell, TWOS, 200, "uniform", 0.1),
    (tilted, TWOS, 2000, "uniform", 0.1),
    (tilted, TWOS, 10_000, "uniform", 0.1),
    (unthinned_swaps, TWOS, 200, "uniform", 0.1),
    (cell_by_cell, HAIR_AND_EYE, 1000, "uniform", 0.02),
    (scipy_tables, HAIR_AND_EYE, 1000, "uniform", 0.02),
]


def measure(source, margins, size, law, samples):
    audits = (audit_draws(source(margins, size, seed), law=law) for seed in range(samples))
    p_values = [audit.p_value for audit in audits]
    rejected = [str(sum(p <= rate for p in p_values)) for rate in RATES]
    return source.__name__, str(margins[0]), str(size), law, str(samples), *rejected


if __name__ == "__main__":
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    rows = [measure(*case, max(1, round(share * repeats))) for *case, share in CASES]
    header = "source", "rows", "draws", "target", "samples", *(f"fail at {r}" for r in RATES)
    print(text_table(header, rows))
