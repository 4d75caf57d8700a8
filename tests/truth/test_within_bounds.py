import json
from collections import defaultdict
from functools import partial
from itertools import islice
from math import comb

import numpy as np
import pytest
from spaces import KINDS, assert_fits, random_space, slow_law, slow_tables

from tablelaw import (
    Bounds,
    InputError,
    as_space,
    cell_marginals,
    load_law,
    sample_tables,
    stage_law,
    table_law,
)
from tablelaw.enumerate.spaces import ranking
from tablelaw.enumerate.spaces.counting.choice import BOUNDED_PLANNING_SECONDS, counting
from tablelaw.enumerate.spaces.recursion.graph import recursions
from tablelaw.runtime.methods import UNAVAILABLE, no_method
from tablelaw.runtime.progress import showing_progress
from tablelaw.truth import (
    by_bisection,
    by_box,
    by_paths,
    by_shuffling,
    drawing_plans,
    flows,
    path_choices,
    tails,
)
from tablelaw.truth.drawing import with_words
from tablelaw.truth.laws import as_tuples

SPACES = {
    "binary": as_space([2, 1, 2, 3], [2, 2, 1, 3], 1),
    "digraph": as_space([1, 2, 2, 1, 1], [1, 2, 1, 2, 1], 1, zero_diagonal=True),
    "loopless": as_space([2, 3, 2, 2], [2, 2, 2, 3], zero_diagonal=True),
    "one bound": as_space([4, 3, 3], [2, 2, 3, 3], 2),
    "matrix": as_space([4, 5, 3], [4, 4, 4], [[1, 3, 2], [3, None, 2], [3, 1, 2]]),
}
each_kind = pytest.mark.parametrize("kind", KINDS)
each_space = pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
each_law = pytest.mark.parametrize("law", ["uniform", "hypergeometric"])


def with_a_choice(kind, count):
    spaces = (random_space(kind, seed) for seed in range(1000))
    found = list(islice((s for s in spaces if s.is_bounded and len(slow_tables(s)) > 1), count))
    assert len(found) == count
    return found


def assert_draws(draw, space, law, size=3000):
    drawn = draw(np.random.default_rng(1), size).reshape(size, *space.shape)
    assert_fits(as_tuples(drawn), slow_law(space, law))


def cell_law(space, law, i, j):
    return slow_law(space, law, lambda table: table[i][j])


@each_law
@each_kind
def test_laws_marginals_and_draws_match_the_slow_law(kind, law):
    for space in with_a_choice(kind, 8):
        expected = slow_law(space, law)
        assert dict(table_law(space, law=law)) == expected
        cells = cell_marginals(space, law=law)
        for i, j in np.ndindex(space.shape):
            found = cells[i, j]
            assert dict(found) == cell_law(space, law, i, j), space
            assert (cells.means[i][j], cells.variances[i][j]) == (found.mean(), found.variance())
        assert set(as_tuples(sample_tables(space, size=20, seed=1, law=law))) <= set(expected)


@each_law
@each_space
def test_each_way_to_the_marginals(space, law):
    methods = list(flows.methods(space, law == "uniform"))
    methods += tails.methods(space) if law == "uniform" else []
    assert len(methods) >= 4
    expected = {place: cell_law(space, law, *place) for place in np.ndindex(space.shape)}
    for cells in (method.run() for method in methods):
        for place, masses in expected.items():
            numerators, denominator = cells(*place).masses()
            assert list(cells(*place).support) == sorted(masses)
            assert numerators == [masses[value] * denominator for value in sorted(masses)]


def test_tails_are_polynomial_between_the_walls():
    space = as_space(
        [40, 45, 33], [36, 42, 40], [[23, None, 19], [None, 0, None], [None, 30, None]]
    )
    by_counts, by_flows = next(tails.methods(space)).run(), next(flows.methods(space, True)).run()
    spans = [span for place in np.ndindex(space.shape) for span in tails._spans(space, *place)]
    assert any(span.needed < span.stop - span.start for span in spans)
    for place in np.ndindex(space.shape):
        assert by_counts(*place).masses() == by_flows(*place).masses()


