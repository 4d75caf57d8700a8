"""A network's slowest modes, guessed in floats; and what a guess proves about mixing."""

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Floats, integers, sum_by
from tablelaw.exact.enclosure import ball, precise, surely_below
from tablelaw.exact.numbers import Rational, approximate
from tablelaw.markov.mixing_bounds import ceiling
from tablelaw.markov.network import Network
from tablelaw.runtime.budget import require
from tablelaw.runtime.costs import ARRAY_ENTRY
from tablelaw.runtime.errors import OverBudget

_MOST_DENSE = 600
_MODES_TRIED = 8


def slow_modes(network: Network, count: int) -> tuple[Floats, Floats]:
    """The least values of Energy/Variance, and a row of vertex values for each. Masses are > 0."""
    from scipy.linalg import eigh
    from scipy.sparse import coo_array, diags_array
    from scipy.sparse.linalg import ArpackNoConvergence, eigsh

    size, masses = network.size, network.masses
    count = min(count, size - 1)
    entries = len(network.heads) + 30 * size
    require(
        f"the slow modes of {size:,} states", 100 * entries, ARRAY_ENTRY.seconds(3000 * entries)
    )
    products = masses[network.heads] * masses[network.tails]
    links = -np.sqrt(list(map(approximate, network.conductances**2, products)))
    diagonal = list(map(approximate, network.degrees, masses))
    if size <= _MOST_DENSE:
        matrix = np.diag(diagonal)
        matrix[network.heads, network.tails] = matrix[network.tails, network.heads] = links
        values, vectors = eigh(matrix, subset_by_index=(0, count))
    else:
        upper = coo_array((links, (network.heads, network.tails)), shape=(size, size))
        matrix = upper + upper.T + diags_array(diagonal)
        start = np.random.default_rng(0).random(size)
        try:
            values, vectors = eigsh(matrix.tocsr(), count + 1, which="SA", v0=start, ncv=60)
        except ArpackNoConvergence as error:
            raise OverBudget(f"the slow modes of {size:,} states did not settle") from error
    heaviest = masses.max()
    roots = np.sqrt([max(1e-300, approximate(mass, heaviest)) for mass in masses])
    if values[0] > 1e-9 * values[-1]:  # the constant mode was missed
        return values[:-1], (vectors[:, :-1] / roots[:, None]).T
    return values[1:], (vectors[:, 1:] / roots[:, None]).T


@precise()
def steps_needed(network: Network, proposal: Rational, start: int, distance: Rational) -> int:
    """A lower bound on the steps that bring P = I − proposal·Laplacian within `distance` of π.

    Let g have mean 0, and let Laplacian·g differ from γg by at most ρ at each vertex. Then Pᵗg is
    within ρ/γ of (1 − proposal·γ)ᵗg, and |Pᵗg(start)| is at most the distance times g's range.
    """
    best, masses = 0, network.masses
    for guess, mode in zip(*slow_modes(network, _MODES_TRIED), strict=True):
        rate = mpq(guess)
        if not 0 < proposal * rate < 1:
            continue
        g = integers(np.rint(mode / abs(mode).max() * 2.0**60))
        g = g * masses.sum() - masses @ g
        currents = network.conductances * (g[network.heads] - g[network.tails])
        image = sum_by(network.heads, currents, network.size)
        image -= sum_by(network.tails, currents, network.size)
        rho = max(
            abs(mpq(out, mass) - rate * x) for out, mass, x in zip(image, masses, g, strict=True)
        )
        room = distance * (g.max() - g.min()) + rho / rate
        if abs(g[start]) > room:
            steps = ball(abs(g[start]) / room).log() / -(-ball(proposal * rate)).log1p()
            if surely_below(0, steps):
                best = max(best, ceiling(steps.lower()))
    return best
