PYTHON ?= python3
BIN := .venv/bin

.PHONY: run up test check-image screenshots lint lock

# Serve on 127.0.0.1:8000, with a worker and SQLite. Options: make run ARGS="--port 9000"
run: .venv/service.installed
	exec $(BIN)/softmargin serve $(ARGS)

# The API, workers, Postgres and Redis in Docker. Options: make up ARGS="--detach --scale worker=4"
up: .env
	docker compose up --build $(ARGS)

test: .venv/test.installed
	$(BIN)/pytest $(ARGS)

# Build the image with buildah, with no Docker engine, and train and predict from it. Run as root on Debian.
check-image: .venv/test.installed
	$(BIN)/python -m tests.image $(ARGS)

# Make the manual's pictures of the dashboard again. This needs Chromium.
screenshots: .venv/test.installed
	$(BIN)/python -m tests.screenshots

lint: .venv/test.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin what pyproject.toml asks for; this needs uv. To move every pin forward: make lock ARGS=--upgrade
LOCK := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
	--custom-compile-command "make lock"
lock:
	$(LOCK) --output-file requirements.lock $(ARGS)
	$(LOCK) --extra test --constraint requirements.lock --output-file requirements-test.lock $(ARGS)

.env:
	umask 077 && $(PYTHON) -c 'import secrets; [print(f"{name}={secrets.token_hex(24)}") for name in \
		("POSTGRES_PASSWORD", "REDIS_PASSWORD", "SOFTMARGIN_API_KEYS", "SOFTMARGIN_PREDICT_KEYS")]' > $@
	@echo "Wrote random secrets to .env. Your API key is there, as SOFTMARGIN_API_KEYS."

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed: set PYTHON")'
	$(PYTHON) -m venv .venv

.venv/service.installed: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --disable-pip-version-check --no-deps --requirement requirements.lock --editable .
	touch $@

.venv/test.installed: requirements-test.lock .venv/service.installed
	$(BIN)/pip install --disable-pip-version-check --quiet --no-deps --requirement requirements-test.lock
	touch $@

.DELETE_ON_ERROR:
