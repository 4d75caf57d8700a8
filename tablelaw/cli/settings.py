"""The options that choose the algorithm's parameters."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, TypedDict

import typer

import tablelaw
from tablelaw.runtime.errors import InputError

if TYPE_CHECKING:
    from tablelaw.proofs_checks.families import Family

Accuracy = Annotated[
    int | None,
    typer.Option(metavar="K", help="Aim within 2^-K of uniform. [default: the larger of 8 and 2D]"),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Fix one of U L C q_s T J_o B A allowance q_bin H J_D offset_bits D, to a number "
        "or a formula in d, b, k, h and N.",
    ),
]
Paper = Annotated[
    bool, typer.Option("--paper", help="Give unset parameters the paper's values; do not tune.")
]
PaperAnyway = Annotated[
    bool, typer.Option("--paper", help="The default here: unset parameters are the paper's.")
]
VariantFile = Annotated[
    str | None,
    typer.Option("--variant", metavar="FILE.py:NAME", help="Change the algorithm's rules."),
]


@dataclass(frozen=True)
class AlgorithmOptions:
    accuracy: Accuracy = None
    assignments: Set = None
    paper: Paper = False
    variant: VariantFile = None

    def keywords(self) -> "Keywords":
        """As the public functions take them."""
        settings = read_settings(self.assignments)
        return Keywords(
            accuracy=self.accuracy, settings=settings, paper=self.paper, variant=self.variant
        )


@dataclass(frozen=True)
class FamilyOptions:
    pattern: Annotated[
        str | None,
        typer.Option("--family", metavar="ROWS;COLS", help='Margins in t, such as "t,t;t,t".'),
    ] = None
    up_to: Annotated[
        int | None, typer.Option(metavar="T", help="The family's last member. [6]")
    ] = None

    def read(self) -> "Family | None":
        if self.pattern is None:
            if self.up_to is not None:
                raise InputError("--up-to goes with --family")
            return None
        return tablelaw.family(self.pattern, 6 if self.up_to is None else self.up_to)


class Keywords(TypedDict):
    accuracy: int | None
    settings: dict[str, str]
    paper: bool
    variant: str | None


def read_pair(text: str, separators: str, example: str) -> tuple[int, int]:
    match = re.fullmatch(rf"\s*(\d+)\s*[{separators}]\s*(\d+)\s*", text)
    if not match:
        raise InputError(f"cannot read {text!r}; write it as in {example}")
    return int(match[1]), int(match[2])


def read_shape(text: str) -> tuple[int, int]:
    shape = read_pair(text, "xX×,", "--shape 3x4")
    if min(shape) < 1:
        raise InputError(f"{text!r} is not a shape; it must be at least 1x1")
    return shape


def read_settings(assignments: list[str] | None) -> dict[str, str]:
    """`T=256` and `U=47*d^5`, with each value still as text."""
    settings: dict[str, str] = {}
    for assignment in assignments or []:
        name, _, text = (part.strip() for part in assignment.partition("="))
        if not text:
            raise InputError(f"--set {assignment}: write NAME=VALUE, with a number or a formula")
        if settings.setdefault(name, text) != text:
            raise InputError(f"--set gives {name} two different values")
    return settings
