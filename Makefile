PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
# Many tests wait on a real program, so more processes than cores still helps.
TEST_PROCESSES ?= 4

# The real programs that the tests start.
TEST_PACKAGES = $(shell sed 's/\#.*//' tests/packages/*.txt)
SYSTEM_TEST_PACKAGES = $(shell sed 's/\#.*//' tests/system/packages/*.txt)

.PHONY: run test test-quick test-system bench lint deb reference test-packages

run: $(VENV)/installed
	$(BIN)/guardctl run $(ARGS)

test: $(VENV)/installed-dev test-packages
	$(BIN)/pytest --numprocesses $(TEST_PROCESSES) --dist worksteal $(ARGS)

test-quick: $(VENV)/installed-dev
	$(BIN)/pytest --numprocesses auto --dist worksteal -m "not slow" $(ARGS)

# Slow, so not part of `test`: QEMU guests, whose disks are built once and cached.
# `make test-system DESKTOP=gnome` tells one desktop's story alone: gnome, plasma, hyprland or sway.
test-system: $(VENV)/installed-dev test-packages
	scripts/need-packages $(SYSTEM_TEST_PACKAGES)
	DESKTOP="$(DESKTOP)" $(BIN)/pytest --verbose --override-ini faulthandler_timeout=3600 \
		$(if $(DESKTOP),tests/system/test_desktops.py,tests/system) $(ARGS)

bench: $(VENV)/installed-dev test-packages
	$(BIN)/python -m tests.benchmarks $(ARGS)

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

reference: $(VENV)/installed
	$(BIN)/python -m scripts.reference

# For Debian 13, in dist/. `make deb VERSION=1.2.3` builds it under another version.
deb: $(VENV)/installed
	$(BIN)/python scripts/build_deb.py $(if $(VERSION),--version $(VERSION))

# Making the environment may need apt too, which runs one at a time.
test-packages: | $(BIN)/pip
	scripts/need-packages $(TEST_PACKAGES)

$(BIN)/pip:
	$(PYTHON) -c 'import ensurepip' 2>/dev/null || scripts/need-packages python3-venv
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/installed
