"""Hypothesis strategies for margins and for the algorithm's parameters."""

from itertools import pairwise

from hypothesis import strategies as st

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Layout
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import lg


@st.composite
def margins(
    draw: st.DrawFn, max_rows: int = 3, max_cols: int = 3, max_total: int = 6, min_lines: int = 1
) -> Margins:
    """Margins with equal totals. Zeros occur, and so do single rows unless `min_lines` is 2."""
    total = draw(st.integers(0, max_total))

    def side(most: int) -> tuple[int, ...]:
        cuts = st.lists(st.integers(0, total), min_size=min_lines - 1, max_size=most - 1)
        return tuple(high - low for low, high in pairwise([0, *sorted(draw(cuts)), total]))

    return Margins(side(max_rows), side(max_cols))


@st.composite
def parameters(draw: st.DrawFn, instance: Margins, max_steps: int = 6) -> dict[str, int]:
    """Small values, to pass as `settings`, at which the algorithm is defined on `instance`."""
    threshold = draw(st.integers(2, max(1, *instance.rows, *instance.cols) + 1))
    layout = Layout(instance, threshold, draw(st.integers(1, 2)))
    graph, e = ExchangeGraph(layout), max(1, layout.free_cells)
    return {
        "U": layout.U,
        "L": layout.L,
        "q_s": lg(max(1, graph.max_degree)) + draw(st.integers(0, 1)),
        "T": draw(st.integers(0, max_steps)),
        "J_o": draw(st.integers(0, 3)),
        "B": draw(st.integers(1, 2 if e <= 2 else 1)),  # padding makes every block margin ≥ 2
        "A": draw(st.integers(0, 3)),
        "allowance": draw(st.integers(0, e)),
        "q_bin": lg(2 * e) + draw(st.integers(0, 1)),
        "H": draw(st.integers(0, max_steps)),
        "J_D": draw(st.integers(0, 3)),
        "offset_bits": draw(st.integers(0, 2)),
    }
