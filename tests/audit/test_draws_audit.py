import json
import random
from collections import Counter
from itertools import combinations, product
from math import comb, prod

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import random_table

from tablelaw import Enclosure, InputError, audit_draws, iter_tables
from tablelaw.audit.layout import row_keys
from tablelaw.audit.pvalues import binomial_tail, mixture_test, overlap_tail
from tablelaw.testing import assert_draws
from tablelaw.truth.sampling import sample_tables

HAIR_AND_EYE = [220, 215, 93, 64], [108, 286, 71, 127]
SMALL = [3, 4], [2, 2, 3]
TABLES = np.array(list(iter_tables(*SMALL)))


def uniform(size, seed=0, tables=TABLES):
    return np.random.default_rng(seed).choice(tables, size)


def upper(bound):
    return Enclosure.around(bound).rationals()[1]


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 10))
def test_the_binomial_bound_is_above_the_tail_and_near_it(k, others, tenths):
    n, p = k + others, mpq(tenths, 10)
    tail = sum(comb(n, j) * p**j * (1 - p) ** (n - j) for j in range(k, n + 1))
    assert tail <= upper(binomial_tail(k, n, p)) <= (1 if tail > 0.01 else 1.3 * tail)


def test_the_overlap_bound_is_above_the_tail():
    for a, b in product(range(7), repeat=2):
        overlaps = [sum(x < a for x in subset) for subset in combinations(range(6), b)]
        for k in set(overlaps):
            tail = mpq(sum(overlap >= k for overlap in overlaps), len(overlaps))
            assert tail <= upper(overlap_tail(k, 6, a, b))


def test_the_mixture_test_keeps_its_rate_over_every_sample():
    law, n = [mpq(1, 2), mpq(1, 3), mpq(1, 6)], 7
    rejected = mpq(0)
    for counts, ways in Counter(
        tuple(map(s.count, range(3))) for s in product(range(3), repeat=n)
    ).items():
        observed = [(c, p) for c, p in zip(counts, law, strict=True) if c]
        if upper(mixture_test(observed, n, 3)) <= mpq(1, 5):
            rejected += ways * prod(p**c for c, p in observed)
    assert 0 < rejected <= mpq(1, 5)


@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2**40])] * 3), min_size=1, max_size=9))
def test_keys_are_equal_exactly_for_equal_rows(rows):
    keys = row_keys(list(np.array(rows).T)).tolist()
    assert [keys.index(key) for key in keys] == [rows.index(row) for row in rows]


def test_false_alarms_are_rare():
    verdicts = [audit_draws(uniform(100, seed), alpha=0.2).verdict for seed in range(60)]
    assert set(verdicts) <= {"consistent", "fails"}
    assert verdicts.count("fails") <= 12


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


def test_correlated_draws_are_noticed(chains):
    rng, table = random.Random(1), TABLES[0].tolist()
    walk = [np.array(chains.swap(table, rng)) for _ in range(6000)]
    twice = np.concatenate([uniform(200)] * 2)
    for draws in (walk[:500], twice):
        audit = audit_draws(draws)
        assert (audit.verdict, audit.correlated) == ("fails", True)
    assert audit_draws(walk[::40]).verdict == "consistent"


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
