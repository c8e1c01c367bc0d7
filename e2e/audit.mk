.PHONY: bench-audit simulate

bench-audit: build | $(TOOLS)/bin/mvn ## The audit's delay and memory; PARTS=delay,scale,records picks some
	@node --expose-gc e2e/bench/audit/main.ts $(PARTS)

simulate: $(INSTALLED) ## The audit against a known truth; HISTORIES=10000 SEED=1
	@node auditor/scripts/simulate.ts $(or $(HISTORIES),10000) $(or $(SEED),1)
