"""Drives the real Terraform, OpenTofu and provider binaries. See acceptance/README.md."""

from harness.process import Process, Result, wait_until
from harness.sandbox import Sandbox
from harness.tools import CLIS, REPOSITORY, provider_binary, tool
from harness.workspace import Plan, Workspace, dependant, hcl

__all__ = [
    "CLIS",
    "REPOSITORY",
    "Plan",
    "Process",
    "Result",
    "Sandbox",
    "Workspace",
    "dependant",
    "hcl",
    "provider_binary",
    "tool",
    "wait_until",
]
