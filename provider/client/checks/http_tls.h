/* The certificates and the key of an `http` block. */
#pragma once

#include "base/diag.h"
#include "base/value.h"
#include "client/http.h"

/* Fills in the request's three PEM fields, and reports those that could not be used. */
void http_tls_read(struct arena *arena, const struct value *block, const struct path *at,
                   struct diags *diags, struct http_request *request);
