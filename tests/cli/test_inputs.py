import pytest

from tablelaw import InputError, Margins
from tablelaw.cli.inputs import read_instance

TABLE = ((12, 20, 18), (25, 51, 28), (9, 28, 14))
PLAIN = "12,20,18\n25,51,28\n9,28,14\n"
LABELLED = "a,12,20,18\nb,25,51,28\nc,9,28,14\n"


@pytest.fixture
def read(tmp_path):
    def read_text(text, layout=None):
        (path := tmp_path / "table.txt").write_bytes(text.encode())
        return read_instance(str(path), None, None, layout)

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        *(PLAIN.replace(",", mark) for mark in (",", ", ", ";", "\t", "   ", " | ")),
        "\ufeff" + PLAIN.replace("\n", "\r\n\r\n"),
        "12.0,2e1,+18\n25,51,2.800000e+01\n9,28,14",
        "12,0;20,0;18,0\n25;51;28\n9;28;14",
        "12.000 20.000 18.000\n25.000 51.000 28.000\n9.000 28.000 14.000",
        "[[12, 20, 18], [25, 51, 28.0], [9, 28, 14]]",
        '{"table": [[12, 20, 18], [25, 51, 28], [9, 28, "14"]]}',
    ],
)
def test_plain_files_give_their_shape_and_total(read, text, capsys):
    assert read(text) == TABLE
    assert capsys.readouterr().err.endswith("read a 3×3 table with total 205\n")


@pytest.mark.parametrize(
    "text",
    [
        "Heights, 1889\n\n,x,y,z\n" + LABELLED + "Source: Galton\n",
        "Year,2020\nwife,x,y,z\n" + LABELLED,
        "Table 1\n12 20 18\n25 51 28\n9 28 14",
        "Galton's data\n12 20 18\n25 51 28\n9 28 14",
        "x y z\nvery tall 12 20 18\nmedium 25 51 28\nshort 9 28 14",
        ",0,1,2\n0,12,20,18\n1,25,51,28\n2,9,28,14",
        ",7,3,5\n" + LABELLED,
        ",x,y,z,Total\na,12,20,18,50\nb,25,51,28,104\nc,9,28,14,51\nTOTAL,46,99,60,",
        "k,1,2,3,All\n1,12,20,18,50\n2,25,51,28,104\n3,9,28,14,51\nAll,46,99,60,205",
        "12,20,18,50\n25,51,28,104\n9,28,14,51\n46,99,60,205",
        "x,y,z,name\n12,20,18,a\n25,51,28,b\n9,28,14,c",
        "| | x | y | z |\n|--|---|---|---|\n|a|12|20|18|\n|b|25|51|28|\n|c|9|28|14|",
        '{"1": {"1": 12, "2": 20, "3": 18}, "2": {"2": 51, "1": 25, "3": 28}, "3": [9, 28, 14]}',
    ],
)
def test_what_is_left_out_is_reported(read, text, capsys):
    assert read(text) == TABLE
    assert "read a 3×3 table with total 205, leaving out" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        (PLAIN + "46,99,60", "total-row"),
        ("46,99,60\n" + PLAIN, "total-row"),
        ("12,20,18,50\n25,51,28,104\n9,28,14,51", "total-column"),
        ("0,1,2\n" + PLAIN, "header"),
        ("site,2019,2020,2021\n" + LABELLED, "header"),
        ("1,12,20,18\n2,25,51,28\n3,9,28,14", "labels"),
        ("dose,x,y,z\n1,12,20,18\n4,25,51,28\n16,9,28,14", "labels"),
        ("x,y,z\n7,12,20,18\n3,25,51,28\n4,9,28,14", "labels"),
    ],
)
def test_doubtful_numbers_are_asked_about(read, text, layout):
    with pytest.raises(InputError, match=f"--layout {layout}"):
        read(text)
    assert read(text, layout) == TABLE
    assert sum(map(len, read(text, "plain"))) == 12


@pytest.mark.parametrize("table", [((1, 2), (3, 4)), ((1, 1), (1, 1)), ((1, 2, 3), (4, 5, 6))])
def test_toy_tables_are_counts(read, table):
    assert read("\n".join(",".join(map(str, row)) for row in table)) == table


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("5,7\n3,", "line 2, column 2 is empty"),
        (",7,4\n3,9,2", "line 1, column 1 is empty"),
        ("a,5,7\nb,3,8\nc,,", "line 3, column 2 is empty"),
        ("5,7\n\n3,-1", "line 3, column 2 is '-1', which is negative"),
        ("5,7.5\n3,1", "line 1, column 2 is '7.5', which is not a whole number"),
        ("five,7\n3,1", "line 1, column 1 is 'five'"),
        ("5 7 x\n3 1 4\n8 2 2", "line 1, column 3 is 'x'"),
        ("5;1.000\n3;1", "thousands or a decimal"),
        ("5,1.23457E+15\n3,1", "rounded"),
        (LABELLED + "Total,46,99,61", "line 4 is called a total"),
        ("[[1, 2], [3]]", "row 2, column 2 is empty"),
        ("[[null, null], [1, 2]]", "row 1 is empty"),
        ("[[1, 2]", "not valid JSON"),
        ("just words", "no table"),
        ("", "empty"),
    ],
)
def test_errors_name_the_place(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_long_numbers_and_thousands(read):
    assert read(f'"1,234",1 000\n1{"0" * 5000},"2,000,000"') == ((1234, 1000), (10**5000, 2000000))


def test_margins_from_options_and_json(read):
    expected = Margins((100, 200), (300,))
    assert (
        read_instance(None, "100,200", "3e2")
        == read_instance(None, "(100, 200)", "300")
        == expected
    )
    assert read('{"rows": [100, 200], "cols": [300]}') == expected
    for arguments in [(None, "1,,2", "3"), (None, "1", None), ("file", "1", "1"), (None, "1", "2")]:
        with pytest.raises(InputError):
            read_instance(*arguments)
