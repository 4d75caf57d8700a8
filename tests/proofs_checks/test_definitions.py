import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tablelaw import Variant, check_claims, planted_fault
from tablelaw.testing.strategies import margins


@settings(max_examples=12)
@given(margins(max_rows=3, max_cols=3, max_total=6), st.integers(2, 4), st.integers(0, 2))
def test_each_object_equals_its_definition_on_random_instances(instance, U, L):
    report = check_claims("definitions", instance, settings={"U": U, "L": L}, effort=30)
    assert report.status() == 0, report
    assert report["definitions/parameters"][0].verdict == "holds"


def test_a_large_instance_is_vacuous_and_says_what_to_raise():
    (result,) = check_claims("definitions/graph", [4, 3], [2, 3, 2], effort=1)
    assert (result.verdict, "--effort" in result.summary) == ("vacuous", True)
    assert check_claims("definitions/graph", [4, 3], [2, 3, 2]).results[0].verdict == "holds"


@pytest.mark.parametrize(
    ("fault", "part", "name"),
    [("max for min in (2.4)", "energy", "(2.4)"), ("E_v rounded up", "bins", "E_v")],
)
def test_a_failure_names_the_object_and_where_it_differs(fault, part, name):
    values = {"U": 2, "L": 1, "B": 2}
    with planted_fault(fault):
        (result,) = check_claims(f"definitions/{part}", [1, 3, 3], [3, 4], settings=values)
    assert result.witness["object"] == name
    assert result.witness["at"] is not None
    assert result.witness["ours"] != result.witness["literal"]


def test_a_variant_is_outside_the_definitions():
    class Lazy(Variant):
        def accepts(self, completion, shift):
            return False

    report = check_claims("definitions", [1, 1], [1, 1], variant=Lazy)
    assert {result.verdict for result in report} == {"outside"}
