"""Planted faults: each changes a rule, or a few characters of one function, while it is planted.

The product has no switch for them. A suite that cannot fail is worthless, so every one must make
some claim fail in the quick sweep.
"""

import inspect
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import CodeType
from typing import Any

from tablelaw.enumerate.paper import parameters, states
from tablelaw.enumerate.paper.bins import Bins
from tablelaw.enumerate.paper.graph import ExchangeGraph
from tablelaw.enumerate.paper.layers import Layers
from tablelaw.enumerate.paper.layout import Layout, Views
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.markov.mixing_bounds import FirstSuccessBounds
from tablelaw.proofs_checks import boxes
from tablelaw.proofs_checks.claims import lemma_4_2
from tablelaw.proofs_checks.gauges import Gauges
from tablelaw.proofs_checks.pair_summation import Pair
from tablelaw.runtime.errors import TablelawError
from tablelaw.runtime.planted import marked_as_planted
from tablelaw.sampler import rules
from tablelaw.sampler.algorithm import as_default
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.exact import ExactSampler
from tablelaw.sampler.variant import Variant
from tablelaw.verify import correction, dense_law
from tablelaw.verify.exact_stages import ExactStages
from tablelaw.verify.kernels import SmallChain


@dataclass(frozen=True)
class Fault:
    """`old` becomes `new` in `target`. The `suspect` claim is tried first, to save time."""

    name: str
    suspect: str
    target: Any
    old: str
    new: str

    @contextmanager
    def planted(self) -> Iterator[None]:
        function = getattr(self.target, "func", None) or getattr(self.target, "fget", self.target)
        original, source = function.__code__, textwrap.dedent(inspect.getsource(function))
        if source.count(self.old) != 1:
            raise TablelawError(f"the fault {self.name!r} no longer fits {function.__qualname__}")
        module = compile(source.replace(self.old, self.new), f"<fault: {self.name}>", "exec")
        # Since Python 3.14, a function's annotations have code of their own.
        bodies = (each for each in module.co_consts if isinstance(each, CodeType))
        function.__code__ = next(body for body in bodies if body.co_name == original.co_name)
        try:
            with marked_as_planted(self.name):
                yield
        finally:
            function.__code__ = original


@dataclass(frozen=True)
class RuleFault:
    """A fault that changes a rule: while it is planted, `variant` is the default algorithm."""

    name: str
    suspect: str
    variant: Variant

    @contextmanager
    def planted(self) -> Iterator[None]:
        with as_default(self.variant), marked_as_planted(self.name):
            yield


class _NoRepairs(Variant):
    def neighbours(self, layout: Layout, state: Views) -> list[Views]:
        return layout.exchanges(state)


class _AlwaysAccepts(Variant):
    def accepts(self, completion: Table, shift: Table) -> bool:
        return True


