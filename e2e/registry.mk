# A real schema registry. It installs itself into .tools/ on first use.
.PHONY: registry

registry: PORT := 28081
registry: $(INSTALLED) | $(TOOLS)/bin/mvn ## A throwaway schema registry in the foreground: HOST=127.0.0.1 PORT=28081
	@exec node e2e/src/registry/serve.ts --host='$(HOST)' --port='$(PORT)'
