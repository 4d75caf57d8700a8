"""What a law is of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tablelaw.enumerate.spaces.bounds import NO_BOUNDS, Bounds
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.numbers import outcome_text
from tablelaw.exact.result import alterations_text
from tablelaw.runtime.planted import planted_now


@dataclass(frozen=True)
class Origin:
    """What a law is of: its name, the margins, the resolved parameters and any bounds."""

    name: str = "unnamed"
    rows: tuple[int, ...] = ()
    cols: tuple[int, ...] = ()
    parameters: Mapping[str, int] = field(default_factory=dict)
    bounds: Bounds = NO_BOUNDS
    variant: str | None = None
    fault: str | None = field(default_factory=planted_now)

    @classmethod
    def on(cls, name: str, space: Space) -> "Origin":
        return cls(name, space.rows, space.cols, bounds=space.bounds)

    def __str__(self) -> str:
        margins = ";".join(f"({outcome_text(side)})" for side in (self.rows, self.cols))
        if self.bounds:
            margins += f" with {self.bounds}"
        where = f" on {margins}" if self.rows or self.cols else ""
        return f"{self.name} law{where}{alterations_text(self.variant, self.fault)}"
