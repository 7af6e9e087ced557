# Each target does its own set-up, in a virtual environment, and needs only Python 3.11+ and git.
PYTHON ?= python3
VENV ?= .venv
PADDLE_VENV ?= .venv-paddle
LOWEST_VENV ?= .venv-lowest
BIN := $(abspath $(VENV))/bin
PADDLE_BIN := $(abspath $(PADDLE_VENV))/bin
QUIET := --quiet --disable-pip-version-check

.PHONY: demo test lint test-paddle test-lowest clean

demo: $(VENV)/installed
	PATH="$(BIN):$$PATH" examples/demo.sh

test: lint
	"$(BIN)/pytest" --ignore tests/real_paddle

lint: $(VENV)/installed-dev
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# Where the wheel can't be installed, the test is skipped with the reason; with CI=true it fails.
test-paddle: $(VENV)/installed-dev
	$(PYTHON) -m venv "$(PADDLE_VENV)"
	-"$(PADDLE_BIN)/pip" install $(QUIET) paddlepaddle==3.3.1 setuptools
	AUTOREG_PADDLE_PYTHON="$(PADDLE_BIN)/python" "$(BIN)/pytest" -rs tests/real_paddle

# The tests again, with each dependency at the lowest version that pyproject.toml allows.
test-lowest:
	$(PYTHON) -m venv "$(LOWEST_VENV)"
	"$(LOWEST_VENV)/bin/pip" install $(QUIET) uv --editable ".[dev]"
	"$(LOWEST_VENV)/bin/uv" pip install --quiet --python "$(LOWEST_VENV)/bin/python" \
		--resolution lowest-direct --upgrade --editable .
	"$(LOWEST_VENV)/bin/pytest" --ignore tests/real_paddle

clean:
	rm -rf .venv .venv-paddle .venv-lowest .mypy_cache .ruff_cache .pytest_cache .hypothesis .import_linter_cache

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install $(QUIET) --editable .
	touch "$@"

$(VENV)/installed-dev: $(VENV)/installed
	"$(BIN)/pip" install $(QUIET) --editable ".[dev]"
	touch "$@"
