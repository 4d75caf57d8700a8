from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st
from vectors import VECTORS, margins_of

from tablelaw import Margins, OverBudget, ParameterError, budget, paper_parameters, stage_law
from tablelaw.exact.enclosure import Enclosure, is_at_most
from tablelaw.recheck.dense import dense_masses, uniform_law
from tablelaw.recheck.exchange import LiteralGraph
from tablelaw.recheck.stages import Stepped
from tablelaw.testing.strategies import margins, parameters
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.choices import Choices
from tablelaw.verify.plan import make_plan

DENSE = {"B": 1, "A": 2, "allowance": 1, "q_bin": 3, "H": 3, "J_D": 2, "offset_bits": 1}


@pytest.mark.parametrize(
    ("stage", "case"), [(stage, c) for stage in ("dense", "final") for c in VECTORS[stage]]
)
def test_known_laws(stage, case):
    law = stage_law(stage, *margins_of(case), settings=case["set"], paper=True)
    assert law.denominator == 2 ** case["exponent"]
    assert [str(n % (2**61 - 1)) for n in law.numerators] == case["numerators_mod_prime"]
    assert float(law.distance_from_uniform()) == pytest.approx(case["tv_approx"])
    assert law.distance_from_uniform() in law.enclosed.distance


@pytest.mark.parametrize("case", VECTORS["dense"])
def test_known_total_bin_weights(case):
    block = Margins(*map(tuple, margins_of(case)))
    assert BinChain(block, paper_parameters(block, None, 1, case["set"])).total_weight == mpq(
        case["Z_B"]
    )


def assert_final_matches_twin(rows, cols, values):
    expected = Stepped(LiteralGraph(rows, cols, values["U"], values["L"]), values).final
    assert list(stage_law("final", rows, cols, settings=values).items()) == sorted(expected.items())


@pytest.mark.parametrize(
    ("rows", "cols", "U"),
    [
        pytest.param([0, 2, 1], [2, 0, 1], 2, id="zero margins"),
        pytest.param([2, 1], [1, 1, 1], 9, id="empty block"),
        pytest.param([1, 4], [2, 3], 2, id="one-row block"),
        pytest.param([3, 2], [2, 3], 2, id="no small cell"),
        pytest.param([3, 3], [2, 2, 2], 3, id="large rows, no large column"),
        pytest.param([1, 2, 3], [2, 2, 2], 2, id="two free cells"),
    ],
)
def test_special_shapes_match_the_twin(rows, cols, U):
    assert_final_matches_twin(rows, cols, DENSE | {"U": U, "L": 1, "q_s": 5, "T": 3, "J_o": 2})


@given(st.data())
def test_random_final_laws_match_the_twin(data):
    instance = data.draw(margins(max_rows=3, max_cols=2, max_total=5, min_lines=2))
    values = data.draw(parameters(instance, max_steps=4))
    assert_final_matches_twin(list(instance.rows), list(instance.cols), values)


@given(margins(3, 3, 4, min_lines=2), st.integers(0, 5), st.integers(0, 3), st.integers(0, 2))
def test_random_dense_laws_match_the_twin(instance, H, A, allowance):
    height, width = instance.shape
    rows, cols = [r + width for r in instance.rows], [c + height for c in instance.cols]
    values = DENSE | {"H": H, "A": A, "allowance": allowance, "B": 1 + (instance.free_cells == 1)}
    if instance.free_cells == 4:
        rows, cols = [3, 2, 1], [1, 2, 3]
    assert dict(stage_law("dense", rows, cols, settings=values)) == dense_masses(
        (rows, cols), values
    )


def test_the_ideal_kernel_matches_the_twin():
    plan = make_plan(Margins((1, 2, 3), (2, 1, 3)), Choices({"U": 2, "L": 1}, 1))
    views = plan.graph.states.views
    expected = LiteralGraph([1, 2, 3], [2, 1, 3], 2, 1).kernel(6, uniform_law)
    for state, row in zip(views, plan.exact.small_chain.ideal_kernel(6).rows, strict=True):
        assert {views[y]: p for y, p in row.items()} == expected[state]


