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
from tablelaw.recheck.tables import TooLarge
from tablelaw.recheck.unlisted import CountedBins
from tablelaw.recheck.witnesses import FACTOR_BITS, Circuit, Witness, Witnesses

_EXCESSES = (2**-20, 2**-14, 2**-9, 2**-3)  # how far above the best constant to try for a proof
_MARGIN = 2.0**-36  # kept out of the factor, to dominate its rounding errors
_VECTOR_BITS = 50


class WitnessSearch(Witnesses):
    """`found` keeps all that the checker has asked for."""

    def __init__(self, known: dict[str, Witness] | None = None) -> None:
        self.found = dict(known or {})
        super().__init__(self.found)

    def supply(
        self, name: str, problem: Circuit | CountedBins | None, wanted: Sequence[int]
    ) -> Witness:
        if name not in self.found and problem is not None:
            if isinstance(problem, CountedBins):
                self.found[name] = _levels(problem)
            elif wanted:
                self.found[name] = _potential(problem, wanted)
            else:
                self.found[name] = _vector_and_factor(problem)
        return super().supply(name, problem, wanted)


def _texts(values: Sequence[int]) -> list[str]:
    return [integer_text(int(value)) for value in values]


def _levels(bins: CountedBins) -> Witness:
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
        vector = slowest_vector(circuit)
    except LinAlgError as error:
        raise TooLarge("a gap too small for floats to find") from error
    for excess in _EXCESSES:
        near = circuit.quotient(vector) * (1 + Fraction(excess))
        unit = Fraction(2) ** (near.numerator.bit_length() - near.denominator.bit_length() - 40)
        constant = (near // unit + 1) * unit
        exact = circuit.excess_form(constant)
        form = np.array(exact, float) / 4.0**FACTOR_BITS
        try:
            factor = cholesky(form - _MARGIN * np.eye(len(form)), lower=True)
        except LinAlgError:
            continue
        rows = np.rint(factor * 2.0**FACTOR_BITS).astype(np.int64).tolist()
        return {
            "vector": _texts(vector),
            "quotient": _texts(circuit.quotient(vector).as_integer_ratio()),
            "trace": _texts(
                [sum(exact[k][k] - sum(g * g for g in row) for k, row in enumerate(rows))]
            ),
            "constant": _texts(constant.as_integer_ratio()),
            "factor": [_texts(row[: k + 1]) for k, row in enumerate(rows)],
        }
    raise TooLarge("a gap too small for floats to find")


def slowest_vector(circuit: Circuit) -> list[int]:
    """The H with the greatest variance for its energy, as nearly as floats can find it."""
    masses, total = circuit.masses, sum(circuit.masses)
    kept = [x for x in range(len(masses)) if x != masses.index(max(masses))]
    energy = _laplacian(circuit, kept)
    halves = [row[k].bit_length() // 2 for k, row in enumerate(energy)]
    # The variance is divided by 2^spread, so that floats hold it whatever the units.
    spread = max(masses[x].bit_length() - 2 * half for x, half in zip(kept, halves, strict=True))
    pairs = list(zip(kept, halves, strict=True))
    own = np.array([float(mpq(masses[x]) / mpq(2) ** (2 * half + spread)) for x, half in pairs])
    roots = np.sqrt(own * [approximate(masses[x], total) for x in kept])
    scaled = [
        [entry and approximate(entry, 1 << a + b) for entry, b in zip(row, halves, strict=True)]
        for row, a in zip(energy, halves, strict=True)
    ]
    variance, last = np.diag(own) - np.outer(roots, roots), len(kept) - 1
    guess = eigh(variance, np.array(scaled, float), subset_by_index=(last, last))[1][:, 0]
    digits = np.rint(guess / abs(guess).max() * 2.0**_VECTOR_BITS).tolist()
    vector = [0] * len(masses)
    for (x, half), digit in zip(pairs, digits, strict=True):
        vector[x] = int(digit) << max(halves) - half
    return vector
