import random
from collections import Counter
from itertools import product
from math import comb

import numpy as np
import pytest
from scipy.stats import chisquare
from spaces import assert_fits

from tablelaw import (
    InputError,
    Margins,
    OverBudget,
    as_space,
    budget,
    cell_marginals,
    count_tables,
    iter_tables,
    sample_tables,
    table_law,
)
from tablelaw.enumerate.spaces.counting.completions import Completions
from tablelaw.runtime.methods import UNAVAILABLE
from tablelaw.truth import (
    by_bisection,
    by_cycles,
    by_recursion,
    by_rejection,
    by_tilting,
    drawing_plans,
    hypergeometric,
)
from tablelaw.truth.drawing import by_attempts
from tablelaw.truth.laws import as_tuples

METHODS = {
    "recursion": ("uniform", lambda r, c: by_recursion.method(r, c, 1)),
    "bisection": ("uniform", lambda r, c: by_bisection.method(as_space(r, c), 1)),
    "rejection": ("uniform", lambda r, c: by_rejection.method(r, c, 1, UNAVAILABLE)),
    "cycles": ("uniform", lambda r, c: by_cycles.method(r, c, 1)),
    "shuffling": ("hypergeometric", lambda r, c: hypergeometric.methods(r, c, 1)[0]),
    "variates": ("hypergeometric", lambda r, c: hypergeometric.methods(r, c, 1)[1]),
}


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("name", METHODS)
def test_each_method_draws_from_its_law(name, way, monkeypatch):
    law, method = METHODS[name]

    def chosen(margins, *_):
        return way < 0, method(*(margins.rows, margins.cols)[::way])

    monkeypatch.setattr(drawing_plans, "_on_sorted_margins", chosen)
    margins = Margins((5, 0, 1, 2), (2, 6, 0))
    assert_fits(
        as_tuples(sample_tables(margins, size=1500, seed=1, law=law)), table_law(margins, law=law)
    )


def test_rejection_gives_each_table_from_equally_many_words():
    rows, cols, span = (1, 2, 3), (1, 2, 3), 7  # 7 is no multiple of any choice
    seen = Counter()
    for words in product(range(span), repeat=4):
        out = [0] * 9
        if by_rejection.fill_by_rejection(rows, cols, [*words, *[0] * 5], span, [0] * 3, out)[0]:
            seen[tuple(out)] += 1
    assert set(seen) == {sum(table, ()) for table in iter_tables(rows, cols)}
    assert len(set(seen.values())) == 1


@pytest.mark.parametrize(("rows", "cols"), [((2, 2, 3, 5), (1, 3, 4, 4)), ((1, 6), (1, 1, 2, 3))])
def test_the_recursion_maps_indices_one_to_one_onto_tables(rows, cols):
    completions, size = Completions(rows, cols), count_tables(rows, cols)
    out = np.zeros((size, len(rows), len(cols)), np.int64)
    arrays = (completions.counts, completions.offsets, np.array(rows), np.array(cols))
    by_recursion.tables_at(*arrays, np.arange(size).reshape(-1, 1), out)
    assert sorted(as_tuples(out)) == list(iter_tables(rows, cols))


def test_indices_of_several_words_give_the_exact_cell_law():
    margins = Margins((2,) * 24, (2,) * 24)
    assert count_tables(margins) > 2**124
    draw = by_recursion.prepare(margins.rows, margins.cols)
    cells = draw(np.random.default_rng(2), 12000)
    for place in (0, 23, 300, 575):
        assert_fits(cells[:, place].tolist(), cell_marginals(margins)[0, 0])


@pytest.mark.parametrize(
    "margins", [Margins((4, 5, 6), (3, 6, 6)), Margins((1, 1, 1), (1, 2))], ids=repr
)
def test_cycles_of_every_length(margins):
    draw = by_cycles.method(margins.rows, margins.cols, 1).run()
    tables = draw(np.random.default_rng(6), 4000).reshape(-1, *margins.shape)
    assert_fits(as_tuples(tables), table_law(margins))


