from pathlib import Path

import pytest

from tablelaw.runtime.user_code import load_module

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="session")
def samplers():
    return load_module(EXAMPLES / "samplers.py")


@pytest.fixture(scope="session")
def chains():
    return load_module(EXAMPLES / "chains.py")


@pytest.fixture(scope="session")
def binary_chains():
    return load_module(EXAMPLES / "binary_chains.py")
