PYTHON ?= python3
BIN := .venv/bin
REQUEST ?= put every block but the red one in the green bowl
export REQUEST

.PHONY: demo test lint install llama

demo: install
	@$(BIN)/sayso run "$$REQUEST" --out runs/$$(date +%Y%m%d-%H%M%S)

test: install llama
	PATH="$$PATH:$(CURDIR)/.llama/bin" $(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

# One test talks to a real llama.cpp server. It is skipped if there is none, and no micromamba to install one.
llama:
	@command -v llama-server >/dev/null || test -x .llama/bin/llama-server || ! command -v micromamba >/dev/null \
		|| micromamba create --yes --quiet --prefix ./.llama --channel conda-forge 'llama.cpp=*=cpu*'

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable ".[train,dev]"
	@touch $@
