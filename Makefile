# Each target does its own set-up, in a virtual environment, and needs only Python 3.11+ and git.
PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin

.PHONY: demo test lint test-paddle clean

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" examples/demo.sh

test: lint
	"$(BIN)/pytest" --ignore tests/real_paddle

lint: $(VENV)/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

test-paddle: $(VENV)/installed-dev
	"$(BIN)/pytest" -rs tests/real_paddle

clean:
	rm -rf .venv .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable .
	touch "$@"

$(VENV)/installed-dev: $(VENV)/installed
	"$(BIN)/pip" install --quiet --disable-pip-version-check --editable ".[dev]"
	touch "$@"
