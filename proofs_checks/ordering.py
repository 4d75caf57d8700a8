"""How results are grouped and ranked."""

from collections.abc import Iterable
from math import inf

from tablelaw.exact.numbers import parse_integer
from tablelaw.exact.result import Result
from tablelaw.exact.tally import apart

Groups = dict[str, list[Result]]


def by_part(results: Iterable[Result]) -> Groups:
    groups: Groups = {}
    for result in results:
        groups.setdefault(result.id, []).append(result)
    return groups


def instance_size(result: Result) -> tuple[int, int]:
    """The total, and the number of cells."""
    if result.instance is None:
        return 0, 0
    rows, cols = result.instance["rows"], result.instance["cols"]
    return sum(map(parse_integer, rows)), len(rows) * len(cols)


def worst_violation(failures: Iterable[Result]) -> Result | None:
    """The failed comparison that is furthest out: by ratio, or by difference where it has none."""

    def rank(result: Result) -> tuple[float, float, tuple[int, int]]:
        assert result.value is not None and result.bound is not None
        ratio = -inf if result.log2_slack is None else result.log2_slack
        return ratio, -apart(result.value, result.bound), instance_size(result)

    return min((r for r in failures if r.value is not None), key=rank, default=None)
