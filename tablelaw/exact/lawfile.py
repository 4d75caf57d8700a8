"""Laws saved as JSON or CSV, and loaded back exactly."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Any

from tablelaw.exact.enclosed_law import EnclosedLaw
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.errors import InputError
from tablelaw.exact.files import FORMAT, PathLike, parse_saved, read_text, whole_file
from tablelaw.exact.law import Law, Origin, Views
from tablelaw.exact.numbers import integer_text, parse_integer, parse_rational, rational_text
from tablelaw.exact.result import jsonable, parameters_json

_ABOUT = ["law", "rows", "cols", "parameters", "format"]  # CSV columns filled on the first line


def save_law(law: Law | EnclosedLaw, path: PathLike) -> None:
    """Write CSV if the name ends in .csv, and JSON otherwise."""
    as_csv, law = Path(path).suffix.lower() == ".csv", law.written_out()
    with whole_file(path) as file, TextIOWrapper(file, "utf-8", newline="") as text:
        if not as_csv:
            text.writelines(json_pieces(law))
        elif isinstance(law, Law):
            csv.writer(text).writerows(_csv_lines(law))
        else:
            raise InputError("an enclosed law has no numerators for a CSV file; save it as JSON")


def load_law(path: PathLike) -> Law | EnclosedLaw:
    """Read what `save_law`, `Law.save` or `tablelaw law --json` wrote."""
    text = read_text(path)
    try:
        if text.lstrip().startswith("{"):
            return _from_json(parse_saved(text, path))
        return _from_csv(text)
    except InputError:
        raise
    except KeyError as error:
        raise InputError(f"{path} is not a saved law: it has no {error}") from error
    except (ValueError, TypeError, AttributeError, ZeroDivisionError, csv.Error) as error:
        raise InputError(f"{path} is not a saved law: {error}") from error


def json_pieces(law: Law | EnclosedLaw) -> Iterator[str]:
    """One JSON object, an outcome at a time, since the whole may be gigabytes."""
    law = law.written_out()
    origin = law.origin
    head: dict[str, Any] = {
        "format": FORMAT,
        "name": origin.name,
        "instance": jsonable({"rows": origin.rows, "cols": origin.cols}),
        "parameters": parameters_json(origin.parameters),
        "kind": law.kind,
    }
    if isinstance(law, Law):
        head["denominator"] = integer_text(law.denominator)
        if law.missing:
            head["failure"] = integer_text(law.denominator - sum(law.numerators))
        entries = (
            {**_outcome_json(outcome), "numerator": integer_text(numerator), "approx": approx}
            for outcome, numerator, approx in zip(
                law, law.numerators, law.approximations(), strict=True
            )
        )
    else:
        head["outcomes"] = integer_text(law.size)
        head["target"] = law.target
        head["distance"] = law.distance.to_json()
        head["difference"] = law.difference.to_json()
        entries = (
            {**_outcome_json(outcome), "difference": bounds.to_json()}
            for outcome, bounds in law.exceptions
        )
    yield json.dumps(head)[:-1] + ', "law": ['
    for position, entry in enumerate(entries):
        yield ("," if position else "") + "\n" + json.dumps(entry)
    yield "\n]}\n"


def _outcome_json(outcome: Any) -> dict[str, Any]:
    if isinstance(outcome, Views):
        return dict(jsonable(outcome))
    if isinstance(outcome, tuple):
        return {"table": jsonable(outcome)}
    return {"value": _value_text(outcome)}


def _value_text(value: Any) -> str:
    return integer_text(value) if isinstance(value, int) else rational_text(value)


def _value(text: str) -> Any:
    return parse_rational(text) if "/" in text else parse_integer(text)


def _integers(values: Any) -> tuple[int, ...]:
    return tuple(map(parse_integer, values))


def _outcome(entry: dict[str, Any]) -> Any:
    if "x" in entry:
        return Views(_integers(entry["x"]), _integers(entry["q"]))
    return _value(entry["value"]) if "value" in entry else tuple(map(_integers, entry["table"]))


def _from_json(saved: dict[str, Any]) -> Law | EnclosedLaw:
    parameters = {name: parse_integer(value) for name, value in saved["parameters"].items()}
    margins = (_integers(saved["instance"][side]) for side in ("rows", "cols"))
    origin = Origin(saved["name"], next(margins), next(margins), parameters)
    outcomes = [_outcome(entry) for entry in saved["law"]]
    if saved["kind"] == "enclosed":
        each = (Enclosure.from_json(entry["difference"]) for entry in saved["law"])
        return EnclosedLaw(
            origin,
            parse_integer(saved["outcomes"]),
            saved["target"],
            Enclosure.from_json(saved["distance"]),
            Enclosure.from_json(saved["difference"]),
            tuple(zip(outcomes, each, strict=True)),
        )
    numerators = _integers(entry["numerator"] for entry in saved["law"])
    law = Law(outcomes, numerators, parse_integer(saved["denominator"]), origin)
    return _checked(law, parse_integer(saved.get("failure", 0)))


def _checked(law: Law, failure: int) -> Law:
    if min(*law.numerators, failure) < 0 or sum(law.numerators) + failure != law.denominator:
        raise ValueError("its masses do not add up to 1; a spreadsheet may have rounded them")
    if len(law.positions) != len(law) or law.denominator == 0:
        raise ValueError("it lists an outcome twice, or has no mass")
    return law


def _cells(outcome: Any) -> dict[str, Any]:
    if isinstance(outcome, Views):
        views = outcome._asdict().items()
        return {f"{name}{k}": v for name, view in views for k, v in enumerate(view, 1)}
    if isinstance(outcome, tuple):
        return {f"r{i}c{j}": v for i, row in enumerate(outcome, 1) for j, v in enumerate(row, 1)}
    return {"value": outcome}


def _csv_lines(law: Law) -> Iterator[list[Any]]:
    origin, names = law.origin, list(_cells(law.outcomes[0]))
    yield [*names, "numerator", "denominator", "approx", *_ABOUT]
    settings = (f"{name}={text}" for name, text in parameters_json(origin.parameters).items())
    about = [
        re.sub(r"^(?=[-=+@'\s])", "'", origin.name),  # or a spreadsheet would run it
        *(" ".join(map(integer_text, side)) for side in (origin.rows, origin.cols)),
        " ".join(settings),
        FORMAT,
    ]
    denominator, blank = integer_text(law.denominator), [""] * len(_ABOUT)
    for outcome, numerator, approx in zip(law, law.numerators, law.approximations(), strict=True):
        cells = map(_value_text, _cells(outcome).values())
        yield [*cells, integer_text(numerator), denominator, approx, *about]
        about = list(blank)
    if law.missing:
        failure = integer_text(law.denominator - sum(law.numerators))
        yield [*["failure"] * len(names), failure, denominator, float(law.missing), *blank]


def _from_csv(text: str) -> Law:
    header = re.search(r'^.*\bnumerator"? *([,;\t|]) *"?denominator', text, re.I | re.M)
    if not header:
        raise ValueError("no line names the columns numerator and denominator")
    csv.field_size_limit(min(sys.maxsize, 2**31 - 1))
    reader = csv.reader(
        text[header.start() :].splitlines(), delimiter=header[1], skipinitialspace=True
    )
    names = [name.strip().lower() for name in next(reader)]
    lines = [
        dict(zip(names, chain(map(str.strip, line), [""] * len(names)), strict=False))
        for line in reader
        if "".join(line).strip()
    ]
    about = next((line for line in lines if line["format"]), None)
    if about is None or parse_integer(about["format"]) != FORMAT:
        raise ValueError(f"no line has {FORMAT} in the column named format")
    if len({line["denominator"] for line in lines}) > 1:
        raise ValueError("its lines have different denominators")
    rows, cols = (_integers(about[side].split()) for side in ("rows", "cols"))
    pairs = (setting.split("=") for setting in about["parameters"].split())
    parameters = {name: parse_integer(value) for name, value in pairs}
    origin = Origin(about["law"].removeprefix("'"), rows, cols, parameters)

    def outcome(line: dict[str, str]) -> Any:
        if "value" in line:
            return _value(line["value"])
        if origin.name == "chain":
            count = sum(bool(re.fullmatch(r"x\d+", name)) for name in names)
            return Views(*(_integers(line[f"{v}{k + 1}"] for k in range(count)) for v in "xq"))
        columns = range(1, len(cols) + 1)
        return tuple(_integers(line[f"r{i + 1}c{j}"] for j in columns) for i in range(len(rows)))

    kept = [line for line in lines if "failure" not in line.values()]
    failure = sum(parse_integer(line["numerator"]) for line in lines if "failure" in line.values())
    numerators = _integers(line["numerator"] for line in kept)
    law = Law(map(outcome, kept), numerators, parse_integer(about["denominator"]), origin)
    return _checked(law, failure)
