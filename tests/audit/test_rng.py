"""The stand-ins against the generators that they stand in for."""

import math
import random
import warnings
from bisect import bisect
from collections import Counter
from copy import deepcopy
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from gmpy2 import mpq

from tablelaw.audit.pvalues import either_tail
from tablelaw.explore.chooser import Chooser
from tablelaw.explore.explorer import PathLimits, explore
from tablelaw.explore.flavours import Flavour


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
    lambda rng: divmod(rng.random() * 3, 2)[0],
    lambda rng: (u := rng.random()) + 3 * u < 2,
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
CASES = [(call, Flavour.RANDOM) for call in BOTH + PYTHON]
CASES += [(call, Flavour.GENERATOR) for call in BOTH + NUMPY]
CASES += [(call, Flavour.MIXED) for call in BOTH[-4:] + PYTHON[:5] + NUMPY[:12]]

SIZES = [(), (None,), (2,), ((),), ((1, 2),), (0,), (-1,), (1.5,)]
POPULATIONS = [3, 0, -1, 2.5, [], [4, 5, 5], (0.5, 1), "ab", range(3), [[0, 1], [1, 2], [2, 0]]]
POPULATIONS += [["a", 1], [[0], [1, 2]], {1, 2}, np.array([7, 7, 8], np.int8), np.eye(2), None]
ENDS = [(3,), (0,), (1, 3), (2, 2), (3, 1), (-1, 1), (2.0,), (0.5, 2.5), (np.int8(2),), ("a",)]
ENDS += [([2, 3],), (0, [[1], [2]]), (2**63, 2**63 + 2), (True,)]
CHANCES = [0.25, 0, 1, 1.5, -0.1, math.nan, [0.5, 0.25], Fraction(1, 3), np.float32(0.5)]
WEIGHTS = [None, [0.5, 0, 0.5], [0.2, 0.3, 0.5], [1, 1, 1], [0.5, 0.5], [1.5, -0.5, 0], [0, 0, 0]]


def forms(method, firsts, *others, **keywords):
    """Every combination of leading arguments, further ones and keywords."""
    named = [dict(zip(keywords, values, strict=True)) for values in product(*keywords.values())]
    for first, *rest in product(firsts, *others):
        for each in named:
            yield method, first + sum(rest, ()), {k: v for k, v in each.items() if v is not ...}


def singly(values):
    return [(value,) for value in values]


PYTHON_FORMS = [
    *forms("randrange", [*ENDS, (1, 8, 3), (6, 0, -2), (0, 4, 0)]),
    *forms("randint", ENDS),
    *forms("getrandbits", singly([0, 2, -1, 1.0])),
    *forms("randbytes", singly([0, -1])),
    *forms("choice", singly(POPULATIONS)),
    *forms("shuffle", singly(POPULATIONS)),
    *forms("sample", singly(POPULATIONS), singly([0, 2, 4, -1])),
    *forms("sample", [("ab", 2)], counts=[[1, 2], [1], [0, 0], [0.5, 2]]),
    *forms("choices", singly(POPULATIONS), k=[..., 0, 2]),
    *forms("choices", [("abc",)], singly(WEIGHTS), cum_weights=[..., [1, 1, 4]]),
    *forms("binomialvariate", singly([0, 2, -1]), singly(CHANCES[:5])),
    *forms("uniform", [(0, 1), (1, 0), (0.25, 0.25), (1,)]),
]
NUMPY_FORMS = [
    *forms("integers", ENDS, endpoint=[..., True], dtype=[..., "int8", bool, int, np.uint64]),
    *forms("integers", [(0, 2), (0, [1, 2])], SIZES),
    *forms("randint", ENDS, dtype=[..., "int8", bool]),
    *forms("randint", [(0, 2), (0, [1, 2])], SIZES),
    *forms("random_integers", [(2,), (0, 1), (0, 1, 2)]),
    *forms("random", SIZES),
    *forms("random_sample", SIZES),
    *forms("rand", [(), (2,), (1, 2)]),
    *forms("uniform", [(0, 1), (0, [1, 2]), (0.25, 0.25)], SIZES[:5]),
    *forms("choice", singly(POPULATIONS), SIZES[:6], replace=[..., False]),
    *forms("choice", singly([3, [4, 5, 5]]), SIZES[1:3], singly([True, False]), singly(WEIGHTS)),
    *forms("choice", singly([np.eye(3)[:2], 3]), SIZES[1:3], axis=[0, 1, -1, 2]),
    *forms("choice", [(4, 2, False), (3, 3, False)], shuffle=[False]),
    *forms("shuffle", singly(POPULATIONS), axis=[..., 1]),
    *forms("permutation", singly(POPULATIONS), axis=[..., 1]),
    *forms("permuted", singly([[1, 2, 2], [[1, 2], [3, 4]], 3]), axis=[..., 0, 1]),
    *forms("binomial", singly([2, 0, -1, 2.0, [1, 2]]), singly(CHANCES)),
    *forms("binomial", [(1, 0.5)], SIZES),
    *forms("geometric", singly([1, 0, 1.5])),
    *forms("negative_binomial", [(2, 1), (0, 0.5)]),
    *forms(
        "hypergeometric", [(2, 2, 2), (2, 0, 1), (1, 1, 3), (2, 2, 0), ([1, 2], 2, 1)], SIZES[:3]
    ),
    *forms("multinomial", singly([0, 2, -1, [1, 1]]), singly([*WEIGHTS, np.eye(2) / 2])),
    *forms("multinomial", [(1, [0.25, 0.75])], SIZES),
    *forms("multivariate_hypergeometric", [([1, 2], 2), ([1], 2), ([], 0)], SIZES[:5]),
    *forms("bytes", singly([0, -1])),
]
GENERATED = [(Flavour.RANDOM, form) for form in PYTHON_FORMS if hasattr(random.Random, form[0])]
GENERATED += [
    (flavour, form)
    for flavour in (Flavour.GENERATOR, Flavour.RANDOM_STATE)
    for form in NUMPY_FORMS
    if hasattr(flavour.real(0), form[0])
]


