"""Each limit in docs/guides/limits.md: what is just inside works, and more is refused."""

import json

import pytest

from harness import provider_binary
from harness.plugin import Plugin, field
from simulator import Response, faults

pytestmark = pytest.mark.release  # the sanitizers cannot start under a memory cap

KIB, MIB = 1024, 1024 * 1024
CAPPED = ("prlimit", f"--data={256 * MIB}")


def wait(sandbox, *arguments, expect=0):
    """Its own timeout lies beyond the test's, so only a refusal can fail it."""
    command = (str(provider_binary()), "wait", "--consecutive-successes", "1", *arguments)
    return sandbox.spawn(*CAPPED, *command).wait(expect, timeout=140).text


def padded(record, size):
    return Response(200, json.dumps(record).encode().ljust(size))


def nested(record, depth):
    return Response(200, record | {"a": json.loads("[" * (depth - 1) + "]" * (depth - 1))})


def with_values(record, count):
    return Response(200, record | {"a": [0] * (count - len(record) - 2)})


def with_headers(record, size):
    return Response(200, record, {f"x-{n:03}": "a" * (KIB - 9) for n in range(size // KIB)})


REPLIES = {
    "size": (padded, 8 * MIB, 8 * MIB + 1, "limit of 8 MiB"),
    "headers": (with_headers, 255 * KIB, 256 * KIB, "256 KiB of headers"),
    "depth": (nested, 64, 65, "limit of 64 levels"),
    "values": (with_values, 250_000, 250_001, "250000 values"),
}


@pytest.mark.parametrize("limit", REPLIES)
def test_a_reply(sim, sandbox, limit):
    make, inside, outside, refusal = REPLIES[limit]
    group = sim.directory.add_group()
    rule = sim.fail(lambda *_: make({"id": group.object_id}, inside), "graph")
    wait(sandbox, group.id)
    rule.stop()
    sim.fail(lambda *_: make({"id": group.object_id}, outside), "graph")
    assert refusal in wait(sandbox, group.id, expect=1)


def test_a_reply_without_end(sim, sandbox):
    group = sim.directory.add_group()
    sim.fail(faults.endless, "login")
    assert "limit of 8 MiB" in wait(sandbox, group.id, expect=1)


# The filler of each page, and how many such pages are allowed.
LISTS = {
    "pages": pytest.param("", 200, marks=pytest.mark.slow),
    "size": pytest.param("a" * (8 * MIB - KIB), 4),
    "values": pytest.param([0] * 249_000, 4),
}


@pytest.mark.parametrize(("filler", "most"), LISTS.values(), ids=LISTS)
def test_a_list(sim, sandbox, filler, most):
    membership = f"{sim.guid()}/member/{sim.caller.object_id}"

    def list_of(length):
        def page(request, _answer):
            number = int(request.query.get("page", 1))
            if number == length:
                return Response(200, {"value": [{"id": sim.caller.object_id}], "a": filler})
            link = request.url_with({"page": str(number + 1)})
            return Response(200, {"value": [], "a": filler, "@odata.nextLink": link})

        return page

    rule = sim.fail(list_of(most), "graph")
    wait(sandbox, membership)
    rule.stop()
    sim.fail(list_of(most + 1), "graph")
    assert "limit of 200 pages, 32 MiB or 1000000 values" in wait(sandbox, membership, expect=1)


def test_an_id(sim, sandbox):
    prefix = f"{sim.subscription}/resourceGroups/"
    wait(sandbox, "--absent", prefix.ljust(4096, "a"))
    assert "limit of 4096 bytes" in wait(sandbox, prefix.ljust(4097, "a"), expect=2)


def test_a_duration(sim, sandbox):
    group = sim.directory.add_group()
    wait(sandbox, "--timeout", "2562047h", group.id)
    assert "292 years" in wait(sandbox, "--timeout", "2562048h", group.id, expect=2)


def test_a_file(sim, sandbox):
    group, file = sim.directory.add_group(), sandbox.path / "secret"
    file.write_text(sandbox.env.pop("ARM_CLIENT_SECRET").ljust(MIB))
    sandbox.env["ARM_CLIENT_SECRET_FILE_PATH"] = str(file)
    wait(sandbox, group.id)
    sandbox.env["ARM_CLIENT_SECRET_FILE_PATH"] = "/dev/zero"
    assert "1 MiB" in wait(sandbox, group.id, expect=1)


def validation(plugin, config):
    """The reply's text. Terraform may send a value as JSON too."""
    request = field(1, b"propagation_wait") + field(2, field(2, json.dumps(config).encode()))
    return plugin.call("ValidateResourceConfig", request).stdout


def is_accepted(reply):
    return "\0\0\0\0\0grpc-status: 0" in reply


def test_the_checks_of_a_wait(sim, sandbox):
    plugin, guids = Plugin(sandbox, *CAPPED), [sim.guid() for _ in range(10_000)]
    assert is_accepted(validation(plugin, {"ids": guids}))
    assert "limit is 10000" in validation(plugin, {"ids": guids, "dns": [{"name": "a.test"}]})

    sign_in = {"client_id": sim.guid(), "client_secret": "a"}
    assert is_accepted(validation(plugin, {"sign_in": [sign_in | {"ids": guids[:1000]}]}))
    assert "limit is 1000." in validation(plugin, {"sign_in": [sign_in | {"ids": guids[:1001]}]})


def test_what_a_properties_block_wants(sim, sandbox):
    plugin = Plugin(sandbox, *CAPPED)

    def wanting(value):
        block = {"id": sim.guid(), "contains": json.dumps({"a": value})}
        return validation(plugin, {"properties": [block]})

    assert is_accepted(wanting([0] * 9_998))
    assert "10000 values" in wanting([0] * 9_999)
    assert is_accepted(wanting("a" * (MIB - KIB)))
    assert "limit of 1048576 bytes" in wanting("a" * MIB)


def test_a_message_from_terraform(sandbox):
    plugin = Plugin(sandbox, "prlimit", f"--data={512 * MIB}")
    assert is_accepted(validation(plugin, {"triggers": {"a": "a" * (64 * MIB - KIB)}}))
    assert "larger than max" in validation(plugin, {"triggers": {"a": "a" * 64 * MIB}})

    for packed in (b"\x91" * MIB, b"\xdd\xff\xff\xff\xff"):
        request = field(1, b"propagation_wait") + field(2, field(1, packed))
        assert "deeper than 32 levels" in plugin.call("ValidateResourceConfig", request).stdout
