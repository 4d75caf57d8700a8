"""Ways in which a check could pass, or fail, without having earned it."""

import json
import threading
from decimal import Decimal
from fractions import Fraction

import flint
import numpy as np
import pytest
from gmpy2 import mpq, mpz
from hypothesis import given
from hypothesis import strategies as st

import tablelaw
from tablelaw import Enclosure, InputError, at_least, at_most, check_claims, conjecture
from tablelaw.exact.enclosure import precise
from tablelaw.exact.tally import Tally
from tablelaw.markov import dense_gap
from tablelaw.proofs_checks.claims import lemma_5_4
from tablelaw.proofs_checks.fault_hunt import FaultReport
from tablelaw.proofs_checks.journal import Journal
from tablelaw.proofs_checks.sweeps import shape_sweep
from tablelaw.testing import assert_claims, claim_cases

SQUARE = [2, 2], [2, 2]
BLOCK = [1, 4, 4], [1, 4, 4]
SWEEP = "--shape 2x2 --total 2 --jobs 1"
TWO = """
import tablelaw
@tablelaw.conjecture
def first(instance):
    return True
@tablelaw.conjecture
def second(instance):
    return True
"""


def returns_from_a_generator(instance):
    yield True
    return False


@pytest.mark.parametrize(
    ("function", "verdict"),
    [
        (lambda i: all(at_most(w, 0) for w in i.graph.weights), "fails"),
        (lambda i: all(at_most(w, 1) for w in i.graph.weights), "holds"),
        (lambda _: at_most(2, 1) and at_most(1, 2), "fails"),
        (lambda _: at_least(1, 2) or at_least(2, 1), "holds"),
        (lambda _: not at_most(1, 2), "fails"),
        (lambda _: all([at_most(Enclosure.between(1, 3), 2)]), "undecided"),
        (returns_from_a_generator, "fails"),
    ],
)
def test_a_comparison_is_as_true_as_what_it_says(function, verdict):
    report = check_claims(conjecture(function), *SQUARE)
    assert [result.verdict for result in report] == [verdict]
    assert bool(report) == (verdict == "holds")


@pytest.mark.parametrize("inexact", [mpz(10**20 + 1) / 10**20, 0.5, np.float32(1), Decimal(1)])
def test_no_float_is_compared(inexact):
    tally = Tally("t")
    for compare in (
        tally.at_most,
        tally.at_least,
        tally.chance_at_most,
        at_most,
        Enclosure.between,
    ):
        for pair in ((inexact, 1), (1, inexact)):
            with pytest.raises(TypeError, match="not exact"):
                compare(*pair)
    with pytest.raises(TypeError):
        tally.that(inexact)
    assert tally.cases == 0


def test_a_counterexample_stands_if_the_budget_then_runs_out():
    @conjecture
    def false_then_dear(instance):
        yield False
        raise tablelaw.OverBudget("too dear")

    assert check_claims(false_then_dear, *SQUARE).status() == 1


def test_two_conjectures_cannot_share_a_name():
    with pytest.raises(InputError, match="already a claim"):
        check_claims([conjecture(lambda _: True), conjecture(lambda _: False)], *SQUARE)


def test_a_baseline_misses_a_deleted_conjecture(cli, tmp_path):
    claims, saved = tmp_path / "two.py", tmp_path / "saved.json"
    claims.write_text(TWO)
    assert cli(f"check {SWEEP} --claims", claims, "--save-baseline", saved).exit_code == 0
    claims.write_text(TWO.rpartition("@tablelaw")[0])
    compared = cli(f"check {SWEEP} --claims", claims, "--baseline", saved)
    assert compared.exit_code == 1
    assert "baseline: 47 of 94 saved results changed" in compared.stdout
    assert f"--save-baseline {saved}" in compared.stdout
    assert cli(f"check {SWEEP} --shard 1/2 --claims", claims, "--baseline", saved).exit_code == 1
    assert cli(f"check first {SWEEP} --claims", claims, "--baseline", saved).exit_code == 0
    empty_shard = f"check first {SWEEP} --shard 500/500 --claims"
    assert cli(empty_shard, claims, "--baseline", saved).exit_code == 0


