"""(c·I + G)^t·v through the minimal polynomial of v under G, in about log t long products."""

from functools import cache

import numpy as np
from flint import fmpz_mod_poly_ctx, fmpz_poly
from gmpy2 import invert, mpz, next_prime

from tablelaw.exact.arrays import Integers, integers
from tablelaw.markov.long_product import long_product, long_product_seconds
from tablelaw.markov.lumping import PRIME, Operator
from tablelaw.runtime.costs import Cost, product_seconds
from tablelaw.runtime.progress import track

_MOST_FOR_A_CHARPOLY = 64  # states


def _probe(size: int) -> np.typing.NDArray[np.int64]:
    return np.random.default_rng(1).integers(PRIME, size=size)


def _recurrence(sequence: list[int], prime: int) -> list[int]:
    """The monic polynomial of least degree that annihilates the sequence, by Berlekamp–Massey."""
    return [int(c) for c in fmpz_mod_poly_ctx(int(prime)).minpoly(sequence).coeffs()]


def likely_degree(generator: Operator, start: int) -> int:
    """The degree of the minimal polynomial modulo one prime. It is almost always the true one."""
    probe, vector = _probe(generator.size), np.zeros(generator.size, np.int64)
    vector[start] = 1
    sequence = []
    for _ in range(2 * generator.size):
        sequence.append(int(probe @ vector) % PRIME)
        vector = generator.modular(vector)
    return len(_recurrence(sequence, PRIME)) - 1


def krylov_cost(size: int, entries: int, degree: int, growth_bits: int, bits: int) -> Cost:
    """`growth_bits` is what one product by G adds to a number; the answer has `bits` bits."""
    short = degree * growth_bits
    seconds = (
        product_seconds(2 * degree * entries, short, growth_bits)
        + product_seconds(2 * degree * (short // 60 + 1), short + 100 * degree + 30_000, 1)
        + product_seconds(400 * degree + 10_000, 1, 1)  # the calls themselves
        + product_seconds(2, degree * bits, degree * bits)
        + 2
        * min(_division_seconds(degree, bits), long_product_seconds(degree, degree, bits, short))
        + long_product_seconds(degree, size, bits, short)
    )
    memory = (size * degree * (short + 600) + (size + 24 * degree) * bits) // 8
    return Cost(memory, seconds + product_seconds(size * degree, short, short // 2))


def power_by_krylov(
    generator: Operator, start: int, degree: int, multiple: int, steps: int
) -> Integers | None:
    """(multiple·I + generator)^steps on the unit vector `start`; None if `degree` was too low."""
    # With long entries and few states, the characteristic polynomial is the quicker to find.
    is_full = degree == generator.size <= _MOST_FOR_A_CHARPOLY
    vector, probe = integers(np.arange(generator.size) == start), integers(_probe(generator.size))
    basis, sequence = [vector], [probe @ vector]
    products = degree if is_full else 2 * degree - 1
    for power in track(range(1, products + 1), "finding a recurrence", products):
        vector = generator(vector)
        sequence.append(probe @ vector)
        if power <= degree:
            basis.append(vector)
    krylov = np.array(basis)
    if is_full:
        relation = integers(map(int, generator.dense().charpoly().coeffs()))
    else:
        radius = np.add.reduceat(abs(generator.entries), generator.starts).max()
        lifted = _lift(sequence, degree, limit=2 * (1 + radius) ** degree)
        if lifted is None or (lifted @ krylov).any():
            return None
        relation = lifted
    return long_product(_power_modulo(relation, multiple, steps), krylov[:degree])


def _power_modulo(relation: Integers, multiple: int, steps: int) -> Integers:
    """The coefficients of (multiple + y)^steps modulo the monic `relation`."""
    degree = len(relation) - 1
    modulus = fmpz_poly([int(c) for c in relation])

    def coefficients(polynomial: fmpz_poly, length: int) -> Integers:
        return integers(int(polynomial[k]) for k in range(length))

    @cache
    def overflow() -> Integers:
        """y^degree, …, y^(2·degree − 1), each reduced."""
        rows = [-relation[:-1]]
        for _ in range(degree - 1):
            rows.append(np.append(mpz(0), rows[-1][:-1]) + rows[-1][-1] * rows[0])
        return np.array(rows)

    @cache
    def reciprocal() -> fmpz_poly:
        return fmpz_poly([1]).left_shift(2 * degree) // modulus

    power, short = fmpz_poly([1]), 3 * modulus.height_bits()
    for bit in track(bin(steps)[2:], "raising to the power", steps.bit_length()):
        power *= power
        if bit == "1":
            power = power.left_shift(1) + power * int(multiple)
        if power.degree() < degree:
            continue
        bits = power.height_bits()
        # FLINT's products take the short coefficients to be as long as the others.
        if long_product_seconds(degree, degree, bits, short) < _division_seconds(degree, bits):
            low, high = np.split(coefficients(power, 2 * degree), 2)
            power = fmpz_poly([int(c) for c in low + long_product(high, overflow())])
        else:  # Barrett's division, which takes half as long as FLINT's own
            power -= (power.right_shift(degree) * reciprocal()).right_shift(degree) * modulus
    return coefficients(power, degree)


def _division_seconds(degree: int, bits: int) -> float:
    return product_seconds(3, degree * bits, degree * bits)


def _lift(sequence: list[int], degree: int, limit: int) -> Integers | None:
    """The integer recurrence, from its images modulo primes, taken until it stops changing."""
    relation, modulus, prime = integers([0] * (degree + 1)), 1, 1 << 61
    for _ in range(limit.bit_length() // 60 + 10):
        prime = next_prime(prime)
        image = _recurrence([int(term % prime) for term in sequence], prime)
        if len(image) != degree + 1:
            continue
        digits = (integers(image) - relation % prime) * invert(modulus, prime) % prime
        if not digits.any():
            return relation
        relation += modulus * np.where(digits > prime // 2, digits - prime, digits)
        modulus *= prime
    return None
