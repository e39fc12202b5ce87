PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev,export,train
PRINTS ?= ../shared/data/prints
# The stand-in systems, about 1.5 GB, lie outside the source so that pip never copies them.
SYSTEMS ?= /var/tmp/ridgegate-systems
BIN := $(VENV)/bin
BOOKWORM := $(VENV)-bookworm
IN_CONTAINER := RIDGEGATE_TEST_ROOT=$(SYSTEMS)/trixie $(BIN)/pytest --exitfirst --verbose

.PHONY: demo test lint format test-bookworm camera unit machine cortex-a53 speed soak crashes

demo: $(VENV)/.device
	$(BIN)/ridgegate demo

test: $(VENV)/.development
	$(BIN)/pytest

lint: $(VENV)/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

format: $(VENV)/.development
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# docs/install.md says what each of the next five shows, and what it needs.
test-bookworm: $(BOOKWORM)/.device
	$(BOOKWORM)/bin/pytest --ignore tests/export --ignore tests/training

camera unit machine: $(VENV)/.development $(SYSTEMS)/trixie/.made
	$(IN_CONTAINER) tests/platform/check_$@.py

cortex-a53: | $(BIN)/pip
	PYTHON=$(abspath $(BIN))/python tests/platform/cortex-a53.sh $(SYSTEMS)/cortex-a53

speed: $(VENV)/.device
	PYTHONPATH=tests/support $(BIN)/python tests/long/speed.py $(PRINTS)
	PYTHONPATH=tests/support $(BIN)/python tests/long/features.py

soak: $(VENV)/.device
	PYTHONPATH=tests/support $(BIN)/python tests/long/soak.py

crashes: $(VENV)/.device
	$(BIN)/python tests/store/crashes.py

%/bin/pip:
	$(PYTHON) -m venv $*

$(VENV)/.device: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# torch is held at the release that trained the shipped networks.
$(VENV)/.development: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]' torch==2.13.0
	touch $@ $(VENV)/.device

$(BOOKWORM)/.device: pyproject.toml | $(BOOKWORM)/bin/pip
	$(BOOKWORM)/bin/pip install --quiet --editable '.[dev]' numpy==1.24.2
	touch $@

$(SYSTEMS)/trixie/.made: tests/platform/make-root.sh $(wildcard tests/platform/virtual_camera/*.*)
	mkdir -p $(@D)
	tests/platform/make-root.sh $(@D)
