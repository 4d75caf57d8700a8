"""A vector of very long integers times a matrix of shorter ones, exactly, at the speed of BLAS.

The long numbers are cut into chunks as long as the short ones. The product of the two matrices is
taken modulo many primes, and rebuilt by the Chinese remainder theorem. Each of those steps is a
matrix product whose sums are integers below 2^53, which float64 holds with no rounding.
"""

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from gmpy2 import mpz, prev_prime

from tablelaw.exact.arrays import Floats, Integers, integers
from tablelaw.runtime.blas import one_thread
from tablelaw.runtime.costs import FLOAT_PRODUCT, product_seconds
from tablelaw.runtime.progress import track

_LIMB = 16
_LONGEST_SHORT = 2**14  # bits; the conversions are quadratic, and their sums must stay exact
_BLOCK_BYTES, _ROWS_AT_ONCE = 2**25, 8
_BIAS = 2**60  # makes every word positive


def _modular_seconds(rows: int, columns: int, long_bits: int, short_bits: int) -> float:
    chunk = _chunk_bits(short_bits)
    primes, limbs, chunks = chunk // 10, chunk // _LIMB, long_bits // chunk + 1
    conversions = (rows * columns // 2 + chunks * (rows + 2 * columns)) * (limbs + 60) * primes
    operations = conversions + rows * columns * (chunks * primes + 8000) + 10**8
    return 1.7 * FLOAT_PRODUCT.seconds(operations)  # the matrices are narrow


def long_product_seconds(rows: int, columns: int, long_bits: int, short_bits: int) -> float:
    direct = product_seconds(rows * columns, long_bits, short_bits // 2)
    if short_bits > _LONGEST_SHORT:
        return direct
    return min(direct, _modular_seconds(rows, columns, long_bits, short_bits))


def long_product(vector: Integers, matrix: Integers) -> Integers:
    """`vector @ matrix`, by whichever way is estimated to be cheaper."""
    sizes = *matrix.shape, _bit_length(vector), max(map(_bit_length, matrix))
    if long_product_seconds(*sizes) == _modular_seconds(*sizes):
        with one_thread():
            return modular_product(vector, matrix)
    return integers(vector @ column for column in track(matrix.T, "long products", sizes[1]))


def _bit_length(values: Integers) -> int:
    return int(max(values.max().bit_length(), values.min().bit_length()))


def _chunk_bits(short_bits: int) -> int:
    return (short_bits // 256 + 2) * 256


def _limbs(values: Iterable[int], count: int) -> Floats:
    """A row of `count` limbs for each value, least first. The top one carries the sign."""
    raw = b"".join([value.to_bytes(2 * count, "little", signed=True) for value in values])
    unsigned = np.frombuffer(raw, "<u2").reshape(-1, count)
    limbs = unsigned.astype(float)
    limbs[:, -1] = unsigned[:, -1].view("<i2")
    return limbs


def modular_product(vector: Integers, matrix: Integers) -> Integers:
    rows, columns = matrix.shape
    row_limbs = [_bit_length(row) // _LIMB + 1 for row in matrix]
    width = _chunk_bits(_LIMB * max(row_limbs)) // _LIMB
    chunks = _bit_length(vector) // (_LIMB * width) + 1
    primes, modulus = [1 << min(23, (53 - rows.bit_length()) // 2)], 1
    while modulus.bit_length() < _LIMB * (width + max(row_limbs)) + rows.bit_length() + 3:
        primes.append(prev_prime(primes[-1]))
        modulus *= primes[-1]
    primes = primes[1:]
    p = np.array(primes, float)[:, None]

    def reduced(x: Floats) -> Floats:
        """Residues of at most about p/2 in size, a row for each prime."""
        quotient = np.rint(x * (1 / p))
        x -= np.multiply(quotient, p, out=quotient)
        return x

    places = np.ones((len(p), width))
    for j in range(1, width):
        places[:, j : j + 1] = reduced(places[:, j - 1 : j] * 2.0**_LIMB)
    inverses = np.array([pow(modulus // prime, -1, prime) for prime in primes], float)[:, None]
    scaled_places = reduced(places * inverses)
    left = np.empty((len(p), rows, chunks))
    for i, value in enumerate(vector):
        left[:, i] = reduced(scaled_places @ _limbs([value], chunks * width).reshape(-1, width).T)
    basis_width = modulus.bit_length() // _LIMB + 1
    basis = _limbs([*(modulus // prime for prime in primes), -modulus], basis_width)

    block = max(1, min(columns, _BLOCK_BYTES // (8 * len(p) * max(rows, chunks))))
    right, products = np.empty((len(p), rows, block)), []
    for start in track(range(0, columns, block), "long products", -(-columns // block)):
        count = min(block, columns - start)
        for i in range(0, rows, _ROWS_AT_ONCE):
            some = slice(i, i + _ROWS_AT_ONCE)
            limbs = max(row_limbs[some])
            entries = _limbs(matrix[some, start : start + count].ravel(), limbs)
            converted = reduced(places[:, :limbs] @ entries.T)
            right[:, some, :count] = converted.reshape(len(p), -1, count)
        for residues in (right[:, :, :count].transpose(0, 2, 1) @ left).transpose(1, 0, 2):
            residues = reduced(residues.copy())
            # The true value is under a quarter of the modulus, so this rounding cannot go wrong.
            wraps = np.rint(1 / p.T @ residues)
            products.append(_joined(np.vstack([residues, wraps]).T @ basis, width))
    return integers(products)


def _joined(digits: Floats, width: int) -> int:
    """Σ digits[c, j]·2^(16(c·width + j)), for digits below 2^53 in size."""
    chunks, length = digits.shape
    spans = -(-length // width)
    words = np.zeros((chunks + spans, width), np.int64)
    for span in range(spans):
        part = digits[:, span * width : (span + 1) * width]
        words[span : span + chunks, : part.shape[1]] += part.astype(np.int64)
    lanes = (words + _BIAS).reshape(-1, 4).T.astype("<i8", order="C")
    total = sum(
        mpz.from_bytes(lane.tobytes(), "little") << _LIMB * k for k, lane in enumerate(lanes)
    )
    return total - _total_bias(words.size)


@lru_cache(1)
def _total_bias(words: int) -> int:
    return _BIAS * (((mpz(1) << _LIMB * words) - 1) // ((1 << _LIMB) - 1))
