# Real Apache Kafka. Its jars and the clients install themselves into .tools/ on first use.
BROKERS := 3
HOST := 127.0.0.1
PORT := 29092

.PHONY: kafka kafka-test

kafka: $(INSTALLED) | $(TOOLS)/bin/mvn ## A throwaway Kafka in the foreground: BROKERS=3 HOST=127.0.0.1 PORT=29092
	@exec node e2e/src/kafka/serve.ts --brokers='$(BROKERS)' --host='$(HOST)' --port='$(PORT)'

kafka-test: build | $(TOOLS)/bin/mvn ## Tests against a real Kafka; ONLY=text picks files by name
	vitest run --config e2e/kafka/vitest.config.ts $(ONLY)
