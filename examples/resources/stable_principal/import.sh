#!/bin/sh
# An ARM ID, for resource_id.
terraform import stable_principal.cluster "$IDENTITY_ID"

# An ARM ID and one of its identities, for resource_id with identity.
terraform import stable_principal.kubelet "$CLUSTER_ID|kubelet"

# A Graph path, for principal_id, client_id or display_name.
terraform import stable_principal.operators "/groups/$GROUP_OBJECT_ID"

# A user's name, for user_principal_name.
terraform import stable_principal.owner "/users/ada@example.com"
