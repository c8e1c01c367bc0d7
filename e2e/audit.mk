.PHONY: bench-audit simulate

bench-audit: build | $(TOOLS)/bin/mvn ## The audit's delay and memory; PARTS=delay,scale,records picks some
	@node --expose-gc e2e/bench/audit/main.ts $(PARTS)

simulate: $(INSTALLED) ## The audit against a known truth; HISTORIES=10000 SEED=1 UPGRADE=1 TRACE=1
	@node e2e/simulator/main.ts --histories $(or $(HISTORIES),10000) --seed $(or $(SEED),1) \
	  $(if $(UPGRADE),--upgrade) $(if $(TRACE),--trace)