def described(value):
    """All that a program can see of a value: its type, its dtype and shape, and its entries."""
    if isinstance(value, np.ndarray):
        return type(value), value.dtype.str, value.shape, repr(value.tolist())
    return type(value), repr(value)


def call_of(method, arguments, named):
    def call(rng):
        given = deepcopy(arguments) if method == "shuffle" else arguments
        try:
            result = getattr(rng, method)(*given, **named)
        except Exception as error:
            return type(error)
        if method in ("random", "random_sample", "rand", "uniform"):
            return np.asarray(result < 0.4)
        return given[0] if method == "shuffle" else result

    return call


def explored(call, flavour):
    chooser = Chooser()
    rng = flavour.stand_in(chooser)
    return explore(lambda: described(call(rng)), chooser, PathLimits(2000, replays=1))


def agree(law, call, rng, size):
    counts = Counter(described(call(rng)) for _ in range(size if len(law) > 1 else 3))
    tails = (either_tail(counts[x], counts.total(), p, p) for x, p in law.items())
    return counts.keys() <= law.keys() and min(tails) > mpq(1, 10**6)


@pytest.mark.parametrize(("call", "flavour"), CASES)
def test_an_expression_has_the_law_that_the_library_gives_it(call, flavour):
    def value(rng):
        return np.asarray(call(rng)).tolist()

    found = explored(value, flavour)
    assert found.unexplored < mpq(1, 10**12)
    assert agree(found.masses, value, flavour.real(1), 1000)


def test_generated_calls_have_the_librarys_errors_types_and_laws():
    differing, not_followed, random_ones = [], [], 0
    for flavour, form in GENERATED:
        with warnings.catch_warnings(action="ignore"):
            found = explored(call := call_of(*form), flavour)
            if found.obstacle:
                not_followed.append(form)
            elif not agree(found.masses, call, flavour.real(1), 150):
                differing.append((flavour, form))
        random_ones += len(found.masses) > 1
    assert differing == []
    assert len(not_followed) <= 12  # nonsense that the library accepts, such as bytes(-1)
    assert len(GENERATED) > 1300 and random_ones > 500


def test_the_comparison_catches_another_law_or_type():
    law = explored(lambda rng: rng.random() < 0.3, Flavour.RANDOM).masses
    assert not agree(law, lambda rng: rng.random() < 0.45, random.Random(1), 1000)
    assert not agree(law, lambda rng: np.bool_(rng.random() < 0.3), random.Random(1), 1000)


def test_a_float_is_taken_at_its_exact_value():
    law = explored(lambda rng: rng.random() < 0.1, Flavour.RANDOM).masses
    assert law[described(True)] == mpq(0.1) != mpq(1, 10)


@pytest.mark.parametrize("flavour", Flavour)
def test_a_stand_in_is_of_the_librarys_class_and_random_between_runs(flavour):
    rng = flavour.stand_in(Chooser())
    assert isinstance(rng, np.random.Generator if flavour == "mixed" else type(flavour.real(0)))
    assert {int(rng.choice([0, 1, 2])) for _ in range(60)} == {0, 1, 2}
    assert type(rng.random()) is float
