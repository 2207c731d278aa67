# make          builds and validates the five NIST Koblitz curves in out/
# make test     runs the linters and the tests
# make sweep    runs the exhaustive tests
# make degrees  validates a field of every degree from 2 to 600; EXECUTION=emulated takes
#               the targets that this CPU lacks
# make figures  measures this CPU's figures for docs/performance.md and the README
# make papers   measures the tables of docs/papers.md
# make cores    simulates and sizes the cores of docs/verilog.md
# make hosts    times the examples beside their hosts; HOSTS=isal takes one, and
#               HOSTS=--write puts the table into docs/arrays.md
# Each installs what it needs into .venv, without root.

PYTHON ?= python3
EXECUTION ?= native
CURVES ?= K-163 K-233 K-283 K-409 K-571
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

# ziglang brings Clang, and a C library for each machine that is emulated.
COMPILER := .venv/.clang

.PHONY: all test lint sweep degrees sample figures papers cores hosts clean
.NOTPARALLEL:

all: .venv/.installed $(COMPILER)
	$(BIN)/fieldsmith build $(CURVES)

test: lint $(COMPILER)
	$(BIN)/pytest -n 2 --dist worksteal

sweep: .venv/.dev $(COMPILER)
	$(BIN)/pytest -n 2 --dist worksteal -m sweep

degrees: .venv/.dev $(COMPILER)
	$(BIN)/pytest -n 2 --dist worksteal -m degrees -k $(EXECUTION)

lint: .venv/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	MYPYPATH=scripts $(BIN)/mypy -p fieldsmith $(patsubst scripts/%.py,-m %,$(wildcard scripts/*.py))

# The generated code that git keeps for reading; a test holds it fresh.
sample: .venv/.installed
	$(BIN)/fieldsmith generate "z^64 + z^4 + z^3 + z + 1" --prefix sample --target pclmul

figures: .venv/.figures $(COMPILER)
	$(BIN)/python scripts/figures.py
	$(BIN)/python scripts/scaling.py

papers: .venv/.installed $(COMPILER)
	$(BIN)/python scripts/papers.py

cores: .venv/.installed
	$(BIN)/python scripts/hardware.py

hosts: .venv/.dev $(COMPILER)
	$(BIN)/python scripts/hosts.py $(HOSTS)

clean:
	rm -rf build

# Debian leaves ensurepip out of its base Python; the system's pip can stand in.
$(BIN)/pip:
	$(PYTHON) -m venv .venv || $(PYTHON) -m pip --python $(BIN)/python install --quiet pip

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.dev .venv/.clang .venv/.figures: .venv/.%: .venv/.installed
	$(INSTALL) --editable '.[$*]'
	@touch $@
