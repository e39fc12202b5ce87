PYTHON ?= python3
VENV ?= .venv
EXTRAS ?= dev,export,train
BIN := $(VENV)/bin

.PHONY: demo test lint format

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

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.device: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

# torch is held at the release that trained the shipped networks.
$(VENV)/.development: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$(EXTRAS)]' torch==2.13.0
	touch $@ $(VENV)/.device
