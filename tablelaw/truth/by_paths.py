"""Tables within bounds, as random paths through the graph of partial tables.

A path is a list of moves: so much to so many rows from some position. `path_choices.py` picks the
paths, and here they become tables, as the rows that a move stands for are chosen at random.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tablelaw.enumerate.spaces.recursion.graph import MOST_LINES, Recursion, recursions
from tablelaw.enumerate.spaces.recursion.paths import weighing_cost
from tablelaw.enumerate.spaces.space import Space
from tablelaw.enumerate.spaces.words import HalfWordArray, WordArray
from tablelaw.runtime.costs import COMPILED_STEP, PYTHON_STEP, Cost
from tablelaw.runtime.methods import COMPILED_CALL_SECONDS, Method
from tablelaw.runtime.short_loops import loop_for, loop_helper
from tablelaw.truth.drawing import Draw, Drawn, RandomWords, uniform_below, with_words
from tablelaw.truth.path_choices import AMOUNT, ROWS, UniformPaths, WeightedPaths, slots_cost

_MOVE_STEPS, _WEIGHTED_MOVE_STEPS = 25, 15


def methods(space: Space, size: int, uniform: bool) -> Iterator[Method[Draw]]:
    for recursion in recursions(space):
        moves = size * recursion.size.layers
        if uniform:
            memory, seconds = slots_cost(recursion)
        else:
            memory, seconds = weighing_cost(recursion, uniform)
            memory += recursion.size.edges / recursion.size.nodes * memory
            seconds = 2 * seconds + PYTHON_STEP.seconds(moves * _WEIGHTED_MOVE_STEPS)
        seconds += COMPILED_CALL_SECONDS + COMPILED_STEP.seconds(moves * _MOVE_STEPS)
        yield Method(Cost(memory, seconds), partial(prepare, recursion, uniform))


def prepare(recursion: Recursion, uniform: bool) -> Draw:
    paths = UniformPaths(recursion) if uniform else WeightedPaths(recursion)
    return lambda generator, size: _tables(recursion, paths.draw(generator, size), generator)


def _tables(recursion: Recursion, paths: HalfWordArray, generator: np.random.Generator) -> Drawn:
    schedule = recursion.schedule
    n, m = schedule.bounds.shape
    out: Drawn = np.zeros((len(paths), m * n), np.min_scalar_type(-schedule.bounds.max() - 1))
    down, across = (1, m) if recursion.transposed else (n, 1)
    lines = (schedule.rows, schedule.owners * down, schedule.cols, schedule.order * across)
    partners = np.zeros(m * down, np.int64)
    partners[::down] = schedule.partners * across
    regroups = np.asarray((schedule.leaders[1:] < schedule.leaders[:-1]).any(axis=1))
    groups = (schedule.leaders, regroups, schedule.pivots, partners)
    follow = loop_for(follow_paths, COMPILED_STEP.seconds(paths.size * _MOVE_STEPS // 2))
    with_words(
        generator,
        len(out),
        min(int(schedule.totals[0]), m * n) // 2,
        lambda done, words: follow(paths[done:], *lines, *groups, words, out[done:]),
    )
    return out


@loop_helper
def _sink(needs: WordArray, owners: WordArray, place: int, leader: int) -> None:
    need, owner = needs[place], owners[place]
    while place > leader and needs[place - 1] > need:
        needs[place], owners[place] = needs[place - 1], owners[place - 1]
        place -= 1
    needs[place], owners[place] = need, owner


def follow_paths(
    paths: HalfWordArray,
    rows: WordArray,
    row_starts: WordArray,
    cols: WordArray,
    col_starts: WordArray,
    leaders: WordArray,
    regroups: NDArray[np.bool_],
    pivots: WordArray,
    partners: WordArray,
    words: RandomWords,
    out: Drawn,
) -> tuple[int, int]:
    """Write each path's table to the zeroed `out`. Gives the tables made and the words they used.

    A cell's place in a table is the sum of its row's start and its column's.
    """
    needs, owners, used = np.empty_like(rows), np.empty_like(rows), 0
    for s in range(len(out)):
        for p in range(len(rows)):
            needs[p], owners[p] = rows[p], row_starts[p]
        move, before = 0, used
        for t in range(len(cols)):
            lack = cols[t]
            column = col_starts[t] if pivots[t] < 0 else partners[owners[pivots[t]]]
            while lack:
                place, run = divmod(paths[s, move, ROWS], MOST_LINES)
                amount = paths[s, move, AMOUNT]
                entry = amount if run == 1 else 1
                for p in range(place, place + min(run, amount)):
                    if amount < run:
                        pick, used = uniform_below(words, used, place + run - p)
                        owners[p], owners[p + pick] = owners[p + pick], owners[p]
                    out[s, np.uint64(owners[p] + column)] = entry
                    needs[p] -= entry
                    _sink(needs, owners, p, leaders[t, p])
                lack, move = lack - amount, move + 1
            if regroups[t]:
                for p in range(len(rows)):
                    _sink(needs, owners, p, leaders[t + 1, p])
        if used > len(words):
            out[s] = 0
            return s, before
    return len(out), used
