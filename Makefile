PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable
SEED ?= 0

.PHONY: verify test test-versions lint docs baseline bench

verify: .venv/ready
	@$(BIN)/tablelaw verify --rows 1,4,4 --cols 1,4,4

test: .venv/ready-dev
	$(BIN)/pytest -q -n 2 --dist worksteal

test-versions:
	.ci/versions

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/ready
	$(BIN)/python docs/make_claims_page.py > docs/claims.md

baseline: .venv/ready
	$(BIN)/tablelaw check --save-baseline baseline.json

bench: .venv/ready-bench
	$(BIN)/python benchmarks/harness.py --seed $(SEED)
	$(BIN)/python benchmarks/verify_seeded.py --seed $(SEED)
	$(BIN)/python benchmarks/statistic_speed.py --seed $(SEED)
	$(BIN)/python benchmarks/busy.py
	$(BIN)/python benchmarks/paper_estimates.py $(SEED)
	$(BIN)/python benchmarks/truth_estimates.py $(SEED)

.venv/ready: pyproject.toml
	$(PYTHON) -m venv .venv
	$(INSTALL) .
	@touch $@

.venv/ready-%: .venv/ready
	$(INSTALL) ".[$*]"
	@touch $@
