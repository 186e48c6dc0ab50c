PYTHON ?= python3
BIN := .venv/bin
# Without a display, Linux runs the window under a virtual one. Tests always do, one a worker.
ifeq ($(shell uname)$(DISPLAY),Linux)
SCREEN := xvfb-run -a -s "-screen 0 1920x1080x24"
endif
ifeq ($(shell uname),Linux)
XVFB := xvfb xauth
WORKERS := -n auto --maxprocesses 4
endif

# Idle threads of the linear algebra would spin on the cores that other tests need.
YIELDING := OPENBLAS_THREAD_TIMEOUT=4 OMP_WAIT_POLICY=passive

# The newest Python for which every dependency has wheels: a version, or an interpreter's path.
NEWEST ?= 3.14
ENVS ?= build/envs
UV := $(ENVS)/uv/bin/uv
TEST_TOOLS := faiss-cpu hypothesis manifold3d pandas pytest pytest-qt pytest-xdist pytest-xvfb python-docx pytrec-eval-terrier selenium xpysom
SYSTEMS ?= x86_64-pc-windows-msvc x86_64-apple-darwin aarch64-apple-darwin

.PHONY: run test test-oldest test-newest wheels check docs benchmarks screenshots

run: .venv/app
	@test -z "$(DISPLAY)$(WAYLAND_DISPLAY)" || sh .ci/system-libraries
	@$(BIN)/shapescope

test: .venv/tools
	@sh .ci/system-libraries $(XVFB)
	@$(BIN)/python -m compileall -q core cli qtapp  # once, and not in each test's subprocess
	$(YIELDING) $(BIN)/pytest $(WORKERS) $(if $(SLOW),,-m "not slow") $(ARGS)

test-oldest: $(UV)
	$(UV) venv --quiet --clear --python $(PYTHON) $(ENVS)/oldest
	$(UV) pip install --quiet --python $(ENVS)/oldest --resolution lowest-direct \
		--editable ".[cad,cluster]"
	$(UV) pip freeze --quiet --python $(ENVS)/oldest --exclude-editable >$(ENVS)/oldest/held.txt
	$(UV) pip install --quiet --python $(ENVS)/oldest --constraint $(ENVS)/oldest/held.txt \
		$(TEST_TOOLS)
	$(call test-in,$(ENVS)/oldest)

test-newest: $(UV)
	$(UV) venv --quiet --clear --python $(NEWEST) $(ENVS)/newest
	$(UV) pip install --quiet --python $(ENVS)/newest --editable ".[cad,cluster]" $(TEST_TOOLS)
	$(call test-in,$(ENVS)/newest)

# Each environment has its own kernel cache, or two versions of numba would overwrite each other's.
define test-in
@sh .ci/system-libraries $(XVFB)
NUMBA_CACHE_DIR=$(abspath $1)/kernels $1/bin/pytest $(WORKERS) $(ARGS)
endef

# A plain install on each system must choose what an install of nothing but wheels would choose.
# The two exceptions are pure Python.
wheels: $(UV)
	@set -e; for system in $(SYSTEMS); do for python in 3.11 3.12 3.13; do \
		echo "$$system, Python $$python"; \
		resolve="$(UV) pip compile --quiet --no-header --no-annotate pyproject.toml \
			--python-platform $$system --python-version $$python"; \
		MACOSX_DEPLOYMENT_TARGET=14.0 $$resolve >$(ENVS)/plain.txt; \
		MACOSX_DEPLOYMENT_TARGET=14.0 $$resolve --only-binary :all: \
			--no-binary liac-arff --no-binary minisom | diff $(ENVS)/plain.txt -; \
	done; done

$(UV):
	$(PYTHON) -m venv $(ENVS)/uv
	$(ENVS)/uv/bin/python -m pip install --quiet uv

check: .venv/tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# A warning, such as one about a broken link or anchor, fails the build.
docs: .venv/tools
	$(BIN)/python docs/reference.py
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs \
		--doctree-dir build/doctrees . build/site
	@echo "The manual is in build/site/index.html."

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
