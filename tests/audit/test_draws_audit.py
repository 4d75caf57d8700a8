import json
import random
import sys
from collections import Counter
from itertools import combinations, product
from math import comb, prod

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import random_table

from tablelaw import InputError, OverBudget, audit_draws, iter_tables
from tablelaw.audit.arrangement import row_keys
from tablelaw.audit.narrowing import with_second_verdict
from tablelaw.audit.pvalues import binomial_tail, mixture_test, overlap_tail
from tablelaw.audit.target import TargetLaw, as_aim
from tablelaw.enumerate.spaces.space import as_space
from tablelaw.testing import assert_draws
from tablelaw.truth.sampling import sample_tables

HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
SMALL = [3, 4], [2, 2, 3]
TABLES = np.array(list(iter_tables(*SMALL)))


def uniform(size, seed=0, tables=TABLES):
    return np.random.default_rng(seed).choice(tables, size)


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 10))
def test_the_binomial_bound_is_above_the_tail_and_near_it(k, others, tenths):
    n, p = k + others, mpq(tenths, 10)
    tail = sum(comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k, n + 1))
    assert tail <= binomial_tail(k, n, p) <= (1 if tail > 0.01 else 1.3 * tail)


def test_the_overlap_bound_is_above_the_tail():
    for a, b in product(range(7), repeat=2):
        overlaps = [sum(x < a for x in subset) for subset in combinations(range(6), b)]
        for k in set(overlaps):
            tail = mpq(sum(overlap >= k for overlap in overlaps), len(overlaps))
            assert tail <= overlap_tail(k, 6, a, b)


def test_the_mixture_test_keeps_its_rate_over_every_sample():
    law, n = [mpq(1, 2), mpq(1, 3), mpq(1, 6)], 7
    rejected = mpq(0)
    for counts, ways in Counter(
        tuple(map(s.count, range(3))) for s in product(range(3), repeat=n)
    ).items():
        observed = [(c, p) for c, p in zip(counts, law, strict=True) if c]
        if mixture_test(observed, n, 3) <= mpq(1, 5):
            rejected += ways * prod(p**c for c, p in observed)
    assert 0 < rejected <= mpq(1, 5)


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2**40])] * 3), min_size=1, max_size=9))
def test_keys_are_equal_exactly_for_equal_rows(rows):
    keys = row_keys(list(np.array(rows).T)).tolist()
    assert [keys.index(key) for key in keys] == [rows.index(row) for row in rows]


def test_false_alarms_are_rare():
    verdicts = [audit_draws(uniform(100, seed), alpha=0.2).verdict for seed in range(60)]
    assert verdicts.count("consistent") >= 48


@pytest.mark.parametrize("margins", [SMALL, HAIR_AND_EYE])
def test_scipy_is_hypergeometric_and_not_uniform(margins):
    draws = random_table(*margins, seed=1).rvs(1000)
    audit = audit_draws(draws)
    assert (audit.verdict, audit.matches, audit.correlated) == ("fails", "hypergeometric", False)
    assert assert_draws(draws, law="hypergeometric").verdict == "consistent"


def test_hair_and_eye_colour(samplers):
    rng = random.Random(1)
    with pytest.raises(AssertionError, match=r"cell \[\d, \d\] is"):
        assert_draws(samplers.cell_by_cell(*HAIR_AND_EYE, rng) for _ in range(1000))
    audit = assert_draws(sample_tables(*HAIR_AND_EYE, size=1000, seed=1))
    assert audit.tv_bound is None
    assert "marginals alone" in repr(audit)
    assert sum(each.found for each in audit.cell_marginal(1, 2)) == 1


def test_a_table_never_drawn_is_caught():
    audit = audit_draws(uniform(300, tables=TABLES[1:]))
    assert (audit.verdict, audit.never_drawn) == ("fails", 1)


def test_a_wrong_law_with_the_right_marginals_is_caught():
    shifts = np.array([np.roll(np.eye(4, dtype=int), k, axis=0) for k in range(4)])
    audit = audit_draws(uniform(200, tables=shifts))
    assert audit.verdict == "fails"
    assert audit.tests["cell marginals"] > 0.01 > audit.tests["all tables"]


def test_the_bias_that_could_be_missed_covers_one_that_was():
    biased = np.concatenate([TABLES, TABLES, TABLES, TABLES[:1]])
    tv = mpq(4, len(biased)) - mpq(1, len(TABLES))
    few = assert_draws(uniform(200, tables=biased))
    assert tv < few.tv_bound < 0.5
    assert assert_draws(uniform(20_000)).tv_bound < tv
    assert audit_draws(uniform(20_000, tables=biased)).verdict == "fails"


