"""Every example in the README, the manual, the docstrings and the notebooks runs as shown."""

import doctest
import importlib
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import tablelaw

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```", page.read_text(), re.M | re.S)
    return [textwrap.dedent(text) for _, text in found]


def having(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture(autouse=True)
def _in_the_checkout(monkeypatch):
    monkeypatch.chdir(ROOT)


@pytest.mark.parametrize("page", having("console"))
def test_commands_print_what_the_page_shows(cli, page):
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M)
    assert examples
    for line, shown in examples:
        program, *words = shlex.split(line)
        assert program == "tablelaw"
        printed = cli("", *words).output
        assert doctest.OutputChecker().check_output(shown, printed, FLAGS), f"{line}\n{printed}"


@pytest.mark.parametrize("page", having("pycon"))
def test_python_sessions(page):
    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=FLAGS).run(session)
    assert failed == 0 < attempted


@pytest.mark.parametrize("page", having("python"))
def test_python_files_pass_under_pytest(page, tmp_path):
    (tmp_path / "test_page.py").write_text("\n\n".join(blocks(page, "python")))
    command = [
        sys.executable,
        "-P",
        "-m",
        "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        "--rootdir",
        tmp_path,
        tmp_path,
    ]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout


def test_docstrings():
    names = [module.name for module in pkgutil.walk_packages(tablelaw.__path__, "tablelaw.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    outcomes = [doctest.testmod(module, optionflags=FLAGS) for module in modules]
    assert sum(outcome.failed for outcome in outcomes) == 0 < sum(o.attempted for o in outcomes)


def test_the_claims_page_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "make_claims_page.py"))["page"]()
    assert (ROOT / "docs" / "claims.md").read_text() == page, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda p: p.stem)
def test_notebooks_run_and_are_saved_with_their_outputs(path):
    def kinds(notebook):
        return [
            [sorted(out.get("data", [])) for out in c.get("outputs", [])] for c in notebook.cells
        ]

    saved = nbformat.read(path, 4)
    executed = NotebookClient(nbformat.read(path, 4), timeout=120).execute(cwd=path.parent)
    assert kinds(executed) == kinds(saved)
