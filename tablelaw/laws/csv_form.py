"""An exact law as CSV: a line for each outcome, with what the law is of on the first."""

import re
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from tablelaw.enumerate.paper.layout import Views
from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.exact.distribution import Distribution
from tablelaw.exact.json_forms import parameters_json
from tablelaw.exact.numbers import integer_text, number_text, parse_integer, parse_number
from tablelaw.exact.result import alterations_json
from tablelaw.files.numerals import parse_count
from tablelaw.files.tokens import split_lines
from tablelaw.laws.origin import Origin
from tablelaw.runtime.storage import FORMAT

_ABOUT = ["law", "rows", "cols", "parameters", "format"]

Line = dict[str, str]


def _cells(outcome: Any) -> dict[str, Any]:
    if isinstance(outcome, Views):
        views = outcome._asdict().items()
        return {f"{name}{k}": v for name, view in views for k, v in enumerate(view, 1)}
    if isinstance(outcome, tuple):
        return {f"r{i}c{j}": v for i, row in enumerate(outcome, 1) for j, v in enumerate(row, 1)}
    return {"value": outcome}


def csv_lines(law: Distribution, origin: Origin) -> Iterator[list[object]]:
    names = list(_cells(law.outcomes[0]))
    alterations = alterations_json(origin.variant, origin.fault).items()
    further = _bounds_columns(origin.bounds) | {key: _as_text(name) for key, name in alterations}
    yield [*names, "numerator", "denominator", "approx", *_ABOUT, *further]
    settings = (f"{name}={text}" for name, text in parameters_json(origin.parameters).items())
    about = [
        _as_text(origin.name),
        *(" ".join(map(integer_text, side)) for side in (origin.rows, origin.cols)),
        " ".join(settings),
        FORMAT,
        *further.values(),
    ]
    denominator, blank = integer_text(law.denominator), [""] * len(about)
    for outcome, numerator, approx in zip(law, law.numerators, law.approximations(), strict=True):
        cells = map(number_text, _cells(outcome).values())
        yield [*cells, integer_text(numerator), denominator, approx, *about]
        about = list(blank)
    if law.missing:
        failure = integer_text(law.denominator - sum(law.numerators))
        yield [*["failure"] * len(names), failure, denominator, float(law.missing), *blank]


def _as_text(name: str) -> str:
    """Or a spreadsheet might run it."""
    return re.sub(r"^(?=[-=+@'\s])", "'", name)


def _bounds_columns(bounds: Bounds) -> Line:
    """A further column for each kind of bound that is there. Slashes part a matrix's rows."""
    columns = {}
    if bounds.max_cell is not None:
        columns["max_cell"] = integer_text(bounds.max_cell)
    if bounds.zero_diagonal:
        columns["zero_diagonal"] = "1"
    if bounds.cells is not None:
        rows = (["inf" if b is None else integer_text(b) for b in row] for row in bounds.cells)
        columns["bounds"] = " / ".join(map(" ".join, rows))
    return columns


def _bounds(about: Line) -> Bounds:
    cells = None
    if about.get("bounds"):
        rows = (row.split() for row in about["bounds"].split("/"))
        cells = tuple(tuple(None if b == "inf" else parse_integer(b) for b in row) for row in rows)
    most = _integer(about, "max_cell") if about.get("max_cell") else None
    return Bounds(most, "zero_diagonal" in about and _integer(about, "zero_diagonal") == 1, cells)


def _lines(text: str) -> list[Line]:
    """Each filled line below the header, by lower-case column name."""
    header = re.search(r"^(?=.*\bnumerator\b)(?=.*\bdenominator\b).*?([,;\t|])", text, re.I | re.M)
    if not header:
        raise ValueError("it is not a JSON object, and no line names numerator and denominator")
    names, *lines = split_lines(text[header.start() :].splitlines(), header[1])
    keys = ["_".join(name.lower().split()) for name in names.cells]
    return [dict(zip(keys, chain(line.cells, repeat("")), strict=False)) for line in lines]


def _integer(line: Line, column: str) -> int:
    text = line[column]
    return int(text, 16) if text.startswith("0x") else parse_count(text, f"a cell under {column}")


def _origin(about: Line) -> Origin:
    rows, cols = (tuple(map(parse_integer, about[side].split())) for side in ("rows", "cols"))
    settings = about["parameters"].split()
    if not all(re.fullmatch(r"\w+=\w+", setting) for setting in settings):
        raise ValueError("its parameters are not all written as NAME=VALUE")
    parameters = {name: parse_integer(value) for name, value in (s.split("=") for s in settings)}
    name, variant, fault = (
        about.get(key, "").removeprefix("'") for key in ("law", "variant", "planted_fault")
    )
    return Origin(name, rows, cols, parameters, _bounds(about), variant or None, fault or None)


def _outcome(line: Line, origin: Origin) -> Any:
    def cells(prefix: str, count: int) -> tuple[int, ...]:
        return tuple(_integer(line, f"{prefix}{k + 1}") for k in range(count))

    if "value" in line:
        return parse_number(line["value"])
    if origin.name == "chain":
        count = sum(bool(re.fullmatch(r"x\d+", name)) for name in line)
        return Views(cells("x", count), cells("q", count))
    return tuple(cells(f"r{i + 1}c", len(origin.cols)) for i in range(len(origin.rows)))


def from_csv(text: str) -> tuple[Origin, Distribution, int]:
    """What the law is of, the law, and the numerator of failure."""
    lines = _lines(text)
    about = next((line for line in lines if line["format"]), None)
    if about is None or _integer(about, "format") != FORMAT:
        raise ValueError(f"no line has {FORMAT} in the column named format")
    if len({_integer(line, "denominator") for line in lines}) > 1:
        raise ValueError("its lines have different denominators")
    origin = _origin(about)
    kept = [line for line in lines if "failure" not in line.values()]
    failure = sum(_integer(line, "numerator") for line in lines if "failure" in line.values())
    outcomes = [_outcome(line, origin) for line in kept]
    numerators = [_integer(line, "numerator") for line in kept]
    return origin, Distribution(outcomes, numerators, _integer(about, "denominator")), failure
