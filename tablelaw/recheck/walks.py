"""The law of a walk, and of a first success.

With `bits`, every mass is rounded down to that many binary places. Each result is then a lower
bound, and the mass that it has lost bounds its error. Without, all is exact.
"""

from collections.abc import Mapping
from fractions import Fraction
from math import lcm
from typing import TypeVar

from .tables import Table, TooLarge

Outcome = TypeVar("Outcome")
Masses = dict[Outcome, Fraction]
Rows = Mapping[Outcome, Masses[Outcome]]  # a kernel, with the chance of holding

_MOST_WORK = 3 * 10**10  # moves, times the bits of each: a few minutes


def rounded_down(mass: Fraction, bits: int | None) -> Fraction:
    if bits is None:
        return mass
    return Fraction((mass.numerator << bits) // mass.denominator, 1 << bits)


def walk(kernel: Rows[Outcome], start: Outcome, steps: int, bits: int | None) -> Masses[Outcome]:
    """The law after `steps` steps."""
    steps = min(steps, 1) if len(kernel) == 1 else steps
    if steps * sum(map(len, kernel.values())) * (bits or steps) > _MOST_WORK:
        raise TooLarge("taking every step of the walk")
    number = {state: k for k, state in enumerate(kernel)}
    common = lcm(*{chance.denominator for row in kernel.values() for chance in row.values()})
    moves = [[(number[y], int(p * common)) for y, p in row.items()] for row in kernel.values()]
    law, scale = [int(state == start) for state in kernel], 1
    for _ in range(steps):
        before, law, scale = law, [0] * len(law), scale * common
        for mass, row in zip(before, moves, strict=True):
            for y, chance in row:
                law[y] += mass * chance
        if bits is not None and scale > 1 << bits:
            law, scale = [(mass << bits) // scale for mass in law], 1 << bits
    return {state: Fraction(mass, scale) for state, mass in zip(kernel, law, strict=True)}


def first_success(
    trial: Masses[Table | None], trials: int, fallback: Table, bits: int | None
) -> Masses[Table]:
    """(6.6) and (6.8). The outcome None of a trial is its failure."""
    failure = trial.get(None, Fraction(0))
    series, all_fail = Fraction(0), Fraction(1)  # Σ_{j<J} failureʲ and failure^J, at J = 0
    for digit in f"{trials:b}":
        series, all_fail = series * (1 + all_fail), all_fail**2  # J doubles
        if digit == "1":
            series, all_fail = series + all_fail, all_fail * failure  # J grows by one
        series, all_fail = rounded_down(series, bits), rounded_down(all_fail, bits)
    law = {z: rounded_down(mass * series, bits) for z, mass in trial.items() if z is not None}
    law[fallback] = law.get(fallback, Fraction(0)) + all_fail
    return law
