"""An instance as `tablelaw.recheck` reads it, for the claim `definitions` to compare with."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import wraps

from tablelaw.enumerate.paper.parameters import CHAIN, DENSE, SETTABLE, Parameters
from tablelaw.enumerate.spaces.margins import Margins
from tablelaw.exact.enclosure import Enclosure, Value
from tablelaw.exact.numbers import Rational, lg
from tablelaw.exact.result import Result
from tablelaw.exact.tally import Tally
from tablelaw.proofs_checks.claim import ran_at
from tablelaw.proofs_checks.instance import Instance
from tablelaw.recheck.exchange import Block, LiteralGraph
from tablelaw.recheck.reals import Number, Span, lies_in
from tablelaw.recheck.stages import Certified, Stepped
from tablelaw.recheck.tables import TooLarge, Values
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.plan import Plan
from tablelaw.verify.witness_search import WitnessSearch

TOO_LARGE = "too large to read literally at this --effort"
# For each unit of effort.
_EXCHANGES_TRIED, _COMPLETIONS, _LISTED_BINS = 1000, 10, 8
_MOST_STATES = 600  # whatever the effort; their gap is then proved in a few seconds


Reading = Callable[[Instance, Tally], Result]


def small_enough(true: bool) -> None:
    if not true:
        raise TooLarge


def if_small(check: Reading) -> Reading:
    """A check that is vacuous on an instance that is too large for it."""

    @wraps(check)
    def guarded(instance: Instance, tally: Tally) -> Result:
        try:
            return check(instance, tally)
        except TooLarge:
            return tally.result(idle=TOO_LARGE)

    return guarded


def literal_graph(instance: Instance) -> LiteralGraph:
    layout, states = instance.layout, len(instance.graph.states)
    exchanges = states * (2 * len(layout.small_cells)) ** 2
    small_enough(exchanges <= _EXCHANGES_TRIED * instance.effort and states <= _MOST_STATES)
    return LiteralGraph(layout.margins.rows, layout.margins.cols, layout.U, layout.L)


def most_bins(instance: Instance) -> int:
    return min(_LISTED_BINS * instance.effort, 2 * _MOST_STATES)


def literal_block(block: Margins) -> Block:
    return block.rows, block.cols


def values_of(parameters: Parameters) -> Values:
    return parameters.values(("d", "k", "b", "h", *SETTABLE))


def as_fraction(number: Rational) -> Fraction:
    return Fraction(int(number.numerator), int(number.denominator))


def encloses(value: Value, literal: Number) -> bool:
    """An exact value must equal the literal one."""
    if isinstance(value, Enclosure):
        return lies_in(literal, Span(value.low_end, value.high_end))
    return lies_in(literal, as_fraction(value))


class ShortRun:
    """The instance's graph, with bins and schedules so small that every law can be written out."""

    def __init__(self, instance: Instance) -> None:
        self.literal, self._instance = instance.shared(literal_graph), instance
        graph, given = instance.graph, instance.constants
        e = max(1, graph.layout.free_cells)
        small_enough(graph.total_mass <= _COMPLETIONS * instance.effort)
        small_enough(4**e * len(graph.blocks) <= most_bins(instance))
        self.parameters = given.with_values(
            {"q_s": lg(max(1, graph.max_degree)) + 1, "T": 4, "J_o": 3, "D": 2}
            | {"B": min(given.B, 2 if e == 1 else 1), "A": 3, "allowance": e, "q_bin": lg(4 * e)}
            | {"H": 5, "J_D": 3, "offset_bits": 1}
        )
        self.plan = self.plan_at(self.parameters)
        self.stepped = Stepped(self.literal, values_of(self.parameters))
        self.certified = Certified(self.literal, values_of(self.parameters), WitnessSearch())

    def plan_at(self, parameters: Parameters) -> Plan:
        return Plan(ExactStages(self._instance.chain, parameters), {})

    def result(self, tally: Tally) -> Result:
        names = (*CHAIN, *(DENSE if self.plan.exact.bins else ()))
        return ran_at(tally.result("at schedules of its own"), self.parameters.values(names))

    def longer_plans(self) -> Iterator[Plan]:
        """One for each source of error, in which that is the greatest."""
        long = {"T": 2**24, "J_o": 2**16, "H": 2**20, "J_D": 2**14, "offset_bits": 300}
        changes = [{"T": 16 << self.parameters.q_s}, {"J_o": 9}]
        if self.plan.exact.bins:
            changes += [{"H": 700}, {"J_D": 99}, {"offset_bits": 24}]
        else:
            changes.append({"T": 2**90, "J_o": 2**100})
        for change in changes:
            plan = self.plan_at(self.parameters.with_values(long | change))
            plan.bin_chains = self.plan.enclosed.bin_chains
            yield plan
