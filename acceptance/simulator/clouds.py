"""The host names that the simulator answers to."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cloud:
    name: str
    login: str
    graph: str
    arm: str
    vault_suffix: str = "vault.sim.test"
    storage_suffix: str = "core.sim.test"
    registry_suffix: str = "azurecr.sim.test"
    configuration_suffix: str = "azconfig.sim.test"


CLOUDS = {
    "public": Cloud(
        "AzureCloud",
        "login.microsoftonline.com",
        "graph.microsoft.com",
        "management.azure.com",
        "vault.azure.net",
        "core.windows.net",
        "azurecr.io",
        "azconfig.io",
    ),
    "usgovernment": Cloud(
        "AzureUSGovernment",
        "login.microsoftonline.us",
        "graph.microsoft.us",
        "management.usgovcloudapi.net",
        "vault.usgovcloudapi.net",
        "core.usgovcloudapi.net",
        "azurecr.us",
        "azconfig.azure.us",
    ),
    "dod": Cloud(
        "AzureUSGovernment",
        "login.microsoftonline.us",
        "dod-graph.microsoft.us",
        "management.usgovcloudapi.net",
        "vault.usgovcloudapi.net",
        "core.usgovcloudapi.net",
        "azurecr.us",
        "azconfig.azure.us",
    ),
    "china": Cloud(
        "AzureChinaCloud",
        "login.chinacloudapi.cn",
        "microsoftgraph.chinacloudapi.cn",
        "management.chinacloudapi.cn",
        "vault.azure.cn",
        "core.chinacloudapi.cn",
        "azurecr.cn",
        "azconfig.azure.cn",
    ),
}
