"""A walk's distance from a target after many steps, enclosed by squaring in machine words.

Every rounding is downward, so the law found lies below the true one entry by entry. The mass that
it has lost then bounds the error in its distance.
"""

import numpy as np
from gmpy2 import mpq

from tablelaw.exact.arrays import Integers, integers
from tablelaw.exact.enclosure import Enclosure
from tablelaw.markov.definite import shifted_product
from tablelaw.markov.kernel import Kernel
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.costs import ARRAY_ENTRY, FLOAT_PRODUCT, LIBRARY_CALL, Cost

_BITS = 42  # two limbs
_STATES_A_STEP = 12  # squaring costs as much as one single step for each so many states


def rounded_walk_cost(size: int, steps: int) -> Cost:
    squaring = FLOAT_PRODUCT.seconds(4 * size**3) + ARRAY_ENTRY.seconds(8 * size**2)
    return Cost(80 * size**2, steps.bit_length() * (squaring + LIBRARY_CALL.seconds(60)))


def enclosed_distance(kernel: Kernel, start: int, steps: int, masses: Integers) -> Enclosure:
    """In total variation, from the law proportional to `masses`. Its width is about n·t·2^−42."""
    holding = kernel.denominator - kernel.leaving
    power = np.diag(((holding << _BITS) // kernel.denominator).astype(np.int64))
    power[kernel.sources, kernel.targets] = (kernel.numerators << _BITS) // kernel.denominator
    law = (np.arange(kernel.size) == start).astype(np.int64)[None] << _BITS
    with one_thread():
        while steps > kernel.size // _STATES_A_STEP + 1:
            steps, is_odd = divmod(steps, 2)
            if is_odd:
                law = shifted_product(law, power, _BITS)[0]
            power = shifted_product(power, power, _BITS)[0]
        for _ in range(steps):
            law = shifted_product(law, power, _BITS)[0]
    total, found = masses.sum(), integers(law[0])
    excess = np.maximum(found * total - (masses << _BITS), 0).sum()
    lost = (1 << _BITS) - found.sum()
    return Enclosure.between(
        mpq(excess, total << _BITS), mpq(excess + lost * total, total << _BITS)
    )
