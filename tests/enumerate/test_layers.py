from itertools import accumulate, product

import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import Enclosure, Margins, paper_parameters
from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.layers import Layers
from tablelaw.recheck.dense import LiteralBins
from tablelaw.recheck.tables import all_tables


@given(st.integers(1, 12), st.integers(0, 150), st.integers(0, 3), st.data())
def test_layers_match_a_list_of_every_bin(B, A, allowance, data):
    rows = [data.draw(st.integers(B, 5 * B)) for _ in range(2)]
    first = data.draw(st.integers(B, sum(rows) - B))
    cols, values = [first, sum(rows) - first], {"B": B, "A": A, "allowance": allowance}
    block = Margins(tuple(rows), tuple(cols))
    layers = Layers(Bins(block, paper_parameters(block, None, 1, values)))
    weights = [mpq(w) for w in LiteralBins((rows, cols), values | {"q_bin": 1}).W.values()]
    listed = [mpq(1, 2**run.exponent) for run in layers.runs for _ in range(run.start, run.stop)]
    assert listed == weights[: len(weights) - layers.unlisted]
    total = sum(weights)
    cuts = zip(accumulate(weights), weights[1:], strict=False)
    ratio = min(weight / min(prefix, total - prefix) for prefix, weight in cuts)
    assert total in Enclosure.around(layers.total_weight())
    assert ratio in Enclosure.around(layers.least_cut_ratio())


@pytest.mark.parametrize(("B", "A", "allowance"), list(product((1, 2), range(0, 7), range(3))))
def test_the_quick_test_of_flat_weights_is_never_wrong(B, A, allowance):
    block = Margins((5, 7), (4, 3, 5))
    bins = Bins(block, paper_parameters(block, None, 1, {"B": B, "A": A, "allowance": allowance}))
    flat = not bins.exponents([bins.locate(t)[0] for t in all_tables(block.rows, block.cols)]).any()
    assert flat >= bins.tables_weigh_one() >= (allowance == 2)


def test_the_quick_test_is_strict_where_a_weight_first_halves():
    block = Margins((2, 2), (2, 2))
    flat = [
        Bins(block, paper_parameters(block, None, 1, {"B": 1, "A": A, "allowance": 0}))
        for A in (1, 2)
    ]
    assert [bins.tables_weigh_one() for bins in flat] == [True, False]
