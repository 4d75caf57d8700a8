from fractions import Fraction

import numpy as np
import pytest
from gmpy2 import mpq
from hypothesis import given
from hypothesis import strategies as st

from tablelaw import OverBudget, exchange_graph
from tablelaw.exact.arrays import integers
from tablelaw.markov import lumping
from tablelaw.markov.kernel import Kernel
from tablelaw.markov.krylov import likely_degree, power_by_krylov
from tablelaw.markov.long_product import modular_product
from tablelaw.markov.lumping import Operator, lump
from tablelaw.markov.powers import Propagation, propagate
from tablelaw.markov.rounded_walk import enclosed_distance
from tablelaw.markov.stepping import power_by_limbs, repeated, shared_products
from tablelaw.verify.kernels import SmallChain


def stepped(kernel, start, steps):
    law = {start: mpq(1)}
    for _ in range(steps):
        law, before = {}, law
        for x, mass in before.items():
            for y, chance in kernel.rows[x].items():
                law[y] = law.get(y, 0) + mass * chance
    return [law.get(x, 0) for x in range(kernel.size)]


def cycle(size, denominator=8):
    chance = mpq(1, denominator)
    return Kernel.from_rows([{(x + s) % size: chance for s in (1, -1)} for x in range(size)])


@st.composite
def kernels(draw):
    size = draw(st.integers(1, 6))
    top = draw(st.sampled_from([1, 3, 2**70]))
    denominator = draw(st.sampled_from([6 * top, 8 * top]))
    row = st.lists(st.integers(0, top), min_size=size, max_size=size)
    rows = draw(st.lists(row, min_size=size, max_size=size))
    return Kernel.from_rows([{y: Fraction(n, denominator) for y, n in enumerate(r)} for r in rows])


@given(kernels(), st.integers(0, 150))
def test_propagation_matches_single_steps(kernel, steps):
    numerators, denominator = propagate(kernel, 0, steps)
    assert [mpq(n, denominator) for n in numerators] == stepped(kernel, 0, steps)
    assert any(n % 2 for n in [*numerators, denominator])


@given(kernels(), st.integers(0, 60))
def test_the_recurrence_matches_single_steps(kernel, steps):
    classes, step = lump(kernel, 0, 10)
    generator = step.minus(kernel.denominator)
    degree = likely_degree(generator, classes[0])
    values = power_by_krylov(generator, classes[0], degree, kernel.denominator, steps)
    assert [mpq(v, kernel.denominator**steps) for v in values[classes]] == stepped(kernel, 0, steps)


@given(kernels(), st.integers(0, 200), st.sampled_from([0, 10]))
def test_shared_products_and_limbs_match_single_steps(kernel, steps, rounds):
    classes, step = lump(kernel, 0, rounds)
    wanted = [p * kernel.denominator**steps for p in stepped(kernel, 0, steps)]
    shared = repeated(shared_products(kernel, classes), step.size, classes[0], steps)
    assert list(shared[classes]) == wanted
    by_limbs = power_by_limbs(step, classes[0], steps)
    assert kernel.denominator > 2**20 if by_limbs is None else list(by_limbs[classes]) == wanted


@pytest.mark.parametrize("row_sum", [2**21 - 2**12, 1446, 127])
def test_limbs_are_exact_at_the_greatest_row_sum(row_sum):
    step = Operator.summed(*np.divmod(np.arange(4), 2), integers([row_sum - 1, 1, 3, row_sum - 3]))
    assert list(power_by_limbs(step, 0, 700)) == list(repeated((step,), 2, 0, 700))


def test_shared_products_follow_a_lumping():
    classes, step = lump(cycle(8), 0, 10)
    shared = repeated(shared_products(cycle(8), classes), 5, classes[0], 30)
    assert list(shared) == list(repeated((step,), 5, classes[0], 30))


@given(kernels(), st.integers(0, 150))
def test_a_rounded_walk_encloses_the_exact_distance(kernel, steps):
    masses = integers(range(1, kernel.size + 1))
    law = stepped(kernel, 0, steps)
    exact = sum(abs(p - mpq(mass, masses.sum())) for p, mass in zip(law, masses, strict=True)) / 2
    low, high = enclosed_distance(kernel, 0, steps, masses).rationals()
    assert low <= exact <= high <= low + mpq(1, 10**8)


@given(st.randoms(), st.integers(1, 9), st.integers(0, 9000), st.integers(0, 1500), st.booleans())
def test_the_modular_product_matches_a_plain_one(rng, rows, long_bits, short_bits, extreme):
    def numbers(count, bits):
        draw = (lambda: 2**bits - 1) if extreme else (lambda: rng.getrandbits(rng.randint(0, bits)))
        return integers(rng.choice((1, 1, -1)) * draw() for _ in range(count))

    vector, matrix = numbers(rows, long_bits), numbers(3 * rows, short_bits).reshape(rows, 3)
    assert list(modular_product(vector, matrix)) == list(vector @ matrix)


def test_a_long_walk_on_a_real_graph_matches_modular_steps():
    graph = exchange_graph([4, 3], [2, 3, 2])
    kernel, steps = SmallChain(graph).ideal_kernel(14), 3000
    numerators, denominator = propagate(kernel, 0, steps)
    _, step = lump(kernel, 0, rounds=0)
    law = (np.arange(kernel.size) == 0).astype(np.int64)
    for _ in range(steps):
        law = step.modular(law)
    scale = kernel.denominator**steps // denominator
    assert list(numerators * scale % lumping.PRIME) == list(law)


def test_a_recurrence_of_too_low_a_degree_is_not_trusted():
    classes, step = lump(cycle(9), 0, 10)
    generator = step.minus(8)
    assert likely_degree(generator, classes[0]) == 5
    assert power_by_krylov(generator, classes[0], 4, 8, 100) is None


def test_mirror_states_are_lumped():
    classes, _ = lump(cycle(8), 0, 10)
    assert len(set(classes)) == 5
    assert list(classes[1:4]) == list(classes[:4:-1])


@pytest.mark.parametrize("wrong", [[0, 1, 1, 1, 1], [0, 1, 2, 1, 2]])
def test_classes_from_a_hash_collision_are_not_trusted(monkeypatch, wrong):
    monkeypatch.setattr(lumping, "_refine", lambda *_: np.array(wrong))
    classes, _ = lump(cycle(5), 0, 10)
    assert list(classes) == list(range(5))


def test_long_walks_take_the_recurrence_and_huge_ones_are_refused():
    assert Propagation(cycle(9), 0, 10**6).cost.seconds < 30
    with pytest.raises(OverBudget, match="GiB of memory"):
        propagate(cycle(9), 0, 10**400)
