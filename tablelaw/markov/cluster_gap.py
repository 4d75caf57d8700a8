"""A large network's spectral gap, certified through a few clusters: floats guess, integers decide.

The gap is at least λ if A = Laplacian − λ·masses has at most one negative eigenvalue. Let the
columns of C take each cluster's mean, and let every cluster, on its own, have a gap of μ or more.

1. If Cᵀw = 0, then Energy(w) ≥ μ·wᵀ(masses)w, so wᵀAw ≥ δ·wᵀw for some δ > 0.
2. Take any Z with CᵀZ invertible, any Y, and R = AZ − CY. Every x is Zy + w for such a w, and then
   xᵀAx ≥ yᵀ(ZᵀAZ − RᵀR/δ)y.
3. That small matrix has at most one eigenvalue that is not positive.
"""

from collections.abc import Callable

import numpy as np
from gmpy2 import mpq
from scipy.linalg import LinAlgError, eigh
from scipy.sparse import csr_array
from scipy.sparse.linalg import ArpackError

from tablelaw.exact.arrays import Indices, Integers, integers
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.inertia import positive_eigenvalues
from tablelaw.exact.numbers import Rational
from tablelaw.markov.clusters import find_clusters
from tablelaw.markov.definite import Words, exact_gram
from tablelaw.markov.network import Network
from tablelaw.markov.pencil import Guesses, Pencil, solve
from tablelaw.runtime.budget import current_budget
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost
from tablelaw.runtime.progress import track

_BITS = 30  # of the pencil and of C
_Z_BITS = 26
_SPEEDUP = 1.6  # μ/λ
_SHORTFALL = 1 / 150  # how far below the guess to try for a proof
_TOLERANCES = (3e-3, 3e-4, 6e-5, 1e-5)
_USUAL_CLUSTERS, _MOST_CLUSTERS = 32, 200
_BYTES = 48  # for each vertex and cluster


def cluster_cost(network: Network) -> Cost:
    seconds = ARRAY_ENTRY.seconds(6000 * (network.size + len(network.heads)) + 10**8)
    return Cost(network.size * _USUAL_CLUSTERS * _BYTES, seconds)


def gap_through_clusters(
    network: Network, local_gap: Callable[[Network], Enclosure]
) -> Enclosure | None:
    """For a connected network. None if the guesses prove nothing."""
    # Means and local gaps are taken with some mass on every vertex, or δ would be 0.
    heavier = network.with_all_massive()
    scale = mpq(heavier.conductances.max(), network.conductances.max())
    growth = float(heavier.masses.sum() / scale / network.masses.sum())
    most = min(_MOST_CLUSTERS, current_budget().memory // (_BYTES * network.size))
    try:
        with np.errstate(all="raise", under="ignore"):
            if (found := find_clusters(heavier, _SPEEDUP * growth, most)) is None:
                return None
            guess, labels = found
            clusters = track(range(labels.max() + 1), "clusters' gaps", labels.max() + 1)
            pieces = (heavier.restricted(labels == label) for label in clusters)
            gaps = [local_gap(piece).rationals()[0] for piece in pieces if piece.size > 1]
            proof = _Proof(network, heavier.masses, scale, labels, min(gaps, default=mpq(0)))
            return proof.gap(guess * growth)
    except (ArpackError, LinAlgError, FloatingPointError, OverflowError):
        return None


class _Proof:
    """`weights`/`scale` are masses at least the network's own, for which each cluster has gap μ."""

    def __init__(
        self, network: Network, weights: Integers, scale: mpq, labels: Indices, mu: mpq
    ) -> None:
        self.pencil = Pencil(network, np.arange(network.size), _BITS)
        self.weights, self.scale, self.labels, self.mu = weights, scale, labels, mu
        # Each vertex's one entry of C, in the pencil's coordinates. It is short by under a unit.
        halves = self.pencil.halves
        exact = weights << integers(halves.max() - halves)
        greatest = np.zeros(labels.max() + 1, object)
        np.maximum.at(greatest, labels, exact)
        self.entries = np.array((exact << _BITS) // greatest[labels], np.int64)
        self.C = csr_array((self.entries, labels, np.arange(network.size + 1)))

    def gap(self, guess: float) -> Enclosure | None:
        pencil, level = self.pencil, guess * float(self.pencil.mass_scale)
        lengths = np.sqrt(np.bincount(self.labels, self.entries.astype(float) ** 2))
        basis = csr_array(self.C / lengths, dtype=np.float32)
        across = csr_array(basis.T)

        def project(vectors: Guesses) -> Guesses:
            vectors -= basis @ (across @ vectors)
            return vectors

        Z = basis.toarray()
        for tolerance in track(_TOLERANCES, "certifying the gap", len(_TOLERANCES)):
            tried = (1 - _SHORTFALL) * level
            matrix = pencil.below(tried)
            rough = csr_array(matrix / pencil.unit, dtype=np.float32)
            Z = solve(rough, None, Z, tolerance, project)[0]
            form, mass = Z.T @ (rough @ Z), Z.T @ (Z * pencil.masses[:, None].astype(np.float32))
            values, vectors = eigh(form.astype(float), mass.astype(float), subset_by_index=(1, 1))
            level = tried + values[0]
            is_close = abs(values[0] / level / _SHORTFALL - 1) < 0.45
            if is_close and tried > 0 and self._one_negative_at_most(matrix, pencil.gap(tried), Z):
                upper = pencil.network.quotient(
                    pencil.unscaled(Z @ vectors[:, 0].astype(np.float32))
                )
                return Enclosure.between(pencil.gap(tried), upper)
        return None

    def _one_negative_at_most(self, matrix: csr_array, level: Rational, guess: Guesses) -> bool:
        """Steps 1 to 3, in integers. The guess only supplies Z, which may be anything."""
        pencil, count = self.pencil, int(guess.shape[1])
        if self.mu <= level or int(abs(matrix).sum(axis=1).max()) >> 60 - _Z_BITS:
            return False
        delta = (
            int(pencil.scaled(self.weights, (self.mu - level) / self.scale).min())
            - pencil.shortfall
        )
        Z = np.rint(guess / np.abs(guess).max(axis=0) * 2.0**_Z_BITS).astype(np.int64)
        if delta <= 0 or not self._separates(Z):
            return False
        image = matrix @ Z
        form = exact_gram(Z, image)
        squares = np.bincount(self.labels, self.entries.astype(float) ** 2)
        Y = np.rint(np.clip(self.C.T.astype(float) @ image / squares[:, None], -(2.0**31), 2.0**31))
        image -= self.C @ Y.astype(np.int64)
        # The true C adds to R a matrix E with EᵀE ⪯ slip·I, and (R + E)ᵀ(R + E) ⪯ 2RᵀR + 2EᵀE.
        slip = int(
            np.bincount(self.labels).astype(object)
            @ (integers(Y.ravel()) ** 2).reshape(Y.shape).sum(axis=1)
        )
        loss = 2 * (exact_gram(image, image) + slip * np.eye(count, dtype=object))
        return positive_eigenvalues(delta * form - loss) >= count - 1

    def _separates(self, Z: Words) -> bool:
        """Whether the true CᵀZ is invertible: each column's diagonal entry outweighs the rest."""
        shift = 18  # so that the sums fit in a word
        coarse = csr_array((self.entries >> shift, self.C.indices, self.C.indptr))
        if (len(Z) << _BITS - shift + _Z_BITS + 1) >> 63:
            return False
        means, error = np.abs(coarse.T @ Z).astype(object), np.abs(Z).sum(axis=0)
        return bool((2 * means.diagonal() > means.sum(axis=0) + error).all())
