"""The running sampler against its tabulated law, over every string of bits, with no shortcut."""

import io
from collections import Counter
from itertools import chain

import numpy as np
import pytest
from gmpy2 import mpq

from tablelaw import Margins, OverBudget, ParameterError, paper_parameters, paper_sampler, stage_law
from tablelaw.explore.explorer import exact_outcomes
from tablelaw.proofs_checks.explored import law_of, same_law
from tablelaw.sampler.bits import BitSource, SeededBits
from tablelaw.sampler.bounded import BoundedSampler
from tablelaw.sampler.dense import DenseSampler
from tablelaw.sampler.dense_batches import Batches
from tablelaw.sampler.exact import ExactSampler
from tablelaw.verify.choices import Choices
from tablelaw.verify.correction import Correction
from tablelaw.verify.plan import make_plan

TINY = {"B": 1, "A": 1, "allowance": 0, "q_bin": 1, "H": 1, "J_D": 1, "offset_bits": 0}


def planned(rows, cols, **values):
    plan = make_plan(Margins(rows, cols), Choices(values))
    return plan, BoundedSampler(plan.graph.layout, plan.parameters, plan.graph.max_degree)


@pytest.mark.parametrize(
    ("rows", "cols", "values"),
    [
        ((3, 4), (2, 5), {"H": 3, "J_D": 2}),
        ((7, 5), (6, 6), {"B": 2, "A": 3, "H": 4, "q_bin": 2}),
        ((2, 3), (2, 1, 2), {"H": 2, "q_bin": 2, "offset_bits": 1}),
    ],
)
def test_whole_dense_draws(rows, cols, values):
    law = stage_law("dense", rows, cols, settings=TINY | values)
    sampler = paper_sampler(rows, cols, "dense", settings=TINY | values)
    assert same_law(law_of(DenseSampler(Margins(rows, cols), sampler.parameters).draw), law)


@pytest.mark.parametrize(
    ("rows", "cols", "values"),
    [
        ((1, 1), (1, 1), {"q_s": 3, "T": 2, "J_o": 2}),
        ((1, 1), (1, 1), {"q_s": 3, "T": 4, "J_o": 1}),
        ((1, 2, 2), (2, 3), TINY | {"U": 2, "q_s": 2, "T": 2, "J_o": 1}),
        ((2, 3), (3, 2), TINY | {"U": 2, "T": 0, "J_o": 3}),
    ],
)
def test_whole_bounded_runs(rows, cols, values):
    plan, sampler = planned(rows, cols, **values)
    assert same_law(law_of(sampler.draw), plan.exact.final)


def test_every_single_step():
    plan, sampler = planned((1, 2, 2), (1, 2, 2), **TINY, U=2, q_s=4, T=1, J_o=1)
    views = plan.graph.states.views
    for state, row in zip(views, plan.exact.kernel.rows, strict=True):
        assert same_law(law_of(sampler.walk, state, 1), {views[y]: p for y, p in row.items()})


def test_the_whole_exact_sampler_is_uniform():
    plan, bounded = planned((1, 1), (1, 1), q_s=3, T=2, J_o=1, D=1)
    sampler = ExactSampler(bounded, lambda: Correction(plan).weights)
    assert plan.exact.final.distance_from_uniform() > 0
    assert set(law_of(sampler.draw).values()) == {mpq(1, 2)}


def test_the_correction_branch_rejects_and_draws_by_its_weights():
    plan, bounded = planned((2, 2), (2, 2), q_s=4, T=1, J_o=1, D=0)
    weights = Correction(plan).weights
    sampler, total = ExactSampler(bounded, lambda: weights), int(weights.denominator)

    def forced(chooser):
        tickets = iter([total, chooser.below(total)])  # the first is out of range
        bits = BitSource(lambda _: next(tickets))
        return sampler.draw(bits), bits.bits_read

    law = exact_outcomes(forced)
    assert law == {(table, 2 * total.bit_length()): mass for table, mass in weights.items()}


def test_the_correction_is_forced_by_zero_bits_on_a_tuned_instance():
    tickets = chain([0, 0], iter(lambda: pytest.fail("read too much"), None))
    sampler = paper_sampler([2, 2], [2, 2], "exact", seed=BitSource(lambda _: next(tickets)))
    assert sampler.draw() == ((0, 2), (2, 0))
    assert sampler.bits_read > 100_000


def test_bulk_codes_are_uniform_and_all_counted():
    bits = SeededBits(3)
    counts = Counter(bits.codes_below(3, 3, 80_000))
    assert bits.bits_read == 240_000
    assert sorted(counts) == [0, 1, 2]
    assert all(abs(count - 10_000) < 400 for count in counts.values())


def test_seeded_runs_repeat_and_reach_every_table():
    def run(seed):
        return list(paper_sampler([1, 2, 2], [2, 3], "bounded", accuracy=4, seed=seed).draws(60))

    assert run(1) == run(np.random.default_rng(1)) != run(2)
    assert set(run(1)) == set(stage_law("uniform", [1, 2, 2], [2, 3]))


def test_samplers_that_cannot_run_say_so_before_drawing():
    with pytest.raises(OverBudget, match="running the sampler"):
        paper_sampler([2, 2], [2, 2], "bounded", paper=True)
    with pytest.raises(ParameterError, match="negative weight"):
        paper_sampler([2, 2], [2, 2], "exact", settings={"T": 1})


class Scripted:
    """Stands for a NumPy generator, and keeps what it gave."""

    def __init__(self):
        self.given, self.real = [], np.random.default_rng(3)

    def integers(self, top, size):
        self.given.append((top, self.real.integers(top, size=size)))
        return self.given[-1][1]


@pytest.mark.parametrize("block", [Margins((7, 5), (6, 6)), Margins((4, 5), (3, 3, 3))])
def test_a_batch_is_the_same_trials_on_the_same_bits(block):
    values = {"B": 2, "A": 5, "allowance": 0, "q_bin": 2, "H": 23, "J_D": 1, "offset_bits": 3}
    p = paper_parameters(block, settings=values)
    sampler, script = DenseSampler(block, p), Scripted()
    batches = Batches.if_small(sampler.bins, p)
    free_values, counts = batches.trials(script, 40)
    *walks, (_, offsets) = script.given
    width = batches._step.width
    for k in range(40):
        corner, read = (0,) * block.free_cells, 0
        text = "".join(f"{codes[k]:0{top.bit_length() - 1}b}" for top, codes in walks)
        for start in range(0, len(text), width):
            string = io.StringIO(text[start : start + width])
            bits = BitSource(lambda n, string=string: int(string.read(n), 2))
            corner, read = sampler.walk(corner, 1, bits), read + bits.bits_read
        for w, v, z, found in zip(
            sampler.bins.widths, corner, offsets[k], free_values[k], strict=True
        ):
            bits = BitSource(lambda _, z=z: int(z))
            assert found == w * v + sampler.offset(w, bits)
            read += bits.bits_read
        assert (len(text), read) == (23 * width, counts[k])
