"""Finite unions of open boxes with rational corners, for Lemma 5.3."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import prod

from tablelaw.exact.numbers import Rational

Box = tuple[tuple[Rational, Rational], ...]  # the two ends on each axis


def interpolated(first: Sequence[Box], second: Sequence[Box], t: Rational) -> list[Box]:
    """(1 − t)·first + t·second."""
    return [
        tuple(
            ((1 - t) * a + t * c, (1 - t) * b + t * d) for (a, b), (c, d) in zip(x, y, strict=True)
        )
        for x, y in product(first, second)
    ]


def disjoint_pieces(boxes: Sequence[Box], splits: int = 1) -> Iterator[Box]:
    """Disjoint boxes with the same union, but for a null set; each side is cut in `splits`."""
    axes = []
    for sides in zip(*boxes, strict=True):
        ends = sorted({end for side in sides for end in side})
        cuts = [a + (b - a) * k / splits for a, b in pairwise(ends) for k in range(splits)]
        axes.append(list(pairwise([*cuts, ends[-1]])))
    for piece in product(*axes):
        if any(
            all(a <= c and d <= b for (a, b), (c, d) in zip(box, piece, strict=True))
            for box in boxes
        ):
            yield piece


def volume(box: Box) -> Rational:
    return prod(high - low for low, high in box)
