"""The dense sampler's exact output law (6.6) on one block."""

from functools import cache
from math import prod

import numpy as np
from gmpy2 import mpq, mpz

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.paper.parameters import DENSE, Parameters
from tablelaw.enumerate.spaces.counting import count_tables
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.enumerate.spaces.tables import iter_tables
from tablelaw.exact.arrays import Integers
from tablelaw.exact.numbers import Rational, cancel_twos
from tablelaw.laws.first_success import FirstSuccessLaw
from tablelaw.laws.law import Law
from tablelaw.laws.origin import Origin
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.powers import likely_cost, propagate
from tablelaw.runtime.budget import require, roughly
from tablelaw.runtime.costs import LIBRARY_CALL, PYTHON_STEP, Cost, product_seconds
from tablelaw.sampler.rules import listed_bin_moves, offset_width


def listed_tables(margins: Margins, count: int | None = None) -> list[Table]:
    count = count_tables(margins) if count is None else count
    size = 200 + 100 * len(margins.rows) + 10 * prod(margins.shape)
    require(
        f"listing {roughly(count)} tables", count * size, PYTHON_STEP.seconds(count * size // 10)
    )
    return list(iter_tables(margins))


def bin_kernel(bins: Bins, q_bin: int, side: int) -> tuple[list[Bin], Integers, Kernel]:
    """The bins with every index below `side`, their exponents, and the bin chain on them."""
    corners, exponents, moves = listed_bin_moves(bins, side)
    targets, zeros = np.array(moves, object).reshape(-1, 2).T
    sources, targets = np.arange(len(corners)).repeat(len(moves[0])), targets.astype(np.int64)
    moving, longest = sources != targets, zeros.max()
    require("writing out the bin chain", memory=(len(zeros) + 2) * (longest + q_bin) // 4)
    numerators = np.left_shift(mpz(1), longest - zeros[moving], dtype=object)
    denominator = mpz(1) << (longest + q_bin)
    kernel = Kernel(len(corners), sources[moving], targets[moving], numerators, denominator)
    return corners, exponents, kernel


def offset_count(offset: int, width: int, kappa: int) -> int:
    """(6.5): how many of the 2^κ strings give this offset."""
    return (-offset << kappa) // width - (-(offset + 1) << kappa) // width


def offset_distance(width: int, kappa: int) -> Rational:
    """An offset's distance from uniform, times 2^κ. Exactly t = 2^κ mod w offsets are heavier."""
    heavier = pow(2, kappa, width)
    return mpq(heavier * (width - heavier), width)


def _reachable_side(bins: Bins, parameters: Parameters) -> int:
    return min(bins.side, parameters.H + 1)


def trial_cost(bins: Bins, parameters: Parameters, tables: int) -> Cost:
    count = _reachable_side(bins, parameters) ** bins.dimension
    moves = count * (2 * bins.dimension + 1)
    step_bits = parameters.q_bin + -(-bins.A // bins.B)
    walk = likely_cost(count, moves, step_bits, parameters.H)
    offset_bits = bins.dimension * offset_width(max(bins.widths), parameters.offset_bits)
    bits = parameters.H * step_bits + offset_bits
    return Cost(
        walk.memory + 400 * moves + tables * (600 + bits // 4),
        walk.seconds
        + product_seconds(tables, bits, offset_bits)
        + LIBRARY_CALL.seconds(moves + 8 * tables),
    )


def dense_law(block: Margins, parameters: Parameters) -> Law:
    """μ on the tables of `block`."""
    origin = Origin("dense", block.rows, block.cols, parameters.values(DENSE))
    if not block.free_cells:
        return Law([block.greedy_table()], [1], 1, origin)
    bins, count = Bins(block, parameters), count_tables(block)
    require(f"the exact dense law of {block}", *trial_cost(bins, parameters, count))
    corners, _, kernel = bin_kernel(bins, parameters.q_bin, _reachable_side(bins, parameters))
    ends, denominator = propagate(kernel, 0, parameters.H)
    end_of = dict(zip(corners, ends, strict=True))
    kappas = [offset_width(width, parameters.offset_bits) for width in bins.widths]
    strings = cache(offset_count)
    tables, masses = listed_tables(block, count), []
    for table in tables:
        corner, offsets = bins.locate(table)
        masses.append(end_of.get(corner, 0) * prod(map(strings, offsets, bins.widths, kappas)))
    trial = Law(tables, *cancel_twos(masses, denominator << sum(kappas)), origin)
    return FirstSuccessLaw(trial, parameters.J_D, block.greedy_table(), origin)
