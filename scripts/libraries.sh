#!/usr/bin/env bash
# Builds the static libraries that Debian does not ship, from Debian's source packages.
# Usage: scripts/libraries.sh PLATFORM. They are installed in build/deps/PLATFORM, each one once.
set -euo pipefail
# shellcheck source=scripts/debian.sh
. scripts/debian.sh

PLATFORM=$1
PREFIX=$DEPS/$PLATFORM
SCRIPTS=$PWD/scripts
JOBS=${JOBS:-$(nproc)}
CROSS=
CMAKE_TARGET=()
FLAGS="-O2 -fPIE -ffunction-sections -fdata-sections -fstack-protector-strong -D_FORTIFY_SOURCE=2"
FLAGS+=" -ffile-prefix-map=$DEPS/src/="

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
    install -Dm644 -t "$PREFIX/include/cjson" "$SOURCE"/cJSON{,_Utils}.h
}

# HTTP only. c-ares resolves names, because a static glibc would load the system's NSS modules.
build_curl() {
    with_cmake -DHTTP_ONLY=ON -DBUILD_CURL_EXE=OFF -DENABLE_MANUAL=OFF -DPICKY_COMPILER=OFF \
        -DCURL_USE_OPENSSL=ON -DOPENSSL_USE_STATIC_LIBS=ON -DCURL_ZLIB=ON \
        -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none -DCURL_USE_LIBPSL=OFF -DCURL_USE_LIBSSH2=OFF \
        -DUSE_LIBIDN2=OFF -DCURL_DISABLE_ALTSVC=ON -DCURL_DISABLE_HSTS=ON -DCURL_DISABLE_DOH=ON \
        -DCURL_DISABLE_NETRC=ON -DCURL_DISABLE_NTLM=ON "${CURL_RESOLVER[@]}"
}

build_openssl() {
    "$SOURCE/Configure" mingw64 --cross-compile-prefix="$CROSS" --prefix="$PREFIX" --libdir=lib \
        no-shared no-module no-dso no-engine no-tests no-autoload-config
    make -j "$JOBS" install_dev
}

build_zlib() {
    archive z "$SOURCE"/{adler32,compress,crc32,deflate,inffast,inflate,inftrees,trees,zutil}.c
    install -m644 -t "$PREFIX/include" "$SOURCE"/{zlib,zconf}.h
}

build_protobuf-c() {
    archive protobuf-c "$SOURCE/protobuf-c/protobuf-c.c"
    install -Dm644 -t "$PREFIX/include/protobuf-c" "$SOURCE/protobuf-c/protobuf-c.h"
}

build_msgpack-c() {
    with_cmake -DMSGPACK_BUILD_TESTS=OFF -DMSGPACK_BUILD_EXAMPLES=OFF -DMSGPACK_ENABLE_SHARED=OFF \
        -DMSGPACK_ENABLE_STATIC=ON
}

build_c-ares() {
    with_cmake -DCARES_STATIC=ON -DCARES_SHARED=OFF -DCARES_BUILD_TOOLS=OFF
}

build_abseil() {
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
    cp -r "$SOURCE/include/grpc" "$PREFIX/include"
}

CURL_RESOLVER=(-DENABLE_ARES=ON)
case $PLATFORM in
host)
    LIBRARIES=(cjson)
    ;;
linux_amd64)
    LIBRARIES=(cjson curl)
    ;;
windows_amd64)
    LIBRARIES=(zlib openssl c-ares abseil re2 cjson protobuf-c msgpack-c curl grpc)
    CROSS=x86_64-w64-mingw32-
    CMAKE_TARGET=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64
        -DCMAKE_FIND_ROOT_PATH="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY)
    FLAGS="-O2 -fstack-protector-strong -D_WIN32_WINNT=0x0A00 -ffile-prefix-map=$DEPS/src/="
    # Only Windows' own resolver follows the name policies that VPN clients set.
    CURL_RESOLVER=(-DENABLE_THREADED_RESOLVER=ON)
    ;;
*)
    echo "Unknown platform: $PLATFORM" >&2
    exit 2
    ;;
esac

mkdir -p "$PREFIX"/{include,lib,built}
exec 8>"$PREFIX/lock" && flock 8
fetch_sources "${LIBRARIES[@]}"
for library in "${LIBRARIES[@]}"; do
    [ -e "$PREFIX/built/$library" ] && continue
    echo "  BUILD $library for $PLATFORM"
    SOURCE=$DEPS/src/$library
    work=$PREFIX/work/$library
    mkdir -p "$work"
    trap 'tail -n 40 "$work.log" >&2' EXIT
    (cd "$work" || exit; "build_$library") >"$work.log" 2>&1
    trap - EXIT
    touch "$PREFIX/built/$library"
done
touch "$PREFIX/ready"
