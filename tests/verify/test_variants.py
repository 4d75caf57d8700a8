"""Variants of the algorithm, against the paper's fast paths and against chains built by hand."""

import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given, settings
from hypothesis import strategies as st

import tablelaw
from tablelaw import InputError, Variant, check_claims, stage_law, verify_instance
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.limits import Limit
from tablelaw.testing.strategies import margins, parameters
from tablelaw.verify.choices import Choices
from tablelaw.verify.plan import make_plan

EXAMPLES = Path(__file__).parent.parent.parent / "examples" / "variants.py"
BLOCK = [1, 2, 2], [2, 3]
WIDE = [1, 3, 3], [2, 2, 3]
SCALED = {"U": 2, "L": 1}
SHORT = SCALED | {"T": 4, "J_o": 2, "H": 2, "J_D": 2, "offset_bits": 1}


def example(name):
    return f"{EXAMPLES}:{name}"


class Restated(Variant):
    """The paper's rules, but with every fast path switched off."""

    def neighbours(self, layout, state):
        return [(other.x, other.q) for other in super().neighbours(layout, state)]

    def accepts(self, completion, shift):
        return super().accepts(completion, shift)

    def complete(self, rows, cols, rng):
        return np.array(super().complete(rows, cols, rng))


class Thirds(Variant):
    def accepts(self, completion, shift):
        return Fraction(super().accepts(completion, shift), 3)

    def complete(self, rows, cols, rng):
        corner = rng.randrange(min(rows[0], cols[0]) + 1)
        rest = rows[1] - cols[0] + corner
        return [[corner, rows[0] - corner], [cols[0] - corner, rest]] if rest >= 0 else None


class Frozen(Variant):
    def neighbours(self, layout, state):
        return []


@settings(max_examples=12)
@given(st.data())
def test_the_fast_paths_follow_the_stated_rules(data):
    instance = data.draw(margins(max_rows=3, max_cols=2, max_total=6, min_lines=2))
    values = data.draw(parameters(instance, max_steps=3))
    fast, slow = (make_plan(instance, Choices.checked(values, variant=v)) for v in (None, Restated))
    assert nx_edges(fast.graph) == nx_edges(slow.graph)
    assert (
        fast.exact.small_chain.ideal_kernel(8).rows == slow.exact.small_chain.ideal_kernel(8).rows
    )
    assert fast.exact.kernel.rows == slow.exact.kernel.rows
    assert dict(fast.exact.final) == dict(slow.exact.final)


def nx_edges(graph):
    return sorted((x, y, *data.values()) for x, y, data in graph.to_networkx().edges(data=True))


def test_rational_chances_and_a_rejection_sampler_are_exact():
    report = verify_instance(*BLOCK, settings=SCALED, variant=Thirds)
    assert report and report["dense"].value == 0
    assert report.long_run == (True, len(report.plan.graph.states), True, 0, 0)
    papers = verify_instance(*BLOCK, settings=SCALED).plan.exact.small_chain.gap
    assert report.plan.exact.small_chain.gap.scaled(3).overlaps(papers)
    assert stage_law("final", *BLOCK, settings=SHORT, variant=Thirds).denominator % 3 == 0


@pytest.mark.parametrize("variant", [Thirds, example("AlwaysAccept"), example("CellByCell")])
def test_the_running_sampler_has_the_tabulated_law(variant):
    report = check_claims("proposition-6.3", *BLOCK, settings=SHORT, variant=variant, effort=10)
    assert (
        report["proposition-6.3/run"][0].verdict
        == report["proposition-6.3/steps"][0].verdict
        == "holds"
    )
    values = SHORT | {"T": 12, "J_o": 9}
    law = stage_law("final", *BLOCK, settings=values, variant=variant)
    sampler = tablelaw.paper_sampler(*BLOCK, "bounded", settings=values, seed=1, variant=variant)
    seen = Counter(sampler.draws(600))
    assert sum(abs(seen[table] - 600 * mass) for table, mass in law.items()) < 110


def test_always_accepting_settles_on_the_uniform_law_on_states():
    report = verify_instance(*WIDE, settings=SCALED, variant=example("AlwaysAccept"))
    graph = report.plan.graph
    apart = [abs(mpq(1, len(graph.states)) - mpq(f, graph.total_mass)) for f in graph.weights]
    found = report.long_run
    assert (found.connected, found.reversible, found.chain_distance) == (
        True,
        False,
        sum(apart) / 2,
    )
    assert [report[stage].verdict for stage in ("graph", "chain", "final")] == [
        "holds",
        "fails",
        "fails",
    ]
    assert "not reversible for π" in repr(report) and str(found.chain_distance) in repr(report)


