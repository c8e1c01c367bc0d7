FAULTS := 300
RECORDS := 5000000
SEED :=

.PHONY: chaos

chaos: build | $(TOOLS)/bin/mvn ## Real clients through injected faults, then a check of the log: FAULTS= RECORDS= SEED=
	@exec node e2e/chaos/main.ts '$(FAULTS)' '$(RECORDS)' '$(SEED)'
