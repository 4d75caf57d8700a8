"""What a law is of."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tablelaw.exact.numbers import outcome_text


@dataclass(frozen=True)
class Origin:
    """What a law is of: its name, the margins and the resolved parameters."""

    name: str = "unnamed"
    rows: tuple[int, ...] = ()
    cols: tuple[int, ...] = ()
    parameters: Mapping[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        margins = ";".join(f"({outcome_text(side)})" for side in (self.rows, self.cols))
        return f"{self.name} law" + (f" on {margins}" if self.rows or self.cols else "")
