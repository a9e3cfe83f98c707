# Unit and acceptance tests. PYTEST_ARGS="-k name" picks among the latter.

UNIT_TESTS := $(patsubst acceptance/unit/test_%.c,%,$(wildcard acceptance/unit/test_*.c))
UNIT_SUPPORT := $(filter-out acceptance/unit/test_%,$(wildcard acceptance/unit/*.c))

# $(call unit_tests,FLAVOUR) links each unit test with cmocka and the tests' shared files.
define unit_tests
$1_UNIT_PROGRAMS := $$(UNIT_TESTS:%=build/$1/bin/acceptance/unit/test_%)
$$($1_UNIT_PROGRAMS): EXTRA_LIBS := -lcmocka
build/$1/bin/acceptance/unit/test_sharing: EXTRA_LIBS += -Wl,--wrap=http_send,--wrap=budget_spend
$$($1_UNIT_PROGRAMS): $$(UNIT_SUPPORT:%.c=build/$1/obj/%.o)
$$($1_UNIT_PROGRAMS:build/$1/bin/%=build/$1/obj/%.o): | build/setup/test
endef
$(foreach name,asan coverage,$(eval $(call unit_tests,$(name))))

# The tests mostly sleep, so many run at once.
WORKERS ?= 10
# $(call pytest,BINARY,MARKS)
pytest = PROPAGATION_BINARY=$(abspath $1) $(TOOLS)/pytest -q -n $(WORKERS) --dist worksteal \
	-m '$2' $(PYTEST_ARGS)
QUICK := not slow and not live

.PHONY: test checks unit acceptance acceptance-needs test-slow test-live test-sanitizers \
	test-asan test-tsan coverage demo
test:
	@$(MAKE) release acceptance-needs
	@$(MAKE) --keep-going -j3 acceptance checks-in-background

# Compilers and linters get the processor time that the acceptance tests leave.
.PHONY: checks-in-background
checks-in-background:
	@nice -n 10 $(MAKE) checks >build/checks.log 2>&1; status=$$?; \
		echo; grep -Ev '^  (CC|AR|LD|TIDY) ' build/checks.log; exit $$status

# Other files add prerequisites to these two.
checks: unit lint
acceptance-needs: build/setup/test build/setup/tools

unit: $(UNIT_TESTS:%=unit-%)

unit-%: build/asan/bin/acceptance/unit/test_%
	@$< >$<.log 2>&1 || { cat $<.log; exit 1; }
	@echo "  UNIT $*: $$(grep -c '^\[ *OK \]' $<.log) passed"

acceptance: $(RELEASE) acceptance-needs
	$(call pytest,$<,$(QUICK))

test-slow: $(RELEASE) acceptance-needs
	$(call pytest,$<,slow and not live)

test-live: $(RELEASE) acceptance-needs
	PROPAGATION_BINARY=$(abspath $<) $(TOOLS)/pytest -s -m live $(PYTEST_ARGS)

test-sanitizers:
	@$(MAKE) test-asan
	@$(MAKE) test-tsan

INSTRUMENTATION := acceptance/instrumentation
build/tsan/$(PROGRAM): build/tsan/obj/$(INSTRUMENTATION)/tsan.o
build/tsan/$(PROGRAM): EXTRA_LIBS := -Wl,--wrap=grpc_call_start_batch,--wrap=grpc_completion_queue_next

# The harness collects the reports, and fails the test that caused one.
test-asan test-tsan: test-%: build/%/$(PROGRAM) acceptance-needs
	UBSAN_OPTIONS=print_stacktrace=1 \
	TSAN_OPTIONS=atexit_sleep_ms=0:suppressions=$(abspath $(INSTRUMENTATION)/tsan.supp) \
	$(call pytest,$<,$(QUICK) and not release)

build/coverage/$(PROGRAM): build/coverage/obj/$(INSTRUMENTATION)/coverage.o
build/coverage/$(PROGRAM): EXTRA_LIBS := -Wl,--wrap=_exit
coverage: build/coverage/$(PROGRAM) $(coverage_UNIT_PROGRAMS) acceptance-needs build/setup/coverage
	@find build/coverage -name '*.gcda' -delete
	@for program in $(coverage_UNIT_PROGRAMS); do $$program >/dev/null || exit; done
	$(call pytest,$<,$(QUICK) and not release); status=$$?; \
	gcovr --filter provider/ --txt --html-details build/coverage/index.html --fail-under-line 90 \
		build/coverage/obj && exit $$status

demo: $(RELEASE) build/setup/tools
	@PROPAGATION_BINARY=$(abspath $<) PYTHONPATH=acceptance $(TOOLS)/python -m harness.demo
