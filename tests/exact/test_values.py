"""Enclosures, tallies, budgets and saved laws."""

from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import Enclosure, InputError, Law, OverBudget, budget, load_law, stage_law
from tablelaw.exact.enclosure import greatest, halvings, is_at_most
from tablelaw.exact.numbers import integer_text
from tablelaw.exact.result import Verdict, exit_status
from tablelaw.exact.tally import Tally
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.laws.origin import Origin
from tablelaw.runtime.budget import require
from tablelaw.runtime.storage import whole_file

SAVED = Path(__file__).parent.parent / "data" / "saved"
SHORT = {"q_s": 4, "T": 3, "J_o": 2}


@given(st.integers(-(2**2000), 2**2000), st.integers(1, 2**2000))
def test_an_enclosure_holds_its_rational_tightly(top, bottom):
    value = mpq(top, bottom)
    enclosure = Enclosure.around(value)
    low, high = enclosure.rationals()
    assert low <= value <= high <= low + abs(value) / 2**200
    assert Enclosure.from_json(enclosure.to_json()) == enclosure


def test_logarithms_round_outward_at_any_exponent():
    assert Enclosure.around(mpq(1, 3)).log2() == ("-1.584963", "-1.584962")
    assert [Decimal(end) for end in halvings(10**30).log2()] == [-(10**30)] * 2
    assert Enclosure.between(0, 1).log2()[0] == "-inf"


def test_comparisons_answer_only_when_certain():
    third = Enclosure.around(mpq(1, 3))
    assert [is_at_most(third, b) for b in (mpq(1, 2), mpq(1, 3), mpq(1, 4))] == [True, None, False]
    assert is_at_most(halvings(10**30), halvings(10**30))
    assert greatest([Enclosure.between(1, 4), 2]).rationals() == (2, 4)
    assert Enclosure.between(2, 4).reciprocal().scaled(8).rationals() == (2, 4)


@pytest.mark.parametrize(
    ("record", "unmet", "verdict"),
    [
        (lambda t: None, [], "vacuous"),
        (lambda t: t.that(True, cases=0), [], "vacuous"),
        (lambda t: t.chance_at_most(mpq(1, 2), 37), [], "vacuous"),
        (lambda t: t.at_most(1, 1), [], "holds"),
        (lambda t: t.at_most(1, 1), ["a ≥ 4d"], "outside"),
        (lambda t: t.at_most(2, 1), ["a ≥ 4d"], "outside"),
        (lambda t: t.at_most(2**80 + 1, 2**80), [], "fails"),
        (lambda t: t.at_least(2**80, 2**80 + 1), [], "fails"),
        (lambda t: [t.that(None), t.that(False), t.that(True)], [], "fails"),
        (lambda t: [t.that(True), t.at_most(Enclosure.between(0, 2), 1)], [], "undecided"),
    ],
)
def test_verdicts(record, unmet, verdict):
    tally = Tally("claim")
    record(tally)
    assert tally.result(unmet=unmet).verdict == verdict


def test_a_tally_reports_its_tightest_case_and_its_coverage():
    tally = Tally("claim")
    for value in (1, 4, 2):
        tally.at_most(value, 8, {"value": value})
    result = tally.result(possible=10)
    assert (result.witness, result.log2_slack, result.cases) == ({"value": 4}, 1, 3)
    assert "tried 3 of 10" in result.summary


def test_exit_statuses():
    holds, fails, vacuous, undecided = map(Verdict, ("holds", "fails", "vacuous", "undecided"))
    assert [exit_status(v) for v in ([holds, vacuous], [undecided], [undecided, fails])] == [
        0,
        3,
        1,
    ]
    assert [exit_status(v, True) for v in ([holds], [holds, vacuous], [])] == [0, 1, 1]