@pytest.mark.parametrize(
    ("rows", "cols", "values"),
    [
        ((2, 2), (2, 2), {"T": 900, "J_o": 20}),
        ((2, 2), (2, 2), {"T": 200, "J_o": 200}),
        ((1, 1), (1, 1), {"T": 40, "J_o": 3, "q_s": 3}),
        ((1, 3, 3), (3, 4), {"U": 2, "T": 60, "J_o": 9, "H": 70, "J_D": 9, "offset_bits": 12}),
        ((1, 3, 3), (3, 4), {"U": 2, "T": 30, "J_o": 30, "H": 12, "J_D": 30, "offset_bits": 5}),
        ((1, 3, 3), (3, 4), {"U": 2, "T": 40, "J_o": 40, "H": 60, "J_D": 2, "offset_bits": 2}),
        ((3, 3), (2, 2, 2), {"U": 2, "T": 0, "J_o": 30, "H": 300, "J_D": 40, "offset_bits": 14}),
    ],
)
def test_enclosures_contain_the_exact_values(rows, cols, values):
    plan = make_plan(Margins(rows, cols), Choices(values))
    exact, enclosed = plan.exact, plan.enclosed
    for chain, law in zip(enclosed.bin_chains, exact.dense, strict=False):
        assert law.distance_from_uniform() in chain.bounds(plan.parameters).distance()
    assert exact.chain_distance in enclosed.chain.distance
    for mass in exact.trial.values():
        assert mass - mpq(1, plan.graph.total_mass) in enclosed.trial.difference
    for table, gap in exact.final.enclosed.exceptions:
        assert gap.overlaps(enclosed.final.difference_at(table))
    assert exact.final.enclosed.distance.overlaps(enclosed.final.distance)


def test_an_enclosure_is_sharp_enough_to_notice_one_trial_fewer():
    def plan(trials):
        return make_plan(Margins((2, 2), (2, 2)), Choices({"T": 3000, "J_o": trials}))

    assert plan(20).exact.final.enclosed.distance.overlaps(plan(20).enclosed.final.distance)
    assert not plan(19).exact.final.enclosed.distance.overlaps(plan(20).enclosed.final.distance)


def test_an_overstated_gap_would_be_noticed():
    plan = make_plan(Margins((2, 2), (2, 2)), Choices({"T": 900, "J_o": 1}))
    chain = plan.exact.small_chain
    chain.gap = chain.gap.scaled(mpq(3, 2))
    distance = plan.exact.chain_distance
    assert distance not in plan.enclosed.chain.distance


def test_a_law_over_budget_is_enclosed_or_refused():
    law = stage_law("final", [2, 2], [2, 2], settings={"T": 10**15})
    assert law.kind == "enclosed"
    assert is_at_most(law.distance, mpq(1, 256))
    with budget(seconds=1e-3), pytest.raises(OverBudget, match="--max-seconds"):
        stage_law("chain", [2, 2, 2], [2, 2, 2], settings={"T": 30})


def test_the_paper_s_dense_law_is_enclosed_on_a_huge_block():
    law = stage_law("dense", [10**30] * 2, [10**30] * 2, accuracy=20, paper=True)
    h = paper_parameters([10**30] * 2, [10**30] * 2, 20).h
    assert is_at_most(law.distance, Enclosure((1, -h), (1, -h)))


def test_a_trial_keeps_its_failure_and_the_exact_law_is_uniform():
    trial = stage_law("trial", [1, 1], [1, 1], settings={"q_s": 4, "T": 3})
    assert 0 < trial.missing == 1 - sum(trial.values())
    assert set(stage_law("exact", [2, 2], [2, 2]).values()) == {Fraction(1, 3)}
    with pytest.raises(ParameterError, match="negative weight"):
        stage_law("exact", [2, 2], [2, 2], settings={"T": 1})


@pytest.mark.parametrize(
    ("values", "condition"),
    [
        ({"U": 1}, "U ≥ 2"),
        ({"C": 13}, "C > N"),
        ({"q_s": 3}, "largest degree"),
        ({"q_bin": 0}, "2e"),
        ({"B": 0}, "1 ≤ B"),
        ({"B": 5}, "least margin"),
    ],
)
def test_undefined_parameters_name_their_condition(values, condition):
    with pytest.raises(ParameterError, match=condition):
        stage_law("final", [1, 4, 4], [1, 4, 4], settings=values)
