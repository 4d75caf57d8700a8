"""The obvious programs that the paper's side of tablelaw is timed against."""

import random
from itertools import permutations, product

from gmpy2 import mpz

PRIME = 2**61 - 1


def fingerprint(numerators, denominator):
    """A law modulo a prime, whatever its denominator."""
    inverse = pow(int(denominator % PRIME), -1, PRIME)
    return [int(n % PRIME) * inverse % PRIME for n in numerators]


def integer_entries(kernel):
    """(source, target, numerator) for every entry, holding included."""
    moves = zip(kernel.sources.tolist(), kernel.targets.tolist(), kernel.numerators, strict=True)
    return [*moves, *((x, x, kernel.denominator - n) for x, n in enumerate(kernel.leaving))]


def stepping_loop(kernel, start, steps):
    entries, zero = integer_entries(kernel), mpz(0)
    law = [mpz(x == start) for x in range(kernel.size)]
    for _ in range(steps):
        before, law = law, [zero] * kernel.size
        for x, y, numerator in entries:
            law[y] += numerator * before[x]
    return law, mpz(kernel.denominator) ** steps


def tables(rows, cols):
    if len(rows) == 1:
        yield tuple(cols)
        return
    for head in product(*(range(min(rows[0], c) + 1) for c in cols[:-1])):
        if 0 <= (last := rows[0] - sum(head)) <= cols[-1]:
            line = (*head, last)
            left = [c - v for c, v in zip(cols, line, strict=True)]
            yield from (line + rest for rest in tables(rows[1:], left))


def changed(values, place, change):
    return (*values[:place], values[place] + change, *values[place + 1 :])


def exchange_graph(rows, cols):
    """States, edges and connectivity with every cell small, on tuples and sets."""
    width, cells = len(cols), len(rows) * len(cols)
    states = {x + tuple(-v for v in x) for x in tables(rows, cols)}
    edges = set()
    for i, j in product(range(len(rows)), range(width)):
        if rows[i] and cols[j]:
            for base in tables(changed(tuple(rows), i, -1), changed(tuple(cols), j, -1)):
                repair = changed(base, i * width + j, 1)
                for t, s in product(range(i * width, (i + 1) * width), range(j, cells, width)):
                    if s != t:
                        state = changed(base, t, 1) + tuple(-v for v in changed(base, s, 1))
                        states.add(state)
                        edges.add(frozenset((state, repair + tuple(-v for v in repair))))
    for state in states:
        for up, down in permutations(range(2 * cells), 2):
            if (other := changed(changed(state, up, 1), down, -1)) in states:
                edges.add(frozenset((state, other)))
    neighbours = {state: [] for state in states}
    for x, y in edges:
        neighbours[x].append(y)
        neighbours[y].append(x)
    seen = set(pending := [next(iter(states))])
    while pending:
        fresh = [other for other in neighbours[pending.pop()] if other not in seen]
        seen.update(fresh)
        pending += fresh
    return len(states), len(edges), len(seen) == len(states)


class BitByBit:
    """The bounded sampler read off the paper: one bit at a time, and a completion for every
    proposal. It is given the neighbours, shifts and bin exponents ready-made."""

    def __init__(self, plan, seed):
        from tablelaw.sampler.rules import shift

        self.p, self.layout = plan.parameters, plan.graph.layout
        self.bit = random.Random(seed).getrandbits
        blocks = {state: self.layout.block(state) for state in plan.graph.states.views}
        self.moves = {
            x: (block, [(y, shift(block, blocks[y])) for y in self.layout.neighbours(x)])
            for x, block in blocks.items()
        }
        self.bins = {
            bins.block: (bins, {v: bins.exponent(v) for v in bins.corners(bins.side)})
            for bins in plan.exact.bins
        }

    def read(self, width):
        value = 0
        for _ in range(width):
            value = 2 * value + self.bit(1)
        return value

    def complete(self, block):
        if block in self.bins:
            bins, exponents = self.bins[block]
            for _ in range(self.p.J_D):
                v = (0,) * bins.dimension
                for _ in range(self.p.H):
                    axis, down = divmod(self.read(self.p.q_bin), 2)
                    if axis < bins.dimension:
                        u = changed(v, axis, 1 - 2 * down)
                        if u in exponents and not self.read(max(0, exponents[u] - exponents[v])):
                            v = u
                kappas = [w.bit_length() + self.p.offset_bits for w in bins.widths]
                triples = zip(bins.widths, v, kappas, strict=True)
                table = bins.table(
                    [w * k + (w * self.read(bits) >> bits) for w, k, bits in triples]
                )
                if min(map(min, table)) >= 0:
                    return table
        return block.greedy_table()

    def draw(self):
        for _ in range(self.p.J_o):
            state = self.layout.start
            for _ in range(self.p.T):
                block, moves = self.moves[state]
                if (code := self.read(self.p.q_s)) < len(moves):
                    other, change = moves[code]
                    table = self.complete(block)
                    if all(table[i][j] + amount >= 0 for (i, j), amount in change.items()):
                        state = other
            table = self.layout.unpad(state, self.complete(self.moves[state][0]))
            if table is not None:
                return table
        return self.layout.margins.greedy_table()
