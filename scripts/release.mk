# Self-contained binaries, and the ways to hand them out.

RELEASE := build/release/$(PROGRAM)
PLUGIN_DIR ?= $(HOME)/.terraform.d/plugins
PLATFORMS ?= $(if $(filter macos,$(HOST_OS)),$(HOST_PLATFORM),linux_amd64 linux_arm64 windows_amd64)
DIST ?= build/dist

HARDENING := -O2 -D_FORTIFY_SOURCE=2 -fstack-protector-strong -ftrivial-auto-var-init=zero
LINUX_CFLAGS := $(HARDENING) -fPIE -fstack-clash-protection -ffunction-sections -fdata-sections
LINUX_LDFLAGS := -static-pie -s -Wl,--gc-sections,-z,relro,-z,now,-z,noexecstack
STATIC_LIBS := -lcurl -lcjson_utils -lcjson -lprotobuf-c -lmsgpackc -lgrpc -lgpr -lupb \
	-laddress_sorting -lre2 -lcares -lssl -lcrypto -lz
# $(call static_libs,PLATFORM): abseil is dozens of archives, which the shell lists.
static_libs = -Lbuild/deps/$1/lib $(STATIC_LIBS) build/deps/$1/lib/libabsl_*.a
grouped = -Wl,--start-group $(call static_libs,$1) -Wl,--end-group -lstdc++ -lm

linux_amd64_TRIPLET := x86_64-linux-gnu
linux_amd64_CFLAGS := $(LINUX_CFLAGS) -fcf-protection
linux_amd64_LIBS := $(LINUX_LDFLAGS) -Wl,-z,pack-relative-relocs $(call grouped,linux_amd64)

linux_arm64_TRIPLET := aarch64-linux-gnu
linux_arm64_CFLAGS := $(LINUX_CFLAGS) -mbranch-protection=standard
linux_arm64_LIBS := $(LINUX_LDFLAGS) $(call grouped,linux_arm64) -latomic

windows_amd64_TRIPLET := x86_64-w64-mingw32
windows_amd64_OS := windows
windows_amd64_EXE := .exe
# The format warnings assume Microsoft's printf, but MinGW's standard one is linked.
windows_amd64_CFLAGS := $(HARDENING) -D_WIN32_WINNT=0x0A00 -DCURL_STATICLIB -DCARES_STATICLIB \
	-DCJSON_HIDE_SYMBOLS -DWIN32_LEAN_AND_MEAN -Wno-format
windows_amd64_LIBS := -static -s -Wl,--gc-sections,--dynamicbase,--nxcompat,--high-entropy-va \
	$(call grouped,windows_amd64) -lws2_32 -lcrypt32 -lbcrypt -liphlpapi -ldbghelp -lntdll

build/windows_amd64/$(PROGRAM).exe: build/windows_amd64/manifest.o
build/windows_amd64/manifest.o: scripts/windows.manifest | build/setup/windows_amd64
	@mkdir -p $(@D)
	echo '1 24 "$<"' | $(windows_amd64_TRIPLET)-windres -o $@

darwin_amd64_CFLAGS := $(HARDENING) -mmacosx-version-min=12.0
darwin_arm64_CFLAGS := $(darwin_amd64_CFLAGS)
$(foreach name,darwin_amd64 darwin_arm64,$(eval $(name)_LIBS := -Wl,-dead_strip,-x \
	$(call static_libs,$(name)) -lc++ -lresolv $(MACOS_FRAMEWORKS) -framework SystemConfiguration))

# $(call platform,NAME) is a flavour that takes every library from build/deps/NAME.
define platform
$1_CC := $$(if $$($1_TRIPLET),$$($1_TRIPLET)-gcc,cc)
$1_AR := $$(if $$($1_TRIPLET),$$($1_TRIPLET)-ar,ar)
$1_INCLUDES := -isystem build/deps/$1/include
$1_DEPS := build/deps/$1/ready
build/deps/$1/ready: | $$(if $$(filter $1,$$(HOST_PLATFORM)),,build/setup/$1)
$(call flavour,$1)
endef
$(foreach name,linux_amd64 linux_arm64 windows_amd64 darwin_amd64 darwin_arm64, \
	$(eval $(call platform,$(name))))

.PHONY: release install dist checksums
release: $(RELEASE)

$(RELEASE): build/$(HOST_PLATFORM)/$(PROGRAM)
	@mkdir -p $(@D) && ln -f $< $@

# Homebrew's libraries stay on a Mac, so its own build need not be self-contained.
INSTALLED = $(PLUGIN_DIR)/$(SOURCE)/$(VERSION)/$(HOST_PLATFORM)
install: $(if $(filter macos,$(HOST_OS)),build/dev/$(PROGRAM),$(RELEASE))
	@mkdir -p "$(INSTALLED)"
	install -m 755 $< "$(INSTALLED)/$(PROGRAM)_v$(VERSION)"
	@echo 'Use it with: propagation = { source = "$(SOURCE)" }'

ASSET := $(PROGRAM)_$(VERSION)
dist: $(foreach name,$(PLATFORMS),build/$(name)/$(PROGRAM)$($(name)_EXE))
	@rm -f $(DIST)/$(ASSET)_*
	scripts/package.sh $(DIST) $(VERSION) $^
	@$(MAKE) checksums

# Covers every zip in DIST, so that those built on other machines can be put there first.
checksums:
	cp terraform-registry-manifest.json $(DIST)/$(ASSET)_manifest.json
	cd $(DIST) && shasum -a 256 $(ASSET)_*.zip $(ASSET)_manifest.json >$(ASSET)_SHA256SUMS
	$(if $(GPG_KEY),gpg --batch --yes --local-user '$(GPG_KEY)' --detach-sign $(DIST)/$(ASSET)_SHA256SUMS)
