"""The step rules that the running sampler and the tabulation of its law both follow."""

from collections.abc import Callable
from typing import NamedTuple

from tablelaw.enumerate.paper.bins import Bin, Bins
from tablelaw.enumerate.spaces.margins import Margins, Table
from tablelaw.exact.arrays import Integers

Shift = dict[tuple[int, int], int]  # the nonzero entries of D_XY


def bin_moves(corner: Bin, side: int, exponent: Callable[[Bin], int]) -> list[tuple[Bin, int]]:
    """For each of the 2e codes: the bin it proposes, and how many zero bits accept it."""
    moves = []
    for axis, index in enumerate(corner):
        for moved in (index + 1, index - 1):
            target = (*corner[:axis], moved, *corner[axis + 1 :]) if 0 <= moved < side else corner
            moves.append((target, int(max(0, exponent(target) - exponent(corner)))))
    return moves


class BinMoves(NamedTuple):
    """The bins with every index below some side, in lexicographic order."""

    corners: list[Bin]
    exponents: Integers
    moves: list[list[tuple[int, int]]]  # `bin_moves` of each, with the target as its number


def listed_bin_moves(bins: Bins, side: int) -> BinMoves:
    corners = bins.corners(side)
    exponents = bins.exponents(corners)
    number = {corner: k for k, corner in enumerate(corners)}
    exponent = dict(zip(corners, map(int, exponents), strict=True)).__getitem__
    moves = [
        [(number[target], zeros) for target, zeros in bin_moves(corner, side, exponent)]
        for corner in corners
    ]
    return BinMoves(corners, exponents, moves)


def offset_width(width: int, spare_bits: int) -> int:
    """κ of (5.17)."""
    return width.bit_length() + spare_bits


def shift(source: Margins, target: Margins) -> Shift:
    """D_XY: what to add to a table with the margins `source` to give it the margins `target`."""
    if not source.rows:
        return {}
    rows = [new - old for old, new in zip(source.rows, target.rows, strict=True)]
    cols = [new - old for old, new in zip(source.cols, target.cols, strict=True)]
    entries = {(0, 0): rows[0] - sum(cols[1:])}
    entries |= {(i, 0): change for i, change in enumerate(rows) if i}
    entries |= {(0, j): change for j, change in enumerate(cols) if j}
    return {cell: change for cell, change in entries.items() if change}


def shift_matrix(change: Shift, shape: tuple[int, int]) -> Table:
    return tuple(tuple(change.get((i, j), 0) for j in range(shape[1])) for i in range(shape[0]))


def lowering(change: Shift) -> Shift:
    """The part of a shift on which the paper's acceptance depends."""
    return {cell: amount for cell, amount in change.items() if amount < 0}