# fmt: off
FAULTS: tuple[Fault | RuleFault, ...] = (
    Fault("receiver (i,j′)", "lemma-2.1", Layout.receiver,
          "[positive][0], self.small_cells[negative]", "[negative][0], self.small_cells[positive]"),
    RuleFault("repair edges dropped", "lemma-2.1", _NoRepairs()),
    Fault("defects dropped", "theorem-4.3", states._defect_kinds, "s != t and", "False and"),
    RuleFault("always accept, in P", "proposition-6.1", _AlwaysAccepts()),
    Fault("always accept, in Q", "theorem-6.2", SmallChain.implemented_kernel,
          "accepted(x, change)", "accepted(x, {})"),
    Fault("padding one short", "proposition-2.3", Layout.padded, "return Margins(",
          "self = Layout(self.margins, self.U, max(0, self.L - 1)); return Margins("),
    Fault("unpadding test > L", "proposition-2.3", Layout.unpad, ">= self.L", "> self.L"),
    Fault("allowance 0", "proposition-5.2", Bins.strain, "self.allowance", "0"),
    Fault("offsets taken as uniform", "proposition-6.3", dense_law.dense_law,
          "cache(offset_count)", "lambda _, width, kappa: mpq(1 << kappa, width).__floor__()"),
    Fault("fallback mass dropped", "proposition-6.3", FirstSuccessLaw._digits,
          "+= all_fail", "+= 0"),
    Fault("a geometric sum one term short", "proposition-6.3", FirstSuccessLaw._digits,
          "denominator - all_fail,",
          "denominator - all_fail * self.trial.denominator"
          " // max(1, self.trial.denominator - self._success),"),
    Fault("J_o − 1 throughout (6.8)", "proposition-6.3", ExactStages.final, ".J_o", ".J_o - 1"),
    Fault("a concave penalty", "lemma-3.2/signature", Gauges.penalty,
          "abs(view - gauge.margin)", "min(1, abs(view - gauge.margin))"),
    Fault("both (·)₊ terms dropped", "definition-3.1", Gauges.penalty,
          "max(0, view - gauge.margin)", "0"),
    Fault("the sign of g flipped", "lemma-4.2/flow", Pair.g, "(sums[j - 1]", "(-sums[j - 1]"),
    Fault("2^D for 2^D − 1", "theorem-6.4", correction.correction_weights,
          "((a << D) - a)", "(a << D)"),
    Fault("a penalty that rewards a miss", "proposition-3.4", Gauges.penalty,
          "abs(view - gauge.margin)", "-abs(view - gauge.margin)"),
    Fault("weights j(D′−j) halved", "lemma-3.3", Pair.weighted_V,
          "(j * (", "(mpq(j, 2) * ("),
    Fault("f = 1 on even fibers", "lemma-4.1", ExchangeGraph.weights,
          "self.fiber_sizes[", "np.where(self.fiber_sizes % 2, self.fiber_sizes, 1)["),
    Fault("a cell lowered all the way", "lemma-2.2", states.lowered_margins,
          "rows[cell[0]] -= amount",
          "amount = min(rows[cell[0]], cols[cell[1]]); rows[cell[0]] -= amount"),
    Fault("bins twice as wide", "theorem-5.1", Bins.__init__, "// self.B for", "* 2 // self.B for"),
    Fault("uphill bin moves always accepted", "proposition-5.5", rules.bin_moves,
          "int(max(0, exponent(target) - exponent(corner)))", "0"),
    Fault("layers far too long", "proposition-5.5", Layers._worst_prefix_cut,
          "return worst", "return worst * 10**9"),
    Fault("interpolation by one box", "lemma-5.3", boxes.interpolated,
          "product(first, second)", "[(first[0], second[0])]"),
    Fault("P far lazier than its gap says", "lemma-5.4", SmallChain._ideal_kernel,
          "self.scale, q_s)", "self.scale, q_s + 6)"),
    Fault("a cell lowered twice as far", "sharp-small-entry", states.lowered_margins,
          "rows[cell[0]] -= amount",
          "amount = min(2 * amount, rows[cell[0]], cols[cell[1]]); rows[cell[0]] -= amount"),
    Fault("the shift doubled", "sharp-shift", rules.shift,
          "cell: change for", "cell: 2 * change for"),
    Fault("an offset's distance halved", "sharp-offset", dense_law.offset_distance,
          "), width)", "), 2 * width)"),
    Fault("h too small", "constants", parameters.dense_accuracy,
          "p.d**4 * (p.k + p.b) ** 2", "p.k + p.b"),
    Fault("one-table cases not returned at once", "theorem-1.1", BoundedSampler.draw,
          "not self.layout.margins.is_trivial", "bits.take(1) < 2"),
    Fault("max for min in (2.4)", "definitions/energy", ExchangeGraph.network,
          "np.minimum(", "np.maximum("),
    Fault("P's gap doubled", "definitions/kernels", SmallChain.gap,
          "certified_gap(self.network)", "certified_gap(self.network).scaled(2)"),
    Fault("the (·)₊ terms doubled", "definitions/softened", Gauges.penalty,
          "max(0, view - gauge.margin)", "2 * max(0, view - gauge.margin)"),
    Fault("repair edges in E_σ", "definitions/energy", lemma_4_2.transports,
          "slice(graph.exchanges)", "slice(None)"),
    Fault("E_v rounded up", "definitions/bins", Bins.exponents,
          "(numerators // denominators)", "(-(-numerators // denominators))"),
    Fault("4^(−E) in the layers", "definitions/bins", Layers._weight_range,
          "1 << exponent", "1 << 2 * exponent"),
    Fault("κ one bit short at powers of two", "definitions/bins", rules.offset_width,
          "width.bit_length()", "(width - 1).bit_length()"),
    Fault("an enclosure without its trial error", "definitions/enclosures",
          inspect.unwrap(FirstSuccessBounds._around),
          "self.trial_error * reached", "0 * reached"),
    Fault("the correction's ticket halved", "definitions/correction", ExactSampler.draw,
          "bits.below(totals[-1])", "bits.below(totals[-1]) // 2"),
)
# fmt: on
