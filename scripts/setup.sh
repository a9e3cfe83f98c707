#!/usr/bin/env bash
# Installs what is missing for one purpose: Debian's packages on the system, and conda-forge's in
# build/tools. Usage: scripts/setup.sh compile|tools|test|linux_arm64|windows_amd64|...
set -euo pipefail

TOOLS=$PWD/build/tools
PROVIDERS=(azuread=3.8.0 azurerm=4.74.0 time=0.14.0)

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

has_debian_packages() {
    local states
    states=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$@" 2>/dev/null) &&
        ! grep -qvx installed <<<"$states"
}

debian() {
    has_debian_packages "$@" && return
    if ! command -v apt-get >/dev/null; then
        echo "This target needs Debian 12, for: $*" >&2
        exit 1
    fi
    echo "  APT $*"
    (
        # Parallel targets take turns, as apt refuses to wait for its own lists.
        flock 9
        as_root apt-get -qq update || echo "Going on with the repositories that answered." >&2
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get -qq -y --no-install-recommends install "$@" >/dev/null
    ) 9<"$0"
}

# conda DIRECTORY NAME=VERSION...
conda() {
    local package verb=create missing=
    for package in "${@:2}"; do
        compgen -G "$1/conda-meta/${package/=/-}[-.]*" >/dev/null || missing=yes
    done
    [ "$missing" ] || return 0
    [ -d "$1/conda-meta" ] && verb=install
    echo "  CONDA ${*:2}"
    micromamba --quiet --yes "$verb" --prefix "$1" --override-channels -c conda-forge "${@:2}"
}

tools_from_conda() {
    # A folder that tools_from_system filled is no environment to add to.
    if [ -e "$TOOLS/from-system" ]; then rm -rf "$TOOLS"; fi
    conda "$TOOLS" python=3.12 terraform=1.15.5 opentofu=1.11.5 \
        "${PROVIDERS[@]/#/terraform-provider-}" kubernetes-server=1.34.3 etcd=3.4.16 \
        ruff=0.16.9 mypy=1.20.0 pytest=9.1.1 pytest-xdist=3.8.0 cryptography=50.0.2 actionlint=1.7.12
    conda "$TOOLS/old" terraform=1.9.8
    ln -sf ../old/bin/terraform "$TOOLS/bin/terraform-old"
}

providers_from_registry() (
    local provider
    mkdir -p "$TOOLS/init" && cd "$TOOLS/init"
    {
        printf 'terraform {\nrequired_providers {\n'
        for provider in "${PROVIDERS[@]}"; do
            echo "${provider%=*} = { version = \"${provider#*=}\" }"
        done
        printf '}\n}\n'
    } >main.tf
    terraform init -input=false >/dev/null
    cp -RL .terraform/providers "$TOOLS/plugins"
    rm -rf "$TOOLS/init"
)

tools_from_system() {
    local tool
    if ! command -v terraform >/dev/null; then
        echo "Put micromamba (which brings every tool) or terraform on the PATH." >&2
        exit 1
    fi
    debian python3-pytest python3-pytest-xdist python3-cryptography mypy
    mkdir -p "$TOOLS/bin" && touch "$TOOLS/from-system"
    ln -sf /usr/bin/python3 "$TOOLS/bin/python"
    ln -sf /usr/bin/{pytest,mypy} "$TOOLS/bin"
    for tool in terraform terraform-old tofu kube-apiserver etcd ruff actionlint; do
        if command -v "$tool" >/dev/null; then
            ln -sf "$(command -v "$tool")" "$TOOLS/bin/$tool"
        else
            echo "$tool is not on the PATH: make demo can do without it, make test cannot." >&2
        fi
    done
    [ -d "$TOOLS/plugins" ] || providers_from_registry
}

case $1 in
compile)
    debian gcc g++ libc6-dev cmake ninja-build dpkg-dev zip ca-certificates protobuf-c-compiler \
        libgrpc-dev libprotobuf-c-dev libmsgpack-dev libcurl4-openssl-dev libc-ares-dev libssl-dev \
        zlib1g-dev
    ;;
tools)
    if command -v micromamba >/dev/null; then tools_from_conda; else tools_from_system; fi
    ;;
test)
    debian libcmocka-dev clang clang-format clang-tidy libclang-rt-14-dev shellcheck dnsmasq-base \
        iproute2 git gpg gpg-agent curl libfaketime
    ;;
coverage) debian gcovr ;;
linux_amd64) debian g++-x86-64-linux-gnu ;;
linux_arm64) debian g++-aarch64-linux-gnu ;;
windows_amd64) debian g++-mingw-w64-x86-64-posix perl python3 unicode-data ;;
qemu) debian qemu-user ;;
wine) debian wine wine64 ;;
zig) conda "$TOOLS/zig" zig=0.15.2 ;;
*)
    echo "Nothing to set up is called $1." >&2
    exit 2
    ;;
esac
