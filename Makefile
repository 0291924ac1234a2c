.PHONY: demo test test-agents test-platforms check-macos lint bench bench-start fuzz builtins release setup guests
.NOTPARALLEL:

VENV := target/venv/bin
RELEASED := binary=$$(scripts/release/build.sh $$(uname -m)-unknown-linux-musl)

# Builds tenter and shows a denial, in a scratch home.
demo:
	cargo build --release --locked
	scripts/demo.sh target/release/tenter

test: setup guests
	scripts/builtins.sh --check
	cargo test --workspace --locked --no-fail-fast
	$(VENV)/pytest -p no:cacheprovider tests/fleet

# The real agents' clients against a mock model. It uses the binary that `make test` builds.
test-agents: setup
	$(VENV)/pytest -p no:cacheprovider tests/agents

# OPTIONS=--smoke runs a few tests on each, on builds that are quick to make.
test-platforms: setup guests
	for platform in ignore-case arm64 windows; do scripts/test_platforms.sh $$platform $(OPTIONS) || exit; done

lint: setup
	cargo fmt --all --check
	rustfmt --check --edition 2024 runtime/cli/templates/rust/src/lib.rs tests/guests/wasi/guard.rs
	python3 scripts/check_modules.py runtime/*/src runtime/builtins/*/src sdk/rust/src
	cargo clippy --workspace --all-targets --locked -- --deny warnings
	scripts/check_dependencies.sh
	$(VENV)/ruff check .
	$(VENV)/ruff format --check .
	rm -rf target/python-bindings
	$(VENV)/componentize-py --quiet -d wit -w hook bindings target/python-bindings
	$(VENV)/mypy sdk/python guest-examples/lint-json/hook.py
	$(VENV)/mypy runtime/cli/templates/hook.py scripts/check_modules.py scripts/guard_rules.py scripts/release/*.py
	$(VENV)/mypy --follow-imports=silent --allow-untyped-calls tests/agents/marketplace.py tests/agents/test_adopt.py tests/agents/test_packages.py
	$(VENV)/mypy tests/platforms/registration
	scripts/check_go.sh
	target/tools/bin/actionlint .github/workflows/*.yml
	rm -rf target/python-bindings
	$(VENV)/componentize-py --quiet -d wit -w script-interpreter bindings target/python-bindings
	$(VENV)/mypy sdk/interpreters/python
	scripts/node_interpreter.sh --lint
	npx oxlint --deny-warnings
	for project in sdk/js guest-examples runtime/cli/page; do npx tsc --project $$project || exit; done

# The build for macOS, as far as another system can check it.
check-macos:
	scripts/check_macos.sh

# GROUPS="events guards" runs only those.
bench: setup guests
	test -x target/tools/bin/clash || cargo install clash --version 0.7.2 --locked --root target/tools
	cargo build --profile dist --locked --package tenter-bench
	$(RELEASED) && TENTER=$(CURDIR)/$$binary target/dist/tenter-bench $(GROUPS)

# The group `start` alone. It times only other processes, so the benchmark itself need not be optimised.
bench-start: setup guests
	cargo build --workspace --bins --locked
	$(RELEASED) && TENTER=$(CURDIR)/$$binary target/debug/tenter-bench start

fuzz:
	scripts/fuzz.sh $(SECONDS)

builtins: setup
	scripts/builtins.sh

# TARGETS="x86_64-unknown-linux-musl" builds only those.
release:
	scripts/release.sh $(TARGETS)

setup:
	scripts/setup.sh

guests:
	scripts/guests.sh
