"""Small networks for the tests of certificates."""

import random

import numpy as np

from tablelaw.exact.arrays import integers
from tablelaw.markov.network import Network


def network(masses, edges, core=None):
    heads, tails = (np.array(side, np.int64) for side in zip(*edges, strict=True))
    return Network(integers(masses), heads, tails, integers(edges.values()), core)


def random_network(seed, size, scale=1):
    rng = random.Random(seed)
    pairs = {(rng.randrange(x), x) for x in range(1, size)}
    pairs |= {tuple(sorted(rng.sample(range(size), 2))) for _ in range(size)}
    masses = [scale * rng.randint(x < 2, 9) for x in range(size)]
    return network(masses, {pair: scale * rng.randint(1, 9) for pair in sorted(pairs)})
