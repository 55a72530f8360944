PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test check

demo: $(BIN)/.installed
	$(BIN)/ptz-twin run

# Many tests wait on real processes, so there are more workers than a small machine has cores.
# Those would each compile the source anew wherever Python is told to keep no bytecode.
test: $(BIN)/.developing
	$(BIN)/python -m compileall -q actors twin hardware scenarios tui
	$(BIN)/python -m pytest -n 4 --dist worksteal

check: $(BIN)/.developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(BIN)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(BIN)/.developing: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(BIN)/.installed
