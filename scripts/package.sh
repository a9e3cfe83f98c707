#!/usr/bin/env bash
# Zips binaries as the registries expect them, with the licences of all that is linked in.
# Usage: scripts/package.sh DIRECTORY VERSION build/PLATFORM/PROGRAM...
set -euo pipefail

mkdir -p "$1"
destination=$(cd "$1" && pwd)
version=$2

for binary in "${@:3}"; do
    platform=$(basename "$(dirname "$binary")")
    program=$(basename "$binary" .exe)
    suffix=${binary##*"$program"}
    archive=$destination/${program}_${version}_$platform.zip
    stage=$(mktemp -d)
    install -m 755 "$binary" "$stage/${program}_v$version$suffix"
    cp LICENSE "$stage/LICENSE.txt"
    for notice in "build/deps/$platform/notices"/*; do
        printf '======== %s ========\n\n' "$(basename "$notice")"
        cat "$notice"
        echo
    done >"$stage/THIRD_PARTY_NOTICES.txt"
    # With fixed dates, the same binary gives the same checksum.
    touch -t 200001010000 "$stage"/*
    zip -q -X -j "$archive" "$stage"/*
    rm -r "$stage"
done