def test_a_named_claim_that_is_tested_nowhere_is_no_pass(cli, tmp_path):
    idle = cli(f"check lemma-2.2 {SWEEP}")
    assert idle.exit_code == 3 and "lemma-2.2 was tested nowhere" in idle.stdout
    assert "a > 4td³" in idle.stdout
    assert cli(f"check lemma-2.2 {SWEEP} --shard 1/2").exit_code == 0
    (tmp_path / "idle.py").write_text(TWO.replace("True", "None"))
    assert cli(f"check {SWEEP} --claims", tmp_path / "idle.py").exit_code == 3


def test_require_holds_in_a_sweep_means_somewhere(cli):
    assert cli(f"check lemma-2.1 {SWEEP} --require holds").exit_code == 0
    short = cli(f"check lemma-2.1 lemma-2.2 {SWEEP} --require holds")
    assert short.exit_code == 1 and "1 part held on no instance: lemma-2.2" in short.stdout


def test_an_enclosure_does_not_confirm_what_it_assumed():
    (result,) = check_claims("theorem-6.2/error", [3, 3], [3, 3], paper=True, accuracy=20)
    assert result.verdict == "vacuous"


@pytest.mark.parametrize(
    "part",
    ["theorem-6.2/rows", "theorem-6.2/error", "theorem-5.1/error", "theorem-6.4/uniform"],
)
def test_a_refusal_is_undecided(part):
    settings = {"U": 2, "L": 1, "H": 200_000, "J_D": 50, "T": 3, "J_o": 2}
    with tablelaw.budget("1MiB"):
        (result,) = check_claims(part, *BLOCK, settings=settings)
    assert result.verdict == "undecided" and "--max-" in result.summary


def test_dropped_cases_are_counted():
    wide = {"U": 2, "L": 0, "B": 1, "H": 1, "J_D": 1, "offset_bits": 2, "T": 1, "J_o": 1}
    (bound,) = check_claims("theorem-5.1/offsets", [9, 6000, 9000], [7000, 8009], settings=wide)
    assert (bound.verdict, bound.cases) == ("holds", 2)
    (sharp,) = check_claims("sharp-offset", [9, 6000, 9000], [7000, 8009], settings=wide)
    assert (sharp.cases, sharp.possible) == (1, 2)
    (steps,) = check_claims("proposition-6.3/dense", [3, 3], [2, 2, 2], settings=wide | {"B": 2})
    assert steps.possible - steps.cases == 64 - 16


def test_results_give_the_values_at_which_they_ran(cli):
    printed = json.loads(cli("check lemma-3.2 --rows 1,1 --cols 1,1 --json").stdout)
    assert {result["parameters"]["U"] for result in printed["results"]} == {"2"}
    assert printed["parameters"]["U"] == "2"


def test_law_exact_mixes_the_real_weights():
    assert set(tablelaw.stage_law("exact", *SQUARE).values()) == {mpq(1, 3)}
    with tablelaw.planted_fault("2^D for 2^D − 1"):
        assert tablelaw.stage_law(
            "exact", [1, 1], [1, 1], settings={"D": 2}
        ).distance_from_uniform()
    assert "too long to mix" in repr(tablelaw.stage_law("exact", *SQUARE, paper=True))


@given(st.fractions(-(10**9), 10**9), st.fractions(0, 10**4), st.integers(-900, 900))
def test_a_printed_interval_contains_its_enclosure(low, width, power):
    low, high = (x * Fraction(2) ** power for x in (low, low + width))
    text = repr(Enclosure.between(low, high))
    if text.startswith("["):
        shown_low, shown_high = map(Fraction, text[1:-1].split(", "))
        assert shown_low <= low and high <= shown_high
    elif not text.startswith("≈"):
        assert Fraction(text) == low == high


