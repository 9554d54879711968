PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
# Runs a command in a network namespace that has only loopback, so that Ray's open ports reach nobody.
ISOLATED := unshare --user --map-root-user --net sh -c 'ip link set lo up && exec "$$0" "$$@"'

.PHONY: setup train test lint benchmark benchmark-ray calibration test-install test-slow test-ray test-examples

setup: .venv/ready

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -c constraints.txt -e '.[dev]'
	touch $@

.venv/ready-ray: .venv/ready
	$(BIN)/pip install --quiet -c constraints.txt -e '.[ray]'
	touch $@

# RLlib pins Gymnasium and Tianshou pins pandas, so the other trainers get an environment of their own.
.venv-examples/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv-examples
	.venv-examples/bin/pip install --quiet -c constraints.txt -e '.[examples]'
	touch $@

train: setup
	$(BIN)/python train.py --config two_player.yaml

test: setup
	$(BIN)/pytest --quiet --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=agents $(BIN)/lint-imports --no-cache

benchmark: setup
	$(BIN)/python benchmarks/speed.py

benchmark-ray: .venv/ready-ray
	PYTHONPATH=tests $(ISOLATED) $(BIN)/python benchmarks/cluster.py

calibration: setup
	PYTHONPATH=tests $(BIN)/python benchmarks/calibration.py

test-install: setup
	$(BIN)/pytest --quiet -m slow tests/test_install.py -k holds_every_file

test-slow: setup
	$(BIN)/pytest -m slow tests/test_slow.py tests/test_install.py tests/runner

test-ray: .venv/ready-ray
	$(ISOLATED) $(BIN)/pytest -m slow tests/test_ray.py

test-examples: setup .venv-examples/ready
	$(ISOLATED) $(BIN)/pytest -m slow -rP tests/test_examples.py
