"""Hold a certificate against the statements, one result at a time."""

import json
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from math import log2
from pathlib import Path
from typing import Any, NamedTuple

from .reals import End, Number, Span, lies_in, not_above
from .rebuilt import SETTABLE, Rebuilt
from .statements import FLOW, STATEMENTS, Findings, Inequality
from .tables import Line, NotCovered, Refused, TooLarge, Values, demand, paper_formulas
from .witnesses import Witnesses

Json = Mapping[str, Any]
CONFIRMED, NOT_COVERED, TOO_LARGE, REFUSED = "confirmed", "not covered", "too large", "REFUSED"
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


class Replayed(NamedTuple):
    id: str
    outcome: str
    detail: str


def _integer(text: str | int) -> int:
    return int(str(text), 0)


def _number(saved: str | Json | None) -> Number | None:
    if saved is None or isinstance(saved, str):
        return saved if saved is None else Fraction(*map(_integer, saved.split("/")))
    ends = (saved[end] for end in ("low", "high"))
    return Span(*((_integer(end["mantissa"]), _integer(end["exponent"])) for end in ends))


def _margins(saved: Json) -> tuple[Line, Line]:
    return tuple(map(_integer, saved["rows"])), tuple(map(_integer, saved["cols"]))


def _parameters(saved: Json) -> dict[str, int]:
    return {name: _integer(value) for name, value in saved["parameters"].items()}


class Certificate:
    def __init__(self, saved: Json, witnesses: Witnesses | None = None) -> None:
        self.saved, self._witnesses = saved, witnesses

    @cached_property
    def values(self) -> Values:
        saved, (rows, cols) = self.saved, _margins(self.saved["instance"])
        demand(saved["format"] == 1, "the format is not 1")
        demand("planted_fault" not in saved, "it was made under a planted fault")
        demand("variant" not in saved, "it is of a variant, and not of the paper's rules")
        demand(sum(rows) == sum(cols) and min((0, *rows, *cols)) == 0, "these are not margins")
        given, k = _parameters(saved), _integer(saved["accuracy"])
        demand(k >= 1 and min(given.values(), default=0) >= 0, "a parameter is too small")
        paper = paper_formulas(rows, cols, k, given)
        for name in given.keys() - SETTABLE:
            demand(given[name] == paper[name], f"{name} does not follow from the others")
        starred = {name for name in given if name in SETTABLE and given[name] == paper[name]}
        demand(set(saved.get("paper_values", starred)) == starred, "paper_values is wrong")
        return {name: paper[name] for name in "dkbh"} | given

    @cached_property
    def instance(self) -> Rebuilt:
        witnesses = self._witnesses or Witnesses(self.saved["witnesses"])
        return Rebuilt(*_margins(self.saved["instance"]), self.values, witnesses)

    def replay(self) -> Iterator[Replayed]:
        for result in self.saved["results"]:
            id = result["id"]
            if id not in STATEMENTS or (result["verdict"], result["cases"]) == ("undecided", 0):
                yield Replayed(id, NOT_COVERED, f"it says: {result['verdict']}")
                continue
            try:
                yield Replayed(id, CONFIRMED, self._confirm(result))
            except (TooLarge, RecursionError) as error:
                yield Replayed(id, TOO_LARGE, f"{error} is beyond this checker")
            except NotCovered as error:
                yield Replayed(id, NOT_COVERED, str(error))
            except Refused as error:
                yield Replayed(id, REFUSED, str(error))
            except _MALFORMED as error:
                yield Replayed(id, REFUSED, f"it is malformed ({type(error).__name__}: {error})")

    def _confirm(self, result: Json) -> str:
        same = _margins(result["instance"]) == _margins(self.saved["instance"])
        demand(same, "its margins are not the certificate's")
        own = _parameters(result)
        for name, given in own.items():
            agrees = given == self.values[name] or (result["id"] == FLOW and name in ("U", "C"))
            demand(agrees, f"its {name} is not the certificate's")
        value, bound = _number(result["value"]), _number(result["bound"])
        self.instance.stated, self.instance.own = value, own
        self.instance.is_sampled = result["possible"] is not None
        found = STATEMENTS[result["id"]](self.instance)
        cases = _integer(result["cases"])
        demand(cases in (found.cases, *found.also), f"it has {found.cases} cases, not {cases}")
        possible = result["possible"] and _integer(result["possible"])
        demand(possible == found.possible, "it is wrong about how many cases exist")
        shown = None
        if found.cases and found.inequalities:
            shown = _stated_case(found, value, bound, result)
        else:
            demand(value is None and bound is None, "it has no figure to state")
        verdict = _verdict(result["id"], found, shown, self.instance)
        demand(result["verdict"] == verdict, f"it says {result['verdict']!r} for {verdict!r}")
        _confirm_quotes(result["summary"], self.instance, value)
        if result["id"] == "final" and "log2_tv" in self.saved:
            ends = zip(self.saved["log2_tv"], Span.of(value or 0), strict=True)
            demand(all(_near(float(text), _log2(end)) for text, end in ends), "log2_tv is wrong")
        figure = f": {_text(shown.value)} against {_text(shown.bound)}" if shown else ""
        return f"{result['verdict']}{figure}"


def _sides(case: Inequality) -> tuple[Number, Number]:
    """The side that should be less, and the other."""
    return (case.value, case.bound) if case.relation == "≤" else (case.bound, case.value)


