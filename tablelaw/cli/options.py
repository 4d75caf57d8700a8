"""Options and output that several commands share."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tablelaw.runtime.errors import InputError
from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.storage import FORMAT

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.margins import Margins
    from tablelaw.enumerate.spaces.space import Space
    from tablelaw.laws.law import Law


class LawName(StrEnum):
    UNIFORM = "uniform"
    HYPERGEOMETRIC = "hypergeometric"


class Required(StrEnum):
    HOLDS = "holds"


Rows = Annotated[str | None, typer.Option(metavar="R1,R2,…", help="Row sums.")]
Cols = Annotated[str | None, typer.Option(metavar="C1,C2,…", help="Column sums.")]
TableFile = Annotated[
    str | None,
    typer.Argument(metavar="[FILE]", help="An observed table, in place of --rows and --cols."),
]
Layout = Annotated[
    str | None,
    typer.Option(
        metavar="WORD,…",
        help="Which numbers in FILE are not counts: header, labels, long, total-row, "
        "total-column, totals, or plain for none.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Target = Annotated[LawName, typer.Option("--law", help="The law on tables.")]
Require = Annotated[
    Required | None, typer.Option(help="Exit with status 1 on any other verdict than this.")
]
CertificateFolder = Annotated[
    Path | None,
    typer.Option("--certificate", metavar="DIR", help="Leave what `python3 DIR` can confirm."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Draw a picture, as PNG, SVG or PDF.")
]


@dataclass(frozen=True)
class MarginOptions:
    file: TableFile = None
    rows: Rows = None
    cols: Cols = None
    layout: Layout = None

    @property
    def is_given(self) -> bool:
        return (self.file, self.rows, self.cols) != (None, None, None)

    def read(self) -> "Margins":
        from tablelaw.cli.inputs import read_margins

        return read_margins(self.file, self.rows, self.cols, self.layout)


def print_json(body: dict[str, Any], margins: "Margins | Space | None" = None) -> None:
    """Print `body` under the keys that every command's JSON has."""
    instance = margins.to_json() if margins else None
    marks = {"planted_fault": planted_now()} if planted_now() else {}
    print(json.dumps({"format": FORMAT, "instance": instance, "parameters": {}, **marks, **body}))


def draw(path: Path | None, picture: Callable[[Any], Any]) -> None:
    """For --plot: `picture` is handed the module `tablelaw.plot`, and returns a figure."""
    if path is None:
        return
    if find_spec("matplotlib") is None:
        raise InputError("--plot needs matplotlib; install tablelaw's `plot` extra")
    from tablelaw import plot

    picture(plot).save(path)


def distribution_json(law: "Law") -> dict[str, Any]:
    from tablelaw.exact.numbers import integer_text, json_integer, rational_text

    entries = [
        {
            "value": json_integer(value) if isinstance(value, int) else rational_text(value),
            "numerator": integer_text(numerator),
            "approx": approx,
        }
        for value, numerator, approx in zip(law, law.numerators, law.approximations(), strict=True)
    ]
    return {"denominator": integer_text(law.denominator), "distribution": entries}
