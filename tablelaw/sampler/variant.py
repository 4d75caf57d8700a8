"""The three rules of the algorithm that a user may change. This is where each is stated."""

from collections.abc import Callable, Iterable, Sequence
from contextvars import ContextVar
from fractions import Fraction
from itertools import chain
from operator import add

from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.numbers import Rational

# The dense sampler at the parameters in use, while a variant's `complete` is being called.
papers_draw: ContextVar[Callable[[Margins], Table]] = ContextVar("papers_draw")


class Variant:
    """The paper's algorithm. Subclass it, and override any of its three rules.

    >>> class Lazier(Variant):
    ...     def accepts(self, completion, shift):
    ...         return Fraction(super().accepts(completion, shift), 2)
    >>> Lazier().accepts(((1, 0),), ((-1, 1),))
    Fraction(1, 2)
    """

    def neighbours(self, layout: Layout, state: Views) -> Iterable[Views]:
        """The feasible states that `state` may propose. Each must have `state` as a neighbour."""
        return layout.neighbours(state)

    def accepts(self, completion: Table, shift: Table) -> bool | Rational | Fraction:
        """Whether, or with what chance, to move. `shift` takes `completion` to the new margins."""
        return min(map(add, chain(*completion), chain(*shift)), default=0) >= 0

    def complete(self, rows: Sequence[int], cols: Sequence[int], rng: object) -> Table | None:
        """A random table of the padded block with these margins, or None to try again."""
        return papers_draw.get()(Margins(tuple(rows), tuple(cols)))