def walk(step, size, seed=1):
    rng, table, tables = random.Random(seed), TABLES[0].tolist(), []
    while len(tables) < size:
        table = step([list(row) for row in table], rng) or table
        if step.__name__ == "swap" or table != (tables or [None])[-1]:
            tables.append(table)
    return np.array(tables)


def test_correlated_draws_are_thinned_and_judged(chains):
    right = audit_draws(walk(chains.swap, 6000))
    assert (right.verdict, right.correlated) == ("consistent", True)
    assert 6 < right.thinning < 100
    wrong = audit_draws(walk(chains.swap_until_moved, 30_000))
    assert (wrong.verdict, wrong.correlated) == ("fails", True)
    assert "not uniform" in wrong.summary


def test_a_given_thinning_is_kept(chains):
    draws = walk(chains.swap, 4000)
    assert audit_draws(draws, thin=40).found == audit_draws(draws[39::40]).found
    audit = audit_draws(draws, thin=1)
    assert (audit.verdict, audit.correlated) == ("fails", True)


def test_draws_that_no_thinning_mends_do_not_pass(chains):
    assert audit_draws(walk(chains.swap, 200)).verdict == "undecided"
    assert audit_draws(np.repeat(TABLES, 200, axis=0)).verdict == "undecided"
    twice = audit_draws(np.concatenate([uniform(200)] * 2))
    assert (twice.verdict, twice.correlated) == ("fails", True)


def weighted(samplers, margins, size):
    rng = random.Random(1)
    tables, weights = zip(*(samplers.importance(*margins, rng) for _ in range(size)), strict=True)
    return np.array(tables), np.array(weights, float)


@pytest.mark.parametrize("margins", [([2, 2, 2], [2, 2, 2]), ([50, 104, 51], [46, 99, 60])])
def test_importance_weights_are_judged(samplers, margins):
    tables, weights = weighted(samplers, margins, 3000)
    assert audit_draws(tables).verdict == "fails"
    audit = assert_draws(tables, weights=weights)
    mean, count, error = audit.mean_weight
    assert abs(float(mean) / count - 1) < 4 * error < 0.1
    assert assert_draws(tables, log_weights=np.log(weights) - 5000).tests == audit.tests
    assert audit_draws(tables, weights=1 / weights).verdict == "fails"


def test_weights_from_a_file_with_dead_ends(samplers, tmp_path):
    tables, weights = weighted(samplers, SMALL, 300)
    lines = [f"{w},{','.join(map(str, t.ravel()))}" for t, w in zip(tables, weights, strict=True)]
    path = tmp_path / "draws.csv"
    path.write_text("\n".join(["w,a,b,c,d,e,f", *lines, *["0,9,0,0,0,0,0"] * 300]))
    audit = assert_draws(path, weights="w")
    assert audit.cases == 600
    assert float(audit.mean_weight.mean) == pytest.approx(weights.mean() / 2)


def test_one_overwhelming_weight_decides_nothing():
    assert audit_draws(uniform(500), weights=[10**9] + [1] * 499).verdict == "undecided"


def test_a_law_of_ones_own():
    def corner(table):
        return table[0][0]

    draws = np.concatenate([TABLES[TABLES[:, 0, 0] > k] for k in (0, 1)])
    assert assert_draws(uniform(2000, tables=draws), law=corner).target.keys() < {
        tuple(map(tuple, table)) for table in TABLES.tolist()
    }
    assert audit_draws(uniform(2000, tables=TABLES[TABLES[:, 0, 0] > 0]), law=corner).p_value < 1e-9
    assert "the law never gives" in repr(audit_draws(uniform(50), law=corner))


def test_binary_draws_get_a_second_verdict():
    margins = [2, 2, 1, 1], [2, 2, 1, 1]
    draws = sample_tables(*margins, size=600, seed=1, bounds=1)
    audit = audit_draws(draws)
    assert (audit.verdict, audit.narrower.findings.verdict) == ("fails", "consistent")
    assert "pass --max-cell 1.\n" in repr(audit)
    assert assert_draws(draws, bounds=1).narrower is None
    assert "above its bound of 0" in repr(audit_draws(draws, zero_diagonal=True))


