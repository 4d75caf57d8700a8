"""The paper's construction written the slow, obvious way. It shares no code with the product."""

import json
from fractions import Fraction
from itertools import permutations, product
from math import floor, prod
from pathlib import Path

VECTORS = json.loads((Path(__file__).parent / "data" / "vectors.json").read_text())


def margins_of(case):
    return [int(x) for x in case["rows"]], [int(x) for x in case["cols"]]


def tables(rows, cols):
    choices = [
        [line for line in product(*(range(min(r, c) + 1) for c in cols)) if sum(line) == r]
        for r in rows
    ]
    return [
        table
        for table in product(*choices)
        if all(sum(line[j] for line in table) == c for j, c in enumerate(cols))
    ]


def greedy(rows, cols):
    return tables(rows, cols)[-1]  # it is the last in lexicographic order


class Graph:
    def __init__(self, rows, cols, U, L):
        self.rows, self.cols, self.U, self.L = rows, cols, U, L
        self.I = [i for i, r in enumerate(rows) if r >= U and max(cols, default=0) >= U]
        self.J = [j for j, c in enumerate(cols) if c >= U and self.I]
        cells = product(range(len(rows)), range(len(cols)))
        self.small = [(i, j) for i, j in cells if i not in self.I or j not in self.J]
        self.fibers = {}
        limits = [range(min(U, rows[i], cols[j] + 1) + 1) for i, j in self.small]
        for x in product(*limits):
            if self.residuals(x, 0) is None:
                continue
            for q in self.column_views(x):
                if self.residuals(q, 1) is not None:
                    self.fibers[x, q] = tables(*self.block((x, q)))
        self.states = sorted(self.fibers)
        self.edges = {
            frozenset((state, other))
            for state in self.states
            for other in [*self.exchanges(state), self.repair(state)]
            if other != state and other in self.fibers
        }

    def column_views(self, x):
        yield x
        for s, t in permutations(range(len(x)), 2):
            q = tuple(v + (k == s) - (k == t) for k, v in enumerate(x))
            if q[t] >= 0 and q[s] <= self.U:
                yield q

    def residuals(self, view, axis):
        margins, large = ((self.rows, self.I), (self.cols, self.J))[axis]
        left = list(margins)
        for cell, value in zip(self.small, view, strict=True):
            left[cell[axis]] -= value
        if all(v == 0 or (v > 0 and k in large) for k, v in enumerate(left)):
            return [left[k] for k in large]
        return None

    def block(self, state):
        rows, cols = self.residuals(state[0], 0), self.residuals(state[1], 1)
        return [r + len(cols) * self.L for r in rows], [c + len(rows) * self.L for c in cols]

    def exchanges(self, state):
        n = len(self.small)
        doubled = [*state[0], *(self.U - v for v in state[1])]
        for up, down in permutations(range(2 * n), 2):
            new = [v + (k == up) - (k == down) for k, v in enumerate(doubled)]
            yield tuple(new[:n]), tuple(self.U - v for v in new[n:])

    def repair(self, state):
        gaps = [x - q for x, q in zip(*state, strict=True)]
        if not any(gaps):
            return state
        s, t = self.small[gaps.index(-1)], self.small[gaps.index(1)]
        pairs = zip(self.small, state[0], strict=True)
        x = tuple(v - (cell == t) + (cell == (t[0], s[1])) for cell, v in pairs)
        return x, x

    def accepts(self, state, other, completion):
        (rows, cols), (new_rows, new_cols) = self.block(state), self.block(other)
        if not rows:
            return True
        # The first row and column absorb the change of margins.
        inner = [list(line[1:]) for line in completion[1:]]
        inner = [[r - sum(line), *line] for r, line in zip(new_rows[1:], inner, strict=True)]
        first = [new_cols[j] - sum(line[j] for line in inner) for j in range(len(cols))]
        return min(map(min, [first, *inner])) >= 0

    def kernel(self, q_s, law_of):
        rows = {}
        for state in self.states:
            law = law_of(*self.block(state))
            row = {
                other: sum(p for a, p in law.items() if self.accepts(state, other, a)) / 2**q_s
                for other in self.states
                if frozenset((state, other)) in self.edges
            }
            rows[state] = row | {state: 1 - sum(row.values())}
        return rows

    def final(self, p):
        def law_of(rows, cols):
            return dense(rows, cols, p)

        fallback = greedy(self.rows, self.cols)
        start = tuple(fallback[i][j] for i, j in self.small)
        chain = walk(self.kernel(p["q_s"], law_of), (start, start), p["T"])
        trial = dict.fromkeys(tables(self.rows, self.cols), Fraction(0))
        for table in trial:
            x = tuple(table[i][j] for i, j in self.small)
            completion = tuple(tuple(table[i][j] + self.L for j in self.J) for i in self.I)
            trial[table] = chain.get((x, x), 0) * law_of(*self.block((x, x)))[completion]
        return first_success(trial, p["J_o"], fallback)


