name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  debian:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The DNS tests make network namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: grep -x "VERSION := ${GITHUB_REF_NAME#v}" Makefile
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: make test
      - run: make test-arm64
      - run: make test-windows
      - run: make dist
      - name: Pack the libraries' sources, so that every platform links the same versions
        run: scripts/libraries.sh sources && tar -czf sources.tar.gz build/deps/src
      - uses: actions/upload-artifact@v4
        with:
          name: sources
          path: sources.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: zips-debian
          path: build/dist/*.zip

  macos:
    needs: debian
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: sources
      - run: tar -xzf sources.tar.gz
      - run: brew install ninja protobuf-c
      - run: make release dist
      - name: Check that the binary runs, and needs only the system's libraries
        run: |
          binary=build/release/terraform-provider-propagation
          "$binary" wait --defer-completion 1s
          if otool -L "$binary" | tail -n +2 | grep -Ev '^\s*/(usr/lib|System)/'; then exit 1; fi
      - uses: actions/upload-artifact@v4
        with:
          name: zips-${{ matrix.runner }}
          path: build/dist/*.zip

  publish:
    needs: [debian, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: zips-*
          merge-multiple: true
          path: build/dist
      - name: Sign
        env:
          GPG_PRIVATE_KEY: ${{ secrets.GPG_PRIVATE_KEY }}
        run: |
          gpg --batch --import <<<"$GPG_PRIVATE_KEY"
          make checksums GPG_KEY="$(gpg --list-secret-keys --with-colons | awk -F: '/^fpr/ { print $10; exit }')"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md build/dist/*
