import contextlib
import copy
import functools
import itertools
import math
import numbers
import os
import random
import secrets
import sys
from fractions import Fraction
from random import randrange

import networkx as nx
import numba
import numpy as np
import pytest
from gmpy2 import mpq
from numpy.random import default_rng, randint
from scipy import stats

import tablelaw
from tablelaw import InputError, OverBudget, budget, iter_tables, testing
from tablelaw.audit.wording import interval_text

audit_sampler = functools.partial(tablelaw.audit_sampler, runs=300)
assert_sampler = functools.partial(testing.assert_sampler, runs=300)

TWOS = [2, 2], [2, 2]
PAIR = [[1, 0], [0, 1]], [[0, 1], [1, 0]]
ONES = [1, 1], [1, 1]
OWN_NUMPY, OWN_PYTHON = np.random.default_rng(1), random.Random(1)


def corner(k):
    return [[int(k), 2 - int(k)], [2 - int(k), int(k)]]


def by_die(die):
    return lambda rows, cols, rng: corner(die(rng))


def by_coin(coin):
    return lambda rows, cols, rng: PAIR[int(coin(rng))]


@pytest.mark.parametrize(
    ("name", "rows", "cols", "tv"),
    [
        ("cell_by_cell", [3, 4], [5, 2], 0),
        ("cell_by_cell", [2, 2], [1, 2, 1], 0),
        ("cell_by_cell", [2, 2], [2, 1, 1], mpq(1, 6)),
        ("cell_by_cell", [2, 2, 2], [2, 2, 2], mpq(4, 21)),
        ("cell_by_cell", [1, 2, 3, 4], [1, 2, 3, 4], mpq(455, 1044)),
        ("shuffle_labels", [2, 2], [2, 2], mpq(1, 3)),
        ("shuffle_labels", [2, 2, 2], [2, 2, 2], mpq(26, 105)),
    ],
)
def test_known_distances(samplers, name, rows, cols, tv):
    audit = audit_sampler(getattr(samplers, name), rows, cols)
    assert audit.tv == (tv, tv)
    assert audit.verdict == ("fails" if tv else "holds")
    assert audit.matches == ("hypergeometric" if name == "shuffle_labels" else None)


def test_the_report_shows_worst_tables_and_marginals(samplers):
    audit = audit_sampler(samplers.shuffle_labels, [2, 2], [2, 2])
    assert audit.overweighted() == [(((1, 1), (1, 1)), mpq(2, 3), mpq(1, 3))]
    assert [each.found for each in audit.underweighted()] == [mpq(1, 6)] * 2
    assert audit.cell_marginal(0, 0)[1] == (1, mpq(2, 3), mpq(1, 3))
    assert "1,1 / 1,1  has 2/3, not 1/3" in audit._repr_html_()


def test_a_sampler_that_returns_none_is_exact(samplers):
    audit = audit_sampler(samplers.rejection, [2, 2, 2], [2, 2, 2])
    assert (audit.verdict, audit.acceptance) == ("holds", (mpq(21, 81),) * 2)
    biased = audit_sampler(lambda rows, cols, rng: rng.choice([*PAIR, PAIR[0], None]), *ONES)
    assert (biased.tv, biased.acceptance) == ((mpq(1, 6),) * 2, (mpq(3, 4),) * 2)
    never = audit_sampler(lambda rows, cols, rng: None, *ONES)
    assert (never.verdict, [each.kind for each in never.faults]) == ("fails", ["endless"])


def test_a_loop_too_wide_to_exhaust_is_judged_by_real_runs():
    def sampler(rows, cols, rng):
        while True:
            table = rng.integers(0, 3, size=(len(rows), len(cols)))
            if np.array_equal(table.sum(1), rows) and np.all(table.sum(0) == cols):
                return table

    audit = audit_sampler(sampler, *TWOS, runs=100)
    assert (audit.verdict, audit.method) == ("consistent", "draws")
    assert "return None" in repr(audit)
    assert "could have missed" in repr(audit)


