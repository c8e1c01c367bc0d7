# Real Kubernetes. docs/development/testing-on-kubernetes.md says how to use a cluster of your own.
.PHONY: e2e kubernetes-test bench-operator generate

e2e: kubernetes-test ## Tests on a real Kubernetes cluster, with Prometheus, Alertmanager and a browser

kubernetes-test: build | $(TOOLS)/bin/mvn ## The cluster's share of e2e; ONLY=text picks files by name
	e2e/kubernetes/with-cluster vitest run --config e2e/kubernetes/vitest.config.ts $(ONLY)

bench-operator: build | $(TOOLS)/bin/mvn ## The operator with 1,000 rules, on a real cluster
	e2e/kubernetes/with-cluster node e2e/kubernetes/bench.ts

generate: $(INSTALLED) ## Write the CRDs, the values schema and the dashboard from their sources
	node operator/scripts/generate.ts
