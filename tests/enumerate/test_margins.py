import numpy as np
import pandas as pd
import pytest

from tablelaw import InputError, Margins
from tablelaw.enumerate.spaces.margins import as_margins


def test_lists_arrays_and_frames_give_the_same_margins():
    table, expected = [[1, 0], [2, 3]], Margins((1, 5), (3, 3))
    for form in (table, np.array(table, float), pd.DataFrame(table, ["a", "b"], [1990, 2000])):
        assert as_margins(form) == expected
    assert as_margins(pd.Series([1, 5]), np.array([3, 3], np.int8)) == expected
    assert as_margins(np.full((4, 1), 2**62)).total == 2**64


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [2, 2]), "total 3"),
        (([1, -1], [0]), "row margin 2 is -1"),
        (([1], [0.5, 0.5]), "column margin 1 is 0.5"),
        (([1e30], [1e30]), "lost digits"),
        (("12", [3]), "expected a list"),
        (([1, 2],), "both the row and the column"),
        (([[1, 2], [3]],), "differ in length"),
        ((pd.crosstab([1, 1, 2], [1, 2, 2], margins=True),), "looks like totals"),
    ],
)
def test_bad_margins_name_their_fault(arguments, message):
    with pytest.raises(InputError, match=message):
        as_margins(*arguments)
