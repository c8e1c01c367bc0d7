.PHONY: bench-scale

bench-scale: build | $(TOOLS)/bin/mvn ## The proxy at ten times the usual load; PARTS=topics,owners picks some
	@node e2e/bench/scale/main.ts $(PARTS)
