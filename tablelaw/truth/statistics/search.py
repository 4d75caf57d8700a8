"""Tails and whole distributions of an additive statistic, from the network of partial margins.

Only tables up to the observed one are sought. The greater ones have the rest of the law's mass,
which is known in closed form, or is counted.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from math import inf, log2

import numpy as np
from flint import arb

from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Table
from tablelaw.enumerate.spaces.space import Space
from tablelaw.exact.enclosure import Ball, ball, precise
from tablelaw.exact.numbers import Rational
from tablelaw.runtime.budget import fits
from tablelaw.runtime.costs import ARRAY_ENTRY, Cost, product_seconds
from tablelaw.truth.statistics import ragged
from tablelaw.truth.statistics.cells import arrange_cells
from tablelaw.truth.statistics.chances import ENCLOSED_BITS, Chances, is_sharp
from tablelaw.truth.statistics.definitions import FISHER, Additive
from tablelaw.truth.statistics.escapes import weight_above
from tablelaw.truth.statistics.exact_values import split_by_value
from tablelaw.truth.statistics.meter import Meter
from tablelaw.truth.statistics.network import build_network
from tablelaw.truth.statistics.pairing import Pairing
from tablelaw.truth.statistics.partial_sums import Merger, meet
from tablelaw.truth.statistics.scales import scale_for
from tablelaw.truth.statistics.step import Step
from tablelaw.truth.statistics.weighing import (
    HARDWARE_FLOATS,
    LONG_INTEGERS,
    WORDS,
    Numbers,
    Weigher,
)

_OBJECT_BYTES, _OBJECT_OPERATIONS = 64, 3
_FLOAT_PASSES = 8
_GUARD_BITS = 40  # for the depth of the sums


class Search:
    """One additive statistic, on one space that has two tables or more, under one law."""

    def __init__(
        self, statistic: Additive, space: Space, uniform: bool, observed: Table | None
    ) -> None:
        self.statistic, self.space, self.uniform = statistic, space, uniform
        self.cells = arrange_cells(space, statistic)
        self.table = observed or space.some_table()
        self.scale = scale_for(statistic, self.cells, self.cells.excesses(self.table))

    def distribution(self) -> tuple[list[Rational], list[int]]:
        """The values in rising order, and whole numbers proportional to their masses."""
        meter = Meter("finding the whole distribution")
        steps, history = self._whole_network(meter)
        split = split_by_value(history, np.zeros(1, np.int64), self.scale, meter)
        numbers = WORDS if self.uniform and self._tables < 2**63 else LONG_INTEGERS
        meter.add(self._cost(numbers, steps, [split.history]))
        masses = Weigher(self.cells, steps, self.uniform, numbers).replay(split.history)
        meter.add(Cost(len(masses) * (4 * _OBJECT_BYTES + self.scale.bits // 4)))
        order = np.argsort(split.values)
        values = self.scale.values(split.values[order].tolist(), self.statistic.value(self.table))
        return values, masses[order].tolist()

    def chances(self, exact_within: float, patience: float = inf) -> Chances:
        """Rationals, if they take no more than so many seconds extra, and else enclosures."""
        meter = Meter("finding the tails", patience)
        if self.uniform:
            _ = self._tables  # refuse first, if they cannot be counted
        keys = self.scale.keys()
        meeting = meet(build_network(self.cells, keys, meter, True), self.scale, keys, meter)
        pairing = Pairing(meeting, self.scale, meter)
        steps = [merger.step for merger in (*meeting.front, *meeting.back[::-1])]
        if self.uniform and self._tables < 2**63:
            less, equal, _ = pairing.weighed(Weigher(self.cells, steps, True, WORDS))
            return Chances.exact(less, equal, self._tables)

        exactly = self._cost(LONG_INTEGERS, steps, pairing.histories)
        affordable = fits(*meter.after(exactly)) or exact_within == inf
        if exactly.seconds > exact_within or not affordable:
            for numbers in self._precisions(steps):
                cost = self._cost(numbers, steps, pairing.histories)
                if cost.seconds >= exactly.seconds and affordable:
                    break
                meter.add(Cost(seconds=cost.seconds), cost.memory)
                if found := self._enclosed(pairing, steps, numbers, meter):
                    return found
        meter.add(exactly)
        less, equal, _ = pairing.weighed(Weigher(self.cells, steps, self.uniform, LONG_INTEGERS))
        count, tops, bottoms = self._total(steps, meter)
        return Chances.exact(less, equal, count * FISHER.ratio(tops, bottoms))

    def _enclosed(
        self, pairing: Pairing, steps: list[Step], numbers: Numbers, meter: Meter
    ) -> Chances | None:
        total = self._total_ball(steps, numbers.bits, meter)
        weigher = Weigher(self.cells, steps, self.uniform, numbers)
        with suppress(FloatingPointError), numbers.in_use(), precise(numbers.bits):
            less, equal, barely_greater = pairing.weighed(weigher)
            unit = weigher.tilt() / total
            below, tied = (ball(part) * unit * weigher.error() for part in (less, equal))
            above = 1 - below - tied
            if not is_sharp(above) and numbers is HARDWARE_FLOATS and self._has_urns(steps):
                greater = weight_above(pairing.meeting, weigher) + barely_greater
                above = ball(greater) * unit * weigher.error()
            if all(map(is_sharp, (below, tied, above))):
                return Chances.enclosed(below, tied, above)
        return None

    def _total_ball(self, steps: list[Step], bits: int, meter: Meter) -> Ball:
        count, tops, bottoms = self._total(steps, meter)
        with precise(bits + self.space.total.bit_length()):
            return ball(count) * (_log_factorials(tops) - _log_factorials(bottoms)).exp()

    def _has_urns(self, steps: list[Step]) -> bool:
        return not self.uniform and not self.space.is_bounded and bool(steps[0].urns)

    def _precisions(self, steps: list[Step]) -> Iterator[Numbers]:
        """Ever longer floats. The mass of greater tables is a difference, and may be tiny."""
        yield HARDWARE_FLOATS
        # It is seldom far below the mass of the observed table.
        with precise():
            rarity = self._tables.bit_length() if self.uniform else self._surprise()
        bits = rarity + ENCLOSED_BITS + 2 * _GUARD_BITS
        yield Numbers(object, bits)
        yield Numbers(object, 4 * bits)

    def _surprise(self) -> int:
        """About −log₂ of the observed table's probability, without bounds."""
        space, counts = self.space, [count for row in self.table for count in row]
        log = _log_factorials([space.total, *counts]) - _log_factorials([*space.rows, *space.cols])
        return int(float(log / arb.const_log2())) + 1

    @cached_property
    def _tables(self) -> int:
        return count_tables(self.space)

    def _total(self, steps: list[Step], meter: Meter) -> tuple[int, list[int], list[int]]:
        """The weight of all tables: a number, times some factorials, divided by some others."""
        space = self.space
        if self.uniform:
            return self._tables, [], []
        if not space.is_bounded:
            return 1, [space.total, *self._highest(steps)], [*space.rows, *space.cols]
        whole, weight = self._bounded_total
        return weight, self._highest(steps), self._highest(whole)

    @cached_property
    def _bounded_total(self) -> tuple[list[Step], int]:
        meter = Meter("weighing the tables within the bounds")
        steps, history = self._whole_network(meter)
        meter.add(self._cost(LONG_INTEGERS, steps, [history]))
        return steps, int(Weigher(self.cells, steps, False, LONG_INTEGERS).replay(history)[0])

    def _whole_network(self, meter: Meter) -> tuple[list[Step], list[Merger]]:
        """All the paths, and a history in which each node is one entry."""
        steps = build_network(self.cells, self.scale.keys(), meter, prune=False)
        history = []
        for step in steps:
            edges = np.argsort(step.target)
            starts = ragged.offsets(np.bincount(step.target))
            history.append(Merger(step, step.source[edges], edges, starts))
        return steps, history

    def _highest(self, steps: list[Step]) -> list[int]:
        return [
            self.cells.kinds[kind].low + most
            for step in steps
            for kind, (_, most) in zip(step.kinds, step.spans, strict=True)
        ]

    def _cost(self, numbers: Numbers, steps: list[Step], histories: list[list[Merger]]) -> Cost:
        """Of replaying these histories, and pairing their last entries."""
        mergers = [merger for history in histories for merger in history]
        entries = 4 * max((len(merger.starts) for merger in mergers), default=0)
        operations = sum(len(merger.source) for merger in mergers) + entries
        operations += int(steps[-1].widths.sum()) * len(steps[-1].kinds)
        if numbers.dtype is not object:
            return Cost(16 * entries, ARRAY_ENTRY.seconds(operations * _FLOAT_PASSES))
        if numbers.bits:
            bits = factor_bits = numbers.bits
        elif self.uniform:
            bits, factor_bits = self._tables.bit_length(), 0
        else:
            widths = (most - least for step in steps for least, most in step.spans)
            highest = self._highest(steps)
            whole = sum(w * log2(h + 1) for w, h in zip(widths, highest, strict=True))
            bits, factor_bits = int(whole / 2), int(whole / len(steps))
        seconds = product_seconds(operations * _OBJECT_OPERATIONS, bits, factor_bits)
        return Cost(entries * (_OBJECT_BYTES + bits // 8), seconds)


def _log_factorials(counts: list[int]) -> Ball:
    return sum(map(FISHER.log, counts), arb(0))
