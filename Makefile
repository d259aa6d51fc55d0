# Needs Python 3.11 or later. Everything is installed into .venv.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet -c constraints.txt --editable

.PHONY: demo run install test lint services up generate

demo: install  # The real pipeline on a sample site, ending in the signals table.
	$(BIN)/denyut demo --once

run: install  # Follows the live news.
	$(BIN)/denyut run

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

services:  # Kafka and Redis on loopback, without Docker.
	$(PYTHON) scripts/local_services.py

up:  # The whole deployment, in Docker.
	$(PYTHON) deploy/up.py

generate: .venv/installed-dev  # The committed files that come from code.
	$(BIN)/python -m deploy.grafana.build_dashboards
	for file in docs/schemas/*.json; do $(BIN)/denyut schema $$(basename $$file .json) > $$file; done

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Denyut needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv; the first time takes a minute or two."
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
