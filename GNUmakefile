# Not "Makefile", which pack_install/2 would run.

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
SITE := docs/_build/html
PROLOG_SOURCES := $(shell find prolog -name '*.pl')

.PHONY: demo test thorough lint docs playground benchmark clean

demo: $(VENV)/.demo
	@.ci/install swipl
	$(BIN)/pyid3 learn golf

test: $(VENV)/.test
	@.ci/install swipl dot gprolog fpc chromium pdftotext
	$(BIN)/pytest -n auto

# The tests in browsers are slow and stand together, so they are dealt out in small lots.
thorough: $(VENV)/.test
	@.ci/install swipl dot gprolog fpc chromium pdftotext firefox npm
	$(BIN)/pytest -n auto --maxschedchunk 8 -m thorough

lint: $(VENV)/.test
	@.ci/install swipl
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	swipl -q -f none --on-warning=status --on-error=status \
	    -g 'current_prolog_flag(argv, Files), load_files(Files, [if(not_loaded), imports([])])' \
	    -g check -t halt -- $(PROLOG_SOURCES)

docs: $(VENV)/.docs
	@.ci/install swipl
	rm -rf $(SITE)
	@$(MAKE) --no-print-directory playground
	$(BIN)/sphinx-build --quiet --fail-on-warning docs $(SITE)
	$(BIN)/python docs/_site/check.py $(SITE)
	@echo "The manual is at $(SITE)/index.html"

playground: $(VENV)/.demo
	@.ci/install npm
	$(BIN)/python docs/playground/build.py $(SITE)/playground
	@echo "To try it, run this and open http://localhost:8000/"
	@echo "    $(PYTHON) -m http.server --bind 127.0.0.1 --directory $(SITE)/playground"

benchmark: $(VENV)/.benchmark
	@.ci/install swipl weka javac
	$(BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || .ci/install python-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/.demo: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

$(VENV)/.test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test,lint]'
	@touch $@

$(VENV)/.docs: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[docs]'
	@touch $@

$(VENV)/.benchmark: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[benchmark]'
	@touch $@

clean:
	rm -rf $(VENV) dist docs/_build .mypy_cache .pytest_cache .ruff_cache .hypothesis
