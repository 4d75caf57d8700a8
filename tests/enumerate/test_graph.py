import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from vectors import VECTORS, margins_of

from tablelaw import OverBudget, ParameterError, exchange_graph
from tablelaw.recheck.exchange import LiteralGraph
from tablelaw.recheck.tables import all_tables
from tablelaw.testing.strategies import margins

SHAPES = {
    "zero margins": ([0, 2, 2], [2, 0, 2], 3, 1),
    "empty block": ([2, 1], [1, 1, 1], 9, 1),
    "one-row block": ([1, 5], [3, 3], 2, 2),
    "no small cell": ([3, 4], [2, 5], 2, 1),
    "large rows, no large column": ([3, 3], [2, 2, 2], 3, 1),
    "two free cells": ([1, 3, 3], [3, 2, 2], 2, 1),
    "small lines in the middle": ([3, 1, 3], [3, 1, 3], 2, 0),
    "one row": ([3], [1, 2], 5, 0),
    "empty": ([], [], 2, 0),
}


def assert_matches_twin(rows, cols, U, L):
    graph, slow = exchange_graph(rows, cols, {"U": U, "L": L}), LiteralGraph(rows, cols, U, L)
    views = graph.states.views
    assert sorted(views) == slow.states
    assert list(graph.weights) == [len(all_tables(*slow.block[state])) for state in views]
    edges = [frozenset((views[x], views[y])) for x, y in zip(graph.heads, graph.tails, strict=True)]
    assert len(edges) == len(slow.edges)
    assert set(edges) == set(map(frozenset, slow.edges))
    assert (graph.heads < graph.tails).all()
    assert views[graph.states.start] == graph.layout.start
    assert graph.components == nx.number_connected_components(graph.to_networkx()) == 1
    for state in views[:: 1 + len(views) // 20]:
        assert graph.layout.neighbours(state) == slow.neighbours[state]


@pytest.mark.parametrize("case", SHAPES)
def test_special_shapes_match_the_twin(case):
    assert_matches_twin(*SHAPES[case])


@given(margins(max_rows=3, max_cols=3, max_total=5), st.integers(2, 4), st.integers(0, 1))
def test_random_graphs_match_the_twin(instance, U, L):
    assert_matches_twin(list(instance.rows), list(instance.cols), U, L)


@pytest.mark.parametrize("case", VECTORS["graph"])
def test_known_figures(case):
    figures = exchange_graph(*margins_of(case), case["set"]).figures()
    assert figures.pop("connected")
    assert figures == {name: int(case[name]) for name in figures}


def test_huge_small_cells_and_many_cells_need_no_machine_words():
    huge = exchange_graph([10**24, 1], [10**24, 1])
    assert len(huge.states) == len(exchange_graph([9, 1], [9, 1]).states)
    wide = exchange_graph([1, 29], [1] * 30)
    assert wide.states.transversals == 30
    assert wide.connected


def test_too_many_states_are_refused():
    for rows in ([9] * 9, [10**20] * 2, [1] * 3000):
        with pytest.raises(OverBudget, match="GiB of memory"):
            exchange_graph(rows, rows)


def test_a_threshold_below_two_is_named():
    with pytest.raises(ParameterError, match="U ≥ 2"):
        exchange_graph([1, 1], [1, 1], {"U": 1})
