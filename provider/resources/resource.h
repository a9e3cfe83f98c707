/* What a resource or an action gives the protocol layer. Each function runs on a thread of its
 * own, may block on the operation's context, and reports through its diagnostics. */
#pragma once

#include "client/client.h"
#include "schema/schema.h"

/* One call from Terraform. Values that the call does not carry are null. */
struct operation {
    struct arena *arena;
    struct context *context; /* cancelled by Ctrl-C */
    struct client *client;
    struct diags *diags;
    const struct value *config; /* the only place where write-only values appear */
    const struct value *prior;
    const struct value *planned;
    /* Text that Terraform stores beside the state and never shows, or NULL. It arrives as the
     * last step left it (refresh, plan, apply) and is passed on unless changed. */
    const char *private_text;
};

struct plan {
    struct value *planned;
    struct text_list replace; /* the attributes that force a replacement */
};

struct resource_type {
    const struct schema *schema;

    /* Optional; not called for a destroy. Adjusts the generic plan, which is the configuration with
     * its computed attributes unknown for a create or a replacement and otherwise as they were. A
     * replacement is planned again with a null prior state. */
    void (*plan)(struct operation *operation, struct plan *plan);

    /* These return the state to store, beside an error too. Null stores nothing, or drops it. */
    const struct value *(*create)(struct operation *operation);
    const struct value *(*update)(struct operation *operation); /* default: as planned */
    const struct value *(*read)(struct operation *operation);   /* default: as stored */

    /* Optional. After an error the state stays. */
    void (*destroy)(struct operation *operation);

    /* Optional. Attributes that are left out are null. */
    const struct value *(*import)(struct operation *operation, const char *id);

    /* Optional: takes over the state of another provider's resource in a `moved` block. */
    const struct schema *moves_from;
    const struct value *(*move)(struct operation *operation, const struct value *source);
};

struct action_type {
    const struct schema *schema;
    void (*invoke)(struct operation *operation, void (*say)(void *listener, const char *line),
                   void *listener);
};
