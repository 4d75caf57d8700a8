"""Sections 2, 4 and 6: states, weights, edges, contexts, and the small chain's kernels."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import islice, permutations, product
from typing import NamedTuple

from .tables import Line, Table, TooLarge, all_tables, greedy, lines, table_count
from .walks import Masses, Rows

State = tuple[Line, Line]  # the views x and q of the small cells, in row-major order
Edge = tuple[State, State]  # the lesser first
Block = tuple[Line, Line]  # the margins R and P

_MOST_WORK = 10**8  # candidate states and edges, times the cells of each: a few minutes


class Children(NamedTuple):
    """Children l − 1 and l of the context that fixes `prefix`."""

    prefix: Line
    l: int
    minus: list[State]  # the transversals of each
    plus: list[State]
    crossing: dict[int, int]  # c_t, by t


class LiteralGraph:
    def __init__(self, rows: Sequence[int], cols: Sequence[int], U: int, L: int) -> None:
        self.rows, self.cols, self.U, self.L = tuple(rows), tuple(cols), U, L
        self.I = [i for i, r in enumerate(rows) if r >= U]
        self.J = [j for j, c in enumerate(cols) if c >= U]
        if not (self.I and self.J):
            self.I, self.J = [], []
        cells = product(range(len(rows)), range(len(cols)))
        self.small = [(i, j) for i, j in cells if i not in self.I or j not in self.J]
        most = _MOST_WORK // (1 + len(self.small)) ** 3
        views = list(islice(self._row_views(0, [c + 1 for c in cols]), most + 1))
        if len(views) > most:
            raise TooLarge("listing the states")
        patterns = ((x, q) for x in views for q in self._column_views(x))
        self.states = sorted(X for X in patterns if self.residuals(X[1], 1) is not None)
        if len(self.states) > most:
            raise TooLarge("listing the edges")
        self.transversals = [(x, q) for x, q in self.states if x == q]
        self.block = {X: self._block(X) for X in self.states}
        self.f = {X: table_count(*self.block[X]) for X in self.states}
        self.Z_0, self.Lambda = sum(self.f[X] for X in self.transversals), sum(self.f.values())
        first = greedy(rows, cols)
        self.start: State = (tuple(first[i][j] for i, j in self.small),) * 2

    def _row_views(self, i: int, room: list[int]) -> Iterator[Line]:
        """Each x on rows i and below that its rows allow. No column's x passes its q by over 1."""
        if i == len(self.rows):
            yield ()
            return
        columns = [j for row, j in self.small if row == i]
        residual = [self.rows[i]] if i in self.I else []
        for line in lines(self.rows[i], [min(self.U, room[j]) for j in columns] + residual):
            taken = dict(zip(columns, line, strict=False))
            left = [space - taken.get(j, 0) for j, space in enumerate(room)]
            yield from (line[: len(columns)] + rest for rest in self._row_views(i + 1, left))

    def _column_views(self, x: Line) -> Iterator[Line]:
        """Each q in the box that makes (x, q) a transversal or a defect."""
        yield x
        for s, t in permutations(range(len(x)), 2):
            if x[s] < self.U and x[t] > 0:
                q = list(x)
                q[s], q[t] = x[s] + 1, x[t] - 1
                yield tuple(q)

    def residuals(self, view: Line, axis: int) -> list[int] | None:
        """What x leaves to the block's rows (axis 0), or q to its columns. None if infeasible."""
        left, large = (list(self.cols), self.J) if axis else (list(self.rows), self.I)
        for cell, value in zip(self.small, view, strict=True):
            left[cell[axis]] -= value
        feasible = all(v == 0 or (v > 0 and line in large) for line, v in enumerate(left))
        return [left[line] for line in large] if feasible else None

    def _block(self, X: State) -> Block:
        R, P = self.residuals(X[0], 0) or [], self.residuals(X[1], 1) or []
        return tuple(r + len(P) * self.L for r in R), tuple(c + len(R) * self.L for c in P)

    @cached_property
    def M(self) -> int:
        count = table_count if self.I else lambda rows, cols: len(all_tables(rows, cols))
        return count(self.rows, self.cols)

    def defect_cells(self, X: State) -> tuple[int, int]:
        """The negative cell s and the positive cell t."""
        gaps = [x - q for x, q in zip(*X, strict=True)]
        return gaps.index(-1), gaps.index(1)

    def repair(self, X: State) -> State:
        """(2.3)."""
        s, t = (self.small[k] for k in self.defect_cells(X))
        pairs = zip(self.small, X[0], strict=True)
        x = tuple(value - (cell == t) + (cell == (t[0], s[1])) for cell, value in pairs)
        return x, x

    @cached_property
    def exchanges(self) -> list[Edge]:
        """One doubled coordinate goes down by 1, and another up by 1."""
        by_doubled = {(*x, *(self.U - v for v in q)): (x, q) for x, q in self.states}
        found = []
        for doubled, X in by_doubled.items():
            for up, down in permutations(range(len(doubled)), 2):
                moved = list(doubled)
                moved[up] += 1
                moved[down] -= 1
                if (Y := by_doubled.get(tuple(moved))) and X < Y:
                    found.append((X, Y))
        return found

    @cached_property
    def edges(self) -> list[Edge]:
        repairs = ((X, self.repair(X)) for X in self.states if X[0] != X[1])
        return sorted({*self.exchanges, *((min(pair), max(pair)) for pair in repairs)})

    @cached_property
    def neighbours(self) -> dict[State, list[State]]:
        joined: dict[State, list[State]] = {X: [] for X in self.states}
        for X, Y in self.edges:
            joined[X].append(Y)
            joined[Y].append(X)
        return joined

    @cached_property
    def degree(self) -> int:
        return max(map(len, self.neighbours.values()))

    def conductances(self, prefix: Line | None = None) -> dict[Edge, int]:
        """The coefficients of the energy (2.4), or with a context's `prefix`, of E_σ."""
        edges = self.edges
        if prefix is not None:
            inside = set(self.in_context(prefix))
            edges = [(X, Y) for X, Y in self.exchanges if X in inside and Y in inside]
        return {(X, Y): min(self.f[X], self.f[Y]) for X, Y in edges}

    def in_context(self, prefix: Line) -> list[State]:
        return [(x, q) for x, q in self.states if x[: len(prefix)] == q[: len(prefix)] == prefix]

    @cached_property
    def contexts(self) -> dict[Line, dict[int, list[State]]]:
        """For each context of positive mass, the transversals of each of its children."""
        found: dict[Line, dict[int, list[State]]] = {}
        for X, s in product(self.transversals, range(len(self.small))):
            found.setdefault(X[0][:s], {}).setdefault(X[0][s], []).append(X)
        return found

    def children(self, prefix: Line, l: int) -> Children:
        s, crossing = len(prefix), dict[int, int]()
        for X in self.in_context(prefix):
            if (X[0][s], X[1][s]) == (l - 1, l):
                t = self.defect_cells(X)[1]
                crossing[t] = crossing.get(t, 0) + self.f[X]
        below = self.contexts[prefix]
        return Children(prefix, l, below.get(l - 1, []), below.get(l, []), crossing)

    def mass(self, states: list[State]) -> int:
        return sum(self.f[X] for X in states)

    def unpad(self, X: State, a: Table) -> Table | None:
        """The table of a pair that succeeds."""
        if X[0] != X[1] or any(entry < self.L for row in a for entry in row):
            return None
        cells = dict(zip(self.small, X[0], strict=True))
        for (k, i), (l, j) in product(enumerate(self.I), enumerate(self.J)):
            cells[i, j] = a[k][l] - self.L
        width = range(len(self.cols))
        return tuple(tuple(cells[i, j] for j in width) for i in range(len(self.rows)))

    def shift(self, X: State, Y: State) -> dict[tuple[int, int], int]:
        """D_XY, on the block's first row and column. It is 0 elsewhere."""
        (R, P), (new_R, new_P) = self.block[X], self.block[Y]
        D = {(i, 0): new_R[i] - R[i] for i in range(len(R))}
        for j in range(1, len(P)):
            D[0, j] = new_P[j] - P[j]
            D[0, 0] -= D[0, j]
        return D

    def accepting(self, X: State, Y: State) -> int:
        """How many completions a of X have a + D_XY ≥ 0: take −D off the cells that it lowers."""
        R, P = map(list, self.block[X])
        for (i, j), change in self.shift(X, Y).items():
            R[i] += min(0, change)
            P[j] += min(0, change)
        return table_count(R, P)

    def kernel(self, q_s: int, law_of: Callable[[Block], Masses[Table]]) -> Rows[State]:
        """P if `law_of` is uniform, and Q of (6.7) if it is μ."""
        rows = {}
        for X in self.states:
            law, row = law_of(self.block[X]), {}
            for Y in self.neighbours[X]:
                D = self.shift(X, Y).items()
                accepted = (p for a, p in law.items() if all(a[i][j] + v >= 0 for (i, j), v in D))
                row[Y] = sum(accepted, Fraction(0)) / 2**q_s
            # A law that was rounded down loses its mass here too.
            rows[X] = row | {X: sum(law.values(), Fraction(0)) - sum(row.values())}
        return rows
