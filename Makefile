PYTHON ?= python3
BIN := .venv/bin
PYTHON_VERSION := $(shell cat .python-version)
# The lock files list every package, so pip has nothing to resolve.
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-deps --requirement
COMPILE := $(BIN)/uv pip compile --quiet --universal --upgrade --no-annotate --custom-compile-command "make lock"

# Arguments: an interpreter, and the advice to print if it is older than PYTHON_VERSION.
check_python = $(1) -c 'import sys; sys.version_info >= tuple(map(int, "$(PYTHON_VERSION)".split("."))) or sys.exit(\
	"Tagscout needs Python $(PYTHON_VERSION) or later, but $(1) is " + sys.version.split()[0] + ". $(2)")'

.PHONY: all install install-dev lock test

all: install
	$(BIN)/python -m spacy project run all

install: .venv/runtime.stamp

install-dev: .venv/dev.stamp

.venv/runtime.stamp: requirements.txt pyproject.toml
	@test -x $(BIN)/python || $(call check_python,$(PYTHON),Run: make PYTHON=python$(PYTHON_VERSION))
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(call check_python,$(BIN)/python,Delete .venv and run make again.)
	@echo "Installing Tagscout and torch. The first installation takes a few minutes."
	$(PIP_INSTALL) requirements.txt
	touch $@

.venv/dev.stamp: .venv/runtime.stamp requirements-dev.txt
	$(PIP_INSTALL) requirements-dev.txt
	touch $@

lock: install-dev
	$(COMPILE) pyproject.toml --extra dev --output-file requirements-dev.txt
	echo "-e .[server]" | $(COMPILE) - --constraints requirements-dev.txt --output-file requirements.txt

# Only the report page's linter needs Node.js.
node_modules/.package-lock.json: package.json package-lock.json
	npm ci --engine-strict

test: install-dev node_modules/.package-lock.json
	npm run --silent check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/python -m pytest --numprocesses 2
