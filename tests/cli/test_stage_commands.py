import csv
import json
import signal
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from vectors import VECTORS

from tablelaw import load_law

SAMPLERS = Path(__file__).parent.parent.parent / "examples" / "samplers.py"


def options(case):
    words = [f"--{side} {','.join(case[side])}" for side in ("rows", "cols")]
    return " ".join([*words, *(f"--set {name}={value}" for name, value in case["set"].items())])


def test_graph_prints_the_known_figures_and_saves_graphml(cli, tmp_path):
    case = VECTORS["graph"][-1]
    printed = json.loads(cli(f"graph {options(case)} --json --out", tmp_path / "g.graphml").stdout)
    figures = set(case) - {"rows", "cols", "set"}
    assert {name: printed[name] for name in figures} == {name: case[name] for name in figures}
    assert (printed["format"], printed["connected"], printed["paper_values"]) == (
        1,
        True,
        ["U", "L"],
    )
    saved = nx.read_graphml(tmp_path / "g.graphml")
    assert sum(int(f) for _, f in saved.nodes(data="f")) == int(case["total_mass"])
    assert sum(repair for _, _, repair in saved.edges(data="repair")) == 264 - 20


def test_law_prints_known_numerators_that_load_back(cli, tmp_path):
    case = VECTORS["final"][1]
    text = cli(f"law final {options(case)} --paper --json").stdout
    printed = json.loads(text)
    assert (printed["kind"], int(printed["denominator"], 0)) == ("exact", 2 ** case["exponent"])
    residues = [str(int(entry["numerator"], 0) % (2**61 - 1)) for entry in printed["law"]]
    assert residues == case["numerators_mod_prime"]
    (tmp_path / "law.json").write_text(text)
    assert load_law(tmp_path / "law.json").origin.parameters["T"] == 256


def test_the_chain_law_lists_every_state_in_order(cli):
    printed = json.loads(cli("law chain --rows 1,1 --cols 1,1 --set T=1 --json").stdout)
    states = [(entry["x"], entry["q"]) for entry in printed["law"]]
    assert states == sorted(states)
    assert len(states) == 14


