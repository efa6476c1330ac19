PYTHON ?= python3
BIN := .venv/bin
REQUEST ?= put every block but the red one in the green bowl
export REQUEST

.PHONY: demo test lint install

demo: install
	@$(BIN)/sayso run "$$REQUEST" --out runs/$$(date +%Y%m%d-%H%M%S)

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[train,dev]"
	@touch $@
