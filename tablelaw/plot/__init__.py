"""Pictures. Each function returns a matplotlib figure, which also has `save(path)`.

They are drawn in floats, and decide nothing.
"""

from tablelaw.plot.bin_weights import bins
from tablelaw.plot.bounds import convergence, slack
from tablelaw.plot.graphs import flow, graph
from tablelaw.plot.laws import audit, law

__all__ = ["audit", "bins", "convergence", "flow", "graph", "law", "slack"]
