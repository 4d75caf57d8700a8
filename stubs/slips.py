"""Slips that mypy must catch. If it stops catching one, its unused `ignore` fails the lint."""

from flint import arb
from gmpy2 import mpz

from tablelaw.exact.enclosure import Value
from tablelaw.exact.tally import Tally


def slips(tally: Tally, count: int, ball: arb, value: Value) -> None:
    tally.at_most(mpz(1) / 2, 1)  # type: ignore[arg-type]
    tally.at_most(count / 2, 1)  # type: ignore[arg-type]
    tally.that(ball > 0)  # type: ignore[misc]
    tally.that(value > 0)  # type: ignore[operator]
