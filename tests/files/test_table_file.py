import re

import numpy as np
import pandas as pd
import pytest

from tablelaw import InputError, read_table
from tablelaw.files.table_file import read_bounds

TABLE = ((4, 9, 3), (6, 1, 7), (8, 5, 2))
FRAME = pd.DataFrame(TABLE, pd.Index([2, 6, 9], name="site"), pd.Index([2, 3, 7], name="kind"))
NAMED = FRAME.set_axis(["clay", "loam", "sand"]).set_axis(["oats", "rye", "flax"], axis=1)


def long(frame, name="count"):
    return frame.stack().rename(name).reset_index()


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "table.csv").write_text(text)
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        '"1","2","5"\n4,9,3\n6,1,7\n8,5,2',
        '"2","3","7"\n"2",4,9,3\n"6",6,1,7\n"9",8,5,2',
        '"2" "3" "7"\n"9" 4 9 3\n"6" 6 1 7\n"7" 8 5 2',
        '"","2","3","7"\n"2",4,9,3\n"6",6,1,7\n"9",8,5,2',
        '"4","9","3"\n"6","1","7"\n"8","5","2"',
        "    kind\nsite 2 3 7\n   2 4 9 3\n   6 6 1 7\n   9 8 5 2",
        "Count,Column Labels,,,\nRow Labels,2,3,7,Grand Total\n9,4,9,3,16\n6,6,1,7,14\n"
        "2,8,5,2,15\nGrand Total,18,15,12,45",
        ",0,1,2+\nx,4,9,3\ny,6,1,7\nz,8,5,2",
        FRAME.to_csv(),
        FRAME.to_string(),
        NAMED.to_string(),
        NAMED.reset_index().to_csv(),
        long(NAMED).to_csv(),
        long(NAMED, "plots").to_csv(index=False),
        long(NAMED).to_csv(index=False, header=False, sep=" "),
        long(NAMED).to_string(),
        long(NAMED).to_json(orient="records"),
        long(NAMED).iloc[:, [2, 0, 1]].to_csv(index=False),
        long(NAMED).assign(share=11).to_csv(index=False),
        long(FRAME).to_csv(),
        long(FRAME.astype(int).rename(index=str, columns=str), "x").to_csv(quoting=2),
    ],
)
def test_files_that_settle_their_own_layout(saved, text):
    assert read_table(saved(text)) == TABLE


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        ("rooms,no,maybe,yes\n2,4,9,3\n6,6,1,7\n9,8,5,2", "labels"),
        ("when,no,maybe,yes\n2021,4,9,3\n2020,6,1,7\n2019,8,5,2", "labels"),
        ("kids,no,maybe,yes\n0,4,9,3\n1,6,1,7\n2+,8,5,2", "labels"),
        ("k,no,maybe,yes,Total\n2,4,9,3,16\n6,6,1,7,14\n9,8,5,2,15", "labels,total-column"),
        ("k,no,maybe,yes,size\n2,4,9,3,16\n6,6,1,7,14\n9,8,5,2,15", "labels,total-column"),
        ("no,maybe,yes\n4,9,3\n6,1,7\n8,5,2", "plain"),
        ("2,3,7\n2,4,9,3\n6,6,1,7\n9,8,5,2", "header,labels"),
        ("site,7,3,2\n9,4,9,3\n2,6,1,7\n6,8,5,2", "header,labels"),
        ("soil,2,3,7\nclay,4,9,3\nloam,6,1,7\nsand,8,5,2", "header"),
        ("1990,2005,2010\n4,9,3\n6,1,7\n8,5,2", "header"),
        ("   b\na   p q r\n  9 4 9 3\n  2 6 1 7\n  6 8 5 2", "labels"),
        ("   b\na   7 2 3\n  x 4 9 3\n  y 6 1 7\n  z 8 5 2", "header"),
        ("7,2,3\nx,4,9,3\ny,6,1,7\nz,8,5,2", "header"),
        ("group 1 4 9 3\ngroup 2 6 1 7\ngroup 3 8 5 2", "labels"),
        (long(FRAME, "plots").to_csv(index=False), "long"),
        (long(FRAME).to_csv(index=False, header=False), "long"),
        (long(FRAME.set_axis(list("abc")), "plots").to_csv(), "long"),
    ],
)
def test_every_offer_is_whole_and_one_is_right(saved, text, layout):
    with pytest.raises(InputError) as refusal:
        read_table(saved(text))
    offers = re.findall(r"--layout (\S+) .* (\d+)×(\d+) .* total (\S+)", str(refusal.value))
    assert layout in [offer[0] for offer in offers]
    assert read_table(saved(text), layout) == TABLE
    for words, *size in offers:
        table = np.array(read_table(saved(text), words))
        assert [*table.shape, table.sum()] == [int(x.replace(",", "")) for x in size]


