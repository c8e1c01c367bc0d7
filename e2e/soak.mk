MINUTES := 60

.PHONY: soak

soak: build | $(TOOLS)/bin/mvn ## Proxies, operator and auditor under churn, watched for leaks: MINUTES=60
	@exec node e2e/soak/main.ts '$(MINUTES)'