def test_a_refusal_on_all_tables_still_gives_the_verdict_on_binary_ones():
    draws = sample_tables([2, 2, 1], [2, 1, 1, 1], size=1, seed=1, bounds=1)

    def audit_on(target):
        if not target.space.bounds:
            raise OverBudget("too hard")
        return audit_draws(draws, bounds=1)

    with pytest.raises(OverBudget, match=r"too hard.*--max-cell 1.*verdict is consistent"):
        with_second_verdict(TargetLaw(as_space(draws[0]), as_aim("uniform")), audit_on, bool)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1]}, "40 draws but 1 weights"),
        ({"weights": [-1] * 40}, "--log-weights"),
        ({"weights": [0] * 40}, "every draw has weight 0"),
        ({"weights": [np.nan] * 40}, "weight 1 is nan"),
        ({"weights": "w"}, "one number for each draw"),
        ({"weights": 1.5}, "one number for each draw"),
        ({"weights": [1] * 40, "log_weights": [0] * 40}, "not both"),
        ({"log_weights": [1e300] * 40}, "too large to be a logarithm"),
        ({"thin": 0}, "at least 1"),
        ({"thin": 41}, "leaves none"),
        ({"shape": "2x3"}, "a pair"),
        ({"law": 3}, "the law must be"),
        ({"law": lambda table: -1}, "not a number from 0 up"),
        ({"law": lambda table: 0}, "weight 0 to all"),
        ({"law": lambda table: sys.exit(1)}, "SystemExit"),
        ({"bounds": 0}, "no table has these margins"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(InputError, match=message):
        audit_draws(uniform(40), **options)


def test_every_draws_margins_are_checked():
    draws = uniform(5000)
    draws[0, 0, 0] += 1
    draws[4999] += [[9, -9, 0], [-9, 9, 0]]
    audit = audit_draws(draws.reshape(5000, 6))
    assert (audit.verdict, audit.wrong_margins, audit.witness["draw"]) == ("fails", 2, 1)
    assert str(audit.margins) == "(3,4);(2,2,3)"


def test_one_draw_proves_nothing():
    audit = audit_draws(TABLES[:1])
    assert (audit.verdict, audit.tv_bound) == ("consistent", 1)


FLAT = uniform(40).reshape(40, 6).tolist()


def lines(separator=",", form="{}", before="", label=""):
    rows = (label.format(k) + separator.join(map(form.format, r)) for k, r in enumerate(FLAT, 1))
    return before + "\n".join(rows) + "\n"


@pytest.mark.parametrize(
    "text",
    [
        lines(),
        lines(";", before="\ufeffDraws of 2024, run 3\n\na;b;c;d;e;f\n"),
        lines("\t", "{:.18e}").replace("\n", "\r\n\r\n"),
        lines("  ", "{}.0", before="# 2 x 3\n"),
        lines(";", "{},0"),
        lines(before="0,1,2,3,4,5\n"),
        lines(before=",0,1,2,3,4,5\n", label="{},"),
        lines(" ", before='"V1" "V2" "V3" "V4" "V5" "V6"\n', label='"{}" '),
        lines(label="draw{},").replace("\n", ",\n") + ",,,,,,,\n",
        "```\n" + lines().replace("\n", ",checked\n") + "# end\n```\n",
        json.dumps(FLAT),
        json.dumps({"tables": np.reshape(FLAT, (-1, 2, 3)).tolist()}),
        "\n".join(map(json.dumps, FLAT)),
    ],
    ids=lambda text: ascii(text[:14]),
)
def test_files_as_people_save_them(tmp_path, text):
    (path := tmp_path / "draws.txt").write_text(text, encoding="utf-8", newline="")
    audit, clean = audit_draws(path), audit_draws(FLAT)
    assert (audit.cases, audit.found, audit.p_value) == (40, clean.found, clean.p_value)


def test_npy_and_column_major_order(tmp_path):
    draws = uniform(40)
    np.save(tmp_path / "draws.npy", draws)
    clean = audit_draws(tmp_path / "draws.npy").found
    by_column = draws.swapaxes(1, 2).reshape(40, 6)
    assert audit_draws(by_column, *SMALL).found == clean
    assert audit_draws(by_column, order="column").found == clean
    assert audit_draws(by_column, shape=(2, 3)).found == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no draws"),
        ("1,NA,0,0,1,1\n" + lines(), "line 1, column 2 is 'NA'"),
        (lines() + "#DIV/0!,2,0,1,0,3\n", "line 41, column 1 is '#DIV/0!'"),
        (lines() + "1,2,0\n", "line 41: expected 6 fields"),
        (lines() + "1,2.5,0,1,0,3\n", "line 41, column 2 is '2.5'"),
        ("1,1,1,1,1,1\n" * 3, "2x3 and 3x2 alike; say which with --shape"),
        ("1,0,2\n0,1,1\n", "one whole table on each line"),
        ("[[1, 2], [3]]", "one shape"),
        ("[[1, 2", "not valid JSON"),
        ("1e30,0,0,1\n", "too large"),
    ],
    ids=lambda text: ascii(text[-14:]),
)
def test_bad_files_name_the_cause(tmp_path, text, message):
    (path := tmp_path / "draws.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        audit_draws(path)