def test_verify_prints_json_and_obeys_require(cli):
    run = cli("verify --rows 2,2 --cols 2,2 --json")
    printed = json.loads(run.stdout)
    assert (run.exit_code, len(printed["results"])) == (0, 7)
    assert float(printed["log2_tv"][0]) <= float(printed["log2_tv"][1]) <= -8
    assert cli("verify --rows 2,2 --cols 2,2 --json").stdout == run.stdout
    assert cli("verify --rows 2,2 --cols 2,2 --require holds").exit_code == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("verify --rows 1,2 --cols 2,2", "total 3"),
        ("verify --rows -1,5 --cols 2,2", "negative"),
        ("verify --rows 1.5,2.5 --cols 2,2", "whole number"),
        ("verify --rows 2,2", "--cols"),
        ("verify --rows 2,2 --cols 2,2 --set t=3", "unknown"),
        ("verify --rows 2,2 --cols 2,2 --set T=-3", "nonnegative integer"),
        ("verify --rows 2,2 --cols 2,2 --set T=1 --set T=2", "two different"),
        ("verify --rows 2,2 --cols 2,2 --accuracy 0", "at least 1"),
        ("verify --rows 2,2 --cols 2,2 --set q_s=1", "largest degree"),
        ("law dense --rows 2,2 --cols 2,2 --paper", "least margin"),
        ("law uniform --rows 2,2 --cols 2,2 --set T=1", "no parameters"),
        ("graph --rows 2,2 --cols 2,2 --out no/such/folder/g.graphml", "cannot write"),
        ("graph --rows 2,2 --cols 2,2 --plot graph.bmp", ".png"),
        ("check lemma-4.3", "did you mean"),
        ("check --shape 3x3", "total"),
        ("check --shard 3/2", "no shard"),
        ("check --up-to 3", "goes with --family"),
        ("check --baseline missing.json", "cannot read"),
        ("slack --schedule", "--rows"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(cli, words, message):
    run = cli(words)
    assert (run.exit_code, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert message in run.stderr


@pytest.mark.parametrize("command", ["verify", "graph", "law final", "sample --method exact"])
def test_oversized_work_is_refused_with_status_3(cli, command):
    margins = ",".join(["9"] * 9)
    run = cli(f"{command} --rows {margins} --cols {margins}")
    assert run.exit_code == 3
    assert "--max-memory" in run.stderr


def test_digits_over_budget_are_saved_enclosed(cli):
    words = "law final --rows 1,1 --cols 1,1 --set T=99 --set J_o=10^12 --json"
    printed = json.loads(cli(words).stdout)
    assert (printed["kind"], len(printed["law"])) == ("enclosed", 2)


def test_ctrl_c_stops_long_arithmetic_and_leaves_no_file(tmp_path):
    words = "law chain --rows 2,2 --cols 2,2 --set T=10^7 --max-memory 99GiB --max-seconds 9999"
    program = "from tablelaw.cli import app, main; import tablelaw.verify.laws as laws; "
    program += "f = laws.make_plan; laws.make_plan = lambda *a: print(flush=True) or f(*a); main()"
    command = [sys.executable, "-c", program, *words.split(), "--out", "law.json"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        run.stderr.readline()
        run.send_signal(signal.SIGINT)
        assert run.communicate() == (b"", b"")
    assert run.returncode == -signal.SIGINT
    assert not list(tmp_path.iterdir())


def test_the_paper_s_samplers_run_from_the_command(cli):
    for method in ("bounded", "exact"):
        run = cli(f"sample --rows 2,2 --cols 2,2 --method {method} --size 30 --seed 1")
        assert set(run.stdout.split()) == {"0,2,2,0", "1,1,1,1", "2,0,0,2"}
        assert "bits read" in run.stderr


def test_check_lists_explains_and_reads_a_table(cli, tmp_path):
    assert "sharp-offset" in cli("check --list").stdout
    assert "effective resistance" in " ".join(cli("check --explain lemma-4.2").stdout.split())
    (tmp_path / "table.csv").write_text("1,1\n1,1\n")
    printed = json.loads(cli("check lemma-4.1 --json", tmp_path / "table.csv").stdout)
    assert printed["instance"] == {"rows": [2, 2], "cols": [2, 2]}
    assert printed["parameters"]["U"] == str(19**20)


def test_slack_prints_a_schedule_csv_and_json(cli):
    schedule = json.loads(cli("slack --rows 3,3 --cols 3,3 --schedule --json").stdout)
    assert schedule["parameters"]["T"] == str(19**200 * 124**2)
    lines = list(csv.DictReader(cli("slack --up-to 1 --csv").stdout.splitlines()))
    printed = json.loads(cli("slack --up-to 1 --json").stdout)["slack"]
    assert [line["quantity"] for line in lines] == [row["quantity"] for row in printed]
    assert float(lines[0]["log2_value_low"]) < 14 < 600 < float(lines[0]["log2_bound"])


@pytest.mark.parametrize(
    "words",
    [
        "verify --rows 1,2,2 --cols 2,3 --accuracy 4 --plot",
        "law hypergeometric --rows 9,9,9 --cols 9,9,9 --plot",
        "law dense --rows 5,7 --cols 6,6 --plot-bins",
        "law dense --rows 5,7 --cols 4,4,4 --plot-bins",
        "graph --rows 1,1 --cols 1,1 --plot",
        "check lemma-4.2 --rows 1,1 --cols 1,1 --plot",
        "check theorem-4.3 --rows 1,1 --cols 1,1 --plot",
        "slack --up-to 1 --plot",
        f"audit --sampler {SAMPLERS}:shuffle_labels --rows 2,2 --cols 2,2 --tolerance 0.5 --plot",
    ],
)
def test_pictures_are_drawn(cli, tmp_path, words):
    assert cli(words, tmp_path / "picture.svg").exit_code == 0
    assert (tmp_path / "picture.svg").read_text().count("<path") > 20
