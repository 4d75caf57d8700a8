"""One instance, rebuilt from its margins and parameters, and the choice of method for a law."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, cached_property

from .exchange import Children, LiteralGraph
from .reals import Number, Span, lies_in, magnitude, not_above
from .stages import Certified, Coupled, Stepped
from .tables import (
    Line,
    TooLarge,
    Values,
    demand,
    paper_formulas,
)
from .witnesses import Witnesses

_DENSE = ("B", "A", "allowance", "q_bin", "H", "J_D", "offset_bits")
SETTABLE = ("U", "L", "C", "q_s", "T", "J_o", *_DENSE, "D")
_MOST_BITS = 2**16


class Rebuilt:
    """One instance. The result in hand has its `own` parameters, and may have tried only a
    sample of its cases. Its `stated` figure only guides the choice of method."""

    def __init__(self, rows: Line, cols: Line, p: Values, witnesses: Witnesses) -> None:
        self.p, self.d, self.witnesses = p, p["d"], witnesses
        self.stated: Number | None = None
        self.own: Values = {}
        self.is_sampled = False
        # Statements about the margins alone have no U. With 2, few cells are small.
        demand(p.get("U", 2) >= 2, "U is below 2")
        self.graph = graph = LiteralGraph(rows, cols, p.get("U", 2), p.get("L", 0))
        if "C" in p and any(rows):
            demand(p["C"] > sum(rows) + len(graph.I) * len(graph.J) * p["L"], "C is too small")
        if "q_s" in p:
            demand(p["q_s"] >= (max(1, graph.degree) - 1).bit_length(), "q_s is too small")
        self.certified = Certified(graph, p, witnesses)
        self._stepped = cache(lambda bits: Stepped(graph, p, bits))

    def has_papers(self, *names: str) -> bool:
        paper = paper_formulas(self.graph.rows, self.graph.cols, self.p["k"], self.p)
        return all(self.p[name] == paper[name] for name in names or SETTABLE)

    @cached_property
    def pairs(self) -> list[Children]:
        contexts = self.graph.contexts.items()
        return [self.graph.children(c, l) for c, z in contexts for l in z if l - 1 in z]

    @cached_property
    def transports(self) -> list[Fraction]:
        return [self.witnesses.transport(self.graph, pair) for pair in self.pairs]

    def measured(self, figure: str, p: Values) -> Number:
        """One of the figures that `Stepped` and `Coupled` both give, as sharply as was stated."""
        stated, coupled = self.stated or 0, Coupled(self.certified, p)
        if not isinstance(stated, Span):  # laws are dyadic, so enough places round nothing
            exact = (self._stepped(places) for places in (2**10, 2**13, _MOST_BITS))
            return _first(figure, [*exact, coupled], lambda found: found == stated)
        width = Span(stated.high, stated.high).minus(Span(stated.low, stated.low)).high
        places, sharpness = 256 - magnitude(width), magnitude(stated.high) - magnitude(width)
        methods: list[Stepped | Coupled] = [coupled]
        if 0 < places < _MOST_BITS and p is self.p:
            stepped = self._stepped(1 << places.bit_length())
            methods = [stepped, coupled] if sharpness > 100 else [coupled, stepped]
        return _first(figure, methods, lambda found: lies_in(found, stated))

    def decided(self, figure: str, p: Values, bound: Number) -> Number:
        methods = [Coupled(self.certified, p), self._stepped(2**10), self._stepped(2**13)]
        return _first(figure, methods, lambda found: not_above(found, bound) is not None)


def _first(figure: str, methods: Sequence[object], will_do: Callable[[Number], bool]) -> Number:
    """By the first method that will do, or else by the first that is not too long."""
    found: list[Number] = []
    refusals = []
    for method in methods:
        try:
            found.append(getattr(method, figure)())
        except TooLarge as refusal:
            refusals.append(refusal)
            continue
        if will_do(found[-1]):
            return found[-1]
    if not found:
        raise refusals[0]
    return found[0]
