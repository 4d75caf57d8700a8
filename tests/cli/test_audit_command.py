import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLERS, CHAINS = EXAMPLES / "samplers.py", EXAMPLES / "chains.py"
AUDIT = "audit --rows 2,2 --cols 2,1,1"
QUICK = f"{AUDIT} --runs 200"


def test_a_failure_has_json_and_a_command_that_repeats_it(cli):
    run = cli(f"{QUICK} --json --sampler", f"{SAMPLERS}:cell_by_cell")
    report = json.loads(run.stdout)
    assert (run.exit_code, report["verdict"], report["tv"]) == (1, "fails", ["1/6", "1/6"])
    assert cli("", *shlex.split(report["repeat"])[1:], "--json").stdout == run.stdout


@pytest.mark.parametrize(
    ("options", "status"),
    [("--require holds", 0), ("--max-paths 3", 0), ("--max-paths 3 --require holds", 1)],
)
def test_exit_status(cli, options, status):
    assert cli(f"{QUICK} {options} --sampler", f"{SAMPLERS}:rejection").exit_code == status


def test_a_chain(cli):
    report = json.loads(cli(f"{QUICK} --json --chain", f"{CHAINS}:swap").stdout)
    assert (report["verdict"], report["tv"], report["period"]) == ("holds", ["0/1", "0/1"], 1)
    assert [entry["probability"] for entry in report["stationary"]] == ["1/4"] * 4


def test_draws_from_standard_input(cli):
    run = cli("audit --draws - --json", input="1,0,0,1\n0,1,1,0\n0,1,1,0\n")
    report = json.loads(run.stdout)
    assert (run.exit_code, report["verdict"], report["cases"]) == (0, "consistent", 3)
    assert report["instance"] == {"rows": [1, 1], "cols": [1, 1]}


def test_weights_a_law_and_bounds_are_in_the_command_that_repeats(cli, tmp_path):
    (tmp_path / "law.py").write_text("def corner(table):\n    return 1 + table[0][0]\n")
    law = f"{tmp_path / 'law.py'}:corner"
    run = cli(
        f"{QUICK} --weights --json --max-cell 2 --law", law, "--sampler", f"{SAMPLERS}:importance"
    )
    report = json.loads(run.stdout)
    assert (report["verdict"], report["method"], report["law"]) == ("fails", "paths", "corner")
    assert cli("", *shlex.split(report["repeat"])[1:], "--json").stdout == run.stdout


def test_a_column_of_weights(cli):
    draws = "a,b,c,d,logw\n" + "1,0,0,1,0\n0,1,1,0,0\n" * 5
    run = cli("audit --draws - --log-weights logw --thin 3 --json", input=draws)
    report = json.loads(run.stdout)
    assert (report["verdict"], report["method"], report["thinning"]) == ("consistent", "draws", 3)
    assert "read 10 draws" in run.stderr


def test_a_users_prints_stay_out_of_the_json(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os\nprint('loading')\n"
        "def draw(rows, cols, rng):\n    print('hi')\n    os.write(1, b'low')\n    return [cols]\n"
    )
    words = "-m tablelaw audit --sampler noisy.py:draw --rows 3 --cols 1,2 --json"
    run = subprocess.run([sys.executable, *words.split()], cwd=tmp_path, capture_output=True)
    assert json.loads(run.stdout)["verdict"] == "holds"
    assert b"loading" in run.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "exactly one of"),
        ("--sampler mine.py", "FILE.py:NAME"),
        ("--sampler absent.py:f", "cannot read absent.py"),
        ("--sampler mine.py:other", "it defines step"),
        ("--sampler mine.py:step", "must take (rows, cols, rng)"),
        ("--sampler broken.py:f", "ZeroDivisionError: division by zero (broken.py:1: 1 / 0)"),
        ("--chain mine.py:step --tolerance lots", "tolerance must be"),
        ("--chain mine.py:step --max-paths 0", "at least 1"),
        ("--chain mine.py:step --thin 2", "--thin applies only to --draws"),
        ("--chain mine.py:step --weights", "--weights applies only to --sampler and --draws"),
        ("--chain mine.py:step --law normal", "the law must be"),
        ("--chain mine.py:step --zero-diagonal", "square tables"),
        ("--draws absent.csv --weights", "which column"),
        ("--draws absent.csv", "cannot read absent.csv"),
        ("--draws absent.csv --alpha 0", "above 0"),
        ("--draws absent.csv --shape big", "3x4"),
    ],
)
def test_bad_input(cli, tmp_path, monkeypatch, options, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def step(table, rng):\n    return table\n")
    Path("broken.py").write_text("1 / 0\n")
    run = cli(f"{AUDIT} {options}")
    assert (run.exit_code, run.stdout, run.stderr.count("\n")) == (2, "", 1)
    assert message in run.stderr
