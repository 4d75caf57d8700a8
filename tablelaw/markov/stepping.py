"""Two ways to take every step of an exact walk, one for long entries and one for short."""

import numpy as np
from gmpy2 import mpz

from tablelaw.exact.arrays import Floats, Indices, Integers, integers
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.lumping import Operator
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.costs import ARRAY_ENTRY, FLOAT_PRODUCT, LIBRARY_CALL, NEVER, Cost
from tablelaw.runtime.progress import track

_LIMB = 32
# With row sums up to this, a limb stays below 2^32 + 2^22 after one carry, and a sum below 2^53.
_MOST_ROW_SUM = 2**21 - 2**12
_BLOCK_BITS = _MOST_ROW_SUM.bit_length() - 1
_LONGEST_STEP = 16  # bits, which leaves room for a state that many others flow into


def shared_products(kernel: Kernel, classes: Indices) -> tuple[Operator, Operator]:
    """One step on the classes' values, as two operators, the second with small entries.

    What leaves a state is what arrives elsewhere, so the first forms each long product once.
    """
    size = int(classes.max()) + 1
    is_leader = np.zeros(kernel.size, bool)
    is_leader[np.unique(classes, return_index=True)[1]] = True
    values, kinds = np.unique(np.append(kernel.numerators, kernel.denominator), return_inverse=True)
    keys = classes[kernel.sources] * len(values) + kinds[:-1]
    arriving, leaving = is_leader[kernel.targets], is_leader[kernel.sources]
    rows = [classes[kernel.targets[arriving]], classes[kernel.sources[leaving]], np.arange(size)]
    wanted = [keys[arriving], keys[leaving], np.arange(size) * len(values) + kinds[-1]]
    signs = np.repeat([1, -1, 1], list(map(len, rows)))
    products, which = np.unique(np.concatenate(wanted), return_inverse=True)
    columns, kind = np.divmod(products, len(values))
    return (
        Operator(np.arange(len(products)), columns, integers(values[kind])),
        Operator.summed(np.concatenate(rows), which, integers(signs)),
    )


def repeated(operators: tuple[Operator, ...], size: int, start: int, steps: int) -> Integers:
    values = integers(np.arange(size) == start)
    for _ in track(range(steps), "propagating", steps):
        for operator in operators:
            values = operator(values)
    return values


def limb_cost(size: int, step_bits: int, steps: int) -> Cost:
    if step_bits > _LONGEST_STEP:
        return Cost(NEVER, NEVER)
    block = _BLOCK_BITS // max(1, step_bits)
    rounds, limbs = steps // block + block, steps * step_bits // _LIMB + 2
    words = rounds * size * (limbs // 2 + 4)
    seconds = 1.5 * FLOAT_PRODUCT.seconds(size * (words + block * size**2))  # narrow matrices
    seconds += ARRAY_ENTRY.seconds(words // 2 + size**2) + LIBRARY_CALL.seconds(
        3 * rounds + size + 20
    )
    return Cost(min(32 * size * (size + limbs), NEVER), seconds)


def power_by_limbs(step: Operator, start: int, steps: int) -> Integers | None:
    """step^steps on the unit vector `start`, for entries that are short and not negative.

    The numbers are cut into limbs, and BLAS takes several steps at once on all of them. Every sum
    is an integer below 2^53, so nothing is rounded. None if a single step is already too much.
    """
    single = np.zeros((step.size, step.size))
    np.add.at(single, (step.columns, step.rows), step.entries.astype(float))
    growth = int(single.sum(axis=0).max())
    if growth > _MOST_ROW_SUM:
        return None
    with one_thread():
        block, length = single, 1
        while length < steps // 16 and (block.sum(axis=0) @ single).max() <= _MOST_ROW_SUM:
            block, length = block @ single, length + 1
        limbs = (np.arange(step.size) == start).astype(float)[None]
        rounds, rest = divmod(steps, length)
        for turn in track(range(rest + rounds), "propagating", rest + rounds):
            limbs = _carried(limbs, single if turn < rest else block)
    high, low = (part.astype("<u4").tobytes() for part in np.divmod(limbs.T.copy(), 2.0**_LIMB))
    width = len(low) // step.size
    return integers(
        mpz.from_bytes(low[at : at + width], "little")
        + (mpz.from_bytes(high[at : at + width], "little") << _LIMB)
        for at in range(0, len(low), width)
    )


def _carried(limbs: Floats, matrix: Floats) -> Floats:
    """limbs @ matrix, with what passes each limb moved up into the next."""
    product = np.empty((len(limbs) + 1, len(matrix)))
    sums = np.matmul(limbs, matrix, out=product[:-1])
    product[-1] = 0
    carries = sums * 2.0**-_LIMB
    np.floor(carries, out=carries)
    product[1:] += carries
    carries *= 2.0**_LIMB
    sums -= carries
    return product if product[-1].any() else sums