def flag_in_a_generator(rng):
    stop, last = False, 0
    for k in (k for k in range(2) if not stop):
        last = k
        while not (k or rng.integers(2)):
            stop = True
    return rng.integers(3) if last else 0


def loop_in_finally(rng):
    try:
        return rng.choice([0, 1, 2])
    finally:
        while rng.choice([0, 1]):
            pass


def counts_its_retries(rng, log=[]):  # noqa: B006
    log.clear()
    while (k := rng.randrange(6)) > 2:
        log.append(k)
    return 0 if log else k


def recursive(rng):
    return k if (k := rng.getrandbits(2)) < 3 else recursive(rng)


@pytest.mark.parametrize(
    ("die", "tv"),
    [
        (flag_in_a_generator, mpq(1, 3)),
        (counts_its_retries, mpq(1, 3)),
        (loop_in_finally, 0),
        (recursive, 0),
    ],
)
def test_a_loops_enclosure_holds_the_true_distance(die, tv):
    audit = audit_sampler(by_die(die), *TWOS)
    assert (audit.verdict, audit.method) == ("fails" if tv else "consistent", "paths")
    assert audit.tv[0] <= tv <= audit.tv[1]


def wants_random_state(rng):
    if not isinstance(rng, np.random.RandomState):
        sys.exit("rng must be a RandomState")
    return rng.randint(0, 3)


def shuffles_rows(rng):
    rng.shuffle(rows := np.array([[0, 0], [1, 1], [2, 2]]))
    return rows[0, 0]


def rarely_mixes(rng):
    return rng.integers(3) if rng.randrange(500) == 0 else rng.randrange(3)


@pytest.mark.parametrize(
    ("die", "flavour"),
    [
        (lambda rng: rng.randint(0, 2), "Random"),
        (lambda rng: rng.integers(3, dtype="int8").item(), "Generator"),
        (lambda rng: (1 + rng.choice([[0], [1], [-1]]))[0], "Generator"),
        (lambda rng: stats.randint.rvs(0, 3, random_state=rng), "Generator"),
        (lambda rng: rng.permutation(3)[rng.randint(0, 2)], "mixed"),
        (lambda rng: rng.binomialvariate(0) + rng.integers(3), "mixed"),
        (lambda rng: rng.permutation(3)[rng.randint(0, 3)], "RandomState"),
        (lambda rng: rng.randint(3), "RandomState"),
        (lambda rng: int(rng.rand() * 3), "RandomState"),
        (wants_random_state, "RandomState"),
        (rarely_mixes, "mixed"),
        (shuffles_rows, "Generator"),
        (lambda rng: (rng.choice([[0], [1], [2]]) + [1])[-1] % 3, "Generator"),  # noqa: RUF005
    ],
)
def test_a_function_gets_the_generator_that_it_is_written_for(die, flavour):
    audit = audit_sampler(by_die(die), *TWOS)
    assert (audit.verdict, audit.convention.flavour) == ("holds", flavour)


