from fractions import Fraction
from itertools import product

import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw import Margins, bound_slack, check_claims, check_faults, planted_fault
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.proofs_checks.displays import count_displays, displays
from tablelaw.proofs_checks.fault_hunt import first_catch
from tablelaw.proofs_checks.faults import FAULTS, Fault
from tablelaw.proofs_checks.gauges import Gauges
from tablelaw.proofs_checks.registry import CLAIMS
from tablelaw.proofs_checks.softened import Softened
from tablelaw.proofs_checks.sweeps import named_sweep, shape_sweep
from tablelaw.recheck.tables import all_tables
from tablelaw.testing.strategies import margins, parameters

HUGE = 10**40


@settings(max_examples=10)
@given(st.data())
def test_no_claim_fails_at_random_parameters(data):
    instance = data.draw(margins(max_rows=3, max_cols=2, max_total=5))
    report = check_claims(None, instance, settings=data.draw(parameters(instance)), effort=3)
    assert report.status() == 0, report


def test_every_fault_is_caught_by_its_own_claim_and_every_claim_catches_one():
    report = check_faults(jobs=1)
    assert report.status() == 0, report
    catchers = {name: catch.id.partition("/")[0] for name, catch in report.catches.items()}
    assert catchers == {fault.name: fault.suspect.partition("/")[0] for fault in FAULTS}
    assert set(catchers.values()) == {claim.id for claim in CLAIMS}


def test_a_harmless_change_is_not_reported_as_caught():
    harmless = Fault("harmless", "lemma-2.1", Layout.unpad, ">= self.L", "> self.L - 1")
    assert first_catch(harmless, shape_sweep((2, 2), 1)) is None


def test_a_failure_comes_with_a_command_that_repeats_it(cli):
    with planted_fault("always accept, in Q"):
        (failure,) = check_claims("theorem-6.2/rows", [1, 2, 2], [2, 3], settings={"U": 2, "L": 1})
        again = cli(failure.repeat.removeprefix("tablelaw "))
    assert again.exit_code == 1
    assert failure.summary in again.stdout
    assert cli(failure.repeat.removeprefix("tablelaw ")).exit_code == 0


@pytest.mark.parametrize(
    ("name", "power"), [("U", 16), ("L", 5), ("B", 4), ("A", 2), ("T", 150), ("H", 20), ("D", 1)]
)
def test_smaller_constants_are_refuted(name, power):
    failures = check_claims("constants", settings={name: f"d^{power}"}, jobs=1).failures
    assert failures and all(failure.witness["d"] >= 14 for failure in failures)


def brute_force_mass(layout, C, eta, shown):
    """F_η straight from its definition, summed over the cells that are not shown."""
    rows, cols = layout.margins.rows, layout.margins.cols
    cells = [*layout.small_cells, *layout.large_cells]
    capacity = {cell: layout.U if cell in layout.small_cells else C for cell in cells}
    summed, total = [cell for cell in cells if cell not in shown], 0
    for values in product(*(range(capacity[cell] + 1) for cell in summed)):
        x = {c: v[0] for c, v in shown.items()} | dict(zip(summed, values, strict=True))
        q = {c: capacity[c] - v[1] for c, v in shown.items()} | dict(
            zip(summed, values, strict=True)
        )
        penalty = 0
        for axis, (view, side) in enumerate(((x, rows), (q, cols))):
            for line, margin in enumerate(side):
                small = sum(view[c] for c in layout.small_cells if c[axis] == line)
                large = sum(view[c] - layout.L for c in layout.large_cells if c[axis] == line)
                penalty += abs(small + large - margin) + max(0, small - margin)
        total += eta**penalty
    return total


@given(
    st.randoms(),
    st.sampled_from(
        [((1, 2), (2, 1), 2), ((1, 3), (1, 1, 2), 2), ((2, 2), (2, 2), 2), ((2, 1), (1, 2), 3)]
    ),
)
def test_convolution_matches_the_definition(rng, case):
    layout = Layout(Margins(*case[:2]), case[2], 1)
    weights = Softened(Gauges(layout, layout.least_capacity), mpq(2, 7))
    cells = tuple(rng.sample(weights.cells, rng.randint(1, len(weights.cells))))
    phi = weights.shown(cells)
    for values in displays(phi, 0, 2, rng):
        shown = {cell: values[2 * k : 2 * k + 2] for k, cell in enumerate(cells)}
        assert phi(values) == brute_force_mass(layout, layout.least_capacity, mpq(2, 7), shown)


