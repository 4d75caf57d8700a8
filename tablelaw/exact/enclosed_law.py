"""A law too long to write out, known by how far each mass can be from its target."""

from dataclasses import dataclass
from typing import Any

from tablelaw.exact.display import html_table, text_table
from tablelaw.exact.enclosure import Enclosure
from tablelaw.exact.files import PathLike
from tablelaw.exact.law import Origin, outcome_text
from tablelaw.exact.numbers import counted

_HEADER = ("outcome", "mass minus target")


@dataclass(frozen=True, repr=False)
class EnclosedLaw:
    """Bounds on a law with `size` outcomes, against the law named by `target`.

    `difference` encloses mass − target for every outcome that is not in `exceptions`.
    `distance` encloses the total variation distance.
    """

    origin: Origin
    size: int
    target: str
    distance: Enclosure
    difference: Enclosure
    exceptions: tuple[tuple[Any, Enclosure], ...] = ()

    kind = "enclosed"

    def difference_at(self, outcome: Any) -> Enclosure:
        return dict(self.exceptions).get(outcome, self.difference)

    def written_out(self) -> "EnclosedLaw":
        return self

    def save(self, path: PathLike) -> None:
        from tablelaw.exact.lawfile import save_law

        save_law(self, path)

    def heading(self) -> str:
        return (
            f"{self.origin}: enclosed, {counted(self.size, 'outcome')}, "
            f"TV {self.distance} from {self.target}"
        )

    def _rows(self) -> list[tuple[str, str]]:
        rows = [(outcome_text(outcome), repr(bounds)) for outcome, bounds in self.exceptions]
        return [*rows, ("every other" if rows else "each", repr(self.difference))]

    def __repr__(self) -> str:
        return f"{self.heading()}\n{text_table(_HEADER, self._rows())}"

    def _repr_html_(self) -> str:
        return html_table(self.heading(), _HEADER, self._rows())
