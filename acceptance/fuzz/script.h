/* Stands in for the network and for the Azure CLI at link time, so nothing leaves the process. */
#pragma once

#include "client/client.h"
#include "client/finding.h"

#define SCRIPT_SECRET "$"                                  /* in settings, it stands for the mark */
#define SCRIPT_GUID "11111111-1111-1111-1111-111111111111" /* the tenant, and the caller */

struct script {
    /* Each is "STATUS BODY", or "STATUS BODY\tHEADER\tHEADER". The last one is repeated. */
    struct text_list replies;
    /* Token requests always succeed, and take no reply. Every request is then held to the rules:
     * it only reads, and a token goes only to its own service. */
    bool signed_in;
    const char *mark; /* in each secret and token; random, so that no input can hold it */
    size_t used;
    bool gave_success, gave_not_found;
};

/* `script` answers until the next call. `settings` is a provider block as JSON, without its braces,
 * and it comes on top of a tenant, a subscription and a client ID. The arena owns the client. */
struct client *script_start(struct arena *arena, struct script *script, const char *settings);

#define SCRIPT_SECRET_LOGIN "\"client_secret\":\"" SCRIPT_SECRET "\""

/* Holds a finding to what finding.h promises. */
void script_check_finding(struct arena *arena, struct finding finding);