def test_tiny_and_reported_ends_are_rounded_outward():
    tiny = Enclosure.between(mpq(3, 2**5000), mpq(5, 2**5000))  # 2^-4998.42 and 2^-4997.68
    assert repr(tiny) == "[2^-4,998.5, 2^-4,997.6]"
    assert repr(Enclosure.between(mpq(30469979, 10**7), mpq(30600001, 10**7))) == "[3.0469, 3.0601]"


def test_a_broken_bound_outside_its_conditions_is_marked():
    report = tablelaw.bound_slack([([2] * 3, [2] * 3)], 2, {"U": 2, "L": 0, "B": 1})
    broken = [row for row in report.rows if (row.result.log2_slack or 0) < 0]
    assert broken and all(row.result.verdict == "outside" for row in broken)
    assert "outside: needs" in repr(report) and ",outside" in report.to_csv()


def test_all_that_is_made_under_a_fault_says_so(tmp_path):
    name = "padding one short"
    with tablelaw.planted_fault(name):
        made = [
            tablelaw.stage_law("final", [1, 1], [1, 1]),
            tablelaw.verify_instance([1, 1], [1, 1]),
            tablelaw.exchange_graph(*SQUARE),
            tablelaw.paper_sampler([1, 1], [1, 1]),
            tablelaw.bound_slack([([1, 1], [1, 1])]),
            swept := check_claims("proposition-2.3/bijection", shape=(2, 2), total=2, jobs=2),
        ]
    assert swept.failures  # so the workers did not run without it
    for suffix in (".json", ".csv"):
        made[0].save(tmp_path / f"law{suffix}")
        made.append(tablelaw.load_law(tmp_path / f"law{suffix}"))
    assert all(name in repr(thing) for thing in made)
    assert swept.to_json()["planted_fault"] == name


def test_a_law_is_called_what_is_saved(cli, tmp_path):
    path = tmp_path / "law.json"
    printed = cli("law final --rows 1,1 --cols 1,1 --set J_o=10**100 --out", path).stdout
    assert "enclosed" in printed and tablelaw.load_law(path).kind == "enclosed"


def test_a_damaged_journal_changes_no_result(tmp_path):
    jobs = shape_sweep((1, 1), 2)
    journal = Journal(tmp_path, jobs)
    for number in (0, 1):
        journal.record(number, jobs[number].run())
    file = journal.folder / "0.job"
    file.write_bytes(file.read_bytes().replace(b"holds", b"fails"))
    for stray in ("1 copy.job", "99.job"):
        (journal.folder / stray).write_bytes((journal.folder / "1.job").read_bytes())
    (journal.folder / "2.job").mkdir()
    assert list(journal.finished()) == [1]


def test_one_state_has_no_gap_and_ends_no_sweep():
    positive = conjecture(lambda instance: at_least(instance.chain.gap, 0))
    report = check_claims(positive, shape=(2, 2), total=1, jobs=1)
    assert {result.verdict for result in report} == {"holds", "vacuous"}


