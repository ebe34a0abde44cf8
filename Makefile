# Every target does its own set-up. PYTHON picks the interpreter: make test PYTHON=python3.13
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

SIMULATIONS := $(wildcard benchmarks/simulate*.py)

.PHONY: $(SIMULATIONS) demo test test-engines lint generated sample validate simulate benchmark constraints pango

demo: $(VENV)/.installed pango
	$(BIN)/report-gen demo

test: $(VENV)/.installed-dev pango
	$(BIN)/pytest -n 2

test-engines: $(VENV)/.installed-engines pango
	sh scripts/with_engines.sh $(BIN)/pytest tests/engines

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: $(VENV)/.installed-dev
	for script in schema options_table keywords update_translations; do $(BIN)/python scripts/$$script.py || exit; done

sample: $(VENV)/.installed-dev pango
	$(BIN)/python scripts/sample.py

validate: $(VENV)/.installed-dev pango
	PATH="$(abspath $(BIN)):$$PATH" bash scripts/validate_pdf.sh

# `make -j2 -k simulate` uses two cores, and goes on past a broken promise.
simulate: $(SIMULATIONS)

$(SIMULATIONS): $(VENV)/.installed-dev
	$(BIN)/python -u -m $(subst /,.,$(basename $@))

benchmark: $(VENV)/.installed-dev pango
	$(BIN)/python benchmarks/speed.py

# Pins the newest versions that install. Run it with the oldest supported Python.
constraints:
	rm -rf build/constraints
	sh scripts/create_venv.sh build/constraints $(PYTHON)
	build/constraints/bin/python -m pip install --quiet --editable '.[dev,database,spark]'
	echo '# Written by `make constraints`.' > build/constraints.txt
	build/constraints/bin/python -m pip freeze --exclude-editable >> build/constraints.txt
	mv build/constraints.txt constraints.txt

pango: $(VENV)/.installed
	@sh scripts/install_pango.sh $(BIN)/python

$(BIN)/pip:
	@sh scripts/create_venv.sh $(VENV) $(PYTHON)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(INSTALL) --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(VENV)/.installed-engines: $(VENV)/.installed-dev
	$(INSTALL) --constraint constraints.txt --editable '.[database,spark]'
	@touch $@
