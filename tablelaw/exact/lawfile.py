"""Laws saved as JSON or CSV, and loaded back exactly."""

import csv
import json
from collections.abc import Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import Any

from tablelaw.exact.enclosed_law import EnclosedLaw
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.errors import InputError
from tablelaw.exact.files import FORMAT, PathLike, parse_saved, read_text, whole_file
from tablelaw.exact.law import Law, Origin, Views
from tablelaw.exact.law_csv import csv_lines, from_csv
from tablelaw.exact.numbers import integer_text, number_text, parse_integer, parse_number
from tablelaw.exact.result import jsonable, parameters_json


def save_law(law: Law | EnclosedLaw, path: PathLike) -> None:
    """Write CSV if the name ends in .csv, and JSON otherwise."""
    as_csv, law = Path(path).suffix.lower() == ".csv", law.written_out()
    with whole_file(path) as file, TextIOWrapper(file, "utf-8", newline="") as text:
        if not as_csv:
            text.writelines(json_pieces(law))
        elif isinstance(law, Law):
            csv.writer(text).writerows(csv_lines(law))
        else:
            raise InputError("an enclosed law has no numerators for a CSV file; save it as JSON")


def load_law(path: PathLike) -> Law | EnclosedLaw:
    """Read what `save_law`, `Law.save` or `tablelaw law --json` wrote."""
    text = read_text(path)
    saved = parse_saved(text, path) if text.lstrip().startswith("{") else None
    try:
        return _from_json(saved) if saved else _checked(*from_csv(text))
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
    return {"value": number_text(outcome)}


def _integers(values: Any) -> tuple[int, ...]:
    return tuple(map(parse_integer, values))


def _outcome(entry: dict[str, Any]) -> Any:
    if "x" in entry:
        return Views(_integers(entry["x"]), _integers(entry["q"]))
    return (
        parse_number(entry["value"]) if "value" in entry else tuple(map(_integers, entry["table"]))
    )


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