def test_blanks_are_zeros_only_where_totals_confirm_it(saved):
    pivot = "Row Labels,oats,rye,Grand Total\nclay,7,,7\nloam,3,1,4\nGrand Total,10,1,11"
    assert read_table(saved(pivot)) == ((7, 0), (3, 1))
    with pytest.raises(InputError, match="called a total"):
        read_table(saved(pivot.replace("7,,7", "7,,9")))
    with pytest.raises(InputError, match="line 2, column 3 is empty"):
        read_table(saved("soil,oats,rye\nclay,7,\nloam,3,1"))


def test_long_form_with_gaps_and_faults(saved):
    assert read_table(saved("a,x,1\na,y,2\nb,y,3")) == ((1, 2), (0, 3))
    for text, message in [
        ("a,x,1\na,y,2\na,x,3", "line 1 and line 3 both"),
        ("r,c,n\na,x,\na,y,2\nb,x,3\nb,y,3", "line 2, column 3 is empty"),
        ("a,x,1\na,y,2\nb,x,3\nb,y,#REF!", "line 4, column 3"),
        ("a,x,1\nA,y,2\nb,x,3\nb,y,3", "'a' and 'A' look like one"),
        ("a,x,1\na,y,2.5\nb,x,3", "line 2, column 3"),
        ("a,x,p,1\na,y,p,2\nb,x,q,3\nb,y,q,3", "3 of labels"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(saved(text))


def test_workbooks_and_arrays(tmp_path):
    for frame in (FRAME, NAMED, long(NAMED)):
        frame.to_excel(tmp_path / "table.xlsx")
        assert read_table(tmp_path / "table.xlsx") == TABLE
    np.save(tmp_path / "table.npy", np.array(TABLE, float))
    assert read_table(tmp_path / "table.npy") == TABLE
    with pd.ExcelWriter(tmp_path / "two.xlsx") as book:
        FRAME.to_excel(book, sheet_name="one")
        FRAME.to_excel(book, sheet_name="two")
    with pytest.raises(InputError, match="one, two all hold numbers"):
        read_table(tmp_path / "two.xlsx")
    for name in ("bad.xlsx", "bad.npy"):
        (tmp_path / name).write_text("1,2")
        with pytest.raises(InputError, match="is not an"):
            read_table(tmp_path / name)


def test_bounds_have_inf_and_no_totals(saved):
    assert read_bounds(saved(",a,b\nx,0,Inf\ny,inf,2")) == ((0, None), (None, 2))
    assert read_bounds(saved("1,1,2\n1,1,2\n2,2,4")) == ((1, 1, 2), (1, 1, 2), (2, 2, 4))
    with pytest.raises(InputError, match="write inf"):
        read_bounds(saved("1,\n2,3"))


@pytest.mark.parametrize("text", ["4,9,3\n,1,7\n8,5,2", "4,?x,3\n6,1,7\n8,5,2"])
def test_a_flaw_is_not_offered_as_a_label(saved, text):
    with pytest.raises(InputError, match=r"line \d, column \d") as refusal:
        read_table(saved(text))
    assert "--layout" not in str(refusal.value)
