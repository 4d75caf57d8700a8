"""Pictures. Each function returns a matplotlib figure, which also has `save(path)`.

They are drawn in floats, and decide nothing.
"""

from tablelaw.plot.bin_weights import bins
from tablelaw.plot.convergence_curves import convergence
from tablelaw.plot.graphs import bottleneck, flow, graph
from tablelaw.plot.laws import audit, law
from tablelaw.plot.slack_charts import slack

__all__ = ["audit", "bins", "bottleneck", "convergence", "flow", "graph", "law", "slack"]
