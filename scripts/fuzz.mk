# Fuzzing. `make fuzz` runs each target under libFuzzer for FUZZ_SECONDS, `make fuzz-NAME` one of
# them, and `make test` replays the corpus. What a run finds stays in build/fuzz/found.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(patsubst acceptance/fuzz/fuzz_%.c,%,$(wildcard acceptance/fuzz/fuzz_*.c))
FUZZ_SUPPORT := fuzz script values

# $(call fuzz_programs,FLAVOUR,FURTHER SOURCES)
define fuzz_programs
$$(FUZZ_TARGETS:%=build/$1/bin/acceptance/fuzz/fuzz_%): \
	$$(patsubst %,build/$1/obj/acceptance/fuzz/%.o,$$(FUZZ_SUPPORT) $2)
build/$1/bin/acceptance/fuzz/%: EXTRA_LIBS := -Wl,--wrap=probe_send,--wrap=os_run_program
endef
$(eval $(call fuzz_programs,fuzz))
$(eval $(call fuzz_programs,asan,replay))

.PRECIOUS: build/fuzz/seeds/%
build/fuzz/seeds/%: acceptance/fuzz/corpus/%.txt scripts/fuzz-seeds.sh
	@scripts/fuzz-seeds.sh $< $@

.PHONY: fuzz replay
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
replay: $(FUZZ_TARGETS:%=replay-%)
checks: replay

fuzz-%: build/fuzz/bin/acceptance/fuzz/fuzz_% build/fuzz/seeds/%
	@mkdir -p build/fuzz/found/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=60 -artifact_prefix=build/fuzz/found/$*- \
		build/fuzz/found/$* build/fuzz/seeds/$* >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "  FUZZ $*: $$(tail -n 1 $<.log)"

replay-%: build/asan/bin/acceptance/fuzz/fuzz_% build/fuzz/seeds/%
	@$< build/fuzz/seeds/$*/* >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "  REPLAY $*: $$(grep -c seeds $<.log) inputs passed"
