.PHONY: simulate-monitors bench-monitors

SEEDS ?= 101,102,103,104
simulate-monitors: $(INSTALLED) ## The monitors on a month of traffic, then faults; SEEDS=101,102
	@node e2e/simulator/monitors/main.ts $(SEEDS)

bench-monitors: $(INSTALLED) ## The monitors' memory, with ten million keys, a full budget and 2,000 series
	@node e2e/bench/monitors/main.ts keys
	@node e2e/bench/monitors/main.ts full-budget
	@node --expose-gc e2e/bench/monitors/series.ts
