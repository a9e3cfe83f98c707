# shellcheck shell=bash
# Fetches from Debian's archive without root, and without touching the system's apt state.
# Sourced by the scripts that build libraries.

DEPS=$PWD/build/deps
APT=$DEPS/apt
APT_OPTIONS=(
    -qq
    -o "Dir::Etc::SourceList=$APT/sources.list" -o "Dir::Etc::SourceParts=$APT/none"
    -o "Dir::State::Lists=$APT/lists" -o "Dir::Cache=$APT/cache"
    -o "APT::Sandbox::User=$(id -un)" -o Acquire::Languages=none
)

# apt_index TYPE: indexes the distribution's own repositories, as the system names them.
# It holds a lock on the index until the calling subshell ends.
# TYPE starts a line of sources.list: "deb-src" or "deb [arch=arm64]".
apt_index() {
    mkdir -p "$APT"/{none,lists/partial,cache}
    exec 9>"$APT/lock" && flock 9
    # shellcheck disable=SC2016 # apt expands these itself
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' "Origin: $(sed -n 's/^NAME="\([A-Za-z]*\).*/\1/p' /etc/os-release)" |
        sort -u | sed "s|^|$1 |" >"$APT/sources.list"
    if [ ! -s "$APT/sources.list" ]; then
        echo "apt knows no Debian repository. Run apt-get update, on Debian 12." >&2
        return 1
    fi
    apt-get "${APT_OPTIONS[@]}" --no-list-cleanup update
}

# fetch_source NAME: unpacks a source package, with Debian's patches, in $DEPS/src/NAME.
fetch_source() (
    [ -d "$DEPS/src/$1" ] && exit
    apt_index deb-src
    [ -d "$DEPS/src/$1" ] && exit # another build fetched it while this one waited
    rm -rf "$APT/download" && mkdir -p "$APT/download" "$DEPS/src"
    cd "$APT/download" || exit
    apt-get "${APT_OPTIONS[@]}" source --download-only --only-source "$1"
    dpkg-source --no-check --no-copy --extract ./*.dsc tree >/dev/null
    mv tree "$DEPS/src/$1"
)

# fetch_binaries ARCHITECTURE DIRECTORY NAME...: unpacks binary packages in DIRECTORY.
fetch_binaries() (
    APT_OPTIONS+=(-o "APT::Architecture=$1" -o "APT::Architectures=$1" -o Dir::State::status=/dev/null)
    apt_index "deb [arch=$1]"
    mkdir -p "$2"
    cd "$2" || exit
    apt-get "${APT_OPTIONS[@]}" download "${@:3}"
    for package in ./*.deb; do
        dpkg-deb --extract "$package" .
    done
)
