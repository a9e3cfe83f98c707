# docs/guides/building.md describes the targets.

VERSION := 0.1.0
PROGRAM := terraform-provider-propagation
TOOLS := build/tools/bin

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.SECONDARY:

.PHONY: all clean
all: build/dev/$(PROGRAM)

# Tools and libraries take long to fetch and build, so they stay.
clean:
	rm -rf $(filter-out build/tools build/deps,$(wildcard build/*))

include scripts/compile.mk
include $(filter-out scripts/compile.mk,$(sort $(wildcard scripts/*.mk)))
