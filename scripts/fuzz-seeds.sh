#!/usr/bin/env bash
# Usage: fuzz-seeds.sh CORPUS FOLDER
# Writes each line of a corpus to a file of its own. A line may hold printf's escapes, such as \n
# and \xc0, and @1 to @9 for GUIDs made of that digit.
set -euo pipefail

rm -rf "$2"
mkdir -p "$2"
number=0
sed -E 's/@([1-9])/\1\1\1\1\1\1\1\1-\1\1\1\1-\1\1\1\1-\1\1\1\1-\1\1\1\1\1\1\1\1\1\1\1\1/g' "$1" |
    while IFS= read -r line; do
        number=$((number + 1))
        printf '%b' "$line" >"$2/$number"
    done
