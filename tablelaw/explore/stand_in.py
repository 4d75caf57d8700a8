"""How a class stands in for a library's generator.

Every call goes to a real generator first, which checks the arguments and gives a result of the
right type and shape. Only the random values in that result are then replaced by choices. So each
error is the library's own, and a call that cannot be followed still has a true answer.
"""

from collections.abc import Callable
from typing import Protocol

from tablelaw.explore.chooser import Chooser, Hindrance


class StandIn(Protocol):
    _chooser: Chooser

    @property
    def _real(self) -> object: ...


def followed(name: str, redraw: Callable[..., object]) -> Callable[..., object]:
    """The method `name`, where `redraw(chooser, real result, *arguments)` makes the choices."""

    def method(self: StandIn, /, *arguments: object, **named: object) -> object:
        real = getattr(self._real, name)(*arguments, **named)
        if self._chooser.following:
            try:
                return redraw(self._chooser, real, *arguments, **named)
            except Exception:  # the library took these arguments, so this is no fault of the user's
                self._chooser.leave(Hindrance.INEXACT_CALL, f"rng.{name} with these arguments")
        return real

    return method


def not_followed(name: str) -> Callable[..., object]:
    def method(self: StandIn, /, *arguments: object, **named: object) -> object:
        what = "copying rng" if name.startswith("__") else f"rng.{name}"
        self._chooser.leave(Hindrance.INEXACT_CALL, what)
        return getattr(self._real, name)(*arguments, **named)

    return method


def equip(
    stand_in: type,
    library: type,
    redraws: dict[str, Callable[..., object]],
    inherited: tuple[str, ...] = (),
) -> None:
    """Give a class each public method of `library` that it neither defines nor `inherited`."""
    public = [name for name in dir(library) if name[0].islower()]
    for name in (*public, "__reduce__"):
        if name not in vars(stand_in) and name not in inherited:
            method = followed(name, redraws[name]) if name in redraws else not_followed(name)
            setattr(stand_in, name, method)
