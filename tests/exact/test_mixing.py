import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw.markov.kernel import Kernel
from tablelaw.markov.mixing import mixing_time
from tablelaw.runtime.errors import OverBudget

HALVES = [mpq(1, 2)] * 2


def flip(p):
    return Kernel.from_rows([{1: p}, {0: p}])


def step_by_step(kernel, target, threshold, start):
    law, t = [mpq(x == start) for x in range(kernel.size)], 0
    while sum(abs(p - q) for p, q in zip(law, target, strict=True)) > 2 * threshold:
        rows = list(zip(law, kernel.rows, strict=True))
        law, t = [sum(p * row.get(y, 0) for p, row in rows) for y in range(kernel.size)], t + 1
    return t


@given(st.lists(st.integers(1, 5), min_size=1, max_size=5), st.sampled_from([1, 2, 7, 60]))
def test_metropolis_chains_match_stepping(masses, bits):
    n, threshold = len(masses), mpq(1, 2**bits)
    target = [mpq(mass, sum(masses)) for mass in masses]
    kernel = Kernel.from_rows(
        [
            {y: min(1, target[y] / target[x]) / mpq(3) for y in (x - 1, x + 1) if 0 <= y < n}
            for x in range(n)
        ]
    )
    times = [step_by_step(kernel, target, threshold, start) for start in range(n)]
    assert mixing_time(kernel, target, threshold) == max(times)
    assert mixing_time(kernel, target, threshold, starts=[n // 2]) == times[n // 2]


def test_a_tie_is_settled_exactly():
    after_five = mpq(1, 2 * 3**5)
    assert mixing_time(flip(mpq(1, 3)), HALVES, after_five) == 5
    assert mixing_time(flip(mpq(1, 3)), HALVES, after_five - mpq(1, 10**80)) == 6


def test_a_slow_chain():
    # (1 − 2p)^t ≤ 1/2 first at t = ⌈ln 2 / −ln(1 − 2p)⌉.
    assert mixing_time(flip(mpq(1, 2 * 10**7)), HALVES, mpq(1, 4)) == 6_931_472


def test_a_periodic_chain_is_refused():
    with pytest.raises(OverBudget, match="not within 1/4"):
        mixing_time(flip(mpq(1)), HALVES, mpq(1, 4))
