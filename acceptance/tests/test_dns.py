"""The dns block, against a real dnsmasq in a network namespace."""

import ipaddress
import random
import time

from harness import dependant, wait_until
from harness.configuration import errors_by_name, wait_with
from harness.dnsmasq import SILENT_ZONE, ZONE, Dnsmasq
from harness.waits import block

PRIVATE, PUBLIC = "10.1.2.3", "203.0.113.9"
PRIVATE_6, PUBLIC_6 = "fd00:1::5", "2001:db8::9"
NETWORKS = ["10.1.2.0/23", "FD00:1::/32"]


def wait(label, settings="", **arguments):
    return wait_with("dns", label, settings, arguments)


def in_zone(records):
    return {f"{name}.{ZONE}": addresses for name, addresses in records.items()}


def test_records_that_lag_and_flap_are_never_released_early(terraform):
    before = {"new": [], "moved": [PUBLIC], "mixed": [PRIVATE, PUBLIC], "dual": [PRIVATE, PUBLIC_6]}
    after = {name: [PRIVATE] for name in before} | {"dual": [PRIVATE, PRIVATE_6]}
    dns = Dnsmasq(terraform)
    dns.publish(in_zone(before))
    terraform.forget_azure()
    terraform.write(
        "".join(
            wait(name, name=f"{name}.{ZONE}", addresses=NETWORKS)
            + dependant(f"propagation_wait.{name}", name)
            for name in before
        )
    )

    def await_more_samples(count):
        goals = {name: dns.queries(name) + count for name in in_zone(before)}
        wait_until(lambda: all(dns.queries(name) >= goal for name, goal in goals.items()))

    apply = dns.start_apply()
    for _ in range(2):
        await_more_samples(3)
        dns.publish(in_zone(after))
        await_more_samples(3)
        dns.publish(in_zone(before))
    await_more_samples(3)
    settled = time.time()
    dns.publish(in_zone(after))
    result = apply.wait()

    for name in before:
        assert result.started(f"terraform_data.{name}") > settled
        [evidence] = terraform.state()[f"propagation_wait.{name}"]["evidence"]
        assert (evidence["check"], evidence["strength"]) == (f"dns {name}.{ZONE}", "direct")
        assert evidence["misses"] >= 3
        for kind in ("A", "AAAA"):
            assert dns.queries(f"{name}.{ZONE}", kind) >= evidence["samples"], "one was cached"


def test_names_resolve_as_they_do_for_other_programs(workspace):
    blocks = {
        "alias": {"name": f"alias.{ZONE}", "addresses": [PRIVATE]},
        "typed": {"name": f" Target.{ZONE}.\r\n", "addresses": [" 10.1.2.200/24 "]},
        "short": {"name": "target", "addresses": ["0.0.0.0/0"]},
        "six": {"name": f"six.{ZONE}"},
        "pinned": {"name": f"pinned.{ZONE}", "addresses": NETWORKS},
        "too_many_for_udp": {"name": f"many.{ZONE}", "addresses": NETWORKS},
    }
    dns = Dnsmasq(workspace, hosts_file=f"{PRIVATE} pinned.{ZONE}\n")
    many = [f"10.1.3.{last}" for last in range(200)]
    dns.publish(
        in_zone({"target": [PRIVATE], "six": [PUBLIC_6], "pinned": [PUBLIC_6], "many": many})
    )
    settings = 'consecutive_successes = 2\ntimeout = "60s"'
    workspace.write("".join(wait(label, settings, **it) for label, it in blocks.items()))
    dns.start_apply().wait()

    counts = [
        (it["samples"], it["misses"]) for w in workspace.state().values() for it in w["evidence"]
    ]
    assert counts == [(2, 0)] * len(blocks)


