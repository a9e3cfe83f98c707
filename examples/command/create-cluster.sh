#!/usr/bin/env bash
set -euo pipefail

created=$(az ad sp create-for-rbac --name my-cluster --query '[[appId, password]]' --output tsv)
read -r client_id secret <<<"$created"

PROPAGATION_CLIENT_SECRET=$secret terraform-provider-propagation wait \
    --sign-in "$client_id" --defer-completion "${REGION_MARGIN:-30s}" "$client_id"

az aks create --resource-group my-group --name my-cluster --generate-ssh-keys \
    --service-principal "$client_id" --client-secret "$secret"
