"""The graph of partial tables is made, and kept, as one layer for each turn."""

from typing import NamedTuple

import numpy as np

from tablelaw.enumerate.spaces.words import HalfWordArray
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import NEVER

# The columns of `Layer.nodes`. A node's turn falls to RUN rows from position PLACE, which each
# need NEED. Its edges are numbered from FIRST, and give those rows LEAST, LEAST + 1, … in all.
PLACE, RUN, NEED, LEAST, FIRST = range(5)

NODE_BYTES, EDGE_BYTES = 20, 4
EDGES_PER_CALL = 1 << 22  # between returns to Python, where a limit can stop the work
HALF_WORD = 2**31 - 1
WORK = "going through partial tables"


class Layer(NamedTuple):
    nodes: HalfWordArray  # with one more line, whose FIRST is the number of edges
    children: HalfWordArray  # of each edge, among the next layer's nodes
    following: int  # how many nodes that layer has


def new_children(edges: int) -> HalfWordArray:
    require(WORK, edges * EDGE_BYTES if edges <= HALF_WORD else NEVER)
    return np.empty(edges, np.int32)
