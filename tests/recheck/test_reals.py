from fractions import Fraction

from hypothesis import given
from hypothesis import strategies as st

from tablelaw import count_tables
from tablelaw.recheck.reals import Span, largest, lies_in, not_above, power_of_half
from tablelaw.recheck.tables import all_tables, table_count
from tablelaw.recheck.walks import first_success, walk
from tablelaw.testing.strategies import margins

POSITIVE = st.builds(
    lambda top, bottom, power: Fraction(top, bottom) * Fraction(2) ** power,
    st.integers(1, 10**30),
    st.integers(1, 10**30),
    st.integers(-2000, 2000),
)


def ends(span):
    return [mantissa * Fraction(2) ** exponent for mantissa, exponent in span]


@given(POSITIVE, POSITIVE, st.integers(0, 9))
def test_intervals_round_outward_and_stay_sharp(a, b, power):
    x = Span.of(a)
    results = {a + b: x.plus(b), a * b: x.times(b), 1 / a: x.inverse(), a**power: x.power(power)}
    for exact, span in results.items():
        low, high = ends(span)
        assert low <= exact <= high <= low * (1 + Fraction(1, 2**700))
    low, high = ends(x.minus(b))
    assert low <= a - b <= high
    assert a <= ends(x.up_to_root())[1] ** 2 <= a * (1 + Fraction(1, 2**700))
    assert not_above(x, Span.of(b)) in (a <= b, None if a == b else a <= b)
    low, high = ends(Span.of(largest([x, b, Span.of(0, b)])))
    assert low <= max(a, b) <= high


def test_exponents_may_have_hundreds_of_digits():
    tiny = Span.of(Fraction(1, 4)).power(10**250)
    assert lies_in(tiny, power_of_half(2 * 10**250))
    assert not lies_in(tiny.plus(tiny.times(tiny)), power_of_half(2 * 10**250))
    assert not_above(tiny, 0) is False
    assert not_above(tiny.plus(1), 1) is None


@given(margins(max_rows=4, max_cols=4, max_total=9))
def test_counts_by_halving_match_a_list(instance):
    assert table_count(instance.rows, instance.cols) == len(
        all_tables(instance.rows, instance.cols)
    )


def test_counts_by_halving_take_long_margins():
    rows, cols = [3**30, 5**20, 2], [3**30 - 7**9, 5**20 + 1, 7**9 + 1]
    assert table_count(rows, cols) == count_tables(rows, cols)


def test_rounded_laws_are_below_the_exact_ones():
    kernel = {0: {0: Fraction(2, 3), 1: Fraction(1, 3)}, 1: {0: Fraction(1, 7), 1: Fraction(6, 7)}}
    exact, rounded = (walk(kernel, 0, 30, bits) for bits in (None, 20))
    assert all(0 < exact[x] - rounded[x] < 2**-14 for x in kernel)
    trial = {"a": Fraction(1, 7), "b": Fraction(1, 5), None: Fraction(23, 35)}
    exact, rounded = (first_success(trial, 13, "b", bits) for bits in (None, 20))
    assert exact["a"] == sum(trial[None] ** j for j in range(13)) / 7 == 1 - exact["b"]
    assert all(0 < exact[z] - rounded[z] < 2**-14 for z in exact)
