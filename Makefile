PYTHON ?= python3
BIN := .venv/bin

.PHONY: verify test lint baseline bench

verify: .venv/ready
	$(BIN)/tablelaw verify --rows 1,4,4 --cols 1,4,4

test: .venv/ready
	$(BIN)/pytest -q -n 2

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@
