"""Each formula of the enclosures, against the same formula in floats and against exact walks."""

from math import exp, log, sqrt

import numpy as np
import pytest
from flint import arb
from gmpy2 import mpq

from tablelaw import Enclosure, Margins, paper_parameters
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.exact.enclosure import two_to
from tablelaw.markov.kernel import distance_from
from tablelaw.markov.mixing_bounds import FirstSuccessBounds, Mixing, all_fail
from tablelaw.markov.powers import propagate
from tablelaw.recheck.dense import LiteralBins
from tablelaw.verify.bin_chain import BinChain
from tablelaw.verify.choices import Choices
from tablelaw.verify.correction import Correction
from tablelaw.verify.plan import make_plan


def ends(enclosure):
    return pytest.approx([float(end) for end in enclosure.rationals()])


def test_the_mixing_bound():
    mixing = Mixing(4, arb(2), 8, arb(1) / 10)
    assert float(mixing.distance(40)) == pytest.approx(sqrt(9) / 2 * exp(-40 / 8))
    assert mixing.distance(mixing.steps_for(two_to(-9))) < two_to(-9)
    assert mixing.distance(mixing.steps_for(two_to(-9)) - 1) > two_to(-9)
    assert float(mixing.memory(arb(1) / 100)) == pytest.approx((1 + log(10)) * 8 + 2)
    assert float(Mixing(4, arb(8), 15, arb(1)).rate()) == pytest.approx(2 / 16)
    assert Mixing(4, arb(8), 16, arb(1) / 10).distance(10**9) == 1
    far = Enclosure.around(mixing.distance(8 * 10**30)).log2()[1]
    assert float(far) == pytest.approx(-(10**30) / log(2))


def test_the_first_success_bound():
    bounds, fallback = FirstSuccessBounds(5, arb(1) / 4, 9, arb(1) / 1000), 0.75**9
    assert ends(bounds.distance()) == [fallback * 0.8 - 0.004, fallback * 0.8 + 0.004]
    assert ends(bounds.other_difference()) == [-fallback / 5 - 0.004, -fallback / 5 + 0.004]
    two_trials = FirstSuccessBounds(5, arb(1) / 4, 2, arb(1) / 1000)
    assert ends(two_trials.distance()) == [0.45 - 0.002, 0.45 + 0.002]
    assert (all_fail(arb(1), 7), all_fail(arb(1), 0)) == (0, 1)


@pytest.mark.parametrize(
    ("cols", "q_bin"), [((6, 6), 1), ((6, 6), 3), ((4, 3, 5), 2), ((4, 3, 5), 3)]
)
def test_the_bin_chain_s_bounds(cols, q_bin):
    block, values = Margins((5, 7), cols), {"B": 1, "A": 2, "allowance": 1, "q_bin": q_bin}
    chain = BinChain(block, paper_parameters(block, None, 1, values))
    literal = LiteralBins((block.rows, cols), values)
    widths, weights = literal.w, literal.W
    kernel, total = chain.listing[2], sum(weights.values())
    assert chain.mixing.leaving == 2 * len(widths)
    assert float(chain.mixing.start_mass) == pytest.approx(weights[(0,) * len(widths)] / total)
    assert float(chain.mixing_from_lightest.start_mass) == pytest.approx(
        min(weights.values()) / total
    )
    for start in range(kernel.size):
        distance = distance_from(*propagate(kernel, start, 99), chain.weights)
        assert distance in Enclosure.between(0, chain.mixing_from_lightest.distance(99))


def test_a_long_path_s_gap_and_success_are_on_the_safe_side(monkeypatch):
    block, values = Margins((70, 90), (80, 80)), {"B": 30, "A": 120, "allowance": 1, "q_bin": 2}
    parameters = paper_parameters(block, None, 1, values)
    sharp = BinChain(block, parameters).mixing.gap
    monkeypatch.setattr("tablelaw.verify.bin_chain._MOST_LISTED_ON_A_PATH", 1)
    chain = BinChain(block, parameters)
    assert sharp / 12 < chain.mixing.gap < sharp / 8
    total = sum(LiteralBins((block.rows, block.cols), values).W.values())
    assert mpq(71, 2) / total in Enclosure.around(chain.ideal_success)
    chain.ideal_success = Enclosure.between(mpq(1, 4), mpq(1, 2))
    assert chain.success_ball().contains(0.25) and chain.success_ball().contains(0.5)


def test_errors_add_up_from_stage_to_stage():
    values = {"U": 2, "T": 300, "J_o": 99, "H": 40, "J_D": 20, "offset_bits": 14}
    enclosed = make_plan(Margins((1, 3, 3), (3, 4)), Choices(values)).enclosed
    dense, graph = float(enclosed.dense_distance.high), enclosed.graph
    lingers = float(enclosed.mixing.memory(arb(int(min(graph.weights))) / graph.total_mass))
    chain = float(enclosed.mixing.distance(300)) + dense * lingers
    assert ends(enclosed.chain.distance) == [0, chain]
    assert ends(enclosed.trial.difference) == [-chain - dense, chain + dense]


def test_the_derived_parameters():
    values = {"C": 6, "q_s": 5, "T": 7, "J_o": 2, "A": 3, "q_bin": 2, "H": 11, "J_D": 13}
    p = paper_parameters([2, 2], [2, 2], 4, values | {"offset_bits": 17})
    assert (p.d, p.b, p.h) == (19, 22, 19**4 * 26**2)
    draw = 13 * (11 * (2 + 8 * 3 * 19) + 19 * (22 + 1 + 17))
    assert 2 * (7 * (draw + 5) + draw) == p.R
    assert Layout(Margins((1, 4, 4), (1, 4, 4)), 2, 3).least_capacity == 9 + 4 * 3 + 1


def test_a_bin_chain_takes_the_lower_end_of_its_gap():
    block = Margins((5, 7), (4, 3, 5))
    values = {"B": 1, "A": 2, "allowance": 2, "q_bin": 3}
    chain = BinChain(block, paper_parameters(block, None, 1, values))
    true_gap = 1 - sorted(np.linalg.eigvals(chain.listing[2].float_matrix()).real)[-2]
    assert 0.99 < float(chain.mixing.gap) / 8 / true_gap < 0.999


@pytest.mark.parametrize("D", [3, 5000])
def test_the_room_that_the_correction_leaves(D):
    plan = make_plan(Margins((2, 2), (2, 2)), Choices({"D": D}, 1))
    assert mpq(1, 3 * (2**D - 1)) in Enclosure.around(Correction(plan).room)


def test_a_factored_law_s_common_bound_holds_every_mass():
    law = make_plan(Margins((2, 2), (2, 2)), Choices({}, 4)).exact.final
    assert all(mass - mpq(1, 3) in law.enclosed.difference for mass in law.values())
