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
# TYPE starts a line of sources.list: "deb-src" or "deb [arch=arm64]".
apt_index() {
    mkdir -p "$APT"/{none,lists/partial,cache}
    # shellcheck disable=SC2016 # apt expands these itself
    apt-get indextargets --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' 'Origin: Debian' 'Component: main' |
        sort -u | sed "s|^|$1 |" >"$APT/sources.list"
    if [ ! -s "$APT/sources.list" ]; then
        echo "apt knows no Debian repository. Run apt-get update, on Debian 12." >&2
        return 1
    fi
    apt-get "${APT_OPTIONS[@]}" --no-list-cleanup update
}

# fetch_sources NAME...: unpacks each source package, with Debian's patches, in $DEPS/src/NAME.
fetch_sources() (
    local name indexed=
    mkdir -p "$DEPS/src"
    exec 9>"$DEPS/apt.lock" && flock 9
    for name; do
        [ -d "$DEPS/src/$name" ] && continue
        [ "$indexed" ] || apt_index deb-src
        indexed=yes
        rm -rf "$DEPS/download" && mkdir "$DEPS/download" && cd "$DEPS/download" || exit
        apt-get "${APT_OPTIONS[@]}" source --download-only --only-source "$name"
        dpkg-source --no-check --no-copy --extract ./*.dsc tree >/dev/null
        mv tree "$DEPS/src/$name"
    done
    rm -rf "$DEPS/download"
)
