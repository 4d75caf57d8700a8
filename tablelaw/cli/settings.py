"""The options that choose the algorithm's parameters."""

import re
from typing import Annotated

import typer

from tablelaw.runtime.errors import InputError

Accuracy = Annotated[
    int | None,
    typer.Option(metavar="K", help="Aim within 2^-K of uniform. [default: the larger of 8 and 2D]"),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Fix a parameter: U L C q_s T J_o B A allowance q_bin H J_D offset_bits D.",
    ),
]
Paper = Annotated[
    bool, typer.Option("--paper", help="Give unset parameters the paper's values; do not tune.")
]

_VALUE = re.compile(r"(\d[\d_]*)(?:(\^|\*\*|e)(\d{1,4}))?|0x[0-9a-f]+", re.IGNORECASE)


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


def read_settings(assignments: list[str] | None) -> dict[str, int]:
    """`T=256`, with values also written as 10^6, 2**20 or 1e6."""
    settings: dict[str, int] = {}
    for assignment in assignments or []:
        name, _, text = (part.strip() for part in assignment.partition("="))
        match = _VALUE.fullmatch(text)
        if not match:
            raise InputError(f"--set {assignment}: write NAME=VALUE, with a nonnegative integer")
        base, operator, power = match.groups()
        value = int(base.replace("_", "")) if base else int(text, 16)
        if operator:
            value = value * 10 ** int(power) if operator in "eE" else value ** int(power)
        if settings.setdefault(name, value) != value:
            raise InputError(f"--set gives {name} two different values")
    return settings
