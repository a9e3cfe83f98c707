# Checks of the other platforms' builds. They take long to set up, so `make test` leaves them out.

.PHONY: test-arm64 test-windows check-macos

# $(call launcher,COMMAND) writes a script that stands in for a binary this machine cannot run.
launcher = @printf '\#!/bin/sh\nexec %s "%s" "$$@"\n' '$1' '$(abspath $<)' >$@ && chmod +x $@

build/linux_arm64/launcher: build/linux_arm64/$(PROGRAM) build/setup/qemu
	$(call launcher,qemu-aarch64)

test-arm64: build/linux_arm64/launcher acceptance-needs
	$(call pytest,$<,$(QUICK) and not release)

# Debian's Wine finds its server through TMPDIR, which each test would set anew.
WINE := env -u TMPDIR WINEPREFIX=$(abspath build/wine) WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
build/windows_amd64/launcher: build/windows_amd64/$(PROGRAM).exe build/setup/wine
	$(call launcher,$(WINE) /usr/lib/wine/wine64)

test-windows: build/windows_amd64/launcher acceptance-needs
	WINE='$(WINE)' PROPAGATION_BINARY=$(abspath $<) $(TOOLS)/pytest -q acceptance/windows $(PYTEST_ARGS)

# Compiles the project's own sources against macOS's C library. It links and runs nothing.
ZIG := ZIG_GLOBAL_CACHE_DIR=$(abspath build/cache/zig) build/tools/zig/bin/zig
define macos_check
zig_$1_CC := $$(ZIG) cc -target $1-macos.12.0
zig_$1_OS := macos
zig_$1_CFLAGS := -O0 -g0
zig_$1_INCLUDES := -isystem build/deps/$$(HOST_PLATFORM)/include
zig_$1_DEPS := build/setup/zig build/deps/$$(HOST_PLATFORM)/ready
$(call flavour,zig_$1)
check-macos: $$(zig_$1_OBJECTS) build/zig_$1/obj/provider/main.o
endef
$(foreach name,aarch64 x86_64,$(eval $(call macos_check,$(name))))
