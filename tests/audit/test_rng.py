"""The explored rng against the two libraries that it stands in for."""

import math
import random
from bisect import bisect
from collections import Counter
from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq

import tablelaw
from tablelaw.audit.pvalues import binomial_tail
from tablelaw.audit.rng import ExploredRng
from tablelaw.explore.explorer import Explorer


def shuffled(rng, items):
    rng.shuffle(items)
    return items


def scan(u, weights):
    for k, weight in enumerate(weights):
        u -= weight
        if u < 0:
            return k


BOTH = [
    lambda rng: rng.random() < 0.3,
    lambda rng: Fraction(1, 3) >= rng.random(),
    lambda rng: int(rng.random() * 3),
    lambda rng: int(rng.uniform(-1.5, 2)),
    lambda rng: round(rng.uniform(0, 2)),
    lambda rng: math.ceil(2.5 * rng.random()),
    lambda rng: rng.random() * 7 // 2,
    lambda rng: rng.random() * 3 % 1.25 < 0.5,
    lambda rng: abs(rng.random() - 0.25) < 0.5,
    lambda rng: scan(rng.random() * 6, [1, 2, 3]),
    lambda rng: bisect([0.2, 0.7], rng.random()),
    lambda rng: np.searchsorted(np.cumsum([0.2, 0.3, 0.5]), rng.random()),
    lambda rng: np.argmax(np.array([0.2, 0.5, 1]) > rng.random()),
    lambda rng: np.float64(0.25) < np.int64(2) * rng.random(),
    lambda rng: int(np.floor(rng.random() * 3)),
    lambda rng: sorted(range(3), key=lambda _: rng.random()),
    lambda rng: max(rng.random(), rng.random()) < 0.5,
    lambda rng: rng.choice([5, 6, 6]),
    lambda rng: rng.choice(range(2, 5)),
    lambda rng: shuffled(rng, [0, 0, 1, 2]),
]
PYTHON = [
    lambda rng: rng.getrandbits(2),
    lambda rng: rng.randrange(3),
    lambda rng: rng.randrange(1, 8, 3),
    lambda rng: rng.randrange(6, 0, -2),
    lambda rng: rng.randint(-1, 1),
    lambda rng: rng.choices("abc", [1, 0, 2.5], k=2),
    lambda rng: rng.choices("abc", cum_weights=[1, 2, 4]),
    lambda rng: rng.sample(range(3), 2),
    lambda rng: rng.sample("ab", k=2, counts=[1, 3]),
]
NUMPY = [
    lambda rng: rng.integers(3),
    lambda rng: rng.integers(1, 3, endpoint=True),
    lambda rng: rng.integers(0, [2, 3]),
    lambda rng: rng.integers(2, size=(1, 2)),
    lambda rng: rng.random(2) < 0.3,
    lambda rng: (rng.random(2) * 2).astype(int),
    lambda rng: rng.random(3).argsort(),
    lambda rng: rng.uniform(1, [2, 3]) < 1.5,
    lambda rng: rng.choice(3),
    lambda rng: rng.choice([4, 5, 6], p=[0.5, 0, 0.5]),
    lambda rng: rng.choice(3, 2, replace=False),
    lambda rng: rng.choice(3, size=2, replace=False, p=[0.6, 0.3, 0.1]),
    lambda rng: rng.choice(np.eye(2), axis=1),
    lambda rng: rng.permutation(3),
    lambda rng: rng.permutation([1, 1, 2]),
    lambda rng: rng.permuted([[1, 2], [3, 4]], axis=1),
    lambda rng: shuffled(rng, np.eye(3)),
    lambda rng: rng.binomial(3, 0.3),
    lambda rng: rng.binomial([1, 2], 0.5),
    lambda rng: rng.multinomial(2, [0.2, 0.3, 0.5]),
    lambda rng: rng.multinomial(1, [0.25, 0.25], size=2),
    lambda rng: rng.hypergeometric(3, 2, 3),
    lambda rng: rng.multivariate_hypergeometric([1, 2, 2], 3),
    lambda rng: min(rng.geometric(0.5), 4),
    lambda rng: np.random.default_rng(rng).integers(2),
]
CASES = [(call, random.Random) for call in BOTH + PYTHON]
CASES += [(call, np.random.default_rng) for call in BOTH + NUMPY]


def frozen(value):
    array = np.asarray(value)
    return array.shape, tuple(array.ravel().tolist())


def explored_law(call):
    rng = ExploredRng()

    def program(chooser):
        rng.follow(chooser)
        return frozen(call(rng))

    found = Explorer().explore(program, 2000)
    assert found.unexplored < mpq(1, 10**12)
    return found.masses


def agree(law, call, rng, size=1200):
    counts = Counter(frozen(call(rng)) for _ in range(size))
    return counts.keys() == law.keys() and all(
        binomial_tail(counts[x], size, p) > 1e-5
        and binomial_tail(size - counts[x], size, 1 - p) > 1e-5
        for x, p in law.items()
    )


@pytest.mark.parametrize(("call", "library"), CASES)
def test_a_call_has_the_law_that_the_library_gives_it(call, library):
    assert agree(explored_law(call), call, library(1))


def test_the_comparison_catches_another_law():
    law = explored_law(lambda rng: rng.random() < 0.3)
    assert not agree(law, lambda rng: rng.random() < 0.4, random.Random(1))


def test_a_float_is_taken_at_its_exact_value():
    assert explored_law(lambda rng: rng.random() < 0.1)[frozen(True)] == mpq(0.1) != mpq(1, 10)


def test_a_real_added_to_itself():
    def doubled(rows, cols, rng):
        u = rng.random()
        return [[1, 0], [0, 1]] if u + 3 * u < 2 else [[0, 1], [1, 0]]

    assert tablelaw.audit_sampler(doubled, [1, 1], [1, 1]).verdict == "holds"