@pytest.mark.parametrize(
    "call",
    [
        lambda: tablelaw.verify_instance(*SQUARE, settings=[1]),
        lambda: tablelaw.verify_instance(*SQUARE, settings={"T": 1.5}),
        lambda: tablelaw.verify_instance(*SQUARE, accuracy="8"),
        lambda: tablelaw.verify_instance(*SQUARE, paper="no"),
        lambda: tablelaw.verify_instance(*SQUARE, variant=3),
        lambda: tablelaw.stage_law(["final"], *SQUARE),
        lambda: tablelaw.paper_sampler(*SQUARE, seed="x"),
        lambda: tablelaw.paper_sampler(*SQUARE, method=None),
        lambda: tablelaw.bound_slack(5),
        lambda: tablelaw.bound_slack([3]),
        lambda: tablelaw.load_law(None),
        lambda: tablelaw.exchange_graph(*SQUARE).save(3),
        lambda: tablelaw.check_faults(jobs="2"),
        lambda: tablelaw.budget(seconds="5").__enter__(),
        lambda: tablelaw.budget(memory=[1]).__enter__(),
        lambda: conjecture(5),
        lambda: check_claims(5),
        lambda: check_claims(shape="2x2", total=2),
        lambda: check_claims(shape=(2, 2), total="2"),
        lambda: check_claims("constants", shard="1/2"),
        lambda: check_claims("constants", jobs=1.5),
        lambda: check_claims("constants", baseline=1),
        lambda: check_claims("constants", journal=1),
        lambda: check_claims(sweep=["quick"]),
    ],
)
def test_an_argument_of_the_wrong_type_is_bad_input(call):
    with pytest.raises(InputError):
        call()


def test_threads_leave_the_precision_as_it_was():
    before, entered, first_left = flint.ctx.prec, threading.Event(), threading.Event()

    def second():
        with precise(100):
            entered.set()
            first_left.wait(5)

    thread = threading.Thread(target=second)
    with precise():
        thread.start()
        entered.wait(0.1)
    first_left.set()
    thread.join()
    assert flint.ctx.prec == before


def test_graphml_booleans_are_lower_case(tmp_path):
    tablelaw.exchange_graph(*SQUARE).save(tmp_path / "graph.graphml")
    text = (tmp_path / "graph.graphml").read_text()
    assert ">true<" in text and ">false<" in text and "True" not in text


def test_under_pytest_a_failure_names_the_conjecture_s_file(cli, tmp_path):
    path = tmp_path / "false.py"
    path.write_text(TWO.replace("True", "False"))
    defined = {}
    exec(compile(path.read_text(), str(path), "exec"), defined)
    with pytest.raises(AssertionError) as caught:
        assert_claims(claim_cases(defined["first"], shape=(1, 1), total=0)[0].values[0])
    repeat = str(caught.value).partition("repeat: tablelaw ")[2]
    assert f"--claims {path}" in repeat and cli(repeat).exit_code == 1


def test_a_result_or_a_report_is_true_only_if_its_status_is_0():
    with tablelaw.planted_fault("P's gap doubled"):
        assert not check_claims("definitions/kernels", [2, 2], [2, 2]).results[0]
    assert check_claims("definitions/kernels", [2, 2], [2, 2]).results[0]
    assert not FaultReport({"unnoticed": None})
    assert tablelaw.bound_slack([([2, 2], [2, 2])])
    with tablelaw.budget(memory=10**5):
        assert not tablelaw.bound_slack([([9, 9, 9], [9, 9, 9])])


def test_an_empty_shard_says_so(cli):
    assert "no job" in cli("check lemma-2.1 --rows 2,3 --cols 1,2,2 --shard 2/2").stdout


def test_a_baseline_survives_another_machine_s_eigenvalues(tmp_path, monkeypatch):
    claims, saved = ["lemma-5.4", "theorem-4.3", "proposition-6.1"], tmp_path / "saved.json"
    check_claims(claims, [3, 2], [2, 2, 1], save_baseline_to=saved)
    for nudge in (-1e-10, 1e-10):
        monkeypatch.setattr(dense_gap, "SHORTFALLS", (1 / 200 + nudge,))
        assert check_claims(claims, [3, 2], [2, 2, 1], baseline=saved)["baseline"][0]
    good_cut = lemma_5_4.good_cut
    monkeypatch.setattr(lemma_5_4, "good_cut", lambda net: (good_cut(net)[0] * mpq(9, 8), None))
    assert check_claims(claims, [3, 2], [2, 2, 1], baseline=saved)["baseline"][0]
