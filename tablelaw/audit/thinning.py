"""How far apart correlated draws must be, to pass as independent.

This only proposes a thinning, so floats will do: the tests on the thinned draws decide.
"""

from collections.abc import Iterable
from math import isqrt, log, sqrt

import numpy as np

from tablelaw.exact.arrays import Floats, Indices

FEWEST_DRAWS = 30  # fewer than this, after thinning or resampling, support no verdict
BURN_IN_SHARE = 10  # one part in this many is dropped from the start of a chain

_SAFETY = 3  # a correlation that just escapes notice at one lag is about cubed at this multiple
_NOISE_ODDS = 50  # to one, against independent draws seeming correlated in some cell


def find_thinning(cells: Iterable[Indices], least: int = 1) -> int | None:
    """1 if no cell shows correlation, and None if too few draws would be left."""
    series = [_standardised(cell) for cell in cells if cell.min() != cell.max()]
    if not series:
        return 1
    size, lag = len(series[0]), least
    deviations = sqrt(2 * log(_NOISE_ODDS * len(series)))
    while lag == 1 or size - size // BURN_IN_SHARE >= FEWEST_DRAWS * _SAFETY * lag:
        if all(_has_forgotten(each, lag, deviations) for each in series):
            return 1 if lag == 1 else _SAFETY * lag
        lag += max(1, lag // 2)
    return None


def _standardised(cell: Indices) -> Floats:
    values = (cell - cell.min()).astype(np.float64)
    return np.asarray((values - values.mean()) / values.std())


def _has_forgotten(series: Floats, lag: int, deviations: float) -> bool:
    """Whether a cell's autocorrelation at this lag, and its drift beyond it, are within noise."""
    correlation = series[:-lag] @ series[lag:] / len(series)
    # Bartlett's standard error, for a correlation that lasts about as long as the lag.
    if abs(correlation) > deviations * sqrt(lag / len(series)):
        return False
    # A slow, weak component hides at any one lag, but not in the means of long batches.
    thinned = series[::lag]
    batches = isqrt(len(thinned))
    means = thinned[: batches**2].reshape(batches, batches).mean(axis=1)
    return bool(batches * means.var() <= 1 + 2 * deviations / sqrt(batches))
