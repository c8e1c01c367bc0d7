DEMO_RULES := .work/demo/rules.yaml

.PHONY: demo

demo: build | $(TOOLS)/bin/mvn ## Kafka, the gateway and billing records, with the violations by owner
	@exec node e2e/demo/main.ts '$(DEMO_RULES)'
