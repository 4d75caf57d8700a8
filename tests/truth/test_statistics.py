"""Each method against a slow twin that lists the tables, and against published answers."""

import json
import random
from collections import Counter
from fractions import Fraction
from math import comb, factorial, prod

import numpy as np
import pytest
from gmpy2 import mpq

from tablelaw import InputError, Margins, OverBudget, additive, budget, iter_tables, statistic_law
from tablelaw.enumerate.spaces.space import as_space
from tablelaw.exact.enclosure import Enclosure
from tablelaw.truth.statistics import network, scales, search
from tablelaw.truth.statistics.definitions import as_statistic
from tablelaw.truth.statistics.halves import Halves
from tablelaw.truth.statistics.search import Search

LAWS = ("uniform", "hypergeometric")
JOBS = [[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]]
HAIR_AND_EYES = [[68, 119, 26, 7], [20, 84, 17, 94], [15, 54, 14, 10], [5, 29, 14, 16]]


def slow_chi2(table):
    margins = Margins.of(table)
    return sum(
        (x - Fraction(r * c, margins.total)) ** 2 / Fraction(r * c, margins.total)
        for r, row in zip(margins.rows, table, strict=True)
        for c, x in zip(margins.cols, row, strict=True)
        if r and c
    )


def summed(term):
    return lambda t: sum(term(x, i, j) for i, row in enumerate(t) for j, x in enumerate(row))


def wild(x, i, j):
    return Fraction((7 * x + 3 * i + j) ** 3 % 11, j + 1)


def barely_apart(x, i, j):
    """Values that differ far beyond the digits of any key."""
    return x * x + Fraction(x * (i + 1) * (j + 1), 10**40)


def by_cell(term):
    return additive(lambda count, cell: term(count, cell.row, cell.column))


STATISTICS = {
    "chi2": ("chi2", slow_chi2),
    "fisher": ("fisher", lambda t: prod(factorial(x) for row in t for x in row)),
    "g": ("g", lambda t: prod(x**x for row in t for x in row)),
    "wild": (by_cell(wild), summed(wild)),
    "barely apart": (by_cell(barely_apart), summed(barely_apart)),
    "nonzero": (by_cell(lambda x, i, j: x > 0), summed(lambda x, i, j: x > 0)),
}


def slow_law(value, table, law, bounds):
    masses = Counter()
    for other in iter_tables(table, bounds=bounds):
        weight = prod(factorial(x) for row in other for x in row) if law != "uniform" else 1
        masses[value(other)] += Fraction(1, weight)
    total = sum(masses.values())
    return {key: mass / total for key, mass in masses.items()}


def slow_tails(value, table, law, bounds):
    masses, observed = slow_law(value, table, law, bounds), value(table)
    less = sum(mass for key, mass in masses.items() if key < observed)
    return less, masses[observed], 1 - less - masses[observed], 1 - less


def small_cases(seed, count, shapes=((2, 2), (2, 5), (3, 3), (4, 2), (3, 4), (4, 4), (1, 3))):
    """Tables with their bounds: some with empty lines, some with one dominant row."""
    source = random.Random(seed)
    for k in range(count):
        m, n = shapes[k % len(shapes)]
        table = [[0] * n for _ in range(m)]
        for _ in range({4: 40, 8: 18, 9: 14, 10: 16}.get(m * n, 9)):
            table[source.randrange(m)][source.randrange(n)] += 1
        if source.random() < 0.25:
            table[0] = [x + 6 for x in table[0]]
        bounds = [[x + source.choice((0, 1, 2, 9)) for x in row] for row in table]
        yield tuple(map(tuple, table)), source.choice((None, None, bounds, max(map(max, table))))


def assert_encloses(chances, truths):
    for chance, truth in zip(chances, truths, strict=True):
        low, high = Enclosure.around(chance).rationals()
        assert low <= truth <= high
        assert high - low <= truth / 10**12


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("name", STATISTICS)
def test_tails_and_distributions_match_a_listing(name, law):
    statistic, value = STATISTICS[name]
    for table, bounds in small_cases(name + law, 14):
        found = statistic_law(statistic, table, law=law, bounds=bounds, exact=True)
        assert found.observed == value(table)
        assert found.tails.chances == slow_tails(value, table, law, bounds), (table, bounds)
        assert list(found.distribution.items()) == sorted(
            slow_law(value, table, law, bounds).items()
        )


