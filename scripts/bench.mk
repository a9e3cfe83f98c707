# Benchmarks. Each part rewrites its own figures in docs/guides/performance.md, and takes options
# from BENCH_FLAGS, as in `make bench-overhead BENCH_FLAGS=--rounds=9`.

BENCH_PARTS := stopping overhead realtime scale crowds endurance
MODEL_OBJECTS := $(patsubst %.c,build/bench/obj/%.o, \
	provider/client/rule.c $(wildcard acceptance/bench/model/*.c))

.PHONY: bench $(BENCH_PARTS:%=bench-%)

# One part at a time: they would disturb each other.
bench:
	@for part in $(BENCH_PARTS) refresh; do $(MAKE) bench-$$part || exit; done

build/bench/model: $(MODEL_OBJECTS)
	$(call announce,LD)
	$(QUIET)$(CC) $(bench_CFLAGS) -o $@ $^ -lm

bench-stopping bench-realtime: build/bench/model
bench-realtime: build/setup/test
$(filter-out bench-stopping,$(BENCH_PARTS:%=bench-%)): build/release/$(PROGRAM)

$(BENCH_PARTS:%=bench-%): bench-%: build/setup/tools
	@PROPAGATION_BINARY=$(abspath build/release/$(PROGRAM)) PYTHONPATH=acceptance \
		$(TOOLS)/python -m bench.$* $(BENCH_FLAGS)
