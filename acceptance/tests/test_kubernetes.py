"""The webhook example against a real kube-apiserver and etcd."""

import base64
import shutil
import time

from harness import REPOSITORY, hcl, wait_until
from harness.kubernetes import ISSUERS, TOKEN, Cluster, Webhook


def wrapped(pem):
    return base64.b64encode(pem.encode()).decode()


def call_example(name, cluster):
    return f"""
    module "{name}" {{
      source  = "./webhook"
      release = "1"
      cluster = {hcl(cluster)}
    }}
    resource "terraform_data" "{name}" {{ depends_on = [module.{name}] }}
    """


def test_a_dry_run_create_is_held_until_a_late_webhook_keeps_answering(sim, sandbox, terraform):
    reviews, failures = [], []

    def is_up(review):
        """As if one of three pods lagged for five seconds more."""
        reviews.append(review)
        if time.time() < settles and len(reviews) % 3 == 0:
            failures.append(time.time())
            return False
        return True

    cluster = Cluster(sandbox, sim.authority)
    certificate, key = sim.authority.issue("by-certificate")
    server = {"host": cluster.url, "cluster_ca_certificate": wrapped(sim.authority.pem)}
    logins = {
        "certificate": {"client_certificate": wrapped(certificate), "client_key": wrapped(key)},
        "token": {"token": f"{TOKEN}\n"},
    }
    shutil.copytree(REPOSITORY / "examples/kubernetes-webhook", terraform.path / "webhook")
    terraform.write("".join(call_example(name, server | it) for name, it in logins.items()))
    terraform.forget_azure()
    del terraform.env["SSL_CERT_FILE"]

    with Webhook(sim.authority, is_up) as webhook:
        cluster.install_issuers(webhook.server_port)
        assert "failed calling webhook" in cluster.try_issuer()[1]["message"]
        apply = terraform.start_apply()
        for name in logins:
            apply.wait_for_start(f"module.{name}.propagation_wait.webhook")
        time.sleep(4)
        settles = float("inf")
        with webhook.running():
            wait_until(lambda: failures)
            settles = time.time() + 5
            result = apply.wait()
            assert cluster.try_issuer()[0] == 201

    for name in logins:
        assert result.started(f"terraform_data.{name}") > settles
        [evidence] = terraform.state()[f"module.{name}.propagation_wait.webhook"]["evidence"]
        assert evidence["check"] == f"POST {cluster.url}{ISSUERS}"
        assert evidence["strength"] == "direct"
        assert evidence["misses"] > 0
    assert {review["userInfo"]["username"] for review in reviews} == {"by-certificate", "bearer"}
    assert cluster.request("GET", ISSUERS)[1]["items"] == []
