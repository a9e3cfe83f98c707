"""AKS, which tries a cluster's service principal against its own replicas: the observer "aks"."""

from simulator.azure import Azure
from simulator.directory import credentials, find_by
from simulator.messages import Request, Response, refusal
from simulator.resources import CLUSTER_TYPE
from simulator.services.arm import ARM, GROUP, authorize, delete_resource, find, require_group
from simulator.store import Document, public

CLUSTER = f"(?P<id>{GROUP}/providers/{CLUSTER_TYPE}/[^/]+)"


def _try_sign_in(azure: Azure, request: Request, profile: Document) -> None:
    view, client_id = azure.view(request, "aks"), profile["clientId"]
    if find_by(view, "servicePrincipals", "appId", client_id) is None:
        message = (
            f"Service principal clientID: {client_id} not found in Active Directory tenant "
            f"{azure.tenant_id}."
        )
        raise refusal(400, "ServicePrincipalNotFound", message)
    if all(
        item["_value"] != profile["secret"] for item in credentials(view, client_id, "password")
    ):
        message = (
            "The credentials in ServicePrincipalProfile were invalid. "
            "AADSTS7000215: Invalid client secret provided."
        )
        raise refusal(400, "BadRequest", message)


@ARM.route("PUT", CLUSTER)
def put_cluster(azure: Azure, request: Request) -> Response:
    cluster_id, body = request.params["id"], request.json
    authorize(azure, request, cluster_id)
    require_group(azure.store.primary, cluster_id)
    profile = body["properties"].get("servicePrincipalProfile", {})
    if "secret" in profile:
        _try_sign_in(azure, request, profile)
    existed = azure.get(cluster_id) is not None
    azure.resources.put_cluster(cluster_id, body, azure.lag)
    return Response(200 if existed else 201, public(azure.store.primary[cluster_id]))


@ARM.route("DELETE", CLUSTER)
def delete_cluster(azure: Azure, request: Request) -> Response:
    delete_resource(azure, request)
    return Response(204)  # AKS never answers a deletion with 200, and azurerm refuses it.


@ARM.route("POST", f"{CLUSTER}/resetServicePrincipalProfile")
def reset_secret(azure: Azure, request: Request) -> Response:
    cluster_id = request.params["id"]
    authorize(azure, request, cluster_id)
    find(azure.store.primary, cluster_id)
    _try_sign_in(azure, request, request.json)
    profile = {"servicePrincipalProfile": {"clientId": request.json["clientId"]}}
    azure.update(cluster_id, {"properties": profile}, azure.lag)
    return Response(200)


@ARM.route("POST", f"{CLUSTER}/listCluster(?:User|Admin)Credential")
def list_credentials(azure: Azure, request: Request) -> Response:
    authorize(azure, request, request.params["id"])
    find(azure.store.primary, request.params["id"])
    return Response(200, {"kubeconfigs": []})
