"""Find the witnesses that a certificate's checker asks for. Nothing found here is trusted."""

from collections.abc import Sequence
from fractions import Fraction
from math import lcm

import numpy as np
from flint import fmpz_mat
from gmpy2 import mpq
from scipy.linalg import LinAlgError, cholesky, eigh

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.parameters import Parameters
from tablelaw.enumerate.paper.unlisted import UnlistedBins
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import approximate, integer_text
from tablelaw.recheck.dense import LiteralBins
from tablelaw.recheck.tables import TooLarge
from tablelaw.recheck.witnesses import FACTOR_BITS, Circuit, Witness, Witnesses

_EXCESSES = (2**-20, 2**-14, 2**-9, 2**-3)  # how far above the best constant to try for a proof
_MARGIN = 2.0**-36  # kept out of the factor, to dominate its rounding errors
_VECTOR_BITS = 170  # the quotient is then sharper than any enclosure's 256 bits
_SAME_EIGENVALUE = 1e-9
_MOST_FOR_A_NULL_SPACE = 300  # vertices


class WitnessSearch(Witnesses):
    """`found` keeps all that the checker has asked for."""

    def __init__(self, known: dict[str, Witness] | None = None) -> None:
        self.found = dict(known or {})
        super().__init__(self.found)

    def supply(
        self, name: str, problem: Circuit | LiteralBins | None, wanted: Sequence[int]
    ) -> Witness:
        if name not in self.found and problem is not None:
            if isinstance(problem, LiteralBins):
                self.found[name] = _levels(problem)
            elif wanted:
                self.found[name] = _potential(problem, wanted)
            else:
                self.found[name] = _vector_and_factor(problem)
        return super().supply(name, problem, wanted)


def _texts(values: Sequence[int]) -> list[str]:
    return [integer_text(int(value)) for value in values]


def _levels(bins: LiteralBins) -> Witness:
    values = {name: bins.p[name] for name in ("B", "A", "allowance", "q_bin")}
    parameters = Parameters(bins.p["d"], sum(bins.R), 1).with_values(values)
    return {"levels": _texts(UnlistedBins(Bins(Margins(bins.R, bins.P), parameters)).levels)}


def _laplacian(circuit: Circuit, kept: list[int]) -> list[list[int]]:
    matrix = [[0] * len(circuit.masses) for _ in circuit.masses]
    for x, y, conductance in circuit.edges:
        matrix[x][y] = matrix[y][x] = -conductance
        matrix[x][x] += conductance
        matrix[y][y] += conductance
    return [[matrix[x][y] for y in kept] for x in kept]


def _potential(circuit: Circuit, wanted: Sequence[int]) -> Witness:
    """Exactly, with 0 at one vertex of each component."""
    import networkx as nx

    pieces = nx.connected_components(nx.Graph([(x, y) for x, y, _ in circuit.edges]))
    kept = [vertex for piece in pieces for vertex in sorted(piece)[1:]]
    column = fmpz_mat([[wanted[vertex]] for vertex in kept])
    solution = fmpz_mat(_laplacian(circuit, kept)).solve(column).entries() if kept else []
    scale, potential = lcm(*(int(entry.q) for entry in solution)), [0] * len(wanted)
    for vertex, entry in zip(kept, solution, strict=True):
        potential[vertex] = int(entry.p) * (scale // int(entry.q))
    return {"scale": _texts([scale]), "potential": _texts(potential)}


def _vector_and_factor(circuit: Circuit) -> Witness:
    try:
        vector = _made_exact(circuit, _slowest_vector(circuit))
    except LinAlgError as error:
        raise TooLarge("a gap too small for floats to find") from error
    for excess in _EXCESSES:
        near = circuit.quotient(vector) * (1 + Fraction(excess))
        unit = Fraction(2) ** (near.numerator.bit_length() - near.denominator.bit_length() - 40)
        constant = (near // unit + 1) * unit
        form = np.array(circuit.excess_form(constant), float) / 4.0**FACTOR_BITS
        try:
            factor = cholesky(form - _MARGIN * np.eye(len(form)), lower=True)
        except LinAlgError:
            continue
        rows = np.rint(factor * 2.0**FACTOR_BITS).astype(np.int64).tolist()
        return {
            "vector": _texts(vector),
            "constant": _texts(constant.as_integer_ratio()),
            "factor": [_texts(row[: k + 1]) for k, row in enumerate(rows)],
        }
    raise TooLarge("a gap too small for floats to find")


def _slowest_vector(circuit: Circuit) -> list[int]:
    """The H with the greatest variance for its energy: from floats, then corrected in integers."""
    masses, total = circuit.masses, sum(circuit.masses)
    kept = [x for x in range(len(masses)) if x != masses.index(max(masses))]
    energy = _laplacian(circuit, kept)
    halves = [row[k].bit_length() // 2 for k, row in enumerate(energy)]
    # The variance is divided by 2^spread, so that floats hold it whatever the units.
    spread = max(masses[x].bit_length() - 2 * half for x, half in zip(kept, halves, strict=True))
    unit = mpq(2) ** spread

    def floats(value: mpq) -> float:
        return approximate(value.numerator, value.denominator)

    pairs = list(zip(kept, halves, strict=True))
    own = np.array([floats(mpq(masses[x], 1 << 2 * half) / unit) for x, half in pairs])
    roots = np.sqrt(own * [approximate(masses[x], total) for x in kept])
    scaled = [
        [entry and approximate(entry, 1 << a + b) for entry, b in zip(row, halves, strict=True)]
        for row, a in zip(energy, halves, strict=True)
    ]
    values, basis = eigh(np.diag(own) - np.outer(roots, roots), np.array(scaled, float))
    apart = values < values[-1] * (1 - _SAME_EIGENVALUE)
    vector, step, size = [0] * len(masses), basis[:, -1], mpq(2) ** (_VECTOR_BITS + max(halves))
    for _ in range(7):
        for (x, half), change in zip(pairs, step.tolist(), strict=True):
            vector[x] += int(mpq(change) * size / (1 << half))
        constant, outflows = mpq(circuit.quotient(vector)), circuit.outflows(vector)
        mean = mpq(sum(m * h for m, h in zip(masses, vector, strict=True)), total)
        residual = [
            floats((masses[x] * (vector[x] - mean) - constant * outflows[x]) / (unit * size) / 2**h)
            for x, h in pairs
        ]
        step = basis[:, apart] @ (basis[:, apart].T @ residual / (values[-1] - values[apart]))
    return vector


def _made_exact(circuit: Circuit, vector: list[int]) -> list[int]:
    """A simple rational constant can be the very end of an enclosure, so it must be attained."""
    found, masses = circuit.quotient(vector), circuit.masses
    simple = found.limit_denominator(2**32)
    if not 0 < simple - found < found / 2**200 or len(masses) > _MOST_FOR_A_NULL_SPACE:
        return vector
    column, others = fmpz_mat([[mass] for mass in masses[1:]]), list(range(1, len(masses)))
    variance = fmpz_mat(np.diag(np.array(masses[1:], object)).tolist()) * sum(masses)
    variance -= column * column.transpose()
    energy = fmpz_mat(_laplacian(circuit, others)) * sum(masses)
    basis, nullity = (energy * simple.numerator - variance * simple.denominator).nullspace()
    return [0, *(int(row[0]) for row in basis.tolist())] if nullity else vector
