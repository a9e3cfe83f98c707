/* What a reply from Azure means, by the table in azure.h. */
#pragma once

#include "client/azure.h"

const char *service_name(enum service service);

/* Fills in the `json` and the `finding` of a reply from its `http`. */
void azure_judge(struct probe *probe, const struct azure_request *request,
                 struct azure_reply *reply);
