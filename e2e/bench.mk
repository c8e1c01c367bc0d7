# Every target named bench-something, in any of these files, is part of `make bench`.
BENCHMARKS := $(sort $(shell grep -ohE '^bench-[a-z0-9-]+' e2e/*.mk))

.PHONY: bench bench-proxy

bench: build ## The benchmarks; ONLY=name,name picks scenarios of the proxy's
	@for target in $(if $(ONLY),bench-proxy,$(BENCHMARKS)); do $(MAKE) -s $$target || exit; done

bench-proxy: build | $(TOOLS)/bin/mvn ## The proxy beside HAProxy, Kroxylicious and JSON.parse; CHART=file.svg
	@node e2e/bench/main.ts $(if $(CHART),--chart '$(CHART)') $(ONLY)
