"""A law as one JSON object."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from tablelaw.enumerate.paper.layout import Views
from tablelaw.enumerate.spaces.bounds import Bounds
from tablelaw.exact.distribution import Distribution, EnclosedDistribution
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.json_forms import jsonable, parameters_json
from tablelaw.exact.numbers import integer_text, number_text, parse_integer, parse_number
from tablelaw.exact.result import alterations_json
from tablelaw.laws.origin import Origin
from tablelaw.runtime.storage import FORMAT


def json_pieces(law: Distribution | EnclosedDistribution, origin: Origin) -> Iterator[str]:
    """One JSON object, an outcome at a time, since the whole may be gigabytes."""
    head: dict[str, Any] = {
        "format": FORMAT,
        "name": origin.name,
        "instance": jsonable({"rows": origin.rows, "cols": origin.cols}) | origin.bounds.to_json(),
        "parameters": parameters_json(origin.parameters),
        "kind": "exact" if isinstance(law, Distribution) else "enclosed",
        **alterations_json(origin.variant, origin.fault),
    }
    if isinstance(law, Distribution):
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


def _integers(values: Iterable[int | str]) -> tuple[int, ...]:
    return tuple(map(parse_integer, values))


def _outcome(entry: dict[str, Any]) -> Any:
    if "x" in entry:
        return Views(_integers(entry["x"]), _integers(entry["q"]))
    return (
        parse_number(entry["value"]) if "value" in entry else tuple(map(_integers, entry["table"]))
    )


def origin_from_json(saved: dict[str, Any]) -> Origin:
    parameters = {name: parse_integer(value) for name, value in saved["parameters"].items()}
    margins = (_integers(saved["instance"][side]) for side in ("rows", "cols"))
    bounds = Bounds.from_json(saved["instance"])
    alterations = saved.get("variant"), saved.get("planted_fault")
    return Origin(saved["name"], next(margins), next(margins), parameters, bounds, *alterations)


def exact_from_json(saved: dict[str, Any]) -> tuple[Distribution, int]:
    """The law, and the numerator of failure."""
    numerators = _integers(entry["numerator"] for entry in saved["law"])
    law = Distribution(map(_outcome, saved["law"]), numerators, parse_integer(saved["denominator"]))
    return law, parse_integer(saved.get("failure", 0))


def enclosed_from_json(saved: dict[str, Any]) -> EnclosedDistribution:
    return EnclosedDistribution(
        parse_integer(saved["outcomes"]),
        saved["target"],
        Enclosure.from_json(saved["distance"]),
        Enclosure.from_json(saved["difference"]),
        tuple((_outcome(e), Enclosure.from_json(e["difference"])) for e in saved["law"]),
    )