def test_a_disconnected_variant_says_how_far_it_stays():
    report = verify_instance([2, 2], [2, 2], variant=Frozen)
    assert report.long_run == (False, 1, True, mpq(26, 27), mpq(2, 3))
    assert report.status() == 1 and "X₀ reaches 1 of 27 states" in repr(report)
    checked = check_claims(None, [2, 2], [2, 2], variant=Frozen, effort=2)
    assert checked["theorem-4.3/connected"][0].verdict == "fails"
    assert tablelaw.bound_slack([([2, 2], [2, 2])], variant=Frozen).status() == 1


@pytest.mark.parametrize("name", ["AlwaysAccept", "CellByCell"])
def test_the_enclosures_of_a_wrong_law_contain_the_exact_one(name):
    values = SCALED | {"T": 300, "J_o": 30, "H": 40, "J_D": 12, "offset_bits": 12}
    instance = BLOCK if name == "AlwaysAccept" else ([1, 2, 3], [2, 2, 2])
    plan = make_plan(tablelaw.Margins(*instance), Choices.checked(values, variant=example(name)))
    exact, enclosed = plan.exact, plan.enclosed
    assert exact.chain_distance in enclosed.chain.distance
    assert plan.exact.final.enclosed.distance.overlaps(enclosed.final.distance)
    for table, gap in exact.final.enclosed.exceptions:
        assert gap.overlaps(enclosed.final.difference_at(table))
    assert float(enclosed.chain.distance.high - enclosed.chain.distance.low) < 0.5


def test_the_limit_of_a_chain_with_two_ends():
    rows = [{1: mpq(1, 4), 2: mpq(1, 2)}, {}, {3: 1}, {2: mpq(1, 2)}, {0: 1}]
    limit = Limit(Kernel.from_rows(rows), 0, [mpq(1, 5)] * 5)
    assert limit.law == {1: mpq(1, 3), 2: mpq(2, 9), 3: mpq(4, 9)}
    assert (limit.reached, limit.halving_time) == ([0, 1, 2, 3], None)


def test_a_statement_fails_or_no_longer_applies():
    def verdicts(name):
        instance = ([1, 1], [1, 1]) if name == "NoRepairs" else WIDE
        report = check_claims(None, *instance, settings=SHORT, variant=example(name), effort=2)
        return {result.id: result.verdict for result in report}

    no_repairs, always, simpler = map(verdicts, ("NoRepairs", "AlwaysAccept", "CellByCell"))
    assert (no_repairs["lemma-2.1/repair"], no_repairs["lemma-4.2/flow"]) == ("fails", "outside")
    assert (always["proposition-6.1/reversible"], always["proposition-6.1/gap"]) == (
        "fails",
        "outside",
    )
    assert always["theorem-4.3/poincare"] == simpler["theorem-6.2/rows"] == "holds"
    assert simpler["proposition-5.2/flat"] == "outside"
    assert "undecided" not in {*no_repairs.values(), *always.values(), *simpler.values()}


def test_every_output_names_the_variant(cli, tmp_path):
    given = "--rows 1,1 --cols 1,1 --variant " + example("NoRepairs")
    for words in (
        "verify",
        "law final",
        "graph",
        "check lemma-4.1",
        "slack",
        "sample --method bounded",
    ):
        assert "NoRepairs" in cli(f"{words} {given}").output
        assert json.loads(cli(f"{words} {given} --json").stdout)["variant"] == "NoRepairs"
    for name in ("law.json", "law.csv"):
        cli(f"law final {given} --out", tmp_path / name)
        assert tablelaw.load_law(tmp_path / name).origin.variant == "NoRepairs"
    saved, sweep = (
        tmp_path / "baseline.json",
        "check lemma-4.1 --shape 2x2 --total 2 --positive --jobs 1",
    )
    variant = "--variant", example("NoRepairs")
    cli(sweep, *variant, "--save-baseline", saved)
    assert "NoRepairs" in saved.read_text() and str(EXAMPLES) not in saved.read_text()
    assert cli(sweep, *variant, "--baseline", saved).exit_code == 0
    assert cli(sweep, "--baseline", saved).exit_code == 1


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            {"neighbours": lambda _, layout, s: [t for t in layout.neighbours(s) if t > s]},
            "one-way",
        ),
        ({"neighbours": lambda _, layout, s: [((9, 9), (9, 9))]}, "not feasible"),
        ({"neighbours": lambda _, layout, s: [3]}, "not a state"),
        ({"neighbors": lambda _, layout, s: []}, "did you mean neighbours"),
        ({"accepts": lambda *_: 0.5}, "not exact"),
        ({"accepts": lambda *_: 2}, "not a chance"),
        ({"accepts": lambda *_: exit(0)}, "SystemExit"),
        ({"complete": lambda *_: [[0, 0], [0, 0]]}, "has the margins"),
        ({"complete": lambda *_: None}, "None on every try"),
    ],
)
def test_a_bad_rule_gets_a_clear_error(rules, message):
    with pytest.raises(InputError, match=message):
        verify_instance(*BLOCK, settings=SCALED, variant=type("Bad", (Variant,), rules))
