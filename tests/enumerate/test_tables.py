from itertools import islice, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import (
    InputError,
    Margins,
    OverBudget,
    as_space,
    count_tables,
    iter_tables,
    list_tables,
    rank_table,
    unrank_table,
)
from tablelaw.enumerate.spaces.listing import iter_batches
from tablelaw.enumerate.spaces.margins import compositions

small_margins = (
    st.tuples(st.integers(1, 4), st.integers(1, 4))
    .flatmap(
        lambda s: st.lists(st.tuples(*[st.integers(0, 1)] * s[1]), min_size=s[0], max_size=s[0])
    )
    .map(Margins.of)
)


def slow_tables(margins):
    splits = (compositions(row, len(margins.cols)) for row in margins.rows)
    return [table for table in product(*splits) if Margins.of(table) == margins]


@given(small_margins)
def test_streaming_listing_and_ranking_share_one_order(margins):
    tables = slow_tables(margins)
    assert list(iter_tables(margins)) == tables
    assert np.array_equal(list_tables(margins), tables)
    for rank in range(0, len(tables), len(tables) // 12 + 1):
        assert (rank_table(tables[rank]), unrank_table(rank, margins)) == (rank, tables[rank])


@pytest.mark.parametrize(
    "margins", [Margins((6, 0, 4, 5, 4), (5, 4, 0, 3, 7)), Margins((10**5, 10**5), (70000, 130000))]
)
def test_the_compiled_lister_matches_the_stream(margins):
    expected = np.array(list(iter_tables(margins)))
    assert expected.size > 2**18
    assert np.array_equal(list_tables(margins), expected)
    assert np.array_equal(np.concatenate(list(iter_batches(as_space(margins)))), expected)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint64, object])
def test_other_dtypes(dtype):
    margins = Margins((250, 9, 8), (7, 200, 60))
    tables = list_tables(margins, dtype=dtype)
    assert (tables.dtype, tables.size > 2**12) == (dtype, True)
    assert np.array_equal(tables, list(iter_tables(margins)))


def test_huge_entries_with_few_tables():
    big = 10**25
    tables = list(iter_tables([big, 1], [big - 5, 6]))
    assert tables == [((big - 6, 6), (1, 0)), ((big - 5, 5), (0, 1))]
    assert np.array_equal(list_tables([big, 1], [big - 5, 6]), np.array(tables, object))


def test_ranks_far_beyond_listing():
    rows, cols = [10**12, 3 * 10**12, 5], [2 * 10**12, 10**12, 10**12 + 5]
    rank = count_tables(rows, cols) // 3
    assert rank_table(unrank_table(rank, rows, cols)) == rank
    assert unrank_table(7, rows, cols) == next(islice(iter_tables(rows, cols), 7, None))


def test_empty_shapes():
    assert list(iter_tables([], [])) == [()]
    assert list_tables([0, 0], []).shape == (1, 2, 0)


def test_bad_requests():
    with pytest.raises(InputError, match="3 tables"):
        unrank_table(3, [2, 2], [2, 2])
    with pytest.raises(InputError, match="int8"):
        list_tables([200, 200], [200, 200], dtype=np.int8)
    with pytest.raises(OverBudget, match="1,225,914,276,768,514 tables"):
        list_tables([220, 215, 93, 64], [108, 286, 71, 127])
