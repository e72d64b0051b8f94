PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench load requirements

run: .venv/.app
	$(BIN)/bandit-arena

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks

load: .venv/.dev
	$(BIN)/python -m benchmarks.load

# After changing the dependencies in pyproject.toml.
requirements: .venv/.dev
	$(BIN)/uv pip compile pyproject.toml --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet -o requirements.txt

.venv/.app: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install --quiet -c requirements.txt -e ".[dev]"
	touch $@
