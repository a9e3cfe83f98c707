#!/usr/bin/env bash
# Fails on an #include that goes against the layers. Usage: scripts/check-layers.sh FILE...
set -euo pipefail

awk '
BEGIN {
    sees["base"] = "base"
    sees["client"] = "base client curl c-ares"
    sees["schema"] = "base client schema"
    sees["resources"] = "base client schema resources"
    sees["cli"] = "base client schema resources cli"
    sees["protocol"] = "base client schema resources protocol grpc protobuf-c msgpack"
    sees["main.c"] = "base client schema resources protocol cli"
}

function first_segment(path) {
    sub(/^(\.\/)?(provider\/)?/, "", path)
    sub(/\/.*/, "", path)
    return path
}

# The layer or guarded library that a header belongs to, or nothing if anyone may include it.
function owner(header,    top) {
    top = first_segment(header)
    if (header ~ /(^|\/)\.\.\//) return "a parent folder"
    if (header ~ /\.pb-c\.h$/) return "protobuf-c"
    if (top ~ /^msgpack/) return "msgpack"
    if (top ~ /^ares/) return "c-ares"
    return (top in sees || top ~ /^(grpc|protobuf-c|curl|acceptance)$/) ? top : ""
}

/^[ \t]*#[ \t]*include[ \t]*["<]/ {
    split($0, part, /["<>]/)
    from = first_segment(FILENAME)
    to = owner(part[2])
    if (to != "" && !(from in sees && index(" " sees[from] " ", " " to " "))) {
        printf "%s:%d: error: %s must not include %s (%s)\n", FILENAME, FNR, from, to, part[2]
        failed = 1
    }
}

END { exit failed }
' "$@" </dev/null >&2
