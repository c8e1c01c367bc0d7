.PHONY: bench-history

bench-history: build | $(TOOLS)/bin/mvn ## The billing rows a CPU-second that check reads from a topic; ROWS=1000000
	@node e2e/bench/history.ts
