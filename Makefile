# Each target does its own set-up. All need Python 3.11 or later.
PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin

.PHONY: install demo test lint format tools

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[local]"
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[local,dev]"
	touch $@

demo: .venv/installed
	$(BIN)/wuglab demo

test: .venv/installed-dev
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 3 --dist loadfile -q -rs $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/installed-dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

# The programs that the deployment tests need and Debian lacks.
tools: .tools/bin/docker-compose

.tools/bin/docker-compose:
	micromamba create --quiet --yes --prefix $(CURDIR)/.tools --channel conda-forge \
		docker-compose=5.5.1 kubernetes-client=1.34.3 rabbitmq-server=4.2.5
