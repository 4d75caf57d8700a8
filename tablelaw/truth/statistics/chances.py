"""The chances of a smaller, an equal and a greater value than the observed one."""

from typing import NamedTuple

from gmpy2 import mpq

from tablelaw.exact.enclosure import Ball, Enclosure, Value, surely_at_most

ENCLOSED_BITS = 42  # of relative accuracy, which is over twelve digits


class Chances(NamedTuple):
    less: Value
    equal: Value
    greater: Value
    at_least: Value  # equal or greater: the p-value

    @classmethod
    def exact(cls, less: int | mpq, equal: int | mpq, total: int | mpq) -> "Chances":
        below, tied = mpq(less, total), mpq(equal, total)
        return cls(below, tied, 1 - below - tied, 1 - below)

    @classmethod
    def enclosed(cls, less: Ball, equal: Ball, greater: Ball) -> "Chances":
        return cls(*map(_chance, (less, equal, greater, equal + greater)))


def is_sharp(chance: Ball) -> bool:
    return surely_at_most(chance.rad() * 2 ** (ENCLOSED_BITS + 1), chance)


def _chance(chance: Ball) -> Enclosure:
    return Enclosure.between(chance, chance if surely_at_most(chance, 1) else 1).nonnegative()