@pytest.mark.parametrize("way", ["complement", "escapes", "long floats"])
@pytest.mark.parametrize("name", ["fisher", "g", "wild"])
def test_enclosures_hold_the_exact_tails(name, way, monkeypatch):
    statistic, enclosed = as_statistic(STATISTICS[name][0]), 0
    monkeypatch.setattr(search, "product_seconds", lambda _, bits, short: 1 + (bits != short))
    if way == "long floats":
        monkeypatch.setattr(Search, "_precisions", lambda *_: [search.Numbers(object, 80)])
    for table, bounds in small_cases(name, 12, ((2, 5), (3, 3), (3, 4), (4, 4))):
        if way == "escapes":  # the first difference of each search is taken as too blunt
            answers = iter([False])
            monkeypatch.setattr(search, "is_sharp", lambda _, a=answers: next(a, True))
        found = Search(statistic, as_space(table, bounds=bounds), False, table)
        chances = found.chances(0)
        enclosed += isinstance(chances.less, Enclosure)
        truths = found.chances(np.inf)
        if truths.greater:
            assert_encloses(chances, truths)
    assert enclosed >= 6


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("name", ["fisher", "chi2", "wild"])
def test_bisection_and_bundles_change_nothing(name, law, monkeypatch):
    monkeypatch.setattr(network, "_WORTH_BISECTING", 0)
    statistic, value = STATISTICS[name]
    large = [(((19, 2, 9), (3, 18, 14)), None), (((7, 0, 1), (1, 8, 1), (0, 2, 9)), 9)]
    for table, bounds in [*small_cases(name, 6, ((2, 5), (3, 3))), *large]:
        truths = slow_tails(value, table, law, bounds)
        found = Search(
            as_statistic(statistic), as_space(table, bounds=bounds), law == LAWS[0], table
        )
        assert found.chances(np.inf) == truths
        assert_encloses(found.chances(0), truths)


@pytest.mark.parametrize("name", ["fisher", "g", "chi2"])
def test_ties_do_not_rest_on_the_keys(name, monkeypatch):
    monkeypatch.setattr(scales, "_KEY_BITS", 7)  # so that many unequal values share a key
    statistic, value = STATISTICS[name]
    for table, bounds in small_cases(name, 12, ((2, 5), (3, 3), (3, 4))):
        found = statistic_law(statistic, table, law="hypergeometric", bounds=bounds, exact=True)
        assert found.tails.chances == slow_tails(value, table, "hypergeometric", bounds)


@pytest.mark.parametrize("name", ["chi2", "wild", "barely apart"])
def test_halves_match_the_network(name):
    statistic = as_statistic(STATISTICS[name][0])
    cases = [
        *small_cases(name, 9, ((3, 3), (3, 4), (4, 4))),
        (((9, 2, 4), (3, 8, 5), (6, 1, 12)), None),
    ]
    for table, bounds in cases:
        found = Search(statistic, as_space(table, bounds=bounds), True, table)
        if len(found.cells.rows) > 2:
            less, equal = Halves(found.scale).counts()
            tables = sum(1 for _ in iter_tables(table, bounds=bounds))
            assert (mpq(less, tables), mpq(equal, tables)) == found.chances(0)[:2]


# R's fisher.test and fisher-rxc give these, in floats.
@pytest.mark.parametrize(
    ("table", "p"),
    [
        (
            [
                [1, 2, 2, 1, 1, 0, 1],
                [2, 0, 0, 2, 3, 0, 0],
                [0, 1, 1, 1, 2, 7, 3],
                [1, 1, 2, 0, 0, 0, 1],
                [0, 1, 1, 1, 1, 0, 0],
            ],
            0.0392896436553,
        ),
        (JOBS, 0.782684938966),
        ([[122, 203], [167, 118], [528, 178], [673, 212]], 5.291110457e-39),
        ([[8, 3, 5, 5, 6], [4, 3, 8, 6, 5], [2, 5, 3, 7, 6], [4, 8, 2, 3, 6]], 0.393469632784),
        (
            [
                [1088, 126, 342, 516, 594, 578, 528, 378, 272, 160, 68, 40, 22, 4, 2],
                [12, 1, 5, 4, 5, 1, 2, 1, 0, 0, 0, 0, 0, 0, 0],
            ],
            0.363338143177,
        ),
    ],
)
def test_published_fisher_tests(table, p):
    found = statistic_law("fisher", table, law="hypergeometric")
    assert float(found.p_equal + found.p_greater) == pytest.approx(p, rel=1e-9, abs=0)
    assert_encloses(
        found.tails.chances, statistic_law("fisher", table, law=found.law, exact=True).tails.chances
    )


@pytest.mark.parametrize("name", ["fisher", "g", "chi2"])
def test_two_by_two_in_the_millions(name):
    table = [[4155, 4903], [805463, 8507517]]
    exact = statistic_law(name, table, law="hypergeometric", exact=True)
    found = statistic_law(name, table, law="hypergeometric")
    assert_encloses(found.tails.chances, exact.tails.chances)
    whole = comb(9322038, 9058)
    assert exact.p_equal == mpq(comb(809618, 4155) * comb(8512420, 4903), whole)
    assert "p-value: " in repr(found) and "p-value: 0 " not in repr(found)


