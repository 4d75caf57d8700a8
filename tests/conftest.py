import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

from tablelaw.cli import app

settings.register_profile(
    "quick",
    max_examples=30,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def _private_cache(monkeypatch, tmp_path_factory):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("TABLELAW_DEBUG", "1")


@pytest.fixture
def cli():
    """Run the command in this process: cli("count --rows 2,2 --cols 2,2", path, input=...)."""

    def run(words, *more, input=None):
        arguments = [*words.split(), *map(str, more)]
        return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False)

    return run
