"""Load a saved law back, exactly."""

import csv

from tablelaw.exact.distribution import Distribution
from tablelaw.laws.csv_form import from_csv
from tablelaw.laws.json_form import enclosed_from_json, exact_from_json, origin_from_json
from tablelaw.laws.law import EnclosedLaw, Law
from tablelaw.laws.origin import Origin
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, parse_saved, read_text


def load_law(path: PathLike) -> Law | EnclosedLaw:
    """Read what a law's `save`, or `tablelaw law --json`, wrote."""
    text = read_text(path)
    saved = parse_saved(text, path) if text.lstrip().startswith("{") else None
    try:
        if saved is None:
            return _checked(*from_csv(text))
        origin = origin_from_json(saved)
        if saved["kind"] == "enclosed":
            return EnclosedLaw(**vars(enclosed_from_json(saved)), origin=origin)
        return _checked(origin, *exact_from_json(saved))
    except KeyError as error:
        raise InputError(f"{path} is not a saved law: it has no {error}") from error
    except (ValueError, TypeError, AttributeError, ZeroDivisionError, csv.Error) as error:
        raise InputError(f"{path} is not a saved law: {error}") from error


def _checked(origin: Origin, law: Distribution, failure: int) -> Law:
    if min(*law.numerators, failure) < 0 or sum(law.numerators) + failure != law.denominator:
        raise ValueError("its masses do not add up to 1; a spreadsheet may have rounded them")
    if len(law.positions) != len(law) or law.denominator == 0:
        raise ValueError("it lists an outcome twice, or has no mass")
    return Law(law.outcomes, law.numerators, law.denominator, origin)