def test_a_symmetric_table_ties_with_its_mirror_image():
    n = 3_000_000
    found = statistic_law("fisher", [[n + 900, n - 900], [n - 900, n + 900]], law="hypergeometric")
    assert found.kind == "enclosed"
    assert float(found.p_value) == pytest.approx(0.29897, abs=1e-4)  # the normal limit
    assert statistic_law("g", [[n + 9, n - 9], [n - 9, n + 9]]).p_equal == mpq(2, 2 * n + 1)


def test_huge_counts_with_few_tables():
    table = ((2, 0, 1), (10**25, 10**25 + 5, 7))
    assert statistic_law("chi2", table).tails.chances == slow_tails(
        slow_chi2, table, "uniform", None
    )
    assert float(statistic_law("fisher", table, law="hypergeometric").p_value) < 1e-23


@pytest.mark.parametrize("name", ["fisher", "chi2", "barely apart", "function"])
def test_estimates_count_exact_draws(name):
    from tablelaw import sample_tables

    statistic, value = STATISTICS.get(name, (slow_chi2, slow_chi2))
    table = ((3, 1, 0), (1, 2, 2), (0, 2, 3))
    found = statistic_law(statistic, table, law="hypergeometric", estimate=400, seed=1)
    values = [value(t) for t in sample_tables(table, None, 400, 1, "hypergeometric").tolist()]
    less = sum(v < value(table) for v in values)
    assert (found.draws.less, found.draws.equal) == (less, values.count(value(table)))
    truths = slow_tails(value, table, "hypergeometric", None)
    assert all(p in interval for p, interval in zip(truths, found.tails.chances, strict=True))
    assert found.kind == "estimated" and "an estimate from 400" in repr(found)


def test_an_interval_with_no_hits_has_its_closed_form():
    found = statistic_law("chi2", HAIR_AND_EYES, law="hypergeometric", estimate=100, seed=1)
    low, high = found.p_value.rationals()
    assert (low, float(high)) == (0, pytest.approx(1 - 0.005 ** (1 / 100)))


def test_refusals_offer_an_estimate():
    with budget(memory="50MiB"), pytest.raises(OverBudget, match="--estimate N"):
        statistic_law("fisher", HAIR_AND_EYES, law="hypergeometric")
    with pytest.raises(OverBudget, match="--estimate N"):
        statistic_law(slow_chi2, HAIR_AND_EYES)
    margins = random.Random(1).choices(range(1, 1000), k=20_000)
    with pytest.raises(OverBudget):
        statistic_law("chi2", margins, margins[::-1])


def test_bad_input():
    for arguments, options, message in [
        ((additive(lambda count, cell: count / 3), JOBS), {}, "ties"),
        ((additive(lambda count, cell: 1 // count), JOBS), {}, "ZeroDivisionError"),
        ((lambda table: exit(1), [[1, 1], [1, 1]]), {}, "SystemExit"),
        (("chi2", [2, 2], [2, 2]), {"estimate": 9}, "give the table"),
        (("chi2", JOBS), {"estimate": 0}, "at least one"),
        (("chi2", JOBS), {"bounds": 3}, "above its bound"),
        (("chi2", [3, 3], [3, 3]), {"bounds": 1}, "no table"),
        ((7, JOBS), {}, "no statistic"),
    ]:
        with pytest.raises(InputError, match=message):
            statistic_law(*arguments, **options)


def test_the_command(cli, tmp_path):
    def printed(words, table="3,1\n1,3"):
        return json.loads(cli(f"statistic {words} - --json", input=table).stdout)

    exact = printed("fisher --law hypergeometric")
    assert (exact["kind"], exact["p_value"], exact["tables"]) == ("exact", "17/35", "5")
    assert printed("g --max-cell 3")["p_equal"] == "2/3"
    large = printed("fisher --law hypergeometric", "400000,500000\n500000,400000")
    assert (large["kind"], large["observed"]) == ("enclosed", None)
    assert Enclosure.from_json(large["p_value"]).low > 0
    estimated = printed("chi2 --estimate 50 --seed 1")
    assert (estimated["kind"], sum(estimated["draws"].values())) == ("estimated", 50)
    (code := tmp_path / "mine.py").write_text(
        "import tablelaw\n@tablelaw.additive\n"
        "def trace(x, cell): return x * (cell.row == cell.column)"
    )
    assert printed(f"{code}:trace")["p_greater"] == "1/5"


def test_the_volume_test_at_a_quarter_of_its_size():
    """Halves give this count. The network, which takes a few seconds, gives the same."""
    found = statistic_law("chi2", np.array(HAIR_AND_EYES) // 4)
    assert (found.p_less * found.tables, found.p_equal * found.tables) == (700559773, 438)
