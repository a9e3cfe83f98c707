"""The build refuses an include that goes against the layers."""

import shutil
import subprocess

import pytest

from harness.tools import REPOSITORY

FORBIDDEN = [
    ("provider/base/x.c", '#include "client/http.h"'),
    ("provider/base/x.h", "#include <curl/curl.h>"),
    ("provider/client/checks/x.c", '#include "resources/resource.h"'),
    ("provider/client/x.c", '#include "schema/schema.h"'),
    ("provider/client/x.c", '#include "provider/protocol/server.h"'),
    ("provider/client/x.c", '#include "../protocol/server.h"'),
    ("provider/client/x.c", "  #  include<protocol/server.h>"),
    ("provider/resources/x.c", '#include "tfplugin6.pb-c.h"'),
    ("provider/resources/x.c", "#include <msgpack.h>"),
    ("provider/resources/x.c", "#include <ares.h>"),
    ("provider/cli/x.c", "#include <grpc/grpc.h>"),
    ("provider/cli/x.c", '#include "protocol/server.h"'),
    ("provider/protocol/x.c", "#include <curl/curl.h>"),
    ("provider/unlisted/x.c", '#include "base/arena.h"'),
    ("schema/x.c", '#include "resources/resource.h"'),
]


@pytest.mark.parametrize(("file", "line"), FORBIDDEN)
def test_the_build_stops_at_the_include(tmp_path, file, line):
    shutil.copy(REPOSITORY / "Makefile", tmp_path)
    for folder in ("scripts", "provider", "schema", "proto"):
        shutil.copytree(REPOSITORY / folder, tmp_path / folder)
    (tmp_path / file).parent.mkdir(exist_ok=True)
    (tmp_path / file).write_text(f"#include <stdio.h>\n{line}\n")

    skip_set_up = ["--old-file=build/setup/compile", "--old-file=build/deps/host/ready"]
    make = subprocess.run(["make", *skip_set_up], cwd=tmp_path, capture_output=True, text=True)

    assert make.returncode != 0
    assert f"{file}:2: error:" in make.stderr
    assert "must not include" in make.stderr
    assert not list(tmp_path.rglob("*.o"))