@each_law
@each_space
def test_each_recursion_draws_from_its_law(space, law):
    for recursion in recursions(space):
        assert_draws(by_paths.prepare(recursion, law == "uniform"), space, law)


@each_space
def test_coarse_slots_are_corrected_exactly(space, monkeypatch):
    monkeypatch.setattr(path_choices, "SLOT_BITS", 6)  # so that rounding is far from negligible
    assert_draws(by_paths.prepare(next(recursions(space)), True), space, "uniform", 20_000)


@each_law
@each_space
def test_each_rejection_draws_from_its_law(space, law):
    own = by_box if law == "uniform" else by_shuffling
    from_all = partial(drawing_plans._from_all_tables, uniform=law == "uniform")
    for method in (own.method, from_all):
        assert_draws(method(space, 1, rival=UNAVAILABLE).run(), space, law)


def test_long_runs_of_equal_rows_give_the_exact_means():
    space, size = as_space([1] * 10 + [2] * 60 + [3] * 10, [30, 35, 45, 50], 1), 4000
    tables, cells = sample_tables(space, size=size, seed=5), cell_marginals(space)
    errors = tables.sum(axis=0) - size * np.array(cells.means, float)
    assert (errors**2 <= 22 * size * np.array(cells.variances, float)).all()


def test_bits_of_long_products():
    ways = next(recursions(as_space([2] * 120, [60] * 4, 1))).schedule.ways
    for lowest in range(-20, 150, 7):
        expected = comb(119, 57) * 54321987 << 20 >> lowest + 20 & 2**31 - 1
        assert path_choices._bits(ways, 119, 57, 54321987, lowest, 31) == expected


def test_bisection_within_bounds():
    space = as_space([2, 2, 2], [2, 2, 2], [[1, 2, 1], [2, 1, 1], [1, 1, 0]])
    assert_draws(by_bisection.method(space, 1).run(), space, "uniform", 100)


def test_bisection_limits_the_pilots_on_a_small_shape(monkeypatch):
    t, rivals = 10**12, []
    space = as_space([t, 2 * t, 2 * t], [2 * t, t + 1, 2 * t - 1], zero_diagonal=True)
    monkeypatch.setattr(
        drawing_plans, "_from_all_tables", lambda *given: rivals.append(given[-1]) or no_method()
    )
    drawing_plans.drawing(space, 10, True)
    assert [rival.seconds < 10 for rival in rivals] == [True]


def test_unfinished_work_keeps_its_words():
    seen = []

    def loop(_done, words):
        seen.append(words)
        return (1, 100) if len(words) >= 100 else (0, 0)

    with_words(np.random.default_rng(0), 1, 1, loop)
    assert len(seen) > 2
    assert np.array_equal(seen[-1][: len(seen[0])], seen[0])


@each_law
def test_parts_floors_and_reflections_are_undone(law):
    bounds = [[3, 3, 0, 0, 0], [3, 3, 2, 2, 2], [0, 0, 2, 2, 2], [0, 0, 2, 2, 2], [4, 0, 0, 0, 0]]
    space = as_space([5, 8, 5, 4, 4], [8, 4, 5, 5, 4], bounds)
    drawn = sample_tables(space, size=4000, seed=2, law=law)
    assert_fits(as_tuples(drawn), slow_law(space, law))


@pytest.mark.parametrize(
    "space",
    [
        as_space([[10**30] * 3] * 3, None, [[2 * 10**30 + k, 3 * 10**30, None] for k in range(3)]),
        as_space([10**20] * 4, [10**20] * 4, zero_diagonal=True),
        as_space([1, 2, 3, 4, 5] * 20, [1, 2, 3, 4, 5] * 20, 1),
        as_space([3] * 20, [3] * 20, 1, zero_diagonal=True),
    ],
    ids=["huge", "huge with zeros", "sparse 100×100", "digraphs"],
)
def test_draws_from_large_spaces(space):
    tables = as_tuples(sample_tables(space, size=10, seed=3))
    assert len(set(tables)) == 10
    assert all(table in space for table in tables)


