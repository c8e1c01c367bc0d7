FAULTS := 300
RECORDS := 5000000
SEED :=

.PHONY: chaos chaos-test

chaos: build | $(TOOLS)/bin/mvn ## Real clients through injected faults, then a check of the log: FAULTS= RECORDS= SEED=
	@exec node --max-old-space-size=8192 e2e/chaos/main.ts '$(FAULTS)' '$(RECORDS)' '$(SEED)'

chaos-test: build | $(TOOLS)/bin/mvn ## One fault of each kind, then anomalies planted for the checker to find
	vitest run --config e2e/kafka/vitest.config.ts chaos.test.ts
