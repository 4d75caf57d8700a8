"""The algorithm in use: the paper's, or a user's variant, whose every answer is checked."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from operator import index

import numpy as np

from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.spaces.margins import Margins, Table, as_table
from tablelaw.exact.numbers import Rational, exact_number, outcome_text
from tablelaw.runtime.arguments import expect
from tablelaw.runtime.errors import InputError
from tablelaw.runtime.user_code import UserFile, blaming
from tablelaw.sampler.variant import Variant, papers_draw

RULES = ("neighbours", "accepts", "complete")

VariantLike = Variant | type[Variant] | str  # the text is FILE.py:NAME


@dataclass(frozen=True)
class Algorithm:
    """`name` is None for the paper's. A variant in a `source` file is loaded by each process."""

    name: str | None
    source: Variant | UserFile

    @cached_property
    def variant(self) -> Variant:
        if isinstance(self.source, Variant):
            return self.source
        defined = self.source.names()
        if self.name is None or self.name not in defined:
            own = [name for name, thing in defined.items() if _is_variant_class(thing)]
            listed = ", ".join(name for name in own if name != "Variant") or "none"
            raise InputError(f"{self.source} has no variant {self.name}; it defines {listed}")
        return _instantiated(defined[self.name])

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return Algorithm, (self.name, self.source)

    @cached_property
    def changed(self) -> frozenset[str]:
        """Which of the `RULES` are not the paper's."""
        return frozenset(
            rule
            for rule in RULES
            if inspect.getattr_static(self.variant, rule) is not getattr(Variant, rule)
        )

    @property
    def reference(self) -> str:
        """As `--variant` takes it."""
        file = self.source if isinstance(self.source, UserFile) else UserFile.of(type(self.source))
        return f"{file or 'FILE.py'}:{self.name}"

    def graph(self, layout: Layout) -> ExchangeGraph:
        rule = self.neighbours if "neighbours" in self.changed else None
        return ExchangeGraph(layout, rule, self.name)

    def neighbours(self, layout: Layout, state: Views) -> list[Views]:
        """In lexicographic order, and without `state` itself."""
        if "neighbours" not in self.changed:
            return layout.neighbours(state)
        where = f"{self.name}.neighbours on {layout.margins}, at {outcome_text(state)}"
        with blaming(where):
            found = {_as_views(other) for other in self.variant.neighbours(layout, state)}
        for other in found:
            if not (len(other.x) == len(other.q) == len(state.x) and layout.is_feasible(other)):
                raise InputError(
                    f"{where}: {outcome_text(other)} is not feasible; "
                    "keep only the states that pass layout.is_feasible"
                )
        return sorted(found - {state})

    def chance(self, completion: Table, shift: Table) -> Rational:
        """Of accepting a move."""
        if "accepts" not in self.changed:
            return 1 if self.variant.accepts(completion, shift) else 0
        with blaming(f"{self.name}.accepts({completion}, {shift})"):
            answer = self.variant.accepts(completion, shift)
            chance = exact_number(int(answer) if isinstance(answer, bool | np.bool_) else answer)
            if not 0 <= chance <= 1:
                raise ValueError(f"it gave {answer}, which is not a chance")
        return chance

    def try_completion(
        self, block: Margins, rng: object, dense_draw: Callable[[Margins], Table]
    ) -> Table | None:
        """One call of the variant's `complete`. `dense_draw` serves it as the paper's rule."""
        token = papers_draw.set(dense_draw)
        try:
            with blaming(f"{self.name}.complete on {block}"):
                answer = self.variant.complete(block.rows, block.cols, rng)
                table = None if answer is None else as_table(answer)
        finally:
            papers_draw.reset(token)
        if table is not None and Margins.of(table) != block:
            raise InputError(
                f"{self.name}.complete on {block} gave {outcome_text(table)}, "
                f"which has the margins {Margins.of(table)}"
            )
        return table


PAPER = Algorithm(None, Variant())
_defaults = [PAPER]


def default_algorithm() -> Algorithm:
    """The paper's, unless a fault that changes a rule is planted."""
    return _defaults[-1]


@contextmanager
def as_default(variant: Variant) -> Iterator[None]:
    _defaults.append(Algorithm(None, variant))
    try:
        yield
    finally:
        _defaults.pop()


def as_algorithm(variant: VariantLike) -> Algorithm:
    if not isinstance(variant, str):
        made = _instantiated(variant)
        return Algorithm(type(made).__name__, made)
    path, _, name = variant.rpartition(":")
    if not path or not name.isidentifier():
        raise InputError(f"{variant!r} does not name a variant; write it as FILE.py:NAME")
    return Algorithm(name, UserFile.read(path))


def _is_variant_class(thing: object) -> bool:
    return isinstance(thing, type) and issubclass(thing, Variant)


def _instantiated(variant: object) -> Variant:
    if isinstance(variant, type) and issubclass(variant, Variant):
        with blaming(f"making the variant {variant.__name__}"):
            variant = variant()
    expect(variant, Variant, "a variant", "a subclass of tablelaw.Variant, or an instance of one")
    assert isinstance(variant, Variant)
    # A rule under a wrong name would leave the paper's in force, and everything would hold.
    for name in (name for name in dir(variant) if name not in RULES and name[0] != "_"):
        meant = get_close_matches(name, RULES, 1, 0.8)
        if meant and getattr(type(variant), meant[0]) is getattr(Variant, meant[0]):
            raise InputError(
                f"{type(variant).__name__}.{name} is no rule; did you mean {meant[0]}?"
            )
    return variant


def _as_views(state: object) -> Views:
    sides = (state.x, state.q) if hasattr(state, "x") and hasattr(state, "q") else state
    if not (isinstance(sides, tuple | list) and len(sides) == 2):
        raise TypeError(f"it gave {state!r}, which is not a state or a pair (x, q)")
    return Views(*(tuple(map(index, side)) for side in sides))