def _stated_case(
    found: Findings, value: Number | None, bound: Number | None, result: Json
) -> Inequality:
    """The stated figures are those of some case, and no other case is clearly tighter."""
    if value is None or bound is None:
        raise Refused("its figure is missing")
    witness = json.loads(json.dumps(result["witness"]), parse_int=str)
    matches = [
        case
        for case in found.inequalities
        if lies_in(case.value, value) and lies_in(case.bound, bound)
        if not case.where or json.loads(json.dumps(case.where), parse_int=str) == witness
    ]
    nearest = min(found.inequalities, key=_slack)
    truth = f"{_text(nearest.value)} against {_text(nearest.bound)}"
    demand(
        matches, f"it states {_text(value)} against {_text(bound)}; the tightest case is {truth}"
    )
    shown = Inequality(value, matches[0].relation, bound)
    if not_above(*_sides(shown)):
        tightest = _slack(shown) < _slack(nearest) or _near(_slack(shown), _slack(nearest))
        demand(tightest, f"the tightest case is {truth}")
    slack = result["log2_slack"]
    demand(slack is None or _near(slack, _slack(shown)), "its log2_slack is wrong")
    return shown


def _verdict(id: str, found: Findings, shown: Inequality | None, it: Rebuilt) -> str:
    if not found.cases:
        return "vacuous"
    if not found.met:
        return "outside"
    truths = {found.true, *(not_above(*_sides(case)) for case in found.inequalities)}
    if False in truths:
        # A stage that misses its accuracy at other values than the paper's is no failure of it.
        excusable = id in ("dense", "chain", "final", "correction")
        return "outside" if excusable and not it.has_papers() else "fails"
    decided = truths == {True} and (shown is None or not_above(*_sides(shown)))
    return "holds" if decided else "undecided"


_FIGURE = r"(≈?\d[\d,]*(?:[./]\d+)?(?:e[-+]?\d+)?)"


def _confirm_quotes(summary: str, it: Rebuilt, value: Number | None) -> None:
    """A summary is prose, but the graph's figures are stated nowhere else."""
    g = it.graph
    quotes: dict[str, Callable[[], Number]] = {
        "# tables?\\b": lambda: g.M,
        "# states?\\b": lambda: len(g.states),
        "# transversals?\\b": lambda: len(g.transversals),
        "# edges?\\b": lambda: len(g.edges),
        "# components?\\b": lambda: 1,
        "# blocks?\\b": lambda: len(set(g.block.values())),
        "largest degree #": lambda: g.degree,
        "f = #": lambda: min(g.f.values()),
        "f = \\S+ to #": lambda: max(g.f.values()),
        "Z₀ = #": lambda: g.Z_0,
        "Λ = #": lambda: g.Lambda,
        "TV #[, ]": lambda: value or 0,
    }
    for pattern, true in quotes.items():
        for text in re.findall(pattern.replace("#", _FIGURE), summary):
            quoted = Fraction(text.lstrip("≈").replace(",", ""))
            error = quoted / 10**4 if text.startswith("≈") else 0
            stated = Span.of(quoted - error, quoted + error) if error else quoted
            demand(lies_in(true(), stated), f"its summary says {text} for {_text(true())}")


# Floats from here on: they word the output, and refuse logarithms that are shown wrongly.


def _log2(end: End) -> float:
    mantissa, exponent = end
    if mantissa <= 0 or exponent < -(10**308):
        return float("-inf")
    return log2(mantissa) + exponent


def _near(a: float, b: float) -> bool:
    return a == b or abs(a - b) <= 0.002 + min(abs(a), abs(b)) / 10**9


def _slack(case: Inequality) -> float:
    less, more = map(Span.of, _sides(case))
    return float("inf") if _log2(less.high) == float("-inf") else _log2(more.low) - _log2(less.high)


def _text(number: Number) -> str:
    def end_text(end: End) -> str:
        sign, size = "-" if end[0] < 0 else "", _log2((abs(end[0]), end[1]))
        return f"{sign}{2**size:.6g}" if abs(size) < 1000 or not end[0] else f"{sign}2^({size:.6g})"

    if not isinstance(number, Span) and max(map(abs, number.as_integer_ratio())) < 10**12:
        return str(number)
    low, high = map(end_text, Span.of(number))
    return f"≈{low}" if low == high else f"≈{low} to {high}"


def replay_folder(folder: Path) -> int:
    """Print what becomes of each result. The status is 0 only if all that is covered stands."""
    sys.setrecursionlimit(5000)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    lines = []
    try:
        certificate = Certificate(json.loads((folder / "certificate.json").read_bytes()))
        for line in certificate.replay():
            print(f"{line.id:<27} {line.outcome:<12} {line.detail}", flush=True)
            lines.append(line)
            if line.outcome == REFUSED:
                break
    except (OSError, RecursionError, *_MALFORMED) as error:
        print(f"cannot read certificate.json: {type(error).__name__}: {error}")
        return 1
    for line in lines:
        if line.outcome in (TOO_LARGE, REFUSED):
            print(f"\nCannot confirm {line.id}: {line.detail}.")
            return 1
    left = [line.id for line in lines if line.outcome == NOT_COVERED]
    print(f"\nConfirmed {len(lines) - len(left)} of {len(lines)} results, on this one instance.")
    if left:
        print(f"Not confirmed: {', '.join(left)}.")
    return 0 if len(left) < len(lines) else 1
