"""What the user chose about the algorithm, and the options that choose it again."""

import shlex
from dataclasses import dataclass, field, replace

from tablelaw.enumerate.paper.parameters import (
    Formulas,
    GivenSettings,
    checked_accuracy,
    checked_settings,
)
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.numbers import integer_text
from tablelaw.runtime.arguments import expect
from tablelaw.sampler.algorithm import Algorithm, VariantLike, as_algorithm, default_algorithm


@dataclass(frozen=True)
class Choices:
    """What `settings` leaves unset is tuned to `accuracy`, or with `paper` is the paper's."""

    settings: Formulas = field(default_factory=dict)
    accuracy: int | None = None
    paper: bool = False
    variant: Algorithm | None = None

    @classmethod
    def checked(
        cls,
        settings: GivenSettings | None = None,
        accuracy: int | None = None,
        paper: bool = False,
        variant: VariantLike | None = None,
    ) -> "Choices":
        expect(paper, int, "paper", "True or False")
        algorithm = None if variant is None else as_algorithm(variant)
        if algorithm:
            algorithm.variant  # noqa: B018 (a fault in the file is reported before any work)
        return cls(checked_settings(settings), checked_accuracy(accuracy), bool(paper), algorithm)

    @property
    def algorithm(self) -> Algorithm:
        return self.variant or default_algorithm()

    def with_settings(self, settings: Formulas) -> "Choices":
        return replace(self, settings=settings)

    def options(self, margins: Margins | None, portable: bool = False) -> list[str]:
        """The command's words. `portable` names a variant without its file, for baselines."""
        words = []
        if margins is not None:
            for option, side in (("--rows", margins.rows), ("--cols", margins.cols)):
                words += [option, ",".join(map(integer_text, side))]
        if self.accuracy is not None:
            words += ["--accuracy", integer_text(self.accuracy)]
        for name, value in self.settings.items():
            words += ["--set", f"{name}={integer_text(value) if isinstance(value, int) else value}"]
        if self.paper:
            words.append("--paper")
        if self.variant:
            words += ["--variant", str(self.variant.name) if portable else self.variant.reference]
        return words


def command_line(*words: str) -> str:
    return shlex.join(["tablelaw", *words])
