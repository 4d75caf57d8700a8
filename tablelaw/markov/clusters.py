"""Cut a network into clusters that each mix faster than the whole. These floats prove nothing."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse import coo_array, csr_array, diags_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import LinearOperator, eigsh

from tablelaw.exact.arrays import Floats, Indices, Integers
from tablelaw.markov.network import Network

_MOST_DENSE = 200
_SMALL_ENOUGH = 8000  # vertices; the proof of a cluster's own gap grows as their square


def find_clusters(network: Network, speedup: float, most: int) -> tuple[float, Indices] | None:
    """A guess at the gap, and labels of clusters whose gaps seem `speedup` times as great.

    Each piece that is too slow or too large is cut along its slowest mode. The answer is None if
    that takes over `most` clusters, or cannot be done.
    """
    heaviest = network.masses.max()
    masses = _over(network.masses, heaviest)
    shape = network.size, network.size
    upper = coo_array(
        (_over(network.conductances, heaviest), (network.heads, network.tails)), shape
    )
    whole = csr_array(upper + upper.T)
    whole.eliminate_zeros()
    labels, count = np.zeros(network.size, np.int64), 0
    largest = max(_SMALL_ENOUGH, network.size // 16)
    gap, pending = 0.0, [(np.arange(network.size), whole)]
    while pending:
        members, links = pending.pop()
        own, mode = _slowest(links, masses[members])
        gap = gap or own
        if own >= speedup * gap and len(members) <= largest:
            labels[members], count = count, count + 1
            continue
        if not mode.min() <= 0 < mode.max():  # the gap is lost in the floats' rounding
            return None
        pending += [(members[part], links[part][:, part]) for part in _halves(links, mode > 0)]
        if count + len(pending) > most:
            return None
    return gap, labels


def _over(values: Integers, scale: int) -> Floats:
    shift = max(0, scale.bit_length() - 500)
    floats: Floats = np.array(values >> shift if shift else values, float) / float(scale >> shift)
    return floats


def _slowest(links: csr_array, masses: Floats) -> tuple[float, Floats]:
    if len(masses) == 1:
        return np.inf, masses
    roots = np.sqrt(masses)
    scaling = diags_array(1 / roots)
    matrix = csr_array(scaling @ (diags_array(links.sum(axis=1)) - links) @ scaling)
    if len(masses) <= _MOST_DENSE:
        values, vectors = eigh(matrix.toarray(), subset_by_index=(1, 1))
    else:
        # The constant mode is lifted out of the way. Single precision halves the time.
        constant = (roots * np.sqrt(matrix.diagonal().mean() / masses.sum())).astype(np.float32)
        rough = matrix.astype(np.float32)
        lifted = LinearOperator(
            matrix.shape, lambda x: rough @ x + constant * (constant @ x), dtype=np.float32
        )
        start = np.random.default_rng(0).standard_normal(len(masses), np.float32)
        values, vectors = eigsh(lifted, 1, which="SA", v0=start, tol=0.1, ncv=16, maxiter=500)
    return float(values[0]), vectors[:, 0]


def _halves(links: csr_array, side: np.typing.NDArray[np.bool_]) -> list[Indices]:
    """Two connected parts: what either side has beyond its largest piece goes to the other."""
    for _ in range(2):
        members = np.flatnonzero(side)
        pieces = connected_components(links[members][:, members], directed=False)[1]
        side = np.ones(len(side), bool)
        side[members[pieces == np.bincount(pieces).argmax()]] = False
    return [np.flatnonzero(side), np.flatnonzero(~side)]
