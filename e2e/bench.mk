# Every target named bench-something, in any of these files, is part of `make bench`.
BENCHMARKS := $(sort $(shell grep -ohE '^bench-[a-z0-9-]+' e2e/*.mk))

.PHONY: bench bench-proxy bench-monitor-reader compare-speed

bench: build ## The benchmarks; ONLY=name,name picks scenarios of the proxy's
	@for target in $(if $(ONLY),bench-proxy,$(BENCHMARKS)); do $(MAKE) -s $$target || exit; done

bench-proxy: build | $(TOOLS)/bin/mvn ## The proxy beside HAProxy, Kroxylicious and JSON.parse; CHART=file.svg
	@node e2e/bench/main.ts $(if $(CHART),--chart '$(CHART)') $(ONLY)

compare-speed: build | $(TOOLS)/bin/mvn ## The proxy beside that of another commit: WITH=commit, ONLY=name,name
	@test -n '$(WITH)' || { echo 'Name the other commit, as in WITH=main.' >&2; exit 2; }
	@node e2e/bench/main.ts --against "$$(e2e/bench/build-commit '$(WITH)')" $(ONLY)

bench-monitor-reader: build | $(TOOLS)/bin/mvn ## The billing rows a second that one topic's monitors read; ROWS=600000
	@node e2e/bench/monitor-reader.ts
