# Unit and acceptance tests.

UNIT_TESTS := $(patsubst acceptance/unit/test_%.c,%,$(wildcard acceptance/unit/test_*.c))
UNIT_SUPPORT := $(filter-out acceptance/unit/test_%,$(wildcard acceptance/unit/*.c))

# $(call unit_tests,FLAVOUR) links each unit test with cmocka and the tests' shared files.
define unit_tests
$1_UNIT_PROGRAMS := $$(UNIT_TESTS:%=build/$1/bin/acceptance/unit/test_%)
$$($1_UNIT_PROGRAMS): EXTRA_LIBS := -lcmocka
$$($1_UNIT_PROGRAMS): $$(UNIT_SUPPORT:%.c=build/$1/obj/%.o)
endef
$(eval $(call unit_tests,asan))

.PHONY: unit
unit: $(UNIT_TESTS:%=unit-%)

unit-%: build/asan/bin/acceptance/unit/test_%
	$<
