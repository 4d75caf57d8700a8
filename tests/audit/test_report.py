"""What a report says of itself: as a condition, and where it could have shown little."""

import pytest

import tablelaw
from tablelaw import InputError, audit_chain, audit_draws, audit_sampler, plot
from tablelaw.testing import assert_claims

ONES = [1, 1], [1, 1]
LEFT, RIGHT = [[1, 0], [0, 1]], [[0, 1], [1, 0]]


def fair(rows, cols, rng):
    return rng.choice([LEFT, RIGHT])


def forgets_to_return(rows, cols, rng):
    rng.gauss(0, 1)


def test_an_audit_is_true_only_if_it_passes():
    audits = [
        audit_sampler(fair, *ONES, runs=40),
        audit_draws(tablelaw.sample_tables(*ONES, size=40, seed=1)),
        audit_sampler(lambda rows, cols, rng: LEFT, *ONES, runs=40),
        audit_chain(lambda table, rng: table, *ONES, runs=40),
        audit_draws([LEFT] * 40),
        audit_sampler(forgets_to_return, *ONES, runs=40),
    ]
    assert [(audit.verdict, bool(audit)) for audit in audits] == [
        ("holds", True),
        ("consistent", True),
        *[("fails", False)] * 3,
        ("undecided", False),
    ]


def test_a_failed_second_verdict_is_in_the_json():
    audit = audit_draws([[[1, 1, 0], [1, 0, 1]]] * 40)
    assert audit.to_json()["narrower"]["verdict"] == "fails"


def test_a_missing_return_is_named():
    assert "returned None" in audit_sampler(forgets_to_return, *ONES, runs=40).summary


def test_a_sampler_of_the_wrong_shape_is_not_said_to_be_biased():
    audit = audit_sampler(lambda rows, cols, rng: [1, 0, 0, 1], *ONES, runs=40)
    assert (audit.verdict, audit.tv) == ("fails", (1, 1))
    assert "never returns a table" in audit.summary
    assert "no list of rows" in repr(audit)
    assert "under-weighted" not in repr(audit)


def test_a_pass_that_could_show_nothing_says_so():
    assert "almost any sampler" in repr(audit_draws([LEFT], *ONES))
    assert "only one table" in repr(audit_chain(lambda table, rng: table, up_to=1, runs=40))

    def pick(rows, cols, rng):
        return rng.choice(list(tablelaw.list_tables(rows, cols)))

    assert not audit_sampler(pick, up_to=2, runs=40).notes


@pytest.mark.parametrize(
    "call",
    [
        lambda: audit_draws([LEFT, RIGHT]).cell_marginal(2, 0),
        lambda: tablelaw.read_draws("draws.csv", shape="2x3"),
        lambda: tablelaw.read_draws("draws.csv", shape=(0, 3)),
        lambda: plot.audit(3),
        lambda: plot.law(3),
        lambda: plot.convergence(3),
        lambda: plot.bins([4, 4], [4, 4], settings=3),
        lambda: assert_claims("lemma-2.1"),
    ],
)
def test_wrong_arguments(call):
    with pytest.raises(InputError, match="must be"):
        call()
