PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo light models test lint light-check wheel-check

demo: light
	@$(BIN)/tls import data/demo --name demo
	@printf '\nFirst, without a language model:\n'
	@$(BIN)/tls run editorial --dataset demo
	@$(MAKE) --silent models
	@printf '\nThen FS-LLM-TLS, with a local model:\n'
	@$(BIN)/tls run fs-llm-tls --dataset demo $(ARGS)
	@echo
	@$(BIN)/tls report --dataset demo --output data/report.html > /dev/null
	@echo "Query the results:           $(BIN)/tls sql 'FROM timeline_sources'"
	@echo "See the graph and the runs:  $(BIN)/tls ui    (then open http://127.0.0.1:3000)"
	@echo "Read the report:             open data/report.html in a browser"

light: $(VENV)/.light

models: $(VENV)/.models

test: $(VENV)/.dev
	$(BIN)/pytest $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/deno lint tls_assets/report/templates/*.js
	$(BIN)/deno fmt --check --line-width 120 tls_assets/report/templates/*.js
	$(BIN)/mypy
	$(BIN)/lint-imports

light-check: light
	bash .ci/check-light $(VENV)

wheel-check: $(VENV)/.dev
	bash .ci/check-wheel $(VENV)

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip

# pip would compile on one core, and the libraries' own tests too. Some of what they ship doesn't compile, and needn't.
$(VENV)/.light: pyproject.toml | $(BIN)/pip
	@echo "Installing everything but PyTorch into $(VENV). That takes about a minute and 1.2 GB."
	@$(BIN)/pip install --quiet --no-compile $(PIP_FLAGS) --editable .
	@$(BIN)/python -W ignore -m compileall -qq -j 0 -x '/site-packages/.*/tests?/' $(VENV)/lib || true
	@touch $@

$(VENV)/.models: $(VENV)/.light
	@printf '\nAdding PyTorch and OpenVINO to $(VENV). On Linux that downloads about 3.2 GB.\n'
	@echo "The default model is then another 5.2 GB, once, and is converted into a further 2.5 GB."
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable '.[openvino]'
	@touch $@

# The tests cover both embedded engines, so they need the extra too.
$(VENV)/.dev: $(VENV)/.models
	$(BIN)/pip install --quiet $(PIP_FLAGS) --editable '.[openvino,dev]'
	@touch $@
