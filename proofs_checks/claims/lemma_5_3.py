import random
from collections.abc import Sequence
from itertools import product

import numpy as np
from flint import arb
from gmpy2 import mpq

from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.parameters import Formulas
from tablelaw.exact.enclosure import Ball, Enclosure, ball, is_at_most, precise
from tablelaw.exact.numbers import Rational
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.boxes import Box, disjoint_pieces, interpolated, volume
from tablelaw.proofs_checks.claim import BIN_CHAIN, DENSE_SAMPLER, Claim
from tablelaw.proofs_checks.instance import Instance

claim = Claim("lemma-5.3", "Prékopa–Leindler on unions of boxes")

_TIMES = (mpq(1, 2), mpq(1, 3), mpq(4, 5))
_NEEDS = "0 < t < 1"


def _random_union(rng: random.Random, dimension: int) -> list[Box]:
    def side() -> tuple[Rational, Rational]:
        low = mpq(rng.randint(-8, 8), 4)
        return low, low + mpq(rng.randint(1, 8), 4)

    return [tuple(side() for _ in range(dimension)) for _ in range(rng.randint(1, 3))]


def _geometric_mean(first: Ball, second: Ball, t: Rational) -> Ball:
    return (ball(1 - t) * first.log() + ball(t) * second.log()).exp()


def _gaussian(boxes: Sequence[Box], centre: Sequence[Rational]) -> Ball:
    """∫ exp(−|x − centre|²), without the constant factor."""
    total = arb(0)
    for box in disjoint_pieces(boxes):
        mass = arb(1)
        for (low, high), c in zip(box, centre, strict=True):
            mass *= ball(high - c).erf() - ball(low - c).erf()
        total += mass
    return total


@claim.part("boxes", _NEEDS, uses=None)
@precise()
def boxes(_: Formulas, tally: Tally) -> Result:
    """(5.12) If (1−t)S₁ + tS₂ ⊂ S₀ and f₀((1−t)x + ty) ≥ f₁(x)^(1−t)·f₂(y)^t, then
    ∫f₀ ≥ (∫f₁)^(1−t)·(∫f₂)^t. Tried on seeded unions in one to three dimensions: exactly for
    constant weights, equality included, and in closed form for Gaussians with different centres."""
    rng = random.Random(53)
    for dimension, t, repeat in product((1, 2, 3), _TIMES, range(4)):
        first = _random_union(rng, dimension)
        first, second = (first, _random_union(rng, dimension)) if repeat else (first[:1],) * 2
        unions = [interpolated(first, second, t), first, second]
        witness = {"S₁": first, "S₂": second, "t": t}
        v0, v1, v2 = (sum(map(volume, disjoint_pieces(union))) for union in unions)
        tally.at_least(
            v0**t.denominator, v1 ** (t.denominator - t.numerator) * v2**t.numerator, witness
        )
        c1 = [mpq(rng.randint(-4, 4), 2) for _ in range(dimension)]
        c2 = [c + mpq(rng.randint(1, 5), 7) for c in c1]
        c0 = [(1 - t) * a + t * b for a, b in zip(c1, c2, strict=True)]
        i0, i1, i2 = map(_gaussian, unions, (c0, c1, c2))
        mean = Enclosure.around(_geometric_mean(i1, i2, t))
        tally.at_least(Enclosure.around(i0), mean, witness | {"centres": (c1, c2)})
    return tally.result()


def _rho_integral(bins: Bins, union: Sequence[Box], splits: int) -> tuple[Ball, Ball]:
    """Lower and upper sums, from each cell's extremes on each piece."""
    pieces = list(disjoint_pieces(union, splits))
    ends = np.array(pieces, object)[:, :, :, None] * bins.slopes[None, :, None, :]
    sums = []
    for extremes in (ends.min(axis=2), ends.max(axis=2)):
        numerators, denominators = bins.strain(bins.origin + extremes.sum(axis=1))
        powers = (max(mpq(0), *row) for row in numerators / denominators)
        terms = (
            ball(volume(box)) * arb(2) ** ball(-e) for box, e in zip(pieces, powers, strict=True)
        )
        sums.append(sum(terms, arb(0)))
    return sums[0], sums[1]


@claim.part("penalty", _NEEDS, BIN_CHAIN, DENSE_SAMPLER)
@precise()
def penalty(instance: Instance, tally: Tally) -> Result:
    """(5.13) The same with f₀ = f₁ = f₂ = ρ, on seeded unions of bins of blocks with one or two
    free cells. The integrals are enclosed."""
    rng = instance.random("unions")
    chains = [chain for chain in instance.bin_chains if chain.bins.dimension <= 2]
    for chain, t in product(instance.some(chains, instance.effort // 25), _TIMES):
        bins = chain.bins

        def two_bins(side: int = bins.side, e: int = bins.dimension) -> list[Box]:
            near, far = ([rng.randrange(side // 2) * 2 for _ in range(e)] for _ in range(2))
            far[0] = (near[0] + 2 * rng.randrange(1, side // 2)) % side
            return [tuple((mpq(v), mpq(v + 1)) for v in corner) for corner in (near, far)]

        first, second = two_bins(), two_bins()
        for splits in (1, 4, 16):
            unions = (interpolated(first, second, t), first, second)
            i0, i1, i2 = (_rho_integral(bins, union, splits) for union in unions)
            means = (_geometric_mean(a, b, t) for a, b in zip(i1, i2, strict=True))
            whole, mean = Enclosure.between(*i0), Enclosure.between(*means)
            if is_at_most(mean, whole) is not None:
                tally.at_least(
                    whole, mean, {"block": bins.block, "S₁": first, "S₂": second, "t": t}
                )
                break
    untold = len(_TIMES) * len(instance.some(chains, instance.effort // 25)) - tally.cases
    note = f"{untold} more were too close to equality to tell" if untold else ""
    idle = "no block with one or two free cells, or no union that tells"
    return tally.result(note, possible=len(_TIMES) * len(instance.bin_chains), idle=idle)
