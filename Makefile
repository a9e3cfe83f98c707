# docs/guides/building.md describes the targets.

VERSION := 0.1.0
PROGRAM := terraform-provider-propagation
SOURCE := terraform.local/local/propagation
TOOLS := build/tools/bin

MAKEFLAGS += --no-builtin-rules --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell getconf _NPROCESSORS_ONLN)
endif
.DELETE_ON_ERROR:

.PHONY: all clean
all: build/dev/$(PROGRAM)

# Tools and libraries take long to fetch and build, so they stay.
clean:
	rm -rf $(filter-out build/tools build/deps,$(wildcard build/*))

build/setup/%: scripts/setup.sh
	@scripts/setup.sh $*
	@mkdir -p $(@D) && touch $@

FIRST := scripts/compile.mk scripts/release.mk
include $(FIRST) $(filter-out $(FIRST),$(sort $(wildcard scripts/*.mk)))