def test_many_small_margins_beyond_the_recursion():
    margins = Margins((0, 1, 2, 3) * 50, (3, 0, 2, 1) * 50)
    assert {Margins.of(t) for t in as_tuples(sample_tables(margins, size=3, seed=7))} == {margins}


@pytest.mark.parametrize(("scale", "sharing"), [(50_000, 1), (2**17, 3), (2**16, 5), (2**60, 1)])
def test_any_tilt_gives_the_uniform_law(scale, sharing):
    margins = Margins((3, 7), (1, 1, 2, 2, 4))
    draw = by_tilting.TiltedTries(3, margins.cols, by_tilting.Tilt(scale, sharing, tries=4))
    tables = draw(np.random.default_rng(1), 1000).reshape(-1, 2, 5)
    assert_fits(as_tuples(tables), table_law(margins))


@pytest.mark.parametrize(
    ("columns", "largest"), [(20_000, 100), (20_000, 3), pytest.param(50, 10**400, id="huge")]
)
def test_two_long_lopsided_rows(columns, largest):
    source = random.Random(1)
    cols = [source.randint(1, largest) for _ in range(columns)]
    rows = [sum(cols) - sum(cols) // 10, sum(cols) // 10]
    with budget(seconds=5, memory="500MiB"):
        assert sample_tables(cols, rows, seed=1)[0] in as_space(cols, rows)


def test_a_trial_that_the_limit_cuts_short_names_the_option():
    def method(rival):
        return by_attempts(lambda _, __, units: (np.empty((0, 1)), units), 0.01, 1, 1, rival)

    with budget(seconds=5), pytest.raises(OverBudget, match=r"limit of 500 s.*--max-seconds"):
        drawing_plans._after_pilots({}, [(False, method)], 0)
    assert drawing_plans._after_pilots({}, [(False, method)], 0)[1].cost == UNAVAILABLE


def test_variates_with_a_wide_support():
    source = random.Random(3)
    draws = [min(max(hypergeometric.variate(90, 70, 200, source), 24), 39) for _ in range(3000)]
    masses = Counter()
    for k in range(71):
        masses[min(max(k, 24), 39)] += comb(70, k) * comb(130, 90 - k) / comb(200, 90)
    seen = Counter(draws)
    assert chisquare([seen[k] for k in masses], [3000 * p for p in masses.values()]).pvalue > 1e-4


@pytest.mark.parametrize("law", ["uniform", "hypergeometric"])
@pytest.mark.parametrize(
    "margins",
    [
        Margins((10**30, 2 * 10**30, 3 * 10**30), (2 * 10**30,) * 3),
        Margins((2, 10**40, 10**40), (3, 10**40, 10**40 - 1)),
        Margins((10**18, 2 * 10**18), (10**18,) * 3),
        Margins((220, 215, 93, 64), (108, 286, 71, 127)),
    ],
    ids=["huge", "lopsided", "nearly a word", "hair and eye colour"],
)
def test_large_margins_give_the_exact_means(margins, law):
    size = 60
    tables, cells = (
        sample_tables(margins, size=size, seed=4, law=law),
        cell_marginals(margins, law=law),
    )
    assert {Margins.of(table) for table in as_tuples(tables)} == {margins}
    assert tables.min() >= 0
    for i, j in np.ndindex(margins.shape):
        error = sum(tables[:, i, j].tolist()) - size * cells.means[i][j]
        assert error**2 <= 20 * size * cells.variances[i][j]


def test_seeds_repeat_and_generators_move_on():
    def draw(seed):
        return sample_tables([30, 40, 50], [20, 60, 40], 20, seed).tolist()

    generator = np.random.default_rng(5)
    assert draw(5) == draw(5) == draw(generator) != draw(generator)


def test_degenerate_requests():
    assert sample_tables([3, 0], [1, 2], size=2).tolist() == [[[1, 2], [0, 0]]] * 2
    assert sample_tables([2, 2], [2, 2], size=0).shape == (0, 2, 2)
    for bad in ({"size": -1}, {"seed": -1}, {"seed": "x"}, {"law": "normal"}):
        with pytest.raises(InputError):
            sample_tables([2, 2], [2, 2], **bad)
    with pytest.raises(OverBudget):
        sample_tables([2, 2], [2, 2], size=10**12)
