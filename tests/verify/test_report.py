from decimal import Decimal

import pytest
from hypothesis import given, settings

from tablelaw import budget, planted_fault, plot, verify_instance
from tablelaw.testing.strategies import margins

HUGE = 10**40


def verdicts(report):
    return {result.id: result.verdict for result in report.results}


def test_no_stage_is_idle_on_the_main_example():
    report = verify_instance([1, 4, 4], [1, 4, 4])
    p = report.parameters
    assert list(verdicts(report).values()) == ["holds"] * 7
    assert all(report[stage].summary.startswith("exact") for stage in ("dense", "chain", "final"))
    assert (p.k, p.D) == (10, 5)
    assert min(p.L, p.A, p.allowance) >= 1
    assert 2**p.q_bin >= 4
    assert 2**p.q_s >= 2 * report.plan.graph.max_degree
    assert len(repr(report).splitlines()) <= 24
    assert "<table>" in report._repr_html_()


@settings(max_examples=12)
@given(margins(max_rows=2, max_cols=3, max_total=6))
def test_tuned_values_always_reach_the_accuracy(instance):
    with budget(seconds=1):
        assert set(verdicts(verify_instance(instance)).values()) <= {"holds", "vacuous"}


@pytest.mark.parametrize("instance", [([5], [2, 3]), ([0, 0], [0, 0]), ([], []), ([0], [])])
@pytest.mark.parametrize("paper", [False, True])
def test_one_table_instances(instance, paper):
    report = verify_instance(*instance, paper=paper)
    assert report["states"].verdict == "holds"
    assert report["final"].verdict == "vacuous"
    assert report.distance.log2() == ("-inf", "-inf")


def test_values_set_too_low_are_outside():
    report = verify_instance([2, 2], [2, 2], settings={"T": 3})
    assert [verdicts(report)[s] for s in ("chain", "final", "correction")] == ["outside"] * 3
    assert "with T as set" in report["chain"].summary


def test_a_threshold_set_under_the_paper_s_schedule_is_no_failure_of_the_paper():
    report = verify_instance([1, 4, 4], [1, 4, 4], accuracy=20, settings={"U": 2}, paper=True)
    assert report["final"].verdict == "outside"
    assert "with U as set" in report["final"].summary


def test_the_paper_s_schedule_on_small_margins():
    report = verify_instance([3, 3], [3, 3], accuracy=20, paper=True)
    p = report.parameters
    assert (p.d, p.b, p.J_o) == (19, 104, 2_736_741)
    low, high = map(Decimal, report.distance.log2())
    assert Decimal("-415993.6") < low <= high < Decimal("-415993.4")
    for stage in ("chain", "final", "correction"):
        assert report[stage].verdict == "holds"
        assert "enclosed" in report[stage].summary
        assert "exact" not in report[stage].summary


def test_the_paper_s_values_on_huge_margins_assume_nothing():
    report = verify_instance([2, HUGE, HUGE], [3, HUGE, HUGE - 1], accuracy=20, paper=True)
    assert set(verdicts(report).values()) == {"holds"}


def test_a_block_with_more_free_cells_is_decided_at_the_paper_s_values():
    report = verify_instance([1, HUGE, 2 * HUGE], [1, HUGE, HUGE, HUGE], accuracy=20, paper=True)
    assert list(verdicts(report).values()) == ["holds"] * 7


@pytest.mark.parametrize(
    ("fault", "stage", "instance"),
    [
        ("defects dropped", "states", ([2, 2], [2, 2])),
        ("defects dropped", "graph", ([2, 2], [2, 2])),
        ("2^D for 2^D − 1", "correction", ([2, 2], [2, 2])),
        ("unpadding test > L", "fibers", ([2, 2], [2, 2])),
    ],
)
def test_stages_notice_planted_faults(fault, stage, instance):
    values = {"U": 2} if stage == "fibers" else {}
    with planted_fault(fault):
        assert verify_instance(*instance, settings=values)[stage].verdict == "fails"


@pytest.mark.parametrize(("name", "stage"), [("H", "dense"), ("T", "chain"), ("J_o", "final")])
def test_a_tuner_that_falls_short_is_a_failure(monkeypatch, name, stage):
    from tablelaw.verify import plan

    tuned = plan.tuned_plan

    def short(tuner):
        tuner.settings = {name: 1}
        return plan.Plan(tuned(tuner).exact, {})

    monkeypatch.setattr(plan, "tuned_plan", short)
    assert verify_instance([1, 2, 2], [2, 3], accuracy=6)[stage].verdict == "fails"


def test_one_state_leaves_the_graph_and_the_chain_vacuous():
    report = verify_instance([2, 3], [3, 2], settings={"U": 2})
    assert [stage for stage, v in verdicts(report).items() if v == "vacuous"] == ["graph", "chain"]
    assert report["final"].repeat == "tablelaw verify --rows 2,3 --cols 3,2 --set U=2"


def test_the_legend_fits_under_a_single_curve():
    picture = plot.convergence(verify_instance([5], [2, 3]))
    picture.draw_without_rendering()
    assert picture.legends[0].get_window_extent().width <= picture.bbox.width
