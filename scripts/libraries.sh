#!/usr/bin/env bash
# Gathers a platform's static libraries and their licences, building from Debian's source packages
# those that Debian does not ship.
# Usage: scripts/libraries.sh PLATFORM. They are installed in build/deps/PLATFORM, each one once.
set -euo pipefail
# shellcheck source=scripts/debian.sh
. scripts/debian.sh

PLATFORM=$1
PREFIX=$DEPS/$PLATFORM
SCRIPTS=$PWD/scripts
JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
CROSS=
FLAGS="-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2 -ffile-prefix-map=$DEPS/src/="

# with_cmake OPTION...: builds and installs $SOURCE, from the current directory.
with_cmake() {
    cmake -G Ninja -S "$SOURCE" -B . -Wno-dev "${CMAKE_TARGET[@]}" \
        -DCMAKE_C_COMPILER="${CROSS}gcc" -DCMAKE_CXX_COMPILER="${CROSS}g++" \
        -DCMAKE_C_FLAGS="$FLAGS" -DCMAKE_CXX_FLAGS="$FLAGS" -DCMAKE_CXX_STANDARD=17 \
        -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF \
        -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_INSTALL_LIBDIR=lib "$@"
    ninja -j "$JOBS" "${TARGET:-install}"
}

# archive NAME FILE...: compiles a library that is only a few C files.
archive() {
    # shellcheck disable=SC2086 # FLAGS is a list
    "${CROSS}gcc" $FLAGS -c "${@:2}"
    "${CROSS}ar" rcs "$PREFIX/lib/lib$1.a" ./*.o
    rm ./*.o
}

build_cjson() {
    archive cjson "$SOURCE/cJSON.c"
    archive cjson_utils "$SOURCE/cJSON_Utils.c"
    cp "$SOURCE"/cJSON{,_Utils}.h "$PREFIX/include/cjson"
}

build_curl() {
    with_cmake -DHTTP_ONLY=ON -DBUILD_CURL_EXE=OFF -DENABLE_MANUAL=OFF -DPICKY_COMPILER=OFF \
        -DCURL_USE_OPENSSL=ON -DOPENSSL_USE_STATIC_LIBS=ON -DCURL_ZLIB=ON \
        -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF \
        -DUSE_LIBIDN2=OFF -DCURL_DISABLE_ALTSVC=ON -DCURL_DISABLE_HSTS=ON -DCURL_DISABLE_DOH=ON \
        -DCURL_DISABLE_NETRC=ON -DCURL_DISABLE_NTLM=ON "$CURL_RESOLVER"
}

build_openssl() {
    "$SOURCE/Configure" "$OPENSSL_TARGET" --cross-compile-prefix="$CROSS" --prefix="$PREFIX" \
        --libdir=lib no-shared no-module no-dso no-engine no-tests no-autoload-config
    make -j "$JOBS" install_dev
}

build_zlib() {
    archive z "$SOURCE"/{adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,zutil}.c
    cp "$SOURCE"/{zlib,zconf}.h "$PREFIX/include"
}

build_protobuf-c() {
    archive protobuf-c "$SOURCE/protobuf-c/protobuf-c.c"
    cp "$SOURCE/protobuf-c/protobuf-c.h" "$PREFIX/include/protobuf-c"
}

build_msgpack-c() {
    with_cmake -DMSGPACK_BUILD_TESTS=OFF -DMSGPACK_BUILD_EXAMPLES=OFF -DMSGPACK_ENABLE_SHARED=OFF \
        -DMSGPACK_ENABLE_STATIC=ON
}

build_c-ares() {
    # Debian's patches use INADDRSZ, which only POSIX systems define.
    FLAGS+=" -DINADDRSZ=4" with_cmake -DCARES_STATIC=ON -DCARES_SHARED=OFF -DCARES_BUILD_TOOLS=OFF
}

build_abseil() {
    # CMake drops a repeated -Xarch_x86_64, and Apple's compiler then refuses -msse4.1 for arm64.
    # shellcheck disable=SC2016 # these are CMake's variables
    sed -i.bak 's/"-Xarch_${_arch}" "${_flag}"/"SHELL:-Xarch_${_arch} ${_flag}"/' \
        "$SOURCE/absl/copts/AbseilConfigureCopts.cmake"
    with_cmake -DABSL_PROPAGATE_CXX_STD=ON
}

build_re2() {
    with_cmake -DRE2_BUILD_TESTING=OFF
}

build_grpc() {
    FLAGS+=" -O1 -DGRPC_NO_XDS -DGRPC_NO_RLS -DCARES_STATICLIB" TARGET=grpc with_cmake \
        -DCMAKE_PROJECT_grpc_INCLUDE="$SCRIPTS/grpc-core.cmake" -DgRPC_BUILD_CODEGEN=OFF \
        -DgRPC_INSTALL=OFF -DgRPC_DOWNLOAD_ARCHIVES=OFF -DgRPC_PROTOBUF_PROVIDER=none \
        -DgRPC_{ABSL,CARES,RE2,SSL,ZLIB}_PROVIDER=package
    cp lib{grpc,gpr,upb,address_sorting}.a "$PREFIX/lib"
    cp -R "$SOURCE/include/grpc" "$PREFIX/include"
}

# Debian's own static libraries, gathered so that a native and a cross build look alike.
build_packaged() {
    local package
    fetch_binaries "${PLATFORM#linux_}" root "${PACKAGED[@]}" libgrpc29 libabsl20220623 libre2-9 \
        libc-ares2 libssl3 zlib1g libprotobuf-c1 libmsgpackc2
    cp root/usr/lib/*/*.a "$PREFIX/lib"
    cp -R root/usr/include/. "$PREFIX/include"
    cp -R root/usr/include/*-linux-gnu/. "$PREFIX/include"
    for package in "${PACKAGED[@]}"; do
        cp "root/usr/share/doc/$package/copyright" "$PREFIX/notices/${package%-dev}"
    done
}

PACKAGED=(libgrpc-dev libabsl-dev libre2-dev libc-ares-dev libssl-dev zlib1g-dev libprotobuf-c-dev
    libmsgpack-dev)
EVERYTHING=(zlib openssl c-ares abseil re2 cjson protobuf-c msgpack-c curl grpc)
CMAKE_TARGET=(-DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_FIND_ROOT_PATH="$PREFIX"
    -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}"=ONLY")
# Only the resolvers of Windows and macOS follow the name policies that VPN clients set there.
CURL_RESOLVER=-DENABLE_THREADED_RESOLVER=ON
RUNTIMES=(gcc-12-base)

# Debian leaves re2's generated tables out of its source.
fetch() {
    fetch_source "$1"
    if [ "$1" = re2 ] && [ ! -e "$DEPS/src/re2/re2/unicode_groups.cc" ]; then
        make -s -C "$DEPS/src/re2" REBUILD_TABLES=1 re2/{perl_groups,unicode_{casefold,groups}}.cc
    fi
}

case $PLATFORM in
sources)
    # For a Mac, which has no apt to fetch them with.
    for library in "${EVERYTHING[@]}"; do fetch "$library"; done
    cp -R /usr/share/common-licenses "$DEPS/src"
    exit
    ;;
host)
    LIBRARIES=(cjson)
    ;;
linux_amd64 | linux_arm64)
    LIBRARIES=(packaged cjson curl)
    RUNTIMES+=(libc6)
    CROSS=$(dpkg-architecture -A "${PLATFORM#linux_}" -q DEB_TARGET_GNU_TYPE)-
    # In a cross build curl cannot try poll, and falls back on select with its 1,024 descriptors.
    CMAKE_TARGET+=(-DCMAKE_SYSTEM_NAME=Linux -DHAVE_POLL_FINE=1)
    FLAGS+=" -fPIE -ffunction-sections -fdata-sections"
    # A static glibc would load the system's NSS modules.
    CURL_RESOLVER=-DENABLE_ARES=ON
    ;;
windows_amd64)
    LIBRARIES=("${EVERYTHING[@]}")
    RUNTIMES+=(mingw-w64-common)
    CROSS=x86_64-w64-mingw32-
    OPENSSL_TARGET=mingw64
    CMAKE_TARGET+=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64)
    FLAGS+=" -D_WIN32_WINNT=0x0A00"
    ;;
darwin_amd64 | darwin_arm64)
    LIBRARIES=("${EVERYTHING[@]}")
    CMAKE_TARGET=(-DCMAKE_PREFIX_PATH="$PREFIX") # curl has to find the SDK's frameworks
    OPENSSL_TARGET=darwin64-$(uname -m)-cc
    export MACOSX_DEPLOYMENT_TARGET=12.0 CMAKE_POLICY_VERSION_MINIMUM=3.5
    FLAGS+=" -Wno-missing-template-arg-list-after-template-kw"
    ;;
*)
    echo "Unknown platform: $PLATFORM" >&2
    exit 2
    ;;
esac

mkdir -p "$PREFIX"/{include/cjson,include/protobuf-c,lib,built,notices}
for library in "${LIBRARIES[@]}"; do
    SOURCE=$DEPS/src/$library
    if [ "$library" != packaged ]; then
        fetch "$library"
        cp "$SOURCE/debian/copyright" "$PREFIX/notices/$library"
    fi
    [ -e "$PREFIX/built/$library" ] && continue
    echo "  BUILD $library for $PLATFORM"
    work=$PREFIX/work/$library
    mkdir -p "$work"
    trap 'tail -n 40 "$work.log" >&2' EXIT
    (
        cd "$work"
        "build_$library"
    ) >"$work.log" 2>&1
    trap - EXIT
    touch "$PREFIX/built/$library"
done

# Debian's notices refer to the common licences by name, and GCC's runtime is linked in as well.
if [[ $PLATFORM == darwin_* ]]; then
    cp "$DEPS/src/common-licenses/Apache-2.0" "$PREFIX/notices"
else
    cp /usr/share/common-licenses/{Apache-2.0,GPL-3,LGPL-2.1} "$PREFIX/notices"
    for runtime in "${RUNTIMES[@]}"; do
        cp "/usr/share/doc/$runtime/copyright" "$PREFIX/notices/$runtime"
    done
fi
touch "$PREFIX/ready"
