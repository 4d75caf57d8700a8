"""Cells' laws within bounds, from the mass that passes along each edge of a recursion.

Rows that may be exchanged lose their names after the first column. So either each distinct column
goes first in a recursion of its own, or one recursion exchanges no rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np
from gmpy2 import mpz

from tablelaw.enumerate.spaces.parts import Place
from tablelaw.enumerate.spaces.recursion.graph import Recursion, recursions
from tablelaw.enumerate.spaces.recursion.layers import PLACE, RUN
from tablelaw.enumerate.spaces.recursion.paths import (
    adding_seconds,
    edges_of,
    masses_below,
    paths_from,
    weighing_cost,
)
from tablelaw.enumerate.spaces.recursion.schedule import Schedule
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.arrays import Integers, sum_by
from tablelaw.runtime.costs import Cost
from tablelaw.runtime.methods import Method, in_turn
from tablelaw.runtime.progress import showing_progress, track
from tablelaw.truth.cell_laws import CellLaws, TailCell
from tablelaw.truth.tails import first_alike

_FIRST_COLUMN_FACTOR = 1.5  # a column that goes first out of its turn makes the graph larger


def methods(space: Space, uniform: bool) -> Iterator[Method[CellLaws]]:
    for recursion in recursions(space):
        turned = space.transposed() if recursion.transposed else space
        alike = first_alike(turned.transposed())
        memory, seconds = (
            _counting_back(recursion) if uniform else weighing_cost(recursion, uniform)
        )
        cost = Cost(memory * _FIRST_COLUMN_FACTOR, seconds * _FIRST_COLUMN_FACTOR * len(set(alike)))
        yield Method(cost, partial(_column_by_column, turned, recursion, alike, uniform))

        order = recursion.schedule.order.tolist()
        plain = Recursion.of(Schedule(turned, order, symmetric=False), recursion.transposed)
        yield Method(
            in_turn([weighing_cost(plain, uniform)] * 2), partial(_at_once, plain, uniform)
        )


def _counting_back(recursion: Recursion) -> Cost:
    memory, seconds = recursion.building
    return Cost(memory + recursion.graph_bytes, seconds + adding_seconds(recursion))


def _at_once(recursion: Recursion, uniform: bool) -> CellLaws:
    laws = _cell_laws(recursion, len(recursion.schedule.cols), uniform)
    return lambda i, j: laws[(j, i) if recursion.transposed else (i, j)]


def _column_by_column(space: Space, model: Recursion, alike: list[int], uniform: bool) -> CellLaws:
    laws: dict[Place, TailCell] = {}
    for j in track(set(alike), "going through the columns", len(set(alike))):
        order = [j, *(k for k in model.schedule.order.tolist() if k != j)]
        with showing_progress(None):
            laws |= _cell_laws(Recursion.of(Schedule(space, order), False), 1, uniform)
    return lambda i, j: laws[(j, alike[i]) if model.transposed else (i, alike[j])]


def _cell_laws(recursion: Recursion, steps: int, uniform: bool) -> dict[Place, TailCell]:
    """For the columns of the first `steps`, in which each position must still hold its own row."""
    schedule, layers = recursion.schedule, list(recursion.layers())
    early = sum(turn.step < steps for turn in schedule.turns) if uniform else len(layers)
    last = paths_from(recursion, layers[early:])
    below = masses_below(layers[:early], schedule.binomials, uniform, last)
    above: Integers = np.full(1, mpz(1), object)
    masses: dict[Place, Counter[int]] = defaultdict(Counter)  # by step and position
    for turn, layer, later in zip(schedule.turns, layers, below[1:], strict=False):
        if turn.step == steps:
            break
        parents, amounts, weights = edges_of(layer, schedule.binomials, uniform)
        arriving = above[parents] * weights
        above = sum_by(layer.children.astype(np.int64), arriving, layer.following)
        passing = sum_by(amounts, arriving * later[layer.children], amounts.max() + 1).tolist()
        place, run = layer.nodes[0, [PLACE, RUN]].tolist()
        if run > 1:  # each row takes 1, in its share of the tables
            passing = [0, sum(k * mass for k, mass in enumerate(passing)) // run]
        for position in range(place, place + run):
            masses[turn.step, position].update(dict(enumerate(passing)))
    laws = {}
    for step, position in np.ndindex(steps, len(schedule.rows)):
        own = masses[step, position]
        own[0] += below[0][0] - own.total()
        laws[int(schedule.owners[position]), int(schedule.order[step])] = TailCell.of_masses(own)
    return laws
