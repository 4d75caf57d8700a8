import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLERS, CHAINS = EXAMPLES / "samplers.py", EXAMPLES / "chains.py"
AUDIT = "audit --rows 2,2 --cols 2,1,1"


def test_a_failure_has_json_and_a_command_that_repeats_it(cli):
    run = cli(f"{AUDIT} --json --sampler", f"{SAMPLERS}:cell_by_cell")
    report = json.loads(run.stdout)
    assert (run.exit_code, report["verdict"], report["tv"]) == (1, "fails", ["1/6", "1/6"])
    assert cli("", *shlex.split(report["repeat"])[1:], "--json").stdout == run.stdout


@pytest.mark.parametrize(
    ("options", "status"), [("", 0), ("--require holds", 1), ("--max-paths 3", 3)]
)
def test_exit_status(cli, options, status):
    assert cli(f"{AUDIT} {options} --sampler", f"{SAMPLERS}:rejection").exit_code == status


def test_a_chain(cli):
    report = json.loads(cli(f"{AUDIT} --json --chain", f"{CHAINS}:swap").stdout)
    assert (report["verdict"], report["tv"], report["period"]) == ("holds", ["0/1", "0/1"], 1)
    assert [entry["probability"] for entry in report["stationary"]] == ["1/4"] * 4


def test_draws_from_standard_input(cli):
    run = cli("audit --draws - --json", input="1,0,0,1\n0,1,1,0\n0,1,1,0\n")
    report = json.loads(run.stdout)
    assert (run.exit_code, report["verdict"], report["cases"]) == (0, "consistent", 3)
    assert report["instance"] == {"rows": [1, 1], "cols": [1, 1]}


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
        ("--chain mine.py:step --alpha 0.1", "--alpha applies only to --draws"),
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
