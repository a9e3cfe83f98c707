.PHONY: bench-refresh
bench-refresh: build/release/$(PROGRAM) build/setup/tools
	@PROPAGATION_BINARY=$(abspath $<) PYTHONPATH=acceptance $(TOOLS)/python acceptance/bench/refresh.py
