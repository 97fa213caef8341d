IS_NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python; do \
	$$name $(IS_NEW_ENOUGH) 2>/dev/null && echo $$name && break; done)
BIN = .venv/bin

.PHONY: demo test test-all lint docs reference pictures

demo: .venv/has-base
	$(BIN)/outflank demo

# The tests start hundreds of processes, which PYTHONDONTWRITEBYTECODE would make compile the package each time.
test: CHOSEN = $(if $(OUTFLANK_TEST_ALL),,-m "not slow")
test test-all: .venv/has-test
	@$(BIN)/python -m compileall -q outflank
	$(BIN)/pytest -q -n auto --maxprocesses 8 --dist worksteal $(CHOSEN)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports

docs: .venv/has-dev
	$(BIN)/zensical build --strict

reference: .venv/has-dev
	$(BIN)/python -m tools.reference

# It needs Chromium and the font DejaVu Sans Mono.
pictures: .venv/has-dev
	$(BIN)/python -m tools.pictures

$(BIN)/python:
	@test -n "$(PYTHON)" || { echo "Outflank needs Python 3.11 or later."; exit 2; }
	$(PYTHON) -m venv .venv

# Each target installs only what it needs. The type checker reads the extras' own annotations.
EXTRAS_test = [test]
EXTRAS_dev = [test,dev,plot,web,transformer,cluster,openspiel,rl,llm]

.venv/has-%: pyproject.toml | $(BIN)/python
	@echo "Installing into .venv ..."
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS_$*)'
	@touch $@
