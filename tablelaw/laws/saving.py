"""Write a law to a file, in the form that its name asks for."""

import csv
from io import TextIOWrapper

from tablelaw.exact.distribution import Distribution, EnclosedDistribution
from tablelaw.laws.csv_form import csv_lines
from tablelaw.laws.json_form import json_pieces
from tablelaw.laws.origin import Origin
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, as_path, whole_file


def save_law(law: Distribution | EnclosedDistribution, origin: Origin, path: PathLike) -> None:
    """Write CSV if the name ends in .csv, and JSON otherwise."""
    with whole_file(path) as file, TextIOWrapper(file, "utf-8", newline="") as text:
        if as_path(path).suffix.lower() != ".csv":
            text.writelines(json_pieces(law, origin))
        elif isinstance(law, Distribution):
            csv.writer(text).writerows(csv_lines(law, origin))
        else:
            raise InputError("an enclosed law has no numerators for a CSV file; save it as JSON")
