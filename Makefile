# Every target installs what it needs into .tools/ and node_modules/, once.
SHELL := bash
TOOLS := $(CURDIR)/.tools
export PATH := $(TOOLS)/bin:$(CURDIR)/node_modules/.bin:$(PATH)
INSTALLED := node_modules/.installed

.DEFAULT_GOAL := help
.PHONY: help build env test lint format unit fuzz clean

help: ## List the targets
	@grep -hE '^[a-z0-9-]+:.*## ' $(MAKEFILE_LIST) | sed -E 's/:.*## /\t/' | sort | expand -t 18

$(TOOLS)/bin/%:
	@scripts/toolchain $*

$(TOOLS)/bin/pnpm: | $(TOOLS)/bin/node
$(TOOLS)/bin/mvn: | $(TOOLS)/bin/java
.PRECIOUS: $(TOOLS)/bin/%

$(INSTALLED): pnpm-lock.yaml | $(TOOLS)/bin/pnpm
	@CI=true pnpm install --frozen-lockfile --ignore-scripts --reporter=silent >&2
	@touch $@

build: $(INSTALLED) ## Build the command into dist/
	@node scripts/build.ts >&2

env: build ## Print the exports that put kafka-gatekeeper and its Node.js on PATH
	@printf 'export PATH=%q:%q:"$$PATH"\n' '$(CURDIR)/dist/bin' '$(TOOLS)/bin'

test: lint unit kafka-test ## Lint, types, unit tests and tests against a real Kafka

lint: $(INSTALLED) ## Formatting, lint and types
	oxfmt --check
	oxlint --type-aware
	@for project in tsconfig.json $(wildcard */*/tsconfig.json); do \
	  echo "tsc -p $$project"; tsc -p $$project || exit; done

format: $(INSTALLED) ## Format the source
	oxfmt

unit: build ## Unit tests alone
	vitest run

FUZZ_RUNS ?= 1000000
FUZZ_SEED ?= 1
fuzz: build ## A million cases for each parser (FUZZ_RUNS, FUZZ_SEED)
	FUZZ_RUNS=$(FUZZ_RUNS) FUZZ_SEED=$(FUZZ_SEED) vitest run --reporter verbose .fuzz.test.ts

clean: ## Remove all that make built or installed
	rm -rf dist .tools .work node_modules */node_modules packages/*/node_modules

include $(wildcard e2e/*.mk)
