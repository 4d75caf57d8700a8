"""Options and output that several commands share."""

import json
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tablelaw.runtime.planted import planted_now
from tablelaw.runtime.storage import FORMAT

if TYPE_CHECKING:
    from tablelaw.enumerate.spaces.margins import Margins, Table
    from tablelaw.enumerate.spaces.space import Space
    from tablelaw.laws.law import Law


class LawName(StrEnum):
    UNIFORM = "uniform"
    HYPERGEOMETRIC = "hypergeometric"


class Required(StrEnum):
    HOLDS = "holds"


def option(metavar: str | None, help: str, *names: str) -> object:
    """For an `Annotated`. Without `names`, the option is called after its parameter."""
    return typer.Option(*names, metavar=metavar, help=help)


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


@dataclass(frozen=True)
class MarginOptions:
    file: TableFile = None
    rows: Rows = None
    cols: Cols = None
    layout: Layout = None

    @property
    def is_given(self) -> bool:
        return self != MarginOptions()

    def instance(self) -> "Margins | Table":
        from tablelaw.cli.inputs import read_instance

        return read_instance(self.file, self.rows, self.cols, self.layout)

    def read(self) -> "Margins":
        from tablelaw.enumerate.spaces.margins import as_margins

        return as_margins(self.instance())


def json_text(body: dict[str, Any], margins: "Margins | Space | None" = None) -> str:
    """`body`, under the keys that every command's JSON has."""
    instance = margins.to_json() if margins else None
    marks = {"planted_fault": planted_now()} if planted_now() else {}
    return json.dumps({"format": FORMAT, "instance": instance, "parameters": {}, **marks, **body})


def print_json(body: dict[str, Any], margins: "Margins | Space | None" = None) -> None:
    print(json_text(body, margins))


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
