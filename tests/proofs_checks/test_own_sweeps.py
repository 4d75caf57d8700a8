"""Formulas for the constants, and sweeps that the user controls."""

import json
from fractions import Fraction

import pytest

import tablelaw
from tablelaw import InputError, Margins, at_most, bound_slack, check_claims, conjecture, family

SQUARE = [2, 2], [2, 2]  # d = 19


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("47*d^5", 47 * 19**5),
        ("47d^5", 47 * 19**5),
        ("2(d+N)**2 - 1", 2 * 23**2 - 1),
        ("lg(32*d^2)", 14),
        ("d^2/4", 91),
        ("1e6", 10**6),
        ("1.5e3", 1500),
        ("0x1e", 30),
        ("1_000", 1000),
        ("2^k", 2**9),
    ],
)
def test_a_formula_has_its_value(text, value):
    assert value == tablelaw.paper_parameters(*SQUARE, 9, {"T": text}).T


@pytest.mark.parametrize(
    "text", ["", "x", "d-20", "1/0", "d^(1/2)", "9^9^9^9", "1.5", "d.real", "lg(0)", "'1'+[]", "lg"]
)
def test_a_bad_formula_is_bad_input(text):
    with pytest.raises(InputError):
        tablelaw.paper_parameters(*SQUARE, 9, {"T": text})


def test_formulas_that_depend_on_each_other_are_made_to_agree():
    p = tablelaw.paper_parameters(*SQUARE, settings={"U": "b^30", "H": "h+k"})
    assert (p.U, p.H, p.k) == (p.b**30, p.h + p.k, 2 * p.D)
    tuned = tablelaw.verify_instance(*SQUARE, settings={"T": "9b+k", "U": "b"}).parameters
    assert (9 * tuned.b + tuned.k, tuned.b) == (tuned.T, tuned.U)
    with pytest.raises(InputError, match="no values that agree"):
        tablelaw.paper_parameters(*SQUARE, settings={"D": "k"})


def verdicts(**settings):
    return {r.id.partition("/")[2]: r for r in check_claims("constants", settings=settings, jobs=1)}


def test_the_constants_are_proved_or_refuted_with_the_user_s_formulas():
    assert verdicts(U=4)["small-chain"].witness["d"] == 14
    smaller = verdicts(L="81*d^5", U="649*d^9", B="16*d^3", A="16*d^2", q_s="lg(32*d^2)")
    assert {result.verdict for result in smaller.values()} == {"holds"}
    assert verdicts(L="80*d^5", B="16*d^3", A="16*d^2")["small-chain"].verdict == "fails"
    for name in ("q_s", "q_bin", "allowance", "C", "J_o", "J_D", "offset_bits"):
        assert "fails" in {result.verdict for result in verdicts(**{name: 3}).values()}


def test_the_least_d_at_which_a_constant_fails_may_be_far_out():
    witness = verdicts(L="10^30")["small-chain"].witness
    assert 8 * 10**30 * witness["d"] ** 4 >= witness["d"] ** 20
    witness = verdicts(L="10^14")["small-chain"].witness
    assert 80 * witness["d"] ** 5 >= 10**14 and witness["d"] > 64


def test_a_polynomial_with_a_negative_coefficient_can_still_be_proved():
    assert verdicts(L="80*d^5 + (d-30)^2 + 1")["small-chain"].verdict == "holds"
    assert verdicts(L="80*d^5 + (d-30)^2")["small-chain"].witness["d"] == 30
    assert verdicts(T="d^200*(k+b)^2*2^k")["schedule"].verdict != "holds"


@conjecture
def padding_helps(instance):
    """Every fiber of a 2×2 block has three tables. That is false at L = 0."""
    if instance.layout.block_shape == (2, 2):
        for state, weight in zip(instance.graph.states.views, instance.graph.weights, strict=True):
            yield at_most(3, weight, {"state": state})


def test_settings_combine_with_a_shape():
    sweep = {"shape": (3, 2), "total": 5, "positive": True, "jobs": 1}
    assert check_claims(padding_helps, **sweep)
    report = check_claims(padding_helps, settings={"L": 0}, **sweep)
    assert "--set L=0" in report.failures[0].repeat and "state" in report.failures[0].witness
    assert all(min(r.instance["rows"] + r.instance["cols"]) > 0 for r in report)
    assert all(min(map(len, r.instance.values())) > 1 for r in report)


def test_values_that_do_not_fit_an_instance_are_outside_in_a_sweep():
    report = check_claims("proposition-5.2/flat", shape=(2, 2), total=4, settings={"B": 5}, jobs=1)
    assert {"holds", "outside"} <= {result.verdict for result in report}


def test_a_family_or_any_iterable_is_swept(cli):
    assert family("(t,2t);(t+1,2t-1)", 2)[1] == Margins((2, 4), (3, 3))
    few = conjecture(lambda instance: at_most(len(instance.graph.states), 30))
    report = check_claims(few, instances=(([t, t], [t, t]) for t in range(1, 6)), jobs=1)
    assert "smallest counterexample is (3,3);(3,3)" in repr(report)
    assert "worst violation is on (5,5);(5,5)\n  66 is not ≤ 30" in repr(report)
    swept = cli("check lemma-4.1 --family t,t;t,t --up-to 3 --jobs 1 --json")
    assert len(json.loads(swept.stdout)["results"]) == 3
    for pattern in ("t,t", "t;2t", "t,d;t,d", "t-2;t-2"):
        with pytest.raises(InputError):
            family(pattern, 3)
    assert cli("slack --up-to 1000000000").exit_code == 3


def test_the_worst_violation_of_a_bound_of_zero_is_the_largest():
    every = conjecture(lambda _: (at_most(n, 0, n) for n in (1, 7, 3)))
    assert check_claims(every, *SQUARE).results[0].witness == 7


def test_growth_along_a_family_is_fitted():
    report = bound_slack(family("t,t;t,t", 7), accuracy=2)
    fits = {fit.quantity: fit for fit in report.growth()}
    assert 1.7 < fits["Poincaré constant"].exponent < 2.3
    assert fits["Poincaré constant"].papers_exponent == 6
    assert float(tablelaw.Enclosure.between(1, 2)) == Fraction(3, 2)


@pytest.mark.parametrize("instance", [([3, 3], [3, 3]), ([2, 1, 2], [3, 2])])
def test_the_enclosed_least_T_contains_the_true_one_and_is_near_it(monkeypatch, instance):
    def least():
        rows = bound_slack([instance]).rows
        return next(row.result.value for row in rows if row.quantity == "least T")

    exact = least()
    monkeypatch.setattr("tablelaw.proofs_checks.quantities._MOST_STATES_FOR_A_LEAST_TIME", 1)
    enclosed = least()
    assert exact in enclosed and 2 * enclosed.rationals()[0] > exact


def test_a_row_that_needs_the_dense_parameters_stops_no_other():
    report = bound_slack([([1, 4, 4], [1, 4, 4])], settings={"U": 2, "L": 1})
    found = {row.quantity: row.result for row in report.rows}
    assert found["Poincaré constant"].verdict == "holds"
    assert found["least H"].verdict == "outside" and "B ≤" in found["least H"].summary
