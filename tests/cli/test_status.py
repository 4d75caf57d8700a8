"""Status 1 means a failed verdict and nothing else, whatever happens around the command."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import tablelaw

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and devices")

SMALL = ["--rows", "1,1", "--cols", "1,1"]
EXAMPLES = Path(__file__).parent.parent.parent / "examples"


def run(*words, env=None, **streams):
    environment = {k: v for k, v in os.environ.items() if k != "TABLELAW_DEBUG"} | (env or {})
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-P", "-m", "tablelaw", *map(str, words)]
    return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, **streams)


def conjecture_file(folder, body):
    path = folder / "mine.py"
    path.write_text(
        f"import sys, tablelaw\n@tablelaw.conjecture\ndef mine(instance):\n    {body}\n"
    )
    return path


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@posix
def test_a_closed_pipe_hides_no_verdict(tmp_path, closed_pipe):
    false, junit = conjecture_file(tmp_path, "return False"), tmp_path / "out.xml"
    words = "check", *SMALL, "--claims", false, "--json", "--junit", junit
    both = {"stdout": closed_pipe, "stderr": closed_pipe}
    assert run(*words, env={"PYTHONUNBUFFERED": "1"}, **both).returncode == 1
    assert "<failure" in junit.read_text()
    biased = f"{EXAMPLES / 'samplers.py'}:cell_by_cell"
    margins = "--rows", "2,1", "--cols", "1,1,1"
    assert run("audit", "--sampler", biased, *margins, stdout=closed_pipe).returncode == 1


@posix
def test_a_listing_ends_quietly_when_its_reader_leaves(closed_pipe):
    ended = run("list", "--rows", "9,9,9", "--cols", "9,9,9", stdout=closed_pipe)
    assert ended.returncode == 0 and b"Error" not in ended.stderr
    assert run("--help", stdout=closed_pipe).returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a full device")
@pytest.mark.parametrize("words", [["count", *SMALL], ["--help"]])
def test_a_full_disk_is_status_4(words):
    with open("/dev/full", "w") as full:
        ended = run(*words, stdout=full)
    assert (ended.returncode, ended.stderr.count(b"\n")) == (4, 1)


@posix
def test_a_closed_standard_output_is_status_4():
    ended = run("count", *SMALL, preexec_fn=lambda: os.close(1))
    assert (ended.returncode, ended.stderr) == (4, b"tablelaw: standard output is closed\n")


def test_a_bug_is_one_line_and_status_4(cli, monkeypatch):
    monkeypatch.delenv("TABLELAW_DEBUG")
    monkeypatch.setattr("tablelaw.verify.verifier.make_plan", lambda *_: [][0])
    ended = cli("verify", *SMALL)
    assert (ended.exit_code, ended.stderr.count("\n")) == (4, 1)
    assert "IndexError" in ended.stderr


def test_a_narrow_encoding_loses_nothing():
    ended = run("verify", *SMALL, env={"PYTHONIOENCODING": "cp1252"})
    assert ended.returncode == 0 and "Z₀" in ended.stdout.decode()


@pytest.mark.parametrize("code", [0, 1])
def test_a_conjecture_that_exits_is_bad_input(cli, tmp_path, code):
    ended = cli("check", *SMALL, "--claims", conjecture_file(tmp_path, f"sys.exit({code})"))
    assert ended.exit_code == 2 and "SystemExit" in ended.stderr


def test_loops_compile_where_no_cache_can_be_written(tmp_path):
    # A file stands where each folder would go, which stops root too.
    (tmp_path / "loop.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    program = (
        "import loop; from tablelaw.runtime.compiled import compiled as c; print(c(loop.double)(4))"
    )
    home = dict.fromkeys(
        ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"), str(tmp_path / "home" / "x")
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | home
    )
    assert printed.strip() == b"8"


def test_a_job_that_passes_its_limits_is_stopped(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("tablelaw.runtime.watchdog._LEAST_SECONDS", 0)
    monkeypatch.setattr("tablelaw.runtime.watchdog._LEAST_MEMORY", 0)
    endless = conjecture_file(tmp_path, "while True: pass")
    ended = cli("check --max-seconds 0.2", *SMALL, "--claims", endless)
    assert ended.exit_code == 3 and "stopped at the limit of 0.2 s" in ended.stdout
    kept = []
    with (
        pytest.raises(tablelaw.OverBudget, match="--max-memory"),
        tablelaw.budget("20MiB", stop=True),
    ):
        while len(kept) < 2000:
            kept.append(os.urandom(2**18))


def test_no_message_advises_an_absurd_limit(cli):
    ended = cli("sample --method bounded --paper", *SMALL)
    assert ended.exit_code == 3
    assert "out of reach" in ended.stderr and "--max" not in ended.stderr


def test_what_was_printed_before_the_work_stays_in_the_report():
    ended = run("slack", *SMALL, env={"PYTHONUNBUFFERED": ""})
    assert (ended.stdout.split()[:3], ended.stderr) == ([b"name", b"value", b"bits"], b"")


@posix
def test_a_verdict_needs_neither_standard_input_nor_error():
    ended = run("verify", *SMALL, preexec_fn=lambda: (os.close(0), os.close(2)))
    assert (ended.returncode, ended.stdout.split()[0]) == (0, b"(1,1);(1,1):")
