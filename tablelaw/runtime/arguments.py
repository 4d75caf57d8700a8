"""Checks on what users pass to the public functions."""

from collections.abc import Collection
from reprlib import repr as shortened
from types import UnionType

from tablelaw.runtime.errors import InputError


def expect(value: object, kind: type | UnionType, name: str, wanted: str) -> None:
    """`wanted` completes "`name` must be …"."""
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {wanted}, not {shortened(value)}")


def expect_one_of(value: object, names: Collection[str], noun: str) -> None:
    if not isinstance(value, str) or value not in names:
        raise InputError(f"there is no {noun} {shortened(value)}; choose from {', '.join(names)}")
