"""Uniform tables by unranking a uniform integer. Slow, but it takes whatever can be counted."""

from functools import partial

import numpy as np

from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.ranking import table_at, walk_cost
from tablelaw.enumerate.spaces.space import Space
from tablelaw.runtime.costs import NEVER, Cost
from tablelaw.runtime.methods import Method
from tablelaw.truth.drawing import Draw, Drawn, long_integers


def method(space: Space, size: int) -> Method[Draw]:
    memory, seconds = walk_cost(space)
    cost = Cost(memory, min(size, NEVER) * seconds)
    return Method(cost, lambda: partial(_draw, space, count_tables(space)))


def _draw(space: Space, tables: int, generator: np.random.Generator, size: int) -> Drawn:
    source = long_integers(generator)
    drawn = [table_at(space, source.randrange(tables), tables) for _ in range(size)]
    return np.array(drawn, object).reshape(size, -1)
