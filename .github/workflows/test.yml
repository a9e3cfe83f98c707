name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        target: [test, test-sanitizers, coverage]
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      # The DNS tests make network namespaces.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git make
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: make ${{ matrix.target }}

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: brew install c-ares cjson curl grpc msgpack openssl@3 protobuf-c
      - run: make
      - run: build/dev/terraform-provider-propagation wait --defer-completion 1s
