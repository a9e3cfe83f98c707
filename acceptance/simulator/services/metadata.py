"""The anonymous endpoint that `metadata_host` points to."""

import codecs
import json

from simulator.azure import Azure
from simulator.messages import Request, Response
from simulator.routing import Service
from simulator.switches import Switch

BYTE_ORDER_MARK = Switch("metadata_byte_order_mark")

METADATA = Service("metadata", lambda azure, host: host == azure.cloud.arm)


@METADATA.route("GET", "/metadata/endpoints")
def endpoints(azure: Azure, _request: Request) -> Response:
    cloud = azure.cloud
    document = {
        "name": cloud.name,
        "resourceManager": f"https://{cloud.arm}/",
        "microsoftGraphResourceId": f"https://{cloud.graph}/",
        "authentication": {
            "loginEndpoint": f"https://{cloud.login}",
            "audiences": [f"https://{cloud.arm}/"],
            "tenant": "common",
            "identityProvider": "AAD",
        },
        "suffixes": {
            "keyVaultDns": cloud.vault_suffix,
            "storage": cloud.storage_suffix,
            "acrLoginServer": cloud.registry_suffix,
        },
    }
    mark = codecs.BOM_UTF8 if azure.is_on(BYTE_ORDER_MARK) else b""
    return Response(200, mark + json.dumps(document).encode(), {"Content-Type": "application/json"})