def test_displays_are_counted_as_they_are_listed():
    weights = Softened(Gauges(Layout(Margins((1, 1), (1, 1)), 2, 0), 3), mpq(1, 2))
    expected = sum(sum(values) == 10 for values in product(range(3), repeat=8))
    assert count_displays(weights, weights.cells, (), 2) == expected
    assert len(displays(weights.shown(weights.cells), 2, expected, None)) == expected


def test_small_entry_chances_match_a_list_of_tables():
    (result,) = check_claims("sharp-small-entry", [4, 3], [2, 3, 2])
    tables, (i, j) = all_tables([4, 3], [2, 3, 2]), result.witness["cell"]
    assert result.value == Fraction(sum(t[i][j] < result.witness["t"] for t in tables), len(tables))
    (equality,) = check_claims("sharp-small-entry", [5, 5], [5, 5])
    assert equality.value == equality.bound


def test_lemma_2_2_is_vacuous_until_the_margins_pass_4d_cubed():
    verdicts = [
        check_claims("lemma-2.2", [a, a], [a, a]).results[0].verdict for a in (27436, 27437)
    ]
    assert verdicts == ["vacuous", "holds"]


def test_the_graph_claims_are_decided_on_a_huge_four_by_four_block():
    claims = ["lemma-2.1", "proposition-2.3", "lemma-4.1", "lemma-4.2/transport"]
    claims += ["theorem-4.3", "proposition-6.1"]
    report = check_claims(claims, [1, *[HUGE] * 4], [*[HUGE] * 3, HUGE + 1], paper=True)
    assert {result.verdict for result in report} <= {"holds", "vacuous"}
    assert {result.verdict for result in report["proposition-6.1"]} == {"holds"}


def test_a_box_too_large_to_list_is_undecided():
    report = check_claims("lemma-3.2", [2, HUGE, HUGE], [3, HUGE, HUGE - 1], paper=True)
    assert report.status() == 3
    assert (
        "the least that gives this graph"
        in check_claims("lemma-3.2", [1, 1], [1, 1]).results[0].summary
    )


def test_a_shape_sweep_keeps_every_order_of_the_margins():
    instances = {job.margins for job in shape_sweep((2, 2), 2)}
    assert {Margins((0, 2), (1, 1)), Margins((2, 0), (1, 1)), Margins((2,), (1, 1))} <= instances
    assert len(instances) == 4 + 9 + 16
    for sweep in ("quick", "deep"):
        keys = [job.key for job in named_sweep(sweep)]
        assert len(keys) == len(set(keys))


def test_slack_on_the_square_family():
    report = bound_slack([([t, t], [t, t]) for t in (1, 2, 3)], accuracy=5)
    gaps = [row for row in report.rows if row.quantity == "inverse gap"]
    assert [(row.states, row.edges) for row in gaps] == [(13 * t + 1, 28 * t) for t in (1, 2, 3)]
    assert gaps[0].result.value.high < gaps[1].result.value.low
    assert gaps[0].result.bound == 19**160
    (trials, *_) = (row.result.value for row in report.rows if row.quantity == "least J_o")
    assert Fraction(6, 7) ** trials / 2 <= Fraction(1, 32) < Fraction(6, 7) ** (trials - 1) / 2


def test_the_enclosed_least_walk_contains_the_true_one(monkeypatch):
    def least_H():
        values = {"U": 2, "L": 0, "B": 9, "A": 9, "allowance": 1, "q_bin": 2}
        report = bound_slack([([40, 50], [45, 45])], 8, values)
        return next(row.result.value for row in report.rows if row.quantity == "least H")

    exact = least_H()
    monkeypatch.setattr("tablelaw.proofs_checks.quantities._MOST_STATES_FOR_A_LEAST_TIME", 1)
    monkeypatch.setattr("tablelaw.verify.bin_chain._MOST_LISTED_ON_A_PATH", 1)
    assert least_H().low > 0
    assert exact in least_H()