@pytest.mark.parametrize("zero", [[0, 1], [0] + [1] * 999])
def test_another_generator_does_not_excuse_an_error(zero):
    coin = by_coin(lambda rng: 0 // rng.choice(zero) + rng.choice([0, 1]))
    assert audit_sampler(coin, *ONES).verdict == "fails"


def test_an_inexact_generator_does_not_excuse_an_exact_failure():
    def sampler(rows, cols, rng):
        if type(table := rng.choice(PAIR)) is not list:
            float(rng.random())
        return table if rng.random() > 0.001 else PAIR[0]

    assert audit_sampler(sampler, *ONES).verdict == "fails"


def test_a_randint_that_is_off_by_one_is_not_excused():
    sampler = by_die(lambda rng: [0, 1, 2][rng.randint(0, 3)])
    audit = audit_sampler(sampler, *TWOS)
    assert (audit.verdict, audit.tv[0]) == ("fails", mpq(1, 4))
    assert "--rng RandomState" in repr(audit)
    assert audit_sampler(sampler, *TWOS, rng="RandomState").verdict == "holds"

    def declared(rows, cols, rng: np.random.RandomState):
        return sampler(rows, cols, rng)

    assert audit_sampler(declared, *TWOS).verdict == "holds"


@pytest.mark.parametrize(
    ("die", "tv"),
    [
        (lambda rng: random.randrange(3), 0),
        (lambda rng: randrange(3), 0),
        (lambda rng: int(random.random() * 3), 0),
        (lambda rng: randint(3), 0),
        (lambda rng: int(np.random.ranf() * 3), 0),
        (lambda rng: np.random.hypergeometric(2, 2, 2), mpq(1, 3)),
        (lambda rng: random.getrandbits(1) + np.random.randint(2) * rng.randrange(2), mpq(5, 24)),
    ],
)
def test_the_modules_own_functions_are_exact_and_left_as_they_were(die, tv):
    before = random.getstate(), np.random.get_state()[1].tolist()
    assert audit_sampler(by_die(die), *TWOS).tv == (tv, tv)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before
    assert random.randrange is randrange and randint.__self__ is np.random.mtrand._rand


def test_a_float_third_is_no_fault():
    def sampler(rows, cols, rng):
        k = 0 if rng.random() < 1 / 3 else rng.randint(1, 2)
        return [[k, 2 - k], [2 - k, k]]

    assert audit_sampler(sampler, [2, 2], [2, 2]).verdict == "consistent"
    assert audit_sampler(sampler, [2, 2], [2, 2], tolerance=0).verdict == "fails"


def test_faults_are_reported_with_their_chances():
    def sampler(rows, cols, rng):
        return [PAIR[0], [[1, 1], [0, 0]], 7, [[2, -1], [-1, 2]]][rng.randrange(5)]

    audit = audit_sampler(sampler, *ONES)
    assert audit.tv == (mpq(4, 5),) * 2
    kinds = sorted(fault.kind for fault in audit.faults)
    assert kinds == ["exception", "not a table", "not a table", "wrong margins"]
    assert audit.never_reached == (((0, 1), (1, 0)),)
    assert "IndexError" in repr(audit)


def test_nan_is_a_fault():
    audit = audit_sampler(lambda rows, cols, rng: np.full((1, 1), np.nan), [0], [0])
    assert [fault.kind for fault in audit.faults] == ["not a table"]


def test_the_sweep_finds_the_smallest_failure(samplers):
    audit = audit_sampler(samplers.cell_by_cell)
    assert (audit.verdict, str(audit.margins)) == ("fails", "(1,2);(1,1,1)")


def test_the_sweep_has_zeros_and_single_rows(samplers):
    def divides(rows, cols, rng):
        return [[x * row // row for x in cols] for row in rows]

    assert str(audit_sampler(divides).margins) == "(0);(0)"
    audit = audit_sampler(samplers.shuffle_labels, law="hypergeometric", up_to=2)
    assert (audit.verdict, audit.swept) == ("holds", 3**2 + 6**2 + 10**2)
    audit = audit_sampler(samplers.normal_keys, law="hypergeometric", up_to=1)
    assert (audit.verdict, audit.method) == ("consistent", "draws")


def test_a_sweep_by_real_runs_finds_a_small_failure(samplers):
    def blurred(rows, cols, rng):
        rng.gauss(0, 1)
        return samplers.cell_by_cell(rows, cols, rng)

    assert str(audit_sampler(blurred, runs=1000).margins) == "(1,2);(1,1,1)"


def assumes_a_float(rng):
    u = rng.random()
    assert type(u) is float
    return u < 0.5


def rarely_assumes_a_float(rng):
    return assumes_a_float(rng) if rng.random() < 1e-5 else rng.randrange(2)


@pytest.mark.parametrize(
    ("coin", "named"),
    [
        (lambda rng: random.Random().randrange(2), "a new random.Random"),
        (lambda rng: default_rng().integers(2), "a new generator"),
        (lambda rng: default_rng(rng.integers(2**32)).integers(2), "one random call"),
        (lambda rng: os.urandom(1)[0] % 2, "os.urandom"),
        (lambda rng: secrets.randbelow(2), "secrets"),
        (lambda rng: OWN_NUMPY.integers(2), "OWN_NUMPY"),
        (lambda rng: (OWN_PYTHON.random() < 1e-9) or rng.randrange(2), "OWN_PYTHON"),
        (lambda rng: stats.bernoulli.rvs(0.5), "the module numpy.random"),
        (lambda rng: stats.norm.rvs(random_state=rng) < 0, "rng.standard_normal"),
        (lambda rng: rng.gauss(0, 1) < 0, "rng.gauss"),
        (lambda rng: rng.poisson(50) % 2, "rng.poisson"),
        (lambda rng: copy.copy(rng) and rng.randrange(2), "copying rng"),
        (lambda rng: rng.bit_generator.random_raw() % 2, "compiled code"),
        (lambda rng: math.log2(rng.random()) < -1, "math.log"),
        (lambda rng: np.log2(rng.random(1))[0] < -1, "numpy.log2"),
        (lambda rng: np.isnan(u := rng.random()) or u < 0.5, "stand-in"),
        (lambda rng: rng.random() ** 2 < 0.25, "a power"),
        (lambda rng: rng.random() + rng.random() < 1, "adding two"),
        (lambda rng: 1 - rng.random() < rng.random(), "different scales"),
        (lambda rng: rng.getrandbits(64) % 2, "one random call"),
        (lambda rng: rng.binomial(10**9, 0.5) % 2, "one random call"),
        (lambda rng: rng.integers(2) * (type(rng) is np.random.Generator), "real runs do not"),
        (assumes_a_float, "stand-in"),
        (rarely_assumes_a_float, "stand-in"),
    ],
)
def test_a_fair_coin_that_cannot_be_exact_is_consistent_and_the_cause_is_named(coin, named):
    audit = audit_sampler(by_coin(coin), *ONES, alpha=1e-6)
    assert (audit.verdict, audit.method, audit.faults) == ("consistent", "draws", {})
    assert named in audit.to_json()["obstacle"]["reason"].partition(" (test_")[0]


@pytest.mark.parametrize("kind", [float, numbers.Real])
def test_a_bias_behind_a_test_for_a_float_is_found(kind):
    def coin(rng):
        u = rng.random()
        return u < (Fraction(501, 1000) if isinstance(u, kind) else 0.5)

    assert audit_sampler(by_coin(coin), *ONES).verdict == "fails"


def test_a_rare_error_that_floats_cause_too_is_found():
    coin = by_coin(lambda rng: 1 // (rng.random() > 1e-6) and rng.randrange(2))
    audit = audit_sampler(coin, *ONES)
    assert (audit.verdict, list(audit.faults.values())) == ("fails", [mpq(1e-6)])


def test_compiled_code_is_judged_by_seeded_real_runs():
    own, handed = numba.njit(lambda: np.random.randint(0, 3)), numba.njit(lambda g: g.random())
    first, second = (audit_sampler(by_die(lambda rng: own()), *TWOS) for _ in range(2))
    assert (first.verdict, first.method, first.found) == ("consistent", "draws", second.found)
    rarely = by_die(lambda rng: rng.randrange(3) * (sum(own() for _ in range(20)) > 0))
    assert "NUMBA_DISABLE_JIT" in repr(audit_sampler(rarely, *TWOS))
    assert audit_sampler(by_die(lambda rng: handed(rng) * 2.5), *TWOS, runs=1000).verdict == "fails"


def test_scipys_random_table_is_hypergeometric():
    def sampler(rows, cols, rng):
        return stats.random_table.rvs(rows, cols, random_state=rng)

    audit = audit_sampler(sampler, *TWOS)
    assert (audit.verdict, audit.method, audit.matches) == ("fails", "draws", "hypergeometric")


def test_networkxs_configuration_model_is_exactly_hypergeometric():
    def sampler(rows, cols, rng):
        graph = nx.bipartite.configuration_model(rows, cols, seed=rng)
        return nx.to_numpy_array(graph)[: len(rows), len(rows) :]

    assert audit_sampler(sampler, *TWOS, law="hypergeometric").verdict == "holds"


@pytest.mark.parametrize("is_biased", [lambda call: call > 1000, lambda call: call < 1000])
def test_real_runs_catch_hidden_state(is_biased):
    calls = itertools.count()
    sampler = by_die(lambda rng: rng.randrange(3) * (not is_biased(next(calls))))
    audit = audit_sampler(sampler, *TWOS, runs=None)
    assert (audit.verdict, audit.method, audit.runs) == ("fails", "draws", 50_000)


def test_state_too_rare_for_any_test_on_draws_still_spoils_holds():
    calls = itertools.count()
    sampler = by_die(lambda rng: rng.randrange(3) * (next(calls) % 250 > 0))
    assert audit_sampler(sampler, *TWOS).obstacle.kind == "unrepeatable"


def test_a_sampler_that_takes_turns_is_not_independent():
    turns = itertools.cycle([0, 1])
    assert "not independent" in audit_sampler(by_coin(lambda rng: next(turns)), *ONES).summary


def test_a_buffer_of_random_numbers_is_no_fault():
    buffer = []

    def die(rng):
        buffer[:] = buffer or rng.integers(3, size=50)
        return buffer.pop()

    assert audit_sampler(by_die(die), *TWOS, runs=None).verdict == "consistent"


def test_the_tolerance_binds_real_runs_too():
    coin = by_coin(lambda rng: rng.gauss(0, 1) < 0.25)
    assert audit_sampler(coin, *ONES, runs=2000).verdict == "fails"
    assert audit_sampler(coin, *ONES, runs=2000, tolerance=0.15).verdict == "consistent"


def test_large_margins_are_judged_by_their_cells(samplers):
    galton = [50, 104, 51], [46, 99, 60]
    assert audit_sampler(samplers.cell_by_cell, *galton).verdict == "fails"
    assert audit_sampler(samplers.cell_by_cell, [10**20, 1], [10**20, 1]).verdict == "holds"


def reweighted(samplers, change):
    def sampler(rows, cols, rng):
        table, weight = samplers.importance(rows, cols, rng)
        return table, change(weight)

    return sampler


def test_importance_weights_are_judged_exactly(samplers):
    margins = [2, 2, 2], [2, 2, 2]
    audit = audit_sampler(samplers.importance, *margins)
    assert (audit.verdict, audit.mean_weight[:2]) == ("holds", (21, 21))
    scaled = audit_sampler(reweighted(samplers, lambda w: Fraction(w, 7)), *margins, weights=True)
    assert (scaled.verdict, scaled.mean_weight.mean) == ("holds", 3)
    logs = audit_sampler(reweighted(samplers, math.log), *margins, log_weights=True)
    assert (logs.verdict, logs.method) == ("consistent", "paths")
    assert float(logs.mean_weight.mean) == pytest.approx(21)
    assert audit_sampler(reweighted(samplers, lambda w: 1), *margins).tv == (mpq(4, 21),) * 2


def test_a_dead_end_counts_in_the_mean_weight():
    audit = audit_sampler(lambda rows, cols, rng: (rng.choice([*PAIR, None]), 3), *ONES)
    assert (audit.verdict, audit.mean_weight.mean) == ("holds", 2)


def test_weights_of_an_inexact_sampler_are_tested(samplers):
    def blurred(power):
        return reweighted(samplers, lambda weight: weight**power + 0 * random.gauss(0, 1))

    right = audit_sampler(blurred(1), [2, 2, 2], [2, 2, 2], runs=2000)
    assert (right.verdict, right.method) == ("consistent", "draws")
    assert audit_sampler(blurred(-1), [2, 2, 2], [2, 2, 2], runs=2000).verdict == "fails"


def test_a_law_of_ones_own(samplers):
    def inverse_factorials(table):
        return Fraction(1, math.prod(math.factorial(x) for row in table for x in row))

    assert audit_sampler(samplers.shuffle_labels, *TWOS, law=inverse_factorials).verdict == "holds"
    assert audit_sampler(samplers.cell_by_cell, *TWOS, law=inverse_factorials).tv[0] == mpq(1, 3)


def test_bounds_and_the_second_verdict(samplers):
    def binary(rows, cols, rng):
        table = samplers.rejection(rows, cols, rng)
        return table if table and np.max(table) <= 1 else None

    margins = [2, 2, 1], [2, 2, 1]
    assert audit_sampler(binary, *margins, bounds=1).verdict == "holds"
    assert audit_sampler(binary, bounds=1, up_to=1).verdict == "holds"
    audit = audit_sampler(binary, *margins)
    assert (audit.verdict, audit.to_json()["narrower"]["verdict"]) == ("fails", "holds")
    outside = audit_sampler(samplers.rejection, *margins, bounds=1)
    assert (outside.tv[0], outside.narrower) == (mpq(6, 11), None)
    assert {defect.kind for defect in outside.faults} == {"out of bounds"}


@pytest.mark.parametrize(
    ("sampler", "options", "message"),
    [
        (lambda rows, cols, rng: sys.exit(1), {}, "the function exits"),
        (by_coin(lambda rng: rng.random() > 1e-6 or sys.exit()), {}, "exits"),
        (lambda rows, cols, rng: (PAIR[0], -1), {}, "--log-weights"),
        (lambda rows, cols, rng: (PAIR[0], math.nan), {}, "the weight nan"),
        (lambda rows, cols, rng: rng.choice([(PAIR[0], 1), PAIR[1]]), {}, "not with all"),
        (lambda rows, cols, rng: PAIR[0], {"weights": True}, "a table and its weight"),
        (3, {}, "expected a function"),
        (max, {"rng": "pcg"}, "no kind of rng"),
        (max, {"arrays": "yes"}, "True or False"),
        (max, {"runs": 0}, "at least 1"),
        (max, {"seed": 0.5}, "not a whole number"),
        (max, {"tolerance": None}, "must be a number"),
    ],
)
def test_misuse_is_bad_input_and_no_verdict(sampler, options, message):
    with pytest.raises(InputError, match=message):
        audit_sampler(sampler, *ONES, **options)


def test_caches_and_mutated_arguments_do_no_harm():
    listed = functools.cache(lambda rows, cols: list(iter_tables(rows, cols)))

    def sampler(rows, cols, size=None, rng=None):
        tables = listed(tuple(rows), tuple(cols))
        rows.clear()
        return np.array(rng.choice(tables), float)

    assert audit_sampler(sampler, [2, 2], [2, 1, 1]).verdict == "holds"


def test_a_sampler_that_needs_arrays_gets_them():
    audit = audit_sampler(lambda rows, cols, rng: rng.permutation(np.diag(rows.copy() + 0)), *ONES)
    assert audit.verdict == "holds"
    assert "NumPy arrays" in repr(audit)


def test_a_hang_is_refused_even_behind_a_bare_except():
    def sampler(rows, cols, rng):
        while True:
            try:
                while rows:
                    cols = [*cols]
            except:  # noqa: E722
                continue

    with budget(seconds=2), pytest.raises(OverBudget, match="has not returned"):
        audit_sampler(sampler, *ONES)


def test_a_loop_that_retries_any_error_is_not_given_the_wrong_generator():
    def sampler(rows, cols, rng):
        while True:
            with contextlib.suppress(Exception):
                return PAIR[rng.integers(3)]

    assert audit_sampler(sampler, *ONES).verdict == "consistent"


def test_the_assertion_shows_the_witness(samplers):
    assert_sampler(samplers.rejection, [2, 2], [2, 1, 1], exact=True)
    with pytest.raises(AssertionError, match="2,0,0 / 0,1,1  has 1/3, not 1/4"):
        assert_sampler(samplers.cell_by_cell, [2, 2], [2, 1, 1])
    with pytest.raises(AssertionError, match="consistent"):
        assert_sampler(samplers.normal_keys, *ONES, exact=True)
    with pytest.raises(AssertionError, match="undecided"):
        assert_sampler(lambda rows, cols, rng: rng.gauss(0, 1) and None, *ONES)


def test_printed_bounds_round_outward():
    assert interval_text((mpq(2, 3), mpq(5, 6))) == "between 0.666666 and 0.833334"
    assert interval_text((mpq(0), mpq(1, 3))) == "at most 0.333334"
