from fractions import Fraction

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import (
    Enclosure,
    Margins,
    bound_slack,
    check_claims,
    count_tables,
    exchange_graph,
    paper_parameters,
)
from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.unlisted import UnlistedBins
from tablelaw.markov.cuts import good_cut
from tablelaw.markov.spectral import certified_gap
from tablelaw.recheck.tables import all_tables
from tablelaw.recheck.unlisted import CountedBins
from tablelaw.verify.bin_chain import BinChain

HUGE = 10**40


def listed_and_not(rows, cols, values):
    block = Margins(tuple(rows), tuple(cols))
    chain = BinChain(block, paper_parameters(block, None, 1, values))
    return chain, UnlistedBins(chain.bins)


@given(
    st.integers(1, 9), st.integers(0, 30), st.integers(0, 3), st.sampled_from([1, 10**6]), st.data()
)
def test_counts_enclose_the_listed_levels(B, A, allowance, scale, data):
    cols = [data.draw(st.integers(B * scale, 6 * B * scale)) for _ in range(3)]
    first = data.draw(st.integers(B, sum(cols) - B))
    values = {"B": B, "A": A, "allowance": allowance, "q_bin": 2}
    chain, unlisted = listed_and_not([first, sum(cols) - first], cols, values)
    literal, exponents = CountedBins(((first, sum(cols) - first), cols), values), chain.listing[1]
    for level in (0, 1, 2, 7, 40):
        low, high = unlisted.up_to(level)
        least, most = literal.bins_up_to(level)
        assert low <= least <= (exponents <= level).sum() <= most <= high
    total = sum(mpq(1, 2**exponent) for exponent in exponents)
    assert total in unlisted.total_weight()
    low, high = literal.total(Fraction(1, 2), unlisted.levels)
    assert low <= total <= high


@pytest.mark.parametrize(
    ("rows", "cols", "B", "A"),
    [
        ((300, 300), (200, 200, 200), 6, 3),
        ((170, 430), (90, 200, 310), 6, 12),
        ((170, 430), (90, 200, 310), 3, 0),
        ((9, 9), (5, 6, 7), 2, 4),
        ((30, 50), (20, 20, 20, 20), 2, 2),
        ((7, 8, 9), (9, 9, 6), 1, 1),
    ],
)
def test_paths_and_slabs_enclose_the_listed_gap_and_cuts(rows, cols, B, A):
    chain, unlisted = listed_and_not(rows, cols, {"B": B, "A": A, "allowance": 1, "q_bin": 3})
    gap = certified_gap(chain.network).scaled(8).rationals()
    assert gap[0] in unlisted.gap() and gap[1] in unlisted.gap()
    low, high = unlisted.least_cut_ratio().rationals()
    assert low <= 8 * good_cut(chain.network)[0]
    assert gap[0] / 2 <= high


@pytest.mark.parametrize(
    ("rows", "cols", "low", "high"),
    [
        ([3 * HUGE] * 2, [2 * HUGE] * 3, "0.99997723228", "0.99997723236"),
        ([HUGE] * 3, [HUGE] * 3, "0.99997082248", "0.99997082256"),
        ([HUGE] * 4, [HUGE] * 4, "0.99997900870", "0.99997900874"),
    ],
)
def test_known_ideal_successes_at_the_paper_s_values(rows, cols, low, high):
    block = Margins(tuple(rows), tuple(cols))
    bins = Bins(block, paper_parameters(block, None, 1))
    share = mpq(count_tables(block), bins.widths[0] ** bins.dimension)
    success = UnlistedBins(bins).total_weight().reciprocal().scaled(share)
    assert success.overlaps(Enclosure.between(mpq(Fraction(low)), mpq(Fraction(high))))
    least, most = success.rationals()
    assert most - least < 1e-10


@pytest.mark.parametrize("settings", [{}, {"A": "16*d^2", "B": "16*d^3"}])
@pytest.mark.parametrize("size", [3, 4])
def test_section_5_is_decided_on_square_blocks(size, settings):
    claims = [
        "theorem-1.1",
        "theorem-5.1",
        "theorem-6.2",
        "theorem-6.4",
        "proposition-5.2",
        "proposition-5.5",
    ]
    report = check_claims(
        claims, [HUGE] * size, [HUGE] * size, paper=True, settings=settings, effort=2
    )
    assert report.status() == 0, report
    for part in ("proposition-5.2/success", "proposition-5.5/conductance"):
        assert report[part][0].verdict == "holds"


def test_slack_has_both_ends_of_the_bin_chain_s_figures():
    rows = {row.quantity: row.result for row in bound_slack([([HUGE] * 3, [HUGE] * 3)]).rows}
    for quantity, width in (
        ("bin cut ratio", 10**3),
        ("bin inverse gap", 10**5),
        ("least H", 10**17),
    ):
        low, high = rows[quantity].value.rationals()
        assert 0 < low < high < width * low


@pytest.mark.parametrize("most_located", [0, 1000])
def test_the_ideal_success_counts_the_weight_of_each_table_s_bin(monkeypatch, most_located):
    monkeypatch.setattr("tablelaw.verify.bin_chain._MOST_TABLES_LOCATED", most_located)
    rows, cols, values = (15, 15), (9, 10, 11), {"B": 2, "A": 9, "allowance": 0, "q_bin": 2}
    chain, literal = listed_and_not(rows, cols, values)[0], CountedBins((rows, cols), values)
    weights = [literal.W[chain.bins.locate(table)[0]] for table in all_tables(rows, cols)]
    assert min(weights) < 1
    assert sum(weights) / (20 * sum(literal.W.values())) in Enclosure.around(chain.ideal_success)


def test_counts_around_a_wide_block_match_direct_ones():
    rows, cols = [9, 1, 8, 7, 9], [6, 8, 0, 9, 10, 1]
    graph = exchange_graph(rows, cols, {"U": 3, "L": 1})
    assert graph.layout.block_shape == (4, 4)
    assert graph.tables == count_tables(rows, cols)