def test_budgets_nest_and_name_their_option():
    with budget("1 MiB", 2), budget(seconds=5):
        require("work", 2**20, 5)
        with pytest.raises(OverBudget, match=r"2 MiB .* 1 MiB.*--max-memory"):
            require("work", 2**21)
        with pytest.raises(OverBudget, match=r"1,000,000 s.*--max-seconds"):
            require("work", seconds=10**6)
    for bad in ({"memory": "lots"}, {"seconds": 0}):
        with pytest.raises(InputError), budget(**bad):
            pass


def test_a_tie_with_the_bound_is_settled_by_digits():
    trial = Law("ab", [2**40000 // 3, 2**40000 // 5], 2**40000)
    law = FirstSuccessLaw(trial, 3, "a", Origin())
    exact = law.distance_from_uniform()
    assert isinstance(law.distance_against(exact * 2), Enclosure)
    assert law.distance_against(exact) == exact


def test_moments_and_distances_of_laws():
    law, other = Law([0, 1, 3], [1, 2, 2], 5), Law([1, 2], [2, 1], 3)
    assert (law.mean(), law.variance()) == (mpq(8, 5), mpq(36, 25))
    assert law.distance(other) == other.distance(law) == mpq(3, 5)


def test_long_integers_are_text_that_int_reads():
    for value in (0, 10**4000 - 1, 10**4000, -(10**5000)):
        assert int(integer_text(value), 0) == value


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    (tmp_path / "law").write_text("old")
    with pytest.raises(KeyboardInterrupt), whole_file(tmp_path / "law") as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("law", "old")]


@pytest.mark.parametrize("suffix", [".json", ".csv"])
@pytest.mark.parametrize("stage", ["chain", "trial", "final"])
def test_laws_load_back_exactly(tmp_path, stage, suffix):
    law = stage_law(stage, [1, 1], [1, 1], settings=SHORT | {"T": 4000})
    law.save(tmp_path / f"law{suffix}")
    loaded = load_law(tmp_path / f"law{suffix}")
    assert (loaded.outcomes, loaded.numerators) == (law.outcomes, law.numerators)
    assert (loaded.denominator, loaded.origin) == (law.denominator, law.origin)
    assert len(repr(loaded)) < 2000


@pytest.mark.parametrize("suffix", [".json", ".csv"])
@pytest.mark.parametrize("instance", [([], []), ([0], []), ([10**30, 1], [1, 10**30])])
def test_odd_laws_load_back(tmp_path, instance, suffix):
    for law in (stage_law("uniform", *instance), Law([mpq(-1, 2), 3], [1, 2], 3, Origin("=x"))):
        law.save(tmp_path / f"law{suffix}")
        loaded = load_law(tmp_path / f"law{suffix}")
        assert (loaded, loaded.origin) == (law, law.origin)


@pytest.mark.parametrize("name", ["final.json", "final.csv", "chain.json", "trial.csv"])
def test_files_of_format_1_still_open(name):
    law = load_law(SAVED / name)
    assert law == stage_law(law.origin.name, [1, 1], [1, 1], settings=SHORT)


def test_an_enclosed_law_loads_back(tmp_path):
    law = load_law(SAVED / "enclosed.json")
    assert law.distance.overlaps(stage_law("final", [3, 3], [3, 3], 20, paper=True).distance)
    law.save(tmp_path / "law.json")
    assert load_law(tmp_path / "law.json") == law


def test_a_resaved_csv_loads_and_a_rounded_one_is_refused(tmp_path):
    text, path = (SAVED / "final.csv").read_text(), tmp_path / "law.csv"
    path.write_text(
        "\ufeffMy law\n\n" + text.replace(",", ";").replace("numerator", "Numerator") + ";;\n"
    )
    assert load_law(path) == load_law(SAVED / "final.csv")
    pd.read_csv(SAVED / "final.csv").iloc[:, ::-1].to_csv(path)
    assert load_law(path) == load_law(SAVED / "final.csv")
    for broken in (text.replace("1045085", "1045090"), "", "{}", '{"format": 2}', '{"format": 1}'):
        path.write_text(broken)
        with pytest.raises(InputError):
            load_law(path)
