import importlib
import json
import subprocess
import sys

import pytest

from tablelaw import list_tables, sample_tables
from tablelaw.laws.loading import load_law

HAIR = "--rows 220,215,93,64 --cols 108,286,71,127"


def lines_of(tables):
    return "".join(",".join(map(str, table.ravel())) + "\n" for table in tables)


def test_count(cli):
    assert cli(f"count {HAIR}").stdout == "1225914276768514\n"
    assert json.loads(cli("count - --json", input="2 0\n0 2\n").stdout)["count"] == "3"
    assert cli("count", input="2 0\n0 2\n").stdout == "3\n"


@pytest.mark.parametrize(
    ("rows", "cols"), [((105, 3, 20), (9, 100, 19)), ((10**20, 2), (10**20 - 1, 3)), ((0,), (0,))]
)
def test_list_prints_what_the_function_gives(cli, rows, cols):
    words = f"list --rows {','.join(map(str, rows))} --cols {','.join(map(str, cols))}"
    tables = list_tables(rows, cols)
    assert cli(words).stdout == lines_of(tables)
    printed = json.loads(cli(words, "--json").stdout)["tables"]
    assert [[list(map(int, row)) for row in table] for table in printed] == tables.tolist()


def test_list_from_a_rank_and_back(cli):
    assert cli("list --rows 2,2 --cols 2,2 --start 1 --limit 1").stdout == "1,1,1,1\n"
    assert cli("list - --rank", input="2,0\n0,2").stdout == "2\n"


def test_list_ends_quietly_when_its_reader_does():
    words = [sys.executable, "-m", "tablelaw", "list", *HAIR.split()]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().count(b",") == 15
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("law", ["uniform", "hypergeometric"])
def test_sample_matches_the_function_and_names_its_law(cli, law):
    words = f"sample --rows 5,9 --cols 4,4,6 --size 7 --seed 3 --law {law}"
    tables, result = sample_tables([5, 9], [4, 4, 6], 7, 3, law), cli(words)
    assert result.stdout == lines_of(tables)
    assert law in result.stderr
    printed = json.loads(cli(words, "--json").stdout)
    assert (printed["law"], printed["tables"]) == (law, tables.tolist())


def test_marginals(cli):
    cell = json.loads(cli("marginals --rows 2,2 --cols 2,2 --json").stdout)["cells"][0]
    assert (cell["mean"], cell["variance"], len(cell["distribution"])) == ("1/1", "2/3", 3)
    assert "2/3" in cli("marginals --rows 2,2 --cols 2,2 --law hypergeometric --cell 0,1").stdout
    huge = "marginals --rows 1e30,1e30 --cols 1e30,1e30 --json"
    assert "--moments" in cli(huge).stderr
    assert json.loads(cli(huge, "--moments").stdout)["cells"][0]["mean"] == f"{10**30 // 2}/1"


def test_statistic_of_a_users_function(cli, tmp_path):
    (code := tmp_path / "mine.py").write_text("def corner(t): return 2 // t[0][0]\n")
    saved = tmp_path / "law.csv"
    result = cli("statistic", f"{code}:corner", "-", "--json", "--out", saved, input="2,1\n1,1")
    tails = json.loads(result.stdout)
    assert [tails[f"p_{name}"] for name in ("less", "equal", "greater")] == ["1/3"] * 3
    assert list(load_law(saved)) == [0, 1, 2]
    failed = cli("statistic --rows 2,2 --cols 2,2", f"{code}:corner")
    assert (failed.exit_code, "ZeroDivisionError" in failed.stderr) == (2, True)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (f"list {HAIR}", 3),
        (f"statistic chi2 {HAIR}", 3),
        (f"sample {HAIR} --size 1000000000000000 --json", 3),
        ("count --rows 1,2 --cols 2,2", 2),
        ("count no-such-file.csv", 2),
        ("list --rows 2,2 --cols 2,2 --start 3", 2),
        ("list --rows 2,2 --cols 2,2 --rank", 2),
        ("marginals --rows 2,2 --cols 2,2 --cell 2,0", 2),
    ],
)
def test_refusals_are_one_line(cli, words, status):
    result = cli(words)
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (status, "", 1)


@pytest.mark.parametrize("command", ["list", "sample --size 50", "marginals", "count --max-cell 3"])
def test_a_short_job_loads_no_compiler(command):
    words = [*command.split(), "--rows", "5,4,6,3", "--cols", "5,5,4,4"]
    run = [sys.executable, "-X", "importtime", "-m", "tablelaw", *words]
    assert "numba" not in subprocess.run(run, capture_output=True, text=True, check=True).stderr


@pytest.mark.parametrize("bounds", [[], ["--max-cell", "2"]])
def test_a_seed_gives_the_same_tables_with_or_without_the_compiler(cli, bounds):
    importlib.import_module("numba")
    words = ["sample", "--rows", "5,4,6,3", "--cols", "5,5,4,4", "--size", "30", "--seed", "1"]
    alone = subprocess.check_output([sys.executable, "-m", "tablelaw", *words, *bounds], text=True)
    assert cli(" ".join(words + bounds)).stdout == alone


@pytest.mark.parametrize(
    "command", ["count", "sample", "marginals", "marginals --law hypergeometric", "list --limit 1"]
)
def test_many_margins_are_refused_by_their_estimate(cli, command):
    side = ",".join(str(k * 7919 % 1000 + 1) for k in range(10_000))
    result = cli(f"{command} --max-seconds 5 --max-memory 500MiB --rows {side} --cols {side}")
    assert (result.exit_code, "needs" in result.stderr) == (3, True)


def test_printing_counts_against_the_limit(cli):
    result = cli("sample --rows 4 --cols 2,2 --size 1000000000 --max-seconds 5")
    assert (result.exit_code, "printing" in result.stderr) == (3, True)