def test_a_name_that_never_holds_is_explained(terraform):
    causes = {
        f"absent.{ZONE}": "has no address",
        f"public.{ZONE}": f"resolves to {PUBLIC}",
        f"next.{ZONE}": "resolves to 10.1.4.0",
        f"dual.{ZONE}": f"resolves to {PUBLIC_6}",
        f"app.{SILENT_ZONE}": "records failed",
        "app.refused.test": "records failed",
        "half.refused.test": "its AAAA records failed",
    }
    dns = Dnsmasq(terraform)
    records = {"public": [PUBLIC], "next": ["10.1.4.0"], "dual": [PRIVATE, PUBLIC_6]}
    # The search domain must not stand in for the name itself.
    records[f"absent.{ZONE}"] = [PRIVATE]
    dns.publish(in_zone(records) | {"half.refused.test": [PRIVATE]})
    settings = 'timeout = "12s"\nconsecutive_successes = 1'
    terraform.write(
        "".join(
            wait(f"w{index}", settings, name=name, addresses=NETWORKS)
            for index, name in enumerate(causes)
        )
    )
    errors = errors_by_name(dns.start_apply().wait(expect=1))

    for index, (name, cause) in enumerate(causes.items()):
        assert name in errors[f"w{index}"]
        assert cause in errors[f"w{index}"]


def test_ctrl_c_ends_a_look_up_that_gets_no_reply(terraform):
    dns = Dnsmasq(terraform)
    terraform.write(wait("w", name=f"app.{SILENT_ZONE}"))
    apply = dns.start_apply()
    wait_until(lambda: dns.queries(f"app.{SILENT_ZONE}"))
    apply.interrupt()

    # Left alone, the look-up would last six seconds.
    assert not apply.wait(expect=1, timeout=4).times("apply_complete", "propagation_wait.w")
    assert not terraform.state()


def test_mistakes_fail_the_plan_on_their_attribute(terraform):
    names = ["", ".", "https://a.test/", "a.test:443", "*.a.test", "a..test", "bücher.test"]
    names += [PRIVATE, f"{'a' * 64}.test", "a." * 127 + "test"]
    addresses = [
        "10.1",
        "10.0.0.256",
        "10.0.0.0/33",
        "10.0.0.0/",
        "10.0.0.0/-1",
        "fd00:1",
        "a.test",
    ]
    addresses += ["::/129", "10.0.0.1 10.0.0.2", "10.0.0.0/8/8", ""]
    mistakes = [("name", it) for it in names] + [("addresses", [it]) for it in addresses]
    mistakes.append(("addresses", []))
    terraform.write(
        "".join(
            wait(f"w{index}", **{"name": "a.test", attribute: value})
            for index, (attribute, value) in enumerate(mistakes)
        )
    )
    errors = errors_by_name(terraform.failed_plan())

    for index, (attribute, value) in enumerate(mistakes):
        assert f"Invalid {attribute} " in errors.get(f"w{index}", ""), value


def test_ranges_agree_with_pythons_on_seeded_neighbours(terraform):
    draw, cases = random.Random(4), {}
    for index in range(60):
        kind, bits = draw.choice([(ipaddress.IPv4Address, 32), (ipaddress.IPv6Address, 128)])
        base, prefix = draw.getrandbits(bits), draw.randint(1, bits - 1)
        # The last bit of the prefix is flipped, or the first after it.
        address = kind(base ^ 1 << (bits - prefix - draw.randint(0, 1)))
        cases[f"host{index}.{ZONE}"] = address, f"{kind(base)}/{prefix}"
    dns = Dnsmasq(terraform)
    dns.publish({name: [str(address)] for name, (address, _) in cases.items()})
    blocks = "".join(block("dns", name=name, addresses=[it]) for name, (_, it) in cases.items())
    settings = 'consecutive_successes = 1\ntimeout = "8s"\non_timeout = "warn"\n'
    terraform.write(f'resource "propagation_wait" "w" {{\n{settings}{blocks}}}')
    dns.start_apply().wait()

    evidence = terraform.state()["propagation_wait.w"]["evidence"]
    assert {it["check"]: it["strength"] == "direct" for it in evidence} == {
        f"dns {name}": address in ipaddress.ip_network(network, strict=False)
        for name, (address, network) in cases.items()
    }
