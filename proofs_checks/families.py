"""Families of margins in one variable t, and any other list of instances that a user gives."""

from collections.abc import Iterable
from math import gcd
from types import SimpleNamespace

from tablelaw.enumerate.paper.formulas import Formula
from tablelaw.enumerate.spaces.margins import Margins, as_count, as_margins
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import LIBRARY_CALL
from tablelaw.runtime.errors import InputError

Instances = Iterable[Margins | tuple[Iterable[int], Iterable[int]]]

_CALLS_A_MEMBER = 5000  # the least that checking or measuring one takes


class Family(tuple[Margins, ...]):
    """The members for t = 1, 2, …, in order."""

    pattern: str


def family(pattern: str, up_to: int) -> Family:
    """Margins written as `rows;cols`, with a formula in t for each, for t = 1..`up_to`.

    >>> list(family("t,2t; t+1,2t-1", 2))
    [(1,2);(2,1), (2,4);(3,3)]
    """
    expect(pattern, str, "a family", 'text such as "t,t;t,t"')
    sides = [_formulas(side) for side in pattern.split(";")]
    if len(sides) != 2:
        raise InputError(f'cannot read {pattern!r}; write rows and columns as in "t,t;t,t"')
    if as_count(up_to, "--up-to") < 1:
        raise InputError("--up-to must be at least 1")
    work = f"a family of {roughly(up_to)} instances"
    require(work, 20_000 * up_to, LIBRARY_CALL.seconds(_CALLS_A_MEMBER * up_to))
    members = []
    for t in range(1, int(up_to) + 1):
        try:
            rows, cols = ([margin(SimpleNamespace(t=t)) for margin in side] for side in sides)
            members.append(as_margins(rows, cols))
        except InputError as error:
            raise InputError(f"in the family {pattern}, at t = {t}: {error}") from error
    found = Family(members)
    found.pattern = ";".join(f"({','.join(map(str, side))})" for side in sides)
    return found


def _formulas(side: str) -> list[Formula]:
    side = side.strip()
    first = side.partition(",")[0]
    if first.count("(") > first.count(")") and side.endswith(")"):  # brackets around the list
        side = side[1:-1]
    return [Formula(text, ("t",)) for text in side.split(",")]


def equal_margins(shape: tuple[int, int]) -> str:
    """The pattern of the least margins with equal rows and equal columns, times t."""
    height, width = shape
    require(f"a {height}×{width} table", memory=1000 * height * width)

    def side(lines: int, factor: int) -> str:
        return ",".join(["t" if factor == 1 else f"{factor}t"] * lines)

    common = gcd(height, width)
    return f"{side(height, width // common)};{side(width, height // common)}"


def as_instances(instances: Instances) -> list[Margins]:
    wanted = "an iterable of Margins, or of pairs (rows, cols)"
    expect(instances, Iterable, "instances", wanted)
    listed = []
    for each in instances:
        if not isinstance(each, Margins):
            if not (isinstance(each, tuple | list) and len(each) == 2):
                raise InputError(f"instances must be {wanted}, but one is {each!r}")
            each = as_margins(*each)
        listed.append(each)
        require(f"a list of over {len(listed):,} instances", memory=20_000 * len(listed))
    if not listed:
        raise InputError("give at least one instance")
    return listed