def test_progress_does_not_start_again_for_each_part():
    blocks = np.kron(np.eye(2, dtype=int), np.ones((4, 4), int)).tolist()
    reports = defaultdict(list)
    with showing_progress(lambda label, done, total: reports[label].append(done / total)):
        cell_marginals([2] * 8, [2] * 8, bounds=blocks)
    assert reports
    assert all(shares == sorted(shares) for shares in reports.values())


def test_the_estimate_of_unranking_follows_the_counts_that_it_makes(monkeypatch):
    caps = [[4, 4, 2, 2, 4], [7, 8, 8, 9, 3], [5, 9, 8, 4, 10], [7, 3, 6, 3, 8], [3, 9, 10, 6, 3]]
    space, priced = as_space([4, 21, 14, 14, 20], [8, 12, 17, 15, 21], caps), []

    def count(left):
        method = counting(left)
        priced.append(method.cost.seconds + BOUNDED_PLANNING_SECONDS)
        return method.run()

    monkeypatch.setattr(ranking, "count_tables", count)
    ranking.unrank_table(10**6, space)
    assert 1 / 2 < ranking.walk_cost(space).seconds / sum(priced) < 2


def test_enormous_margins_have_moments():
    t = 10**30
    cells = cell_marginals([t, 2 * t, 2 * t], [2 * t, t + 1, 2 * t - 1], zero_diagonal=True)
    assert [sum(row) for row in cells.means] == [t, 2 * t, 2 * t]


def test_a_tiny_probability_is_not_printed_as_zero(cli):
    text = cli("marginals --rows 2000,2000 --cols 2000,2000 --law hypergeometric --cell 0,0").stdout
    assert "e-1203" in text.splitlines()[2]


@pytest.mark.parametrize("name", ["law.json", "law.csv"])
def test_a_saved_law_records_its_bounds(name, tmp_path):
    bounds = Bounds(2, True, ((None, 3, 2**60), (2, 0, 1), (2, 2, 2)))
    law = stage_law("hypergeometric", [2, 2, 2], [2, 2, 2], bounds=bounds)
    law.save(tmp_path / name)
    loaded = load_law(tmp_path / name)
    assert (dict(loaded), loaded.origin.bounds) == (dict(law), bounds)


def test_the_papers_sampler_refuses_bounds(cli):
    with pytest.raises(InputError, match="no cell bounds"):
        stage_law("final", [1, 1], [1, 1], bounds=1)
    assert cli("sample --rows 1,1 --cols 1,1 --max-cell 1 --method bounded").exit_code == 2


def test_commands_take_the_least_bound(cli, tmp_path):
    (tmp_path / "b.csv").write_text("inf,0,inf,inf\n" + "inf,inf,inf,inf\n" * 3)
    given = f"--rows 2,2,2,2 --cols 2,2,2,2 --max-cell 1 --zero-diagonal --bounds {tmp_path}/b.csv"
    assert cli(f"count {given}").stdout == "3\n"
    listed = cli(f"list {given}").stdout.splitlines()
    assert len(listed) == 3
    assert set(cli(f"sample {given} --size 50 --seed 1").stdout.splitlines()) == set(listed)
    assert cli(f"list {given} --start 2").stdout.splitlines() == listed[2:]
    found = json.loads(cli(f"marginals {given} --cell 0,2 --json").stdout)
    assert (found["cells"][0]["mean"], found["instance"]["max_cell"]) == ("1/1", 1)
    assert len(json.loads(cli(f"law uniform {given} --json").stdout)["law"]) == 3


@pytest.mark.parametrize("command", ["list", "list --json", "sample", "marginals", "law uniform"])
def test_an_empty_space_is_bad_input_except_to_count(cli, command):
    given = "--rows 3,1 --cols 2,2 --max-cell 1"
    assert cli(f"count {given}").stdout == "0\n"
    result = cli(f"{command} {given}")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "row 1 needs 3" in result.stderr
