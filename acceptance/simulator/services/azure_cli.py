"""A stand-in for `az`: a small script that has the simulator answer its command line."""

import json
import sys
from datetime import datetime
from pathlib import Path

from simulator.azure import Azure
from simulator.directory import Object
from simulator.messages import RefusalError, Request, Response
from simulator.routing import Service
from simulator.services.login import issue_token
from simulator.store import Document

CLI_CLIENT_ID = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"
ACCOUNT = "az/account"
SCRIPT = """#!{python} -IS
import json, socket, sys

body = json.dumps({{"arguments": sys.argv[1:]}})
with socket.create_connection(("127.0.0.1", {port})) as connection:
    head = "POST /az HTTP/1.1\\r\\nHost: az.sim.test\\r\\nConnection: close\\r\\nContent-Length: "
    connection.sendall(f"{{head}}{{len(body)}}\\r\\n\\r\\n{{body}}".encode())
    head, _, text = connection.makefile(newline="").read().partition("\\r\\n\\r\\n")
if head.split()[1] != "200":
    sys.exit(text)
print(text)
"""

AZ = Service("az", lambda _azure, host: host == "az.sim.test")


def install(azure: Azure, folder: Path) -> None:
    """Writes `az` into a folder, which the caller puts on the PATH."""
    folder.mkdir(exist_ok=True)
    script = folder / "az"
    script.write_text(SCRIPT.format(python=sys.executable, port=azure.local_host.split(":")[1]))
    script.chmod(0o755)


def log_in(azure: Azure, who: Object) -> None:
    """As a user, a service principal or a managed identity."""
    azure.store.put("az", ACCOUNT, azure.store.primary[who.id])


def _failure(message: str) -> RefusalError:
    return RefusalError(Response(400, f"ERROR: {message}"))


def _user(who: Document) -> dict[str, str]:
    if "userPrincipalName" in who:
        return {"name": who["userPrincipalName"], "type": "user"}
    managed = who["servicePrincipalType"] == "ManagedIdentity"
    name = "systemAssignedIdentity" if managed else who["appId"]
    return {"name": name, "type": "servicePrincipal"}


def _access_token(azure: Azure, who: Document, options: dict[str, str]) -> Document:
    if not options.get("--scope", "").endswith("/.default"):
        raise _failure("The scope is not valid.")
    if "--tenant" in options and "--subscription" in options:
        raise _failure("Please specify only one of subscription and tenant, not both")
    if "--tenant" in options and _user(who)["name"] == "systemAssignedIdentity":
        raise _failure("Tenant shouldn't be specified for managed identity account")
    if options.get("--tenant", azure.tenant_id) != azure.tenant_id:
        raise _failure("AADSTS90002: Tenant not found.")
    if options.get("--subscription", azure.subscription_id) != azure.subscription_id:
        raise _failure("Subscription not found. Check the spelling and casing and try again.")
    resource = options["--scope"].removesuffix("/.default")
    if "userPrincipalName" in who:
        scopes = "Directory.AccessAsUser.All user_impersonation"
        token = azure.tokens.issue(resource, who["id"], appid=CLI_CLIENT_ID, scp=scopes)
    else:
        token = issue_token(azure, azure.store.primary, who, resource)
    expiry = int(azure.now() - azure.skew) + azure.tokens.lifetime  # by this machine's clock
    return {
        "accessToken": token,
        "expiresOn": datetime.fromtimestamp(expiry).strftime("%Y-%m-%d %H:%M:%S.%f"),
        "expires_on": expiry,
        "subscription": azure.subscription_id,
        "tenant": azure.tenant_id,
        "tokenType": "Bearer",
    }


@AZ.route("POST", "/az")
def run(azure: Azure, request: Request) -> Response:
    arguments = list(request.json["arguments"])
    if "-o=json" not in arguments:
        return Response(200, "A table, since that is what this user has configured.")
    arguments.remove("-o=json")
    if arguments == ["version"]:
        return Response(200, {"azure-cli": "2.70.0", "azure-cli-core": "2.70.0"})
    who = azure.store.primary.get(ACCOUNT)
    if who is None:
        raise _failure("Please run 'az login' to setup account.")
    account = {"id": azure.subscription_id, "tenantId": azure.tenant_id, "user": _user(who)}
    match arguments:
        case ["account", "show", *_]:
            return Response(200, account | {"isDefault": True})
        case ["account", "list"]:
            return Response(200, [account | {"isDefault": True}])
        case ["account", "get-access-token", *rest]:
            options = dict(zip(rest[::2], rest[1::2], strict=True))
            return Response(200, json.dumps(_access_token(azure, who, options), indent=2))
    raise _failure("The command is misspelled or not recognized by the system.")
