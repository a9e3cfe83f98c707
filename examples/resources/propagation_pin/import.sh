#!/bin/sh
# The import ID is the value to pin. Import a pin whose input is already unknown at plan time, so
# that adding it does not replace what reads it.
terraform import propagation_pin.scope "/subscriptions/$SUBSCRIPTION_ID/resourceGroups/network"