def uniform(rows, cols):
    listed = tables(rows, cols)
    return dict.fromkeys(listed, Fraction(1, len(listed)))


def walk(kernel, start, steps):
    law = {start: Fraction(1)}
    for _ in range(steps):
        law, before = {}, law
        for x, mass in before.items():
            for y, chance in kernel[x].items():
                law[y] = law.get(y, 0) + mass * chance
    return law


def first_success(trial, trials, fallback):
    failure = 1 - sum(trial.values())
    series = sum(failure**j for j in range(trials))
    return {z: g * series + (z == fallback) * failure**trials for z, g in trial.items()}


def bin_weights(rows, cols, p):
    """Each free cell's width, and each bin's weight."""
    top = max((r, i) for i, r in enumerate(rows))[1]
    side = max((c, j) for j, c in enumerate(cols))[1]
    cells = list(product(range(len(rows)), range(len(cols))))
    widths = {(i, j): min(rows[i], cols[j]) // p["B"] for i, j in cells if i != top and j != side}
    weights = {}
    for v in product(range(4 * p["B"]), repeat=len(widths)):
        X = {cell: w * k for (cell, w), k in zip(widths.items(), v, strict=True)}
        X |= {(i, side): r - sum(X[c] for c in X if c[0] == i) for i, r in enumerate(rows)}
        X |= {
            (top, j): c - sum(X[k] for k in X if k[1] == j and k[0] != top)
            for j, c in enumerate(cols)
        }
        worst = max(Fraction(-X[i, j], min(rows[i], cols[j])) for i, j in cells)
        weights[v] = Fraction(
            1, 2 ** floor(p["A"] * max(0, worst - Fraction(p["allowance"], p["B"])))
        )
    return widths, weights


def dense(rows, cols, p):
    if len(rows) < 2 or len(cols) < 2:
        return uniform(rows, cols)
    widths, weights = bin_weights(rows, cols, p)
    kernel = {}
    for v, weight in weights.items():
        near = [u for u in weights if sum(abs(a - b) for a, b in zip(u, v, strict=True)) == 1]
        row = {u: min(Fraction(1), weights[u] / weight) / 2 ** p["q_bin"] for u in near}
        kernel[v] = row | {v: 1 - sum(row.values())}
    ends = walk(kernel, (0,) * len(widths), p["H"])

    def offset(w, value):
        size = 2 ** (w.bit_length() + p["offset_bits"])
        return Fraction(sum(w * z // size == value for z in range(size)), size)

    trial = {
        a: ends.get(tuple(a[i][j] // w for (i, j), w in widths.items()), 0)
        * prod(offset(w, a[i][j] % w) for (i, j), w in widths.items())
        for a in tables(rows, cols)
    }
    return first_success(trial, p["J_D"], greedy(rows, cols))
