import json

import numpy as np
import pandas as pd
import pytest
from gmpy2 import mpq

from tablelaw import InputError, read_draws, read_table, sample_tables
from tablelaw.files.draw_file import read_weighted_draws


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "draws.csv").write_text(text)
        return path

    return save


def as_r_writes(numbers):
    frame = pd.DataFrame(numbers).rename(index=lambda i: str(i + 1), columns="V{}".format)
    return frame.to_csv(quoting=2)


WRITERS = [
    as_r_writes,
    lambda numbers: pd.DataFrame(numbers).to_csv(),
    lambda numbers: pd.DataFrame(numbers).to_csv(index=False),
    lambda numbers: pd.DataFrame(numbers).to_csv(index=False, header=False, sep=" "),
]


@pytest.mark.parametrize("write", WRITERS)
@pytest.mark.parametrize("margins", [([3, 4], [2, 2, 3]), ([4, 4, 4, 4], [4, 4, 4, 4])])
@pytest.mark.parametrize("shape_given", [False, True])
def test_every_arrangement(saved, write, margins, shape_given):
    tables = sample_tables(*margins, size=24, seed=1)
    flat, shape = tables.reshape(24, -1), tables.shape[1:] if shape_given else None
    for numbers in (np.vstack(tables), np.hstack(tables)):
        assert np.array_equal(read_draws(saved(write(numbers)), shape), tables)
    for numbers in (flat, flat.T):
        assert np.array_equal(read_draws(saved(write(numbers)), shape), flat)


def test_headings_between_tables(saved):
    tables = sample_tables([3, 4], [2, 2, 3], size=12, seed=1)
    printed = "".join(
        f"[[{k}]]\n     [,1] [,2] [,3]\n[1,] {a} {b} {c}\n[2,] {d} {e} {f}\n\n"
        for k, (a, b, c, d, e, f) in enumerate(tables.reshape(12, 6), 1)
    )
    for text in (printed, *("".join(map(write, tables)) for write in WRITERS[:2])):
        assert np.array_equal(read_draws(saved(text)), tables)


@pytest.mark.parametrize(
    ("cell", "message"), [("1.9", "not a whole number"), ("1.000", "thousands or a decimal")]
)
def test_tables_and_draws_share_their_numbers(saved, cell, message):
    for read in (read_table, read_draws):
        with pytest.raises(InputError, match=f"line 2, column 1 .*{message}"):
            read(saved(f"1,0,0,1\n{cell},0,0,1\n"))


def test_weights_are_read_as_written(saved):
    tables, weights = [[1, 0, 0, 1], [0, 1, 1, 0], [1, 0, 0, 1]], [mpq(1, 8), mpq(-1, 10), None]
    text = "a,b,c,d,LogW\n1,0,0,1,0.125\n0,1,1,0,-1e-1\n1,0,0,1,-Inf\n"
    document = json.dumps({"tables": tables, "logw": [0.125, -0.1, -np.inf]})
    for content, column in [(text, "logw"), (text, "5"), (document, "logw")]:
        draws, found = read_weighted_draws(saved(content), column)
        assert (draws.tolist(), found) == (tables, weights)
    with pytest.raises(InputError, match="no column 'w'; give one of a, b"):
        read_weighted_draws(saved(text), "w")
    with pytest.raises(InputError, match="line 2, column 5 is 'NaN'"):
        read_weighted_draws(saved(text.replace("0.125", "NaN")), "5")
