# How C is compiled. A flavour is one compiler with its flags and libraries, and builds into
# build/FLAVOUR. It is described by these variables, and $(eval $(call flavour,NAME)) adds its rules:
#
#   NAME_CFLAGS   compiler flags, which the linker gets too
#   NAME_CC, NAME_AR, NAME_OS, NAME_INCLUDES, NAME_LIBS   the host's, unless set
#   NAME_DEPS     what must exist before anything is compiled
#   NAME_EXE      the suffix of a program's name

HOST_OS := $(if $(filter Darwin,$(shell uname -s)),macos,linux)
HOST_ARCH := $(if $(filter x86_64,$(shell uname -m)),amd64,arm64)
HOST_PLATFORM := $(subst macos,darwin,$(HOST_OS))_$(HOST_ARCH)

OS_SOURCES_linux := provider/base/os_posix.c provider/base/os_linux.c
OS_SOURCES_macos := provider/base/os_posix.c provider/base/os_macos.c
OS_SOURCES_windows := provider/base/os_windows.c
PORTABLE_SOURCES := $(filter-out provider/main.c provider/base/os_%.c, \
	$(wildcard provider/*.c provider/*/*.c provider/*/*/*.c schema/*.c))

GENERATED := build/generated
PROTO_SOURCES := $(patsubst proto/%.proto,$(GENERATED)/%.pb-c.c,$(wildcard proto/*.proto))
PROTO_HEADERS := $(PROTO_SOURCES:.c=.h)

WARNINGS := -Wall -Wextra -Werror -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wold-style-definition -Wwrite-strings -Wvla -Wundef -Wpointer-arith -Wimplicit-fallthrough \
	-Wno-missing-field-initializers
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -DPROVIDER_VERSION='"$(VERSION)"' \
	-Iprovider -I. -isystem $(GENERATED)

HOST_LIBS := -lgrpc -lgpr -lprotobuf-c -lcurl -lcjson_utils -lcjson -lcares -lssl -lcrypto -lm
MACOS_FRAMEWORKS := -framework CoreFoundation -framework Security
ifeq ($(HOST_OS),macos)
# The system's libcurl is not built on OpenSSL, so Homebrew's comes first.
BREW := $(addprefix $(shell brew --prefix),/opt/curl /opt/openssl@3 /.)
HOST_INCLUDES := $(BREW:%=-isystem %/include)
HOST_LIBS := $(BREW:%=-L%/lib) $(HOST_LIBS) -lmsgpack-c $(MACOS_FRAMEWORKS)
else
# Debian's cJSON lacks cJSON_Utils, so it is built from the source package.
HOST_SETUP := build/setup/compile
HOST_DEPS := build/deps/host/ready
HOST_INCLUDES := -isystem build/deps/host/include
HOST_LIBS := -Lbuild/deps/host/lib $(HOST_LIBS) -lmsgpackc
endif

build/deps/%/ready: | $(HOST_SETUP)
	@scripts/libraries.sh $*

build/layers.ok: scripts/check-layers.sh $(shell find provider schema -name '*.[ch]')
	@$^
	@mkdir -p $(@D) && touch $@

$(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h: proto/%.proto | $(HOST_SETUP)
	@mkdir -p $(@D)
	protoc-c --proto_path=proto --c_out=$(@D) $<

.PRECIOUS: $(GENERATED)/%.pb-c.c $(GENERATED)/%.pb-c.h build/setup/% build/deps/%/ready

# glibc warns of dlopen and of its name lookups in the libraries. c-ares does the lookups here.
STATIC_GLIBC_NOTES := in statically linked applications|build/deps/.*: in function
# $(call link,FLAVOUR) links the objects and archives among a rule's prerequisites.
link = $($1_CC) $($1_CFLAGS) -pthread $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) \
	$(EXTRA_LIBS) $($1_LIBS) 2>$@.log; status=$$?; grep -Ev '$(STATIC_GLIBC_NOTES)' $@.log >&2; exit $$status
announce = @mkdir -p $(@D) && echo "  $1 $@"
QUIET := $(if $(V),,@)

define flavour
$1_CC ?= $$(CC)
$1_AR ?= $$(AR)
$1_OS ?= $$(HOST_OS)
$1_INCLUDES ?= $$(HOST_INCLUDES)
$1_DEPS ?= $$(HOST_DEPS)
$1_LIBS ?= $$(HOST_LIBS)
$1_OBJECTS := $$(patsubst %.c,build/$1/obj/%.o, \
	$$(PORTABLE_SOURCES) $$(wildcard $$(OS_SOURCES_$$($1_OS))) $$(PROTO_SOURCES))

.PRECIOUS: build/$1/obj/%.o build/$1/bin/%
build/$1/obj/$$(GENERATED)/%.o: WARNINGS :=
build/$1/obj/%.o: %.c Makefile | build/layers.ok $$($1_DEPS) $$(PROTO_HEADERS)
	$$(call announce,CC)
	$$(QUIET)$$($1_CC) $$(LANGUAGE) $$($1_INCLUDES) $$(WARNINGS) $$($1_CFLAGS) -pthread $$(CFLAGS) \
		-MD -MP -c -o $$@ $$<

build/$1/libprovider.a: $$($1_OBJECTS) | build/layers.ok
	$$(call announce,AR)
	$$(QUIET)rm -f $$@ && $$($1_AR) qcs $$@ $$(filter %.o,$$^)

build/$1/$$(PROGRAM)$$($1_EXE): build/$1/obj/provider/main.o build/$1/libprovider.a $$($1_DEPS)
	$$(call announce,LD)
	$$(QUIET)$$(call link,$1)

# Any other C file with a main(): build/FLAVOUR/bin/PATH is made from PATH.c.
build/$1/bin/%: build/$1/obj/%.o build/$1/libprovider.a
	$$(call announce,LD)
	$$(QUIET)$$(call link,$1)

-include $$(shell find build/$1/obj -name '*.d' 2>/dev/null)
endef

dev_CFLAGS := -O1 -g
asan_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all
tsan_CFLAGS := -O1 -g -fsanitize=thread
coverage_CFLAGS := -O0 -g --coverage -fprofile-update=atomic
bench_CFLAGS := -O2 -g
fuzz_DEPS := $(HOST_DEPS) build/setup/test
fuzz_CC := clang
fuzz_CFLAGS := $(asan_CFLAGS) -fsanitize=fuzzer-no-link
fuzz_LIBS := -fsanitize=fuzzer $(HOST_LIBS)
$(foreach name,dev asan tsan coverage bench fuzz,$(eval $(call flavour,$(name))))
