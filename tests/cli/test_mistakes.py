"""Ordinary slips on the command line, and users' code that prints."""

import json
from pathlib import Path

import pytest

import tablelaw

SMALL = "--rows 1,1 --cols 1,1"
MINE = """
import tablelaw
print("loading")

@tablelaw.conjecture
def never(instance):
    print("asked")
    return False

def corner(table):
    print("asked")
    return table[0][0]

def lopsided(rows, cols, rng):
    return [[1, 0], [0, 1]], 1

class Noisy(tablelaw.Variant):
    def neighbours(self, layout, state):
        print("asked")
        return super().neighbours(layout, state)

    def accepts(self, completion, shift):
        print("asked")
        return super().accepts(completion, shift)
"""


@pytest.fixture(autouse=True)
def _with_own_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MINE)
    Path("table.csv").write_text("1,0\n0,1\n")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("audit --sampler mine.py:lopsided --weights table.csv", "takes no column"),
        ("count --rows 2, 3 --cols 1,4", "no spaces"),
        (f"count {SMALL} --layout header", "none is given"),
        ("check lemma-4.2 tabel.csv", "cannot read tabel.csv"),
        ("check --faults --effort 3", "--faults takes only"),
        ("slack --up-to 3 --schedule", "one pair of margins"),
        (f"slack {SMALL} --schedule --plot slack.png", "one pair of margins"),
        (f"graph {SMALL} --out graph.png", "use --plot"),
    ],
)
def test_no_word_is_dropped_or_misread(cli, words, message):
    run = cli(words)
    assert (run.exit_code, run.stdout) == (2, "")
    assert message in run.stderr


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--save-baseline absent/claims.json", "no folder absent"),
        ("--junit absent/claims.xml", "no folder absent"),
        ("--report absent/claims.html", "no folder absent"),
        ("--plot slack.jpg", "must end in .png"),
    ],
)
def test_a_file_that_cannot_be_written_is_refused_before_the_work(
    cli, monkeypatch, option, message
):
    monkeypatch.setattr(tablelaw, "check_claims", lambda *_, **__: pytest.fail("it ran"))
    run = cli(f"check {option}")
    assert run.exit_code == 2
    assert message in run.stderr


def test_a_picture_with_nothing_in_it_does_not_hide_a_failure(cli):
    run = cli(f"check --claims mine.py {SMALL} --plot slack.png")
    assert run.exit_code == 1
    assert "no result here has a slack" in run.stderr


@pytest.mark.parametrize(
    "words",
    [
        f"check --claims mine.py {SMALL}",
        "statistic mine.py:corner table.csv --all",
        f"verify {SMALL} --variant mine.py:Noisy",
        f"law final {SMALL} --variant mine.py:Noisy",
        f"graph {SMALL} --variant mine.py:Noisy",
        f"slack {SMALL} --variant mine.py:Noisy",
        f"sample {SMALL} --method bounded --variant mine.py:Noisy",
    ],
)
def test_a_users_prints_stay_out_of_the_json(cli, words):
    run = cli(f"{words} --json")
    assert json.loads(run.stdout)["format"] == 1
    assert "asked" in run.stderr
