PYTHON ?= python3
BIN := .venv/bin
# Without a display, Linux runs the window under a virtual one.
ifeq ($(shell uname)$(DISPLAY),Linux)
SCREEN := xvfb-run -a -s "-screen 0 1920x1080x24"
endif

.PHONY: run test check benchmarks screenshots

run: .venv/app
	@test -z "$(DISPLAY)$(WAYLAND_DISPLAY)" || sh .ci/system-libraries
	@$(BIN)/shapescope

test: .venv/tools
	@sh .ci/system-libraries $(if $(SCREEN),xvfb xauth)
	$(SCREEN) $(BIN)/pytest $(ARGS)

check: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmarks: .venv/tools
	$(SCREEN) $(BIN)/python -m benchmarks $(ARGS)

screenshots: .venv/tools
	$(SCREEN) $(BIN)/python docs/screenshots.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Shapescope needs Python 3.11 or later; name one with PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/app: pyproject.toml | $(BIN)/python
	@echo "Installing Shapescope into .venv. This takes a minute or two, once."
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

.venv/tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[cad,cluster,dev]"
	@touch .venv/app $@
