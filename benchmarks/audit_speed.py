"""Cases for the audits' two speed targets: python benchmarks/harness.py audit_speed

The peers are yardsticks. The explorer may add three times the cost of running the sampler once
for each path. A million draws may take twice NumPy's time to load them, plus a second.
"""

import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import Case, Contender

from tablelaw import audit_draws, audit_sampler
from tablelaw.runtime.user_code import load_module
from tablelaw.truth.sampling import sample_tables

SAMPLERS = load_module(Path(__file__).parents[1] / "examples" / "samplers.py")
THREES, FIVES = ([3] * 4, [3] * 4), ([5] * 4, [5] * 4)
HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
DRAWS = 10**6


def yardstick(function, *arguments, **options):
    return Contender(partial(function, *arguments, **options), answer=lambda result: None)


def run_plainly(sampler, margins, times, rng):
    for _ in range(times):
        sampler(*margins, rng)


def cases(seed):
    for sampler, margins in (SAMPLERS.shuffle_labels, THREES), (SAMPLERS.cell_by_cell, FIVES):
        paths = audit_sampler(sampler, *margins, max_paths=10**6).paths
        plain = yardstick(run_plainly, sampler, margins, paths, random.Random(seed))
        ours = yardstick(audit_sampler, sampler, *margins, max_paths=10**6)
        yield Case(f"audit {sampler.__name__}, {paths:,} paths", ours, {"a run a path": plain})
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "draws.csv"), Path(folder, "draws.npy")
        for name, margins in ("4x4, all 3", THREES), ("hair and eye colour", HAIR_AND_EYE):
            draws = np.asarray(sample_tables(*margins, size=DRAWS, seed=seed))
            np.savetxt(text, draws.reshape(DRAWS, -1), "%d", ",")
            np.save(binary, draws)
            for path, loading in (
                (text, yardstick(np.loadtxt, text, np.int64, delimiter=",")),
                (binary, yardstick(np.load, binary)),
            ):
                peers = {"NumPy loading": loading}
                yield Case(f"audit {path.name}, {name}", yardstick(audit_draws, path), peers)
