/* Runs libcurl's transfers on the one thread that owns the multi handle. */
#pragma once

#include "base/context.h"
#include "client/libcurl.h"

/* Blocks until the transfer is over, and gives CURLE_ABORTED_BY_CALLBACK if the context ended it.
 * The handle's callbacks run on the other thread, and only during this call. */
CURLcode transfer_perform(struct context *context, CURL *handle);
