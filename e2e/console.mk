# The web console in a real browser. CHROMIUM=/path picks one that is not on PATH.
.PHONY: e2e chromium console-test bench-console screenshots

e2e: console-test

chromium:
	@[[ -n $$CHROMIUM ]] || command -v chromium chromium-browser google-chrome >/dev/null \
	  || e2e/kubernetes/install-debs chromium

console-test: build chromium | $(TOOLS)/bin/mvn ## The console in Chromium, against a real Kafka; ONLY=text picks files
	vitest run --config e2e/console/vitest.config.ts $(ONLY)

bench-console: build chromium | $(TOOLS)/bin/mvn ## The console's pages with 10,000 partitions and 1,000 owners
	@node e2e/console/bench.ts

screenshots: build chromium | $(TOOLS)/bin/mvn ## Remake the docs' screenshots; ALL=folder takes every view, or those of ONLY=regex
	@node e2e/console/screenshots.ts $(if $(ALL),'$(ALL)' '$(ONLY)')
